"""The least hinge risk over the convex hull of the allowed weights: a linear program.

It is solved exactly, but never built in full. Column generation adds the choices whose reduced cost
is negative, and rows far from the margin are aggregated. A small problem skips either or both.
"""

import math
from dataclasses import replace

import numpy as np

from tallyrule.solver.choices import Choices, both_signs, smallest_allowed, top_k
from tallyrule.solver.problem import Problem
from tallyrule.solver.relaxation import aggregation
from tallyrule.solver.relaxation.bound import DualBound, Relaxed, dual_bound, dual_gains
from tallyrule.solver.relaxation.dual import DualProgram
from tallyrule.solver.relaxation.warm_start import warm_start
from tallyrule.solver.runtime import NO_DEADLINE, Deadline

GAP = 1e-9  # the duality gap at which the optimum counts as reached
FEW_ROWS = 600  # problems with no more rows than this are not aggregated
THINNING = 8  # the warm start comes from one row in this many
BATCH = 30  # the least number of choices added at a time


def solve_relaxation(
    problem: Problem, margin: float, deadline: Deadline = NO_DEADLINE, work_limit: float = math.inf
) -> Relaxed:
    """The optimum. If time or work runs out, the best point so far with a weaker bound."""
    program = _initial_program(problem, margin, deadline, work_limit)
    relaxed = _generate_columns(program, 0.0, deadline, work_limit)
    if relaxed.risk <= GAP:
        # Many points reach zero risk. A small L1 penalty picks a sparse one, which rounds best.
        for penalty in np.array([1e-2, 1e-5]) / len(problem.y):
            program.set_l1_penalty(penalty)
            if (short := _generate_columns(program, penalty, deadline, work_limit)).risk <= GAP:
                return replace(short, bound=relaxed.bound)
    return relaxed


def _initial_program(
    problem: Problem, margin: float, deadline: Deadline, work_limit: float
) -> DualProgram:
    """Guess the working sets: from the optimum on part of the rows, or else from covariances."""
    n_rows, choices = len(problem.y), Choices(problem.limits)
    # A subsample of a very sparse matrix has too few entries in a column to say anything of it.
    if n_rows > FEW_ROWS and problem.matrix.density * n_rows > 400:
        sample = problem.subsample(n_rows // THINNING)
        rough = solve_relaxation(sample, margin, deadline, work_limit)
        coef, slack, first = warm_start(problem, margin, choices, rough.coef, rough.intercept)
        cluster_of = aggregation.initial_clusters(problem, slack, _n_single_rows(n_rows, coef) // 2)
    else:
        count = BATCH + min(problem.limits.room, BATCH)
        first = top_k(both_signs(problem.covariances), choices.allowed, count)
        cluster_of = np.arange(n_rows) if n_rows <= FEW_ROWS else (problem.y != problem.y[0]) * 1
    program = DualProgram(problem, margin, choices, cluster_of)
    required = choices.of(smallest_allowed(problem.limits, problem.covariances))
    program.add(np.union1d(first, required))
    return program


def _generate_columns(
    program: DualProgram, penalty: float, deadline: Deadline, work_limit: float
) -> Relaxed:
    """Solve, add choices of negative reduced cost, split clusters across the margin, and repeat."""
    problem, margin, choices = program.problem, program.margin, program.choices
    bound = DualBound.trivial(choices)
    best = Relaxed(np.empty(0), 0.0, math.inf, bound)
    while True:
        point = program.solve()
        slack = problem.slack(margin, point.coef, point.intercept)
        risk = float((problem.share * np.maximum(slack, 0)).sum())
        # The bound is not read from HiGHS, so it is valid whatever the point's accuracy.
        latest = dual_bound(choices, *dual_gains(problem, margin, point.alpha), point.multipliers)
        bound = latest if latest.value > bound.value else bound
        if penalty or risk <= best.risk + GAP:
            best = Relaxed(point.coef, point.intercept, risk, bound)
        converged = not penalty and risk <= bound.value + GAP
        if converged or deadline.passed or program.work > work_limit:
            break

        entering = latest.reduced_costs < -(penalty + GAP / 100)
        entering[program.working] = False
        n_single = _n_single_rows(len(slack), point.coef)
        rows, new = aggregation.split(program.cluster_of, program.n_clusters, slack, n_single)
        if len(rows):
            program.recluster(rows, new)
        if entering.any():
            count = max(BATCH, int(np.count_nonzero(point.coef)) // 2)
            program.add(top_k(-latest.reduced_costs, entering, count))
        elif not len(rows):
            break
    return replace(best, bound=bound)


def _n_single_rows(n_rows: int, coef: np.ndarray) -> int:
    """About how many rows a subsample's optimum puts on the wrong side of the margin."""
    n_free = np.count_nonzero(coef % 1) + 2
    return int(np.sqrt(n_rows * n_free)) + 100
