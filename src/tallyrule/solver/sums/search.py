"""From the reference models to whole points on a few columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tallyrule.solver.choices import smallest_allowed, top_k
from tallyrule.solver.likelihoods import Likelihood
from tallyrule.solver.losses.correlation import CorrelationFit
from tallyrule.solver.matrices.matrix import DenseMatrix
from tallyrule.solver.polishing import polish
from tallyrule.solver.problem import Problem
from tallyrule.solver.runtime import Deadline
from tallyrule.solver.scorecard.selection import RIDGE, ProjectionFit
from tallyrule.solver.sums.boosting import beside

TERM_COST = 0.001  # what a term must add to the correlation with the reference
CONTENDERS = 4  # columns that compete for each place on the card
SCALES = 24  # at which the real weights are rounded


def whole_points(
    problem: Problem,
    likelihoods: Sequence[Likelihood],
    references: np.ndarray,
    base: np.ndarray,
    deadline: Deadline,
) -> np.ndarray:
    """Columns × likelihoods, as `references` is: points whose totals follow those weights'."""
    limits, matrix = problem.limits, problem.matrix
    if len(likelihoods) > 1:  # only differences between classes count
        references = references - references.mean(axis=1, keepdims=True)
    spreads = np.sqrt(matrix.variances(problem.share))
    influence = np.linalg.norm(references, axis=1) * spreads
    leaning = problem.covariances / (np.abs(problem.covariances).max() or 1)
    start = smallest_allowed(limits, references[:, 0] * spreads + 1e-6 * leaning)
    points = np.zeros(references.shape, dtype=int)
    wanted = np.union1d(top_k(influence, influence > 0, CONTENDERS * limits.room), start.nonzero())
    if limits.balanced:  # it may need a side that the reference has no use for
        sides = [top_k(way * leaning, way * leaning > -2, limits.room) for way in (1, -1)]
        wanted = np.union1d(wanted, sides) if len(wanted) else wanted
    if not len(wanted):
        return points
    used = np.flatnonzero(influence)
    targets = beside(problem, used, base).T @ references[used]
    block = beside(problem, wanted, base)
    part = replace(problem, matrix=DenseMatrix(block), limits=limits.on(wanted))
    real = _projected(part, block / spreads[wanted, None], targets, start[wanted], deadline)
    real /= spreads[wanted, None]
    if len(likelihoods) > 1:
        points[wanted] = _rounded_by_class(part, block, real, targets)
    else:
        points[wanted, 0] = _polished(part, real[:, 0], targets[:, 0], start[wanted], deadline)
    return points // (np.gcd.reduce(points, axis=None) or 1)


def _projected(
    problem: Problem, block: np.ndarray, targets: np.ndarray, start: np.ndarray, deadline: Deadline
) -> np.ndarray:
    """Real weights for each target, on the few standardised columns that follow them all best."""
    weighted = block * problem.share * problem.effective_size / 4  # the logistic's curvature
    hessian, pulls = weighted @ block.T, weighted @ targets
    weights = np.linalg.solve(hessian + 1e-6 * np.eye(len(block)), pulls)
    unbalanced = replace(problem, limits=replace(problem.limits, balanced=False))
    hessians, owner = [hessian] * targets.shape[1], np.arange(len(block))
    fit = ProjectionFit.of(unbalanced, hessians, list(weights.T), owner, start)
    chosen, real = np.flatnonzero(polish(fit, deadline).coef), np.zeros(weights.shape)
    inside = hessian[np.ix_(chosen, chosen)] + RIDGE * np.eye(len(chosen))
    real[chosen] = np.linalg.solve(inside, pulls[chosen])
    return real


def _roundings(real: np.ndarray, most: int) -> list[np.ndarray]:
    """From the coarsest, on to those that cap the largest weights so as to keep the smallest."""
    tops = np.geomspace(1, 2.5 * most, SCALES) / (np.abs(real).max() or 1)
    return [np.rint(real * top).clip(-most, most).astype(int) for top in tops]


def _polished(
    problem: Problem, real: np.ndarray, target: np.ndarray, start: np.ndarray, deadline: Deadline
) -> np.ndarray:
    limits = problem.limits
    most = max(limits.upper.max(), -limits.lower.min())
    options = [start, *(each.clip(limits.lower, limits.upper) for each in _roundings(real, most))]
    fits = [CorrelationFit.of(problem, target, x, TERM_COST) for x in options if limits.allows(x)]
    return polish(min(fits, key=lambda fit: round(fit.risk, 11)), deadline).coef


def _rounded_by_class(
    problem: Problem, block: np.ndarray, real: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Each term's points are shifted so that a middle class has none, which leaves many zeros."""
    limits = problem.limits
    real = real - np.sort(real, axis=1)[:, [real.shape[1] // 2]]
    most = limits.upper[:, None]
    options = [each.clip(-most, most) for each in _roundings(real, most.max())]
    # A term that a quota cannot spare keeps a point for the class that it says most about.
    least = np.sign(real).astype(int) * (np.abs(real) == np.abs(real).max(axis=1, keepdims=True))
    for points in options:
        if not limits.allows(points.any(axis=1).astype(int)):
            points += least * ~points.any(axis=1, keepdims=True)

    def likeness(points: np.ndarray) -> float:
        totals = block.T @ (points - points.mean(axis=1, keepdims=True))
        size = np.sqrt((problem.share @ totals**2).sum()) or 1.0
        return round(float((problem.share @ (totals * targets)).sum() / size), 9)

    return max(options, key=likeness)
