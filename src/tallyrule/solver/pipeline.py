"""The whole algorithm for weights of ±1: relax, round, polish and, on request, prove."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tallyrule.solver.exact import prove
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.margin import (
    description_length,
    is_sharp,
    narrowed,
    wide_margin,
)
from tallyrule.solver.polishing import polish
from tallyrule.solver.problem import TIE, Problem, Solution
from tallyrule.solver.relaxation.bound import Relaxed, tangent_bound
from tallyrule.solver.relaxation.column_generation import solve_relaxation
from tallyrule.solver.relaxation.descent import descend
from tallyrule.solver.rounding import best_of_draws, round_greedily, round_randomly
from tallyrule.solver.runtime import NO_DEADLINE, Deadline
from tallyrule.solver.shortening import shortened
from tallyrule.solver.smoothing import smoothed

Method = Literal["greedy", "randomized", "exact"]
METHODS = ("greedy", "randomized", "exact")

# The descent holds its columns in full. So a sparse matrix goes to the simplex method if its
# density is below the first of these, or if a rule's columns would have more cells than the second.
VERY_SPARSE, MANY_CELLS = 0.01, 5_000_000
STALLED = 0.03  # a duality gap that the descent must not leave
# Limits on the simplex method's work. Ordinary problems need far less than the first. It stops
# those whose optimum spreads over thousands of columns, which is of little use to rounding anyway.
WORK_LIMIT = 1e10
LITTLE_WORK = 2e7
FEW_ROWS = 20_000  # with no more, the simplex method is quick to prove that a rule is optimal
# The margin is chosen on about this many rows.
MARGIN_ROWS = 20_000
# Problems of up to this many cells are also polished from a few random roundings.
RESTART_CELLS = 10_000
RESTARTS = 8


@dataclass(frozen=True)
class Settings:
    margin: float | None = None  # None: chosen from the data
    widest: float | None = None  # the first margin that this choice tries; None: `wide_margin`
    method: Method = "greedy"
    n_draws: int = 1
    polish: bool = True
    shorten: bool = False  # choosing the margin may bring a much shorter rule with it
    smooth: bool = False  # or, for items, one that follows the labels' noise less
    seed: int = 0
    deadline: Deadline = NO_DEADLINE
    draft: bool = False  # as in inner folds, which skip work that only tightens the bound

    def for_drafts(self) -> "Settings":
        return replace(self, method="greedy" if self.method == "exact" else self.method, draft=True)


def solve(problem: Problem, settings: Settings) -> Solution:
    if settings.margin is None:
        relaxed, fit = _at_chosen_margin(problem, settings)
    else:
        relaxed, fit = relax_and_round(problem, settings.margin, settings)
    if settings.draft:
        bound = 0.0
    elif settings.method == "exact":
        vertex = solve_relaxation(problem, fit.margin, settings.deadline, WORK_LIMIT)
        fit, bound = prove(fit, vertex.bound, settings.deadline)
        bound = max(bound, relaxed.bound.value if relaxed else 0.0)
    else:
        relaxed = relaxed or _relaxed(problem, fit.margin, settings, fit)
        bound = _lower_bound(fit, relaxed, settings)
    intercept = fit.central_intercept()
    return Solution(fit.coef, intercept, fit.risk, min(bound, fit.risk), fit.margin)


def relax_and_round(
    problem: Problem,
    margin: float,
    settings: Settings,
    incumbent: HingeFit | None = None,
    narrowing: HingeFit | None = None,
) -> tuple[Relaxed, HingeFit]:
    """Relax, round and polish. If `incumbent` beats the rounded rule, it is polished instead.

    `narrowing` is a rule that was carried over from a wider margin, and polished at this one.
    """
    deadline = settings.deadline
    if incumbent and (tangent := tangent_bound(incumbent)).value >= incumbent.risk - 1e-9:
        return Relaxed(incumbent.coef, incumbent.intercept, incumbent.risk, tangent), incumbent
    relaxed = _relaxed(problem, margin, settings, narrowing)
    if settings.method == "randomized":
        rng = np.random.default_rng(settings.seed)
        fit = best_of_draws(problem, margin, relaxed.coef, settings.n_draws, rng)
    else:
        fit = HingeFit.of(problem, margin, round_greedily(problem, margin, relaxed.coef))
    if not settings.polish:
        return relaxed, fit

    fit = _polished(_better(fit, incumbent or fit), deadline)
    # Smoothing will move a noisy checklist anyway.
    if math.prod(problem.matrix.shape) <= RESTART_CELLS and (not settings.smooth or is_sharp(fit)):
        rng, tried = np.random.default_rng(0), {fit.coef.tobytes()}
        for _ in range(RESTARTS):
            if fit.risk > relaxed.risk + 1e-9:
                draw = round_randomly(problem.limits, relaxed.coef, rng)
                if draw.tobytes() not in tried:
                    tried.add(draw.tobytes())
                    fit = _better(fit, polish(HingeFit.of(problem, margin, draw), deadline))
    return relaxed, fit


def _polished(fit: HingeFit, deadline: Deadline) -> HingeFit:
    """A search that was kept to some columns starts again, until a fresh focus brings nothing."""
    while True:
        start = fit.focused()
        fit = polish(start, deadline)
        if fit is start or fit.focus is None:
            return fit


def _relaxed(
    problem: Problem, margin: float, settings: Settings, known: HingeFit | None = None
) -> Relaxed:
    """Randomized rounding draws from the optimum itself. The others need only a point near it.

    Beside a good rule that is `known`, even a rough point and bound will do.
    """
    too_sparse = 1 if len(problem.y) * problem.limits.room > MANY_CELLS else VERY_SPARSE
    if settings.method != "randomized" and problem.matrix.density >= too_sparse:
        near = descend(problem, margin, settings.deadline, known.risk if known else 0)
        # Columns that are nearly parallel stall the descent, and do not trouble the simplex method.
        if known or near.risk - near.bound.value < STALLED or settings.deadline.passed:
            return near
    work_limit = LITTLE_WORK if settings.draft and known else WORK_LIMIT
    return solve_relaxation(problem, margin, settings.deadline, work_limit)


def _lower_bound(fit: HingeFit, relaxed: Relaxed, settings: Settings) -> float:
    """The relaxation's bound. A rule that is as good as its point may be proven optimal."""
    bound = relaxed.bound.value
    if bound + 1e-9 < fit.risk <= relaxed.risk + 1e-9:
        bound = max(bound, tangent_bound(fit).value)
        if bound + 1e-9 < fit.risk and len(fit.scores) <= FEW_ROWS:
            vertex = solve_relaxation(fit.problem, fit.margin, settings.deadline, LITTLE_WORK)
            bound = max(bound, vertex.bound.value)
    return bound


