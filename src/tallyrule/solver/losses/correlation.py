"""One less the correlation of a score with a target, and its best single moves.

It needs no margin, so a short sum of quiet columns can compete with a long one of loud columns.
"""

from typing import NamedTuple

import numpy as np

from tallyrule.solver.problem import TIE, Problem
from tallyrule.solver.runtime import kernel

# A sum whose variance is under this share of its terms' is constant but for rounding error.
CANCELLED = 1e-9


class Aim(NamedTuple):
    """What stays the same throughout a search."""

    covariances: np.ndarray  # of each column with the standardised target
    variances: np.ndarray
    term_cost: float  # what a term must add to the correlation to earn its place


class CorrelationFit:
    """A rule's centred scores, with their variance and their covariance with the target."""

    def __init__(self, problem: Problem, aim: Aim, coef: np.ndarray, scores: np.ndarray) -> None:
        self.problem, self.aim, self.coef, self.scores = problem, aim, coef, scores
        used = coef.nonzero()[0]
        self.covariance = float((coef[used] * aim.covariances[used]).sum())
        self.variance = float((problem.share * scores**2).sum()) if len(used) else 0.0
        if self.variance <= CANCELLED * aim.variances[used].sum():
            self.variance = 0.0
        correlation = self.covariance / self.variance**0.5 if self.variance else 0.0
        self.risk = 1 - correlation + aim.term_cost * len(used)

    @classmethod
    def of(
        cls, problem: Problem, target: np.ndarray, coef: np.ndarray, term_cost: float
    ) -> "CorrelationFit":
        share, matrix = problem.share, problem.matrix
        target = target - (share * target).sum()
        target = target / (np.sqrt((share * target**2).sum()) or 1)
        aim = Aim(matrix.correlate(share * target), matrix.variances(share), term_cost)
        return cls(problem, aim, coef, matrix.scores(coef) - (coef * problem.centres).sum())

    def changed(self, column: int, weight: int) -> "CorrelationFit":
        problem, coef = self.problem, self.coef.copy()
        coef[column] = weight
        centred = problem.matrix.column(column) - problem.centres[column]
        scores = self.scores + (weight - self.coef[column]) * centred
        return CorrelationFit(problem, self.aim, coef, scores)

    def best_replacement(
        self, dropped: int | None, low: np.ndarray, high: np.ndarray, may_shrink: bool, goal: float
    ) -> "CorrelationFit | None":
        """See `polishing.Fit`. Every allowed addition is tried."""
        base = self if dropped is None else self.changed(dropped, 0)
        if may_shrink and base.risk <= goal + 2 * TIE:
            return base
        shared = self.problem.covariances_with(base.coef)
        moments = base.covariance, base.variance, self.aim.covariances, self.aim.variances, shared
        column, weight = _best_addition(*moments, low, high)
        if weight == 0 or self.coef[column] == weight:
            return None
        best = base.changed(column, weight)
        return best if best.risk < goal else None


@kernel
def _best_addition(
    covariance: float,
    variance: float,
    covariances: np.ndarray,
    variances: np.ndarray,
    shared: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> tuple[int, int]:
    """The column and weight that give the highest correlation. Smaller weights win ties."""
    best, move = -2.0, (0, 0)
    for j in range(len(low)):
        for size in range(1, max(-low[j], high[j]) + 1):
            for weight in (size, -size):
                after = variance + 2 * weight * shared[j] + weight * weight * variances[j]
                if low[j] <= weight <= high[j] and after > CANCELLED * (variance + variances[j]):
                    correlation = (covariance + weight * covariances[j]) / np.sqrt(after)
                    if correlation > best + TIE:
                        best, move = correlation, (j, weight)
    return move
