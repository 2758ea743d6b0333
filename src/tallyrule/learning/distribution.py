"""The distribution of a score in each class: its ROC curve, and the probabilities it supports."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from tallyrule.decimals import significant, simplest
from tallyrule.links.base import LEAST_SLOPE, tidy
from tallyrule.rule.evidence import Certificate, Tally, Training
from tallyrule.rule.outcome import Calibration
from tallyrule.solver.losses.deviance import fit_link
from tallyrule.solver.problem import Solution, sample_size
from tallyrule.solver.sorting import rising_order

# Longer lists of scores are pooled into this many before a logistic curve is fitted.
MAX_BINS = 4096


@dataclass(frozen=True, eq=False)
class Distribution:
    """Distinct scores in rising order, with how many samples of each class have them."""

    scores: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray

    @classmethod
    def of(
        cls, scores: np.ndarray, positive: np.ndarray, weight: np.ndarray, size: float | None = None
    ) -> "Distribution":
        order = rising_order(scores)
        scores, positive, weight = scores[order], positive[order], weight[order]
        weight *= (size or sample_size(weight)) / weight.sum()
        # Sums that differ only by rounding error are one score.
        apart = np.diff(scores) > 1e-12 * max(-scores[0], scores[-1])
        if apart.all():
            return cls(scores, weight * positive, weight * ~positive)
        starts = np.flatnonzero(np.append(True, apart))
        by_class = (np.add.reduceat(weight * side, starts) for side in (positive, ~positive))
        return cls(scores[starts], *by_class)

    def of_repeats(self, times: int) -> "Distribution":
        """With the counts that it has if each sample is in it so many times."""
        return Distribution(self.scores, self.positives / times, self.negatives / times)

    @cached_property
    def counts(self) -> np.ndarray:
        return self.positives + self.negatives

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.scores, weights=self.counts))

    @cached_property
    def spread(self) -> float:
        return math.sqrt(np.average((self.scores - self.mean) ** 2, weights=self.counts)) or 1.0

    @cached_property
    def sensitivities(self) -> np.ndarray:
        """At each split: split `i` calls the `i` lowest scores negative, and the rest positive."""
        missed = np.append(0, np.cumsum(self.positives))
        return 1 - missed / missed[-1]

    @cached_property
    def specificities(self) -> np.ndarray:
        cleared = np.append(0, np.cumsum(self.negatives))
        return cleared / cleared[-1]

    def right(self, measure: str) -> tuple[np.ndarray, float]:
        """How many samples the sensitivity or specificity counts at each split, and out of what."""
        if measure == "sensitivity":
            return self.sensitivities * self.positives.sum(), self.positives.sum()
        return self.specificities * self.negatives.sum(), self.negatives.sum()

    @property
    def auc(self) -> float:
        beaten = (self.specificities[:-1] + self.specificities[1:]) / 2
        return float(np.average(beaten, weights=self.positives))

    def split_at(self, threshold: float) -> int:
        return int(np.searchsorted(self.scores, threshold))

    def slope(self) -> float:
        """The best logistic slope, per unit of score."""
        scores, positives, negatives = self._pooled
        return fit_link(scores, positives, negatives, 1e-12).slope / self.spread

    def calibration(self, held_out_slope: float | None = None) -> Calibration:
        """The logistic map, with the slope per standard deviation from held-out folds if given.

        The midpoint makes the mean probability equal the share of positives.
        """
        source: Literal["train", "cv"] = "train" if held_out_slope is None else "cv"
        if len(self.scores) == 1:
            odds = self.positives[0] / self.negatives[0]
            return Calibration(1.0, significant(self.mean - math.log(odds), 4) + 0.0, source)
        standard = self.slope() * self.spread if held_out_slope is None else held_out_slope
        slope = significant(max(standard, LEAST_SLOPE) / self.spread, 3)
        scores, positives, negatives = self._pooled
        counts, rate, target = positives + negatives, slope * self.spread, positives.sum()
        centre = brentq(
            lambda centre: (counts * expit(rate * (scores - centre))).sum() - target,
            scores[0] - 50 / rate,
            scores[-1] + 50 / rate,
            xtol=1e-8,
        )
        midpoint = self.mean + centre * self.spread
        return Calibration(slope, self.shortened(midpoint, 0.02 / slope), source)

    def shortened(self, threshold: float, tolerance: float) -> float:
        """The simplest number within `tolerance` of `threshold` that splits the scores alike."""
        split = self.split_at(threshold)
        low, high = threshold - tolerance, threshold + tolerance
        # It keeps clear of the scores on either side, where rounding error could decide.
        if split > 0:
            low = max(low, (self.scores[split - 1] + threshold) / 2)
        if split < len(self.scores):
            high = min(high, (self.scores[split] + threshold) / 2)
        return simplest(float(low), float(high))

    def training(
        self, threshold: float, solution: Solution, whole: bool, held_out_auc: float | None = None
    ) -> Training:
        split = self.split_at(threshold)
        tallies = zip(self.scores, self.counts, self.positives, strict=True) if whole else ()
        return Training(
            samples=tidy(self.counts.sum()),
            positives=tidy(self.positives.sum()),
            auc=tidy(self.auc),
            sensitivity=tidy(self.sensitivities[split]),
            specificity=tidy(self.specificities[split]),
            certificate=Certificate(
                float(solution.risk),
                float(solution.lower_bound),
                solution.margin,
                bool(solution.optimal),
                solution.of_calls,
            ),
            held_out_auc=None if held_out_auc is None else tidy(held_out_auc),
            tallies=tuple(Tally(int(total), tidy(n), tidy(k)) for total, n, k in tallies),
        )

    @cached_property
    def _pooled(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Standardised scores, and each class's share at each, with Platt's softened labels.

        Softening counts each class as if it had one more sample of either kind, which keeps
        the curve finite when the classes separate.
        """
        starts = np.arange(0, len(self.scores), 1 + len(self.scores) // MAX_BINS)
        positives, negatives, moments = (
            np.add.reduceat(values, starts)
            for values in (self.positives, self.negatives, self.counts * self.scores)
        )
        counts = positives + negatives
        soft = positives - positives / (positives.sum() + 2) + negatives / (negatives.sum() + 2)
        scores = (moments / counts - self.mean) / self.spread
        return scores, soft / counts.sum(), (counts - soft) / counts.sum()
