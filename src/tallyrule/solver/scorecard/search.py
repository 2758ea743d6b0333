"""From binned columns to a scorecard's points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tallyrule.solver.choices import smallest_allowed
from tallyrule.solver.likelihoods import Likelihood, Logistic
from tallyrule.solver.limits import Limits
from tallyrule.solver.losses.deviance import fit_link
from tallyrule.solver.matrices.blocks import BlockMatrix, gaps_are_common
from tallyrule.solver.polishing import polish
from tallyrule.solver.problem import Problem, Solution
from tallyrule.solver.runtime import Deadline
from tallyrule.solver.scorecard.additive import Additive
from tallyrule.solver.scorecard.banding import Banding, Shape
from tallyrule.solver.scorecard.reference import on_columns, reference_models
from tallyrule.solver.scorecard.selection import RIDGE, ProjectionFit, paying
from tallyrule.solver.scorecard.sharing import shared_points


@dataclass(frozen=True, eq=False)
class Scorecard(Solution):
    """`coef` marks the columns in use."""

    points: dict[int, np.ndarray]  # of each bin in those columns


def solve_scorecard(
    problem: Problem, max_bands: int, max_points: int, deadline: Deadline
) -> Scorecard:
    """For two classes."""
    likelihood = Logistic(problem.share * problem.effective_size, 1.0 * (problem.y > 0))
    points = scorecard_points(problem, [likelihood], max_bands, max_points, deadline)
    return _solution(problem, points)


def scorecard_points(
    problem: Problem,
    likelihoods: Sequence[Likelihood],
    max_bands: int,
    max_points: int,
    deadline: Deadline,
    base: np.ndarray | None = None,
    may_peak: bool = False,
) -> dict[int, np.ndarray]:
    """Each chosen column's points by bin or, for several likelihoods, bins × those.

    The limits count columns. One that may only be +1 must rise with the linear predictor.
    """
    matrix = problem.matrix
    assert isinstance(matrix, BlockMatrix)
    start = smallest_allowed(problem.limits, problem.covariances)
    needed = (problem.limits.sum_by_column(problem.limits.least) > 0) & (start != 0)
    columns, references = reference_models(
        matrix, likelihoods, base, needed, problem.limits.room, deadline
    )
    hessians, weights = [r.information for r in references], [r.weights for r in references]
    limits, start, owner = problem.limits.on(columns), start[columns], references[0].owner
    while True:
        fit = ProjectionFit.of(replace(problem, limits=limits), hessians, weights, owner, start)
        coef = paying(references, limits, polish(fit, deadline).coef, matrix.shape[1])
        points = _banded(references, limits, coef, max_bands, max_points, may_peak)
        # A column can come to nothing, as when it runs against its sign. Another may do better.
        idle = np.isin(np.arange(len(coef)), [j for j in points if not points[j].any()])
        if deadline.passed or not (idle & (start == 0) & (limits.lower * limits.upper == 0)).any():
            break
        usable = ~idle | (start != 0)
        limits = replace(limits, lower=limits.lower * usable, upper=limits.upper * usable)
    return {int(columns[j]): points[j] for j in points if points[j].any()}


def _banded(
    references: Sequence[Additive],
    limits: Limits,
    coef: np.ndarray,
    max_bands: int,
    max_points: int,
    may_peak: bool,
) -> dict[int, np.ndarray]:
    chosen = np.flatnonzero(coef)
    if not len(chosen):
        return {}
    models = [
        replace(on_columns(r, chosen), likelihood=r.likelihood.following(r.eta)).fitted(RIDGE)
        for r in references
    ]
    smooth = models[0]
    masses = smooth.matrix.by_column(smooth.matrix.tally(smooth.counts))
    shapes, kept = [], coef.copy()
    for j, mass in zip(chosen.tolist(), masses, strict=True):
        # A column that a quota cannot spare must get points, whether they pay or not.
        kept[j] = 0
        kept[j] = 0 if limits.allows(kept) else coef[j]
        scores_gaps = gaps_are_common(mass)
        may = limits.upper[j] > 0, limits.lower[j] < 0
        shapes.append(Shape(*may, 2 if kept[j] else 1, max_bands, scores_gaps, may_peak))
    if len(models) > 1:
        return dict(zip(chosen.tolist(), shared_points(models, shapes, max_points), strict=True))
    return dict(zip(chosen.tolist(), Banding(smooth, shapes).points(max_points), strict=True))


def _solution(problem: Problem, points: dict[int, np.ndarray]) -> Scorecard:
    coef = np.zeros(problem.matrix.shape[1], dtype=int)
    coef[list(points)] = 1
    totals = np.zeros(len(problem.y), dtype=int)
    for column, by_bin in points.items():
        totals += by_bin[problem.matrix.column(column)]
    positives, negatives = (np.bincount(totals, problem.share * (problem.y == y)) for y in (1, -1))
    link = fit_link(np.arange(totals.max() + 1.0), positives, negatives, 1e-9)
    return Scorecard(coef, link.intercept, link.risk, 0.0, None, points)
