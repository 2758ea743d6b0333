"""The logistic loss with a free scale, for whole points on 0/1 columns, and its best single moves.

Scores are small whole numbers, so the loss depends only on how much of each class lies at each
total. One pass tallies that, and fitting the scale and intercept then costs next to nothing.
"""

from functools import cached_property

import numpy as np
from scipy.special import expit

from tallyrule.solver.losses.deviance import best_points, fit_link, tallied
from tallyrule.solver.problem import TIE, Problem
from tallyrule.solver.runtime import kernel

# The precision of a normal prior on each term's log odds ratio. It keeps the scale finite when
# the classes separate, and fades as samples grow.
RIDGE = 1.0
SHORTLIST = 6


class LogisticFit:
    """A rule's totals with their best scale and intercept."""

    def __init__(self, problem: Problem, coef: np.ndarray, scores: np.ndarray) -> None:
        self.problem, self.coef, self.scores = problem, coef, scores
        totals, positives, negatives = tallied(scores, problem.share_by_class)
        self._tally = totals, positives, negatives
        self._norm, self._ridge = float(coef @ coef), RIDGE / problem.effective_size
        self.link = fit_link(totals, positives, negatives, self._ridge * self._norm)
        self.risk = self.link.risk

    @classmethod
    def of(cls, problem: Problem, coef: np.ndarray) -> "LogisticFit":
        return cls(problem, coef, problem.matrix.scores(coef).astype(np.int64))

    @property
    def unpenalised_risk(self) -> float:
        """The mean log loss without the prior."""
        return self.risk - self._ridge * self._norm * self.link.slope**2 / 2

    @cached_property
    def least_loss(self) -> float:
        """The mean log loss at the scale that is best without the prior."""
        return fit_link(*self._tally, 1e-6 * self._ridge).risk

    def changed(self, column: int, weight: int) -> "LogisticFit":
        coef = self.coef.copy()
        coef[column] = weight
        step = np.int64(weight - self.coef[column])
        return LogisticFit(
            self.problem, coef, self.scores + step * self.problem.matrix.column(column)
        )

    def best_replacement(
        self, dropped: int | None, low: np.ndarray, high: np.ndarray, may_shrink: bool, goal: float
    ) -> "LogisticFit | None":
        """See `polishing.Fit`."""
        base = self if dropped is None else self.changed(dropped, 0)
        problem, link = self.problem, base.link
        totals = base._tally[0]
        chances = expit(link.slope * totals + link.intercept)
        moments = moments_at(chances, base.scores, int(totals[0]), problem.share_by_class)
        slopes = derivatives(problem, moments)
        # The dropped term goes first, since it is the one to beat. It may get other points.
        columns = _shortlist(*slopes, low, high, link.slope, -1 if dropped is None else dropped)
        block = problem.matrix.block(columns)[0]
        rule = base.scores, problem.share_by_class, *base._tally, base._norm, base._ridge, *link
        winner, points, least = best_points(block, low[columns], high[columns], *rule, goal)
        if may_shrink and base.risk <= min(goal + 2 * TIE, least + TIE):
            return base
        # A gain must be well above the error of Newton's method, or the search could cycle.
        return base.changed(columns[winner], points) if least < goal - 1e-9 else None


def derivatives(problem: Problem, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradient and Hessian diagonal in each column's log odds, with the intercept profiled out.

    `moments` has each row's weighted residual as its real part, and its variance as the other.
    """
    sums, ridge = problem.matrix.correlate(moments), RIDGE / problem.effective_size
    inside = sums.imag
    return -sums.real, inside * (1 - inside / (moments.sum().imag + 1e-300)) + ridge


@kernel
def moments_at(
    chances: np.ndarray, scores: np.ndarray, lowest: int, by_class: np.ndarray
) -> np.ndarray:
    """What `derivatives` takes, given the probability at each whole score from `lowest` up."""
    moments = np.empty(len(scores), np.complex128)
    for i in range(len(scores)):
        p = chances[np.uint64(scores[i] - lowest)]
        expected = (by_class[0, i] + by_class[1, i]) * p
        moments[i] = complex(by_class[0, i] - expected, expected * (1 - p))
    return moments


@kernel
def _shortlist(
    gradient: np.ndarray,
    hessian: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    slope: float,
    first: int,
) -> np.ndarray:
    """`first`, and the columns whose best points would gain most, to second order."""
    columns, gains = np.empty(SHORTLIST + 2, np.int64), np.empty(SHORTLIST + 2)
    count = int(first >= 0 and low[first] < high[first])
    columns[0], gains[0], most = first, np.inf, SHORTLIST + count
    for j in range(len(low)):
        if low[j] == high[j] or j == first:
            continue
        step = -gradient[j] / hessian[j]
        reach = high[j] if step > 0 else low[j]
        if slope > 0:
            size = min(max(np.rint(abs(step) / slope), 1), abs(reach))
            step = slope * (np.copysign(size, step) if reach else low[j] + high[j])
        elif not reach:
            step = 0.0
        gain, place = -step * (gradient[j] + hessian[j] * step / 2), count
        while place and gain > gains[place - 1] + TIE:
            columns[place], gains[place] = columns[place - 1], gains[place - 1]
            place -= 1
        columns[place], gains[place], count = j, gain, min(count + 1, most)
    return columns[:count]
