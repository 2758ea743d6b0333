"""Prove the optimum with a mixed-integer program, started from a good rule."""

import numpy as np
from scipy import sparse

from tallyrule.errors import InterruptedWarning, warn
from tallyrule.solver.choices import Choices
from tallyrule.solver.highs import INFINITY, Program, Status
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.problem import TIE
from tallyrule.solver.relaxation.bound import DualBound
from tallyrule.solver.runtime import Deadline

# The starting rule is nearly always optimal or close to it, so primal heuristics are turned off.
PROVING_OPTIONS = {
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 1e-8,
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_heuristic_run_feasibility_jump": False,
}


def prove(start: HingeFit, bound: DualBound, deadline: Deadline) -> tuple[HingeFit, float]:
    """The best rule found by the deadline or Ctrl-C, and the lower bound that was proven."""
    gap = start.risk - bound.value
    if gap <= 1e-9 or deadline.passed:
        return start, bound.value
    choices = Choices(start.problem.limits)
    # Reduced-cost fixing: a choice whose reduced cost exceeds the gap is in no better rule, and
    # one whose reduced cost is below minus the gap is in every better rule.
    open_choices = np.flatnonzero(bound.reduced_costs <= gap + 1e-9)
    forced = bound.reduced_costs[open_choices] < -gap - 1e-9
    program = _program(start, choices, open_choices, forced)
    program.set(time_limit=deadline.remaining)
    status = program.run_until_interrupted()
    if status == Status.kInterrupt:
        warn("Interrupted: keeping the best rule found so far.", InterruptedWarning)

    best = start
    if program.has_solution:
        # The risk is recomputed, because HiGHS's tolerances can make it look lower than it is.
        taken = np.rint(program.solution()[0][: len(open_choices)])
        coef = choices.coef(open_choices, taken).astype(int)
        found = HingeFit.of(start.problem, start.margin, coef)
        if found.risk < start.risk - TIE and start.problem.limits.allows(coef):
            best = found
    if status not in (Status.kOptimal, Status.kTimeLimit, Status.kInterrupt):
        return best, bound.value
    proven = program.highs.getInfo().mip_dual_bound / len(start.scores)
    return best, max(bound.value, proven if len(open_choices) else start.risk)


def _program(
    start: HingeFit, choices: Choices, open_choices: np.ndarray, forced: np.ndarray
) -> Program:
    """The program's variables are the choices, the intercept / margin, and each row's loss."""
    problem, margin = start.problem, start.margin
    n_rows, y = len(problem.y), problem.y
    program = Program(**PROVING_OPTIONS)
    choices.add_to(program, open_choices, np.zeros(len(open_choices)))
    program.bound_variables(np.flatnonzero(forced), 1, 1)
    intercept_limit = INFINITY if problem.fit_intercept else 0
    program.add_variables([0.0], -intercept_limit, intercept_limit)
    program.add_variables(problem.share * n_rows, 0, INFINITY)

    columns, signs = choices.columns(open_choices), choices.signs(open_choices)
    offsets, rows = problem.matrix.offsets(columns) * problem.fit_intercept, np.arange(n_rows)
    values = problem.matrix.group_sums(columns, offsets, rows, rows, y / margin, n_rows)
    blocks = [sparse.csr_array(values * signs[:, None]).T, y[:, None], sparse.eye_array(n_rows)]
    program.add_constraints(1, sparse.hstack(blocks, format="csr"), INFINITY)

    taken = np.isin(open_choices, choices.of(start.coef))
    intercept = (start.intercept + (taken * signs * offsets).sum()) / margin
    losses = np.maximum(problem.slack(margin, start.coef, start.intercept), 0)
    program.warm_start(np.concatenate([taken, [intercept], losses]))
    return program
