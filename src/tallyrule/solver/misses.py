"""A checklist's weighted errors under floors on each class's recall, and its best single moves."""

from typing import NamedTuple

import numpy as np

from tallyrule.solver.problem import TIE, Problem

# Falling short of a floor by a millionth outweighs any number of errors.
SHORTFALL_COST = 1e6


class Floors(NamedTuple):
    """Pairs for the classes -1 and +1."""

    recalls: np.ndarray  # the least share of the class that must be classed rightly
    costs: np.ndarray  # of getting the whole class wrong; together at most 1


class MissesFit:
    """Items of weight 1, at the best threshold from 1 to their number."""

    def __init__(self, problem: Problem, floors: Floors, coef: np.ndarray) -> None:
        self.problem, self.floors, self.coef = problem, floors, coef
        self._totals = problem.matrix.scores(coef).astype(np.int64)
        self._size = int(coef.sum())
        by_class = (problem.weight * (problem.y == label) for label in (-1, 1))
        self._shares = [weight / weight.sum() for weight in by_class]
        # The share of each class whose total is at least 0, 1, ..., size + 1.
        self._reaching = [
            np.bincount(self._totals, share, self._size + 2)[::-1].cumsum()[::-1]
            for share in self._shares
        ]
        thresholds = slice(1, self._size + 1)
        risks = self._risks(*(reaching[thresholds] for reaching in self._reaching))
        self.risk = float(risks.min(initial=np.inf))

    def changed(self, column: int, weight: int) -> "MissesFit":
        coef = self.coef.copy()
        coef[column] = weight
        return MissesFit(self.problem, self.floors, coef)

    def best_replacement(
        self, dropped: int | None, low: np.ndarray, high: np.ndarray, may_shrink: bool, goal: float
    ) -> "MissesFit | None":
        """See `polishing.Fit`."""
        base = self if dropped is None else self.changed(dropped, 0)
        if may_shrink and base.risk <= goal + 2 * TIE:
            return base
        risks = np.where(high > 0, base._risks_after_adding(), np.inf)
        # The shortfall's cost magnifies rounding error, so a gain must be clear.
        return base.changed(int(risks.argmin()), 1) if risks.min() < goal - 1e-7 else None

    def _risks_after_adding(self) -> np.ndarray:
        """For each column. A new item changes only the samples that were one short."""
        best = np.full(len(self.coef), np.inf)
        for threshold in range(1, self._size + 2):
            one_short = self._totals == threshold - 1
            reaching = (
                before[threshold] + self.problem.matrix.correlate(share * one_short)
                for before, share in zip(self._reaching, self._shares, strict=True)
            )
            best = np.minimum(best, self._risks(*reaching))
        return best

    def _risks(self, negatives_called: np.ndarray, positives_called: np.ndarray) -> np.ndarray:
        risks = np.zeros(len(negatives_called))
        recalls = 1 - negatives_called, positives_called
        for recall, floor, cost in zip(recalls, *self.floors, strict=True):
            risks += cost * (1 - recall) + SHORTFALL_COST * np.maximum(floor - recall - 1e-12, 0)
        return risks
