"""A point near the relaxation's optimum, and a valid bound, by the method of multipliers.

Rounding has no use for the exact vertex, which takes the simplex method long where the optimum
spreads over many columns. Here the rows' hinges and the limits enter an augmented Lagrangian, and
each sweep of coordinate descent over a working set of choices is followed by a multiplier step.
"""

import math
from typing import NamedTuple

import numpy as np

from tallyrule.solver.choices import Choices, both_signs, top_k
from tallyrule.solver.limits import Limits
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.problem import Problem
from tallyrule.solver.relaxation.bound import DualBound, Relaxed, dual_bound, dual_gains, tightened
from tallyrule.solver.relaxation.sweeps import fill_design, sweep
from tallyrule.solver.runtime import NO_DEADLINE, Deadline

SWEEPS = 32  # between two pricings of all the choices
ROUNDS = 12
BATCH = 30  # the least number of choices added at a time
# The duality gap that may be left for each fractional weight, as a share of the risk. The more of
# those there are, the more rounding will lose anyway.
GAP = 3e-4
# Taller problems start from a rougher solution on one row in so many.
MANY_ROWS, THINNING = 2000, 6


class _Point(NamedTuple):
    taken: np.ndarray  # of each choice, from 0 to 1
    level: float  # the score of the mean row, in margins
    multipliers: np.ndarray  # for each constraint of `Choices`

    @property
    def coef(self) -> np.ndarray:
        return np.subtract(*self.taken.reshape(2, -1))


def descend(
    problem: Problem, margin: float, deadline: Deadline = NO_DEADLINE, whole_risk: float = 0
) -> Relaxed:
    """The weights keep to the upper limits and the balance, and nearly to the lower ones.

    `whole_risk` is that of a good rule. The farther the relaxation lies below it, the less its
    last digits matter.
    """
    choices = Choices(problem.limits)
    point, bound = _descended(problem, margin, choices, deadline, whole_risk, GAP)
    fit = HingeFit.of(problem, margin, _within_limits(problem.limits, point.coef))
    return Relaxed(fit.coef, fit.intercept, fit.risk, bound)


def _descended(
    problem: Problem,
    margin: float,
    choices: Choices,
    deadline: Deadline,
    whole_risk: float,
    gap: float,
) -> tuple[_Point, DualBound]:
    """Sweep and price in turn, until the duality gap is small."""
    bound, n_rows = DualBound.trivial(choices), len(problem.y)
    alpha = np.full(n_rows, 0.5, np.float32)  # the rows' multipliers, as parts of their shares
    if n_rows > MANY_ROWS:
        sample = problem.subsample(n_rows // THINNING)
        point, _ = _descended(sample, margin, choices, deadline, whole_risk, 3 * gap)
        intercept = margin * point.level - (point.coef * problem.centres).sum()
        alpha[:] = np.clip(0.5 + 3 * problem.slack(margin, point.coef, intercept), 0, 1)
        gains = dual_gains(problem, margin, problem.share * alpha)[1]
        gains -= choices.dual_costs(point.multipliers)
        n_rounds, n_sweeps, count = ROUNDS // 2, SWEEPS // 2, BATCH
    else:
        gains = both_signs(problem.covariances)
        point = _Point(np.zeros(len(gains)), 0.0, np.zeros(len(choices.most)))
        n_rounds, n_sweeps, count = ROUNDS, SWEEPS, BATCH + 2 * min(problem.limits.room, 1000)
        # Where pricing costs far more than sweeping, a larger working set saves rounds.
        count = max(count, min(n_rows // 4, choices.n_columns // 40))
    period, last_gap = 4, math.inf
    for _ in range(n_rounds):
        used = point.taken > 0
        promising = choices.allowed & ~used & (gains > -0.1 * point.multipliers[0])
        working = np.concatenate([used.nonzero()[0], top_k(gains, promising, count)])
        if problem.limits.least.any():
            working = np.union1d(working, _for_lower_limits(choices, gains))
        moved, risk = _swept(problem, margin, choices, working, point, alpha, n_sweeps, period)
        if not math.isfinite(risk + moved.taken.sum()):  # values far beyond the margin overflow
            break
        point = moved
        plane = dual_gains(problem, margin, problem.share * alpha)
        priced = dual_bound(choices, *plane, point.multipliers)
        latest = tightened(choices, priced, point.multipliers[0])
        bound = latest if latest.value > bound.value else bound
        n_fractional = int(np.count_nonzero(point.taken[working] % 1))
        enough = max(gap * min(5 + n_fractional, 50) * max(risk, 0.2), (whole_risk - risk) / 10)
        if risk - bound.value <= enough or deadline.passed:
            break
        if risk - bound.value > 0.7 * last_gap:  # skipping choices can make the multipliers swing
            period = 1
        last_gap = risk - bound.value
        gains, count = -priced.reduced_costs, max(BATCH, n_fractional, len(working) // 3)
    return point, bound


def _swept(
    problem: Problem,
    margin: float,
    choices: Choices,
    working: np.ndarray,
    point: _Point,
    alpha: np.ndarray,
    n_sweeps: int,
    period: int,
) -> tuple[_Point, float]:
    """The point after some sweeps, and about its risk. `alpha` is changed in place."""
    columns, signs, y = choices.columns(working), choices.signs(working), problem.y
    # Single precision doubles the speed. The bound is worked out apart from it, in double.
    design = np.empty((len(working) + 1, len(y)), np.float32)
    block, positions = problem.matrix.block(columns)
    fill_design(block, positions, problem.centres[columns], signs / margin, y, design)
    design[-1] = y * problem.fit_intercept
    values, taken = np.append(point.taken[working], point.level), point.taken.copy()
    rows, multipliers = (design, problem.share.astype(np.float32), alpha), point.multipliers.copy()
    limits = columns, signs, *problem.limits.quotas_by_column, choices.least, choices.most
    risk = sweep(*rows, *limits, multipliers, values, n_sweeps, period)
    taken[working] = values[:-1]
    return _Point(taken, values[-1], multipliers), risk


def _for_lower_limits(choices: Choices, gains: np.ndarray) -> np.ndarray:
    """The best few choices of each quota that must be used."""
    found = []
    for quota in choices.limits.quotas:
        if quota.least:
            inside = np.concatenate([quota.columns, quota.columns + choices.n_columns])
            found.append(inside[top_k(gains[inside], choices.allowed[inside], 2 * quota.least)])
    return np.concatenate(found)


def _within_limits(limits: Limits, coef: np.ndarray) -> np.ndarray:
    """Take what the penalties left over a limit from the smallest weights under it."""
    sizes, used = np.abs(coef), np.flatnonzero(coef)
    used = used[np.argsort(sizes[used], kind="stable")]

    def trim(columns: np.ndarray, most: float) -> None:
        reached = np.cumsum(sizes[columns])
        sizes[columns] = np.clip(reached - (sizes[columns].sum() - most), 0, sizes[columns])

    if limits.quotas:
        quota, column = limits.memberships
        totals = np.bincount(quota, sizes[column], len(limits.quotas))
        for over in np.flatnonzero(totals > limits.most).tolist():
            trim(used[np.isin(used, limits.quotas[over].columns, kind="table")], limits.most[over])
    trim(used, limits.room)
    if limits.balanced:
        sides = used[coef[used] > 0], used[coef[used] < 0]
        lighter = min(sizes[side].sum() for side in sides)
        for side in sides:
            trim(side, lighter)
    return np.sign(coef) * sizes
