"""Point scores: fit real weights, round them at several scales, and polish the best rounding."""

from collections.abc import Iterator

import numpy as np

from tallyrule.solver.forward_selection import forward_selection
from tallyrule.solver.losses.logistic import LogisticFit
from tallyrule.solver.polishing import polish
from tallyrule.solver.problem import TIE, Problem, Solution
from tallyrule.solver.runtime import NO_DEADLINE, Deadline

# Smaller points are preferred if they lose less than this much total log likelihood.
NEGLIGIBLE_LOSS = 0.5
# An item is spare if the likelihood without the prior loses less than this.
SPARE_LOSS = 0.01


def solve_points(problem: Problem, deadline: Deadline = NO_DEADLINE) -> Solution:
    fit = polish(_rounded(problem, forward_selection(problem)), deadline)
    fit = _smallest_points(_without_spare_items(fit))
    return in_lowest_terms(problem, fit.coef)


def in_lowest_terms(problem: Problem, coef: np.ndarray) -> Solution:
    """Divide the points by their common factor, which the fitted scale makes up for."""
    fit = LogisticFit.of(problem, coef // max(np.gcd.reduce(coef), 1))
    return Solution(fit.coef, fit.link.intercept, fit.unpenalised_risk, 0.0, None)


def _rounded(problem: Problem, weights: np.ndarray) -> LogisticFit:
    """Round at scales that give the largest weight from 1 to `most + 1` points; keep the best."""
    most = max(problem.limits.upper.max(), -problem.limits.lower.min())
    fits = _roundings(problem, weights, np.linspace(1, most + 1, min(2 * most + 1, 21)), most)
    return min(fits, key=lambda fit: round(fit.risk / TIE))


def _without_spare_items(fit: LogisticFit) -> LogisticFit:
    """Where one item separates the classes, the prior would still share its weight among many."""
    allowance = SPARE_LOSS / fit.problem.effective_size
    for column in sorted(np.flatnonzero(fit.coef).tolist(), key=lambda j: abs(fit.coef[j])):
        rest = fit.changed(column, 0)
        spare = rest.coef.any() and rest.least_loss <= fit.least_loss + allowance
        if spare and fit.problem.limits.allows(rest.coef):
            fit = rest
    return fit


def _smallest_points(fit: LogisticFit) -> LogisticFit:
    """The same items with the smallest points that fit the data almost as well."""
    largest = np.abs(fit.coef).max()
    allowance = NEGLIGIBLE_LOSS / fit.problem.effective_size
    coarser = _roundings(fit.problem, fit.coef, np.arange(1, largest), largest)
    return next((other for other in coarser if other.risk <= fit.risk + allowance), fit)


def _roundings(
    problem: Problem, weights: np.ndarray, scales: np.ndarray, most: int
) -> Iterator[LogisticFit]:
    """Scale the largest weight to each of `scales` and round. Every item keeps at least 1 point."""
    used = np.flatnonzero(weights)
    sizes = np.abs(weights[used]) / np.abs(weights).max(initial=1e-300)
    for points in sorted(set(map(tuple, np.rint(np.outer(scales, sizes)).clip(1, most).tolist()))):
        coef = np.zeros(len(weights), dtype=np.int64)
        coef[used] = np.sign(weights[used]) * points
        yield LogisticFit.of(problem, coef)
