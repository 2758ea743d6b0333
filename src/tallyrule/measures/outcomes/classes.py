"""Measures for several classes, and for ordered ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from tallyrule.measures import classification, discrimination
from tallyrule.measures.calibration import likeliest_slope, mean_loss
from tallyrule.measures.concordance import concordance
from tallyrule.measures.estimates import Reason, Statistic, Undefined, sum_of_squares
from tallyrule.measures.intervals import Ends, logit_interval
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.scored import LEAST_RISK, Scored
from tallyrule.measures.suite import Suite
from tallyrule.solver.likelihoods import Multinomial, ProportionalOdds
from tallyrule.truth import Classes


@dataclass(frozen=True, eq=False)
class ClassPredictions(Scored):
    """Scores and probabilities are samples × classes, and the call is a class's position."""

    truth: Classes

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.truth.codes, minlength=len(self.truth.classes)).tolist())

    @property
    def rarer(self) -> int:
        """The smallest class that occurs, or 0 if only one does."""
        present = [count for count in self.counts if count]
        return min(present) if len(present) > 1 else 0

    def rescored(self, score: np.ndarray) -> Self:
        """Scores for several classes must be on the scale of log probabilities."""
        return replace(self, score=score, probability=special.softmax(score, axis=1))

    def against_the_rest(self, k: int) -> Predictions:
        """One class as the positive one of two."""
        risks = None if self.probability is None else self.probability[:, k].clip(0, 1)
        sides = self.truth.codes == k, self._score_for(k), risks, self.called == k
        return Predictions(*sides, self.groups, self.folds, self.repeats)

    def _score_for(self, k: int) -> np.ndarray:
        """Its probability or, if there are none, its total's lead over the best of the others."""
        if self.probability is None:
            return self.score[:, k] - np.delete(self.score, k, axis=1).max(axis=1)
        # Totals that differ by the same amounts must tie, whatever the order of a sum.
        return np.log(np.maximum(self.probability[:, k], 1e-300)).round(11)

    @cached_property
    def each_present(self) -> list[Predictions]:
        if not self.rarer:
            raise Undefined(Reason.ONE_CLASS if len(self) else Reason.NO_SAMPLES)
        return [self.against_the_rest(k) for k, count in enumerate(self.counts) if count]


@dataclass(frozen=True, eq=False)
class GradePredictions(ClassPredictions):
    """There is one score, which rises with the grade."""

    @property
    def rarer(self) -> int:
        """Those outside the commonest grade."""
        return len(self) - max(self.counts)

    def rescored(self, score: np.ndarray) -> Self:
        return replace(self, score=score)

    def at_least(self, k: int) -> Predictions:
        """This grade or a higher one as the positive class of two."""
        sides = self.truth.codes >= k, self.score, None, self.called >= k
        return Predictions(*sides, self.groups, self.folds, self.repeats)

    def _score_for(self, k: int) -> np.ndarray:
        return self.score


def mean_auc(predictions: ClassPredictions) -> Statistic:
    """The mean, over the classes that occur, of each one's AUC against the rest."""
    aucs = [discrimination.auc(each) for each in predictions.each_present]
    value = float(np.mean([auc.value for auc in aucs]))
    influence = np.mean([auc.influence for auc in aucs], axis=0)
    variance, trials = sum_of_squares(influence), 1.5 * len(aucs) * predictions.rarer
    return Statistic(
        value, influence, lambda effect: logit_interval(value, variance * effect, trials / effect)
    )


def accuracy(predictions: ClassPredictions) -> Statistic:
    weights = predictions.weights(np.ones(len(predictions), bool), Reason.NO_SAMPLES)
    return classification.share(predictions.called == predictions.truth.codes, weights)


def balanced_accuracy(predictions: ClassPredictions) -> Statistic:
    """The mean of the classes' sensitivities, with Newcombe's interval as for two."""
    found = [classification.sensitivity(each) for each in predictions.each_present]
    value = float(np.mean([share.value for share in found]))

    def ends(effect: float) -> Ends:
        reaches = [np.subtract(share.ends(effect), share.value) for share in found]
        down, up = np.linalg.norm(reaches, axis=0) / len(found)
        return float(value - down), float(value + up)

    return Statistic(value, np.mean([share.influence for share in found], axis=0), ends)