def _at_chosen_margin(problem: Problem, settings: Settings) -> tuple[Relaxed | None, HingeFit]:
    """Choose the margin, then solve at it. The default method chooses, so that all agree on it.

    There is no relaxation where the rule was found without one at its margin.
    """
    default = Settings(deadline=settings.deadline, smooth=settings.smooth, draft=settings.draft)
    pilot = problem.subsample(MARGIN_ROWS) if len(problem.y) > 2 * MARGIN_ROWS else problem
    relaxed, fit = relax_and_round(pilot, settings.widest or wide_margin(pilot), default)
    wide, may_narrow = fit, not settings.smooth or is_sharp(fit)
    if may_narrow and (polished := narrowed(fit, settings.deadline)) is not fit:
        default = replace(default, smooth=False)
        narrow_relaxed, narrow = relax_and_round(pilot, polished.margin, default, None, polished)
        narrow = _better(polished, narrow)
        # Solving again can bring in new terms, which must also shorten the description length.
        if narrow is polished or description_length(narrow, fit) < description_length(fit, fit):
            relaxed, fit = narrow_relaxed, narrow

    if settings.shorten and (short := shortened(fit, settings.deadline)) is not fit:
        # It is not polished, which would fill it up again.
        return None, HingeFit.of(problem, short.margin, short.coef)

    by_default = settings.method != "randomized" and settings.polish
    if settings.smooth and fit is wide and by_default:
        # As above, the hinge loss would fill it up again, and only gives the bound.
        smooth = smoothed(HingeFit.of(problem, fit.margin, fit.coef), settings.deadline)
        return relaxed if pilot is problem else None, smooth
    if pilot is problem and by_default:
        return relaxed, fit
    start = HingeFit.of(problem, fit.margin, fit.coef) if by_default else None
    return relax_and_round(problem, fit.margin, settings, start)


def _better(first: HingeFit, second: HingeFit) -> HingeFit:
    return second if second.risk < first.risk - TIE else first