def weighted_kappa(predictions: GradePredictions) -> Statistic:
    """Cohen's kappa, where a miss costs the square of its distance in grades."""

    def kappa(rows: np.ndarray) -> tuple[float, np.ndarray] | None:
        grade, called = predictions.truth.codes[rows], predictions.called[rows]
        if not np.ptp(grade):
            return None
        costs = (grade - called) ** 2
        # What each grade would cost beside a call drawn at random, and each call beside a grade.
        of_grade = (grade - called.mean()) ** 2 + called.var()
        of_call = (called - grade.mean()) ** 2 + grade.var()
        by_chance = of_grade.mean()
        ratio = costs.mean() / by_chance
        return 1 - ratio, (ratio * (of_grade + of_call - by_chance) - costs) / by_chance / len(rows)

    value, influence = predictions.within_folds(kappa, Reason.ONE_CLASS)
    return Statistic.of_correlation(value, influence)


def grade_concordance(predictions: GradePredictions) -> Statistic:
    return concordance(predictions, predictions.truth.codes, None, Reason.ONE_CLASS)


def brier(predictions: ClassPredictions) -> Statistic:
    """The squared errors of all the classes' probabilities, added up: from 0 to 2."""
    risks = predictions.risks()
    return _mean_loss(predictions, 1 - 2 * risks + (risks**2).sum(axis=1, keepdims=True), 2)


def log_loss(predictions: ClassPredictions) -> Statistic:
    return _mean_loss(predictions, -_logs(predictions.risks()), -math.log(LEAST_RISK))


def _mean_loss(predictions: ClassPredictions, losses: np.ndarray, most: float) -> Statistic:
    """`losses` has what each sample would cost if it were of each class."""
    own = np.take_along_axis(losses, predictions.truth.codes[:, None], axis=1)[:, 0]
    surprise = float((losses.sum(axis=1) - own).mean()) / (losses.shape[1] - 1)
    return mean_loss(*predictions.mean(own), len(own), surprise, most)


def class_slope(predictions: ClassPredictions) -> Statistic:
    """The one factor on all the log probabilities that fits best. Below 1, they are too extreme."""
    logs = _logs(predictions.risks())[:, np.flatnonzero(predictions.counts)]
    return _slope(predictions, Multinomial, logs - logs.mean(axis=1, keepdims=True))


def grade_slope(predictions: GradePredictions) -> Statistic:
    """The slope of a proportional odds model on the predicted log odds of a higher grade."""
    risks = predictions.risks()
    up_to, above = risks.cumsum(axis=1)[:, :-1], risks[:, ::-1].cumsum(axis=1)[:, :-1]
    return _slope(predictions, ProportionalOdds, (_logs(above) - _logs(up_to)).mean(axis=1))


def _slope(predictions: ClassPredictions, likelihood: Callable, x: np.ndarray) -> Statistic:
    if not predictions.rarer:
        raise Undefined(Reason.ONE_CLASS)
    codes = np.unique(predictions.truth.codes, return_inverse=True)[1]
    return likeliest_slope(predictions, likelihood(np.ones(len(x)), codes), x)


def _logs(risks: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(risks, LEAST_RISK))


_SHARED = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "brier": brier,
    "log_loss": log_loss,
}
_RANGES = {"weighted_kappa": (-1.0, 1.0), "brier": (0.0, 2.0)}
SEVERAL = Suite(
    averaged={"auc": mean_auc, **_SHARED},
    pooled={"calibration_slope": class_slope},
    compared=("auc", "balanced_accuracy", "brier"),
    ranges=_RANGES,
)
ORDERED = Suite(
    averaged={"concordance": grade_concordance, "weighted_kappa": weighted_kappa, **_SHARED},
    pooled={"calibration_slope": grade_slope},
    compared=("concordance", "weighted_kappa", "brier"),
    ranges=_RANGES,
)
