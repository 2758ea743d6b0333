"""The hinge loss's passes over the rows."""

import numpy as np

from tallyrule.solver.runtime import kernel, summing_kernel


@kernel
def steep_moves(
    gradient: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dropped: int,
    weight: int,
    least: float,
    goal: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns and signs whose lower bound is under the goal, and those bounds."""
    size, count = 2 * len(low) + 1, 0
    columns, signs, bounds = np.empty(size, np.int64), np.empty(size), np.empty(size)
    for sign, reach in ((1, high), (-1, low)):
        for j in range(len(low)):
            bound = least + sign * gradient[j]
            if bound < goal and reach[j] and not (j == dropped and sign * weight > 0):
                columns[count], signs[count], bounds[count] = j, sign, bound
                count += 1
    return columns[:count], signs[:count], bounds[:count]


@summing_kernel
def risk_at(
    scores: np.ndarray, y: np.ndarray, share: np.ndarray, margin: float, intercept: float
) -> float:
    total = 0.0
    for i in range(len(y)):
        total += share[i] * max(0.0, margin - y[i] * (scores[i] + intercept))
    return total / margin


@kernel
def best_intercept(
    scores: np.ndarray, y: np.ndarray, share: np.ndarray, margin: float, tie_break: float
) -> float:
    """A weighted quantile of the intercepts at which each row lies on the margin.

    The risk's slope starts at minus the positives' share and rises by a row's share at each such
    point. Where it is flat, the sign of `tie_break` picks an end. Found by quickselect.
    """
    points, weights = np.empty(len(y)), np.empty(len(y))
    target = tie_break
    for i in range(len(y)):
        points[i], weights[i] = y[i] * margin - scores[i], share[i]
        target += share[i] * (y[i] > 0)
    count = len(y)
    while True:
        a, b, c = points[0], points[count // 2], points[count - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        below, through = _weight_up_to(points[:count], weights, pivot)
        if below < target <= through:
            return pivot
        side = -1.0 if target <= below else 1.0
        if side > 0:
            target -= through
        kept = 0
        for i in range(count):  # written without a branch, which could not be predicted
            point = points[i]
            points[kept], weights[kept] = point, weights[i]
            kept += side * point > side * pivot
        if kept == 0:
            return pivot
        count = kept


@summing_kernel
def _weight_up_to(points: np.ndarray, weights: np.ndarray, pivot: float) -> tuple[float, float]:
    below = through = 0.0
    for i in range(len(points)):
        below += weights[i] * (points[i] < pivot)
        through += weights[i] * (points[i] <= pivot)
    return below, through


@kernel
def row_duals(
    scores: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    intercept: float,
    balance: bool,
) -> np.ndarray:
    """Each row's dual variable × label. If `balance`, they sum to 0, as an intercept requires."""
    duals = np.empty(len(y))
    excess = tied = 0.0
    near = 1e-10 * margin
    for i in range(len(y)):
        gap = y[i] * margin - scores[i] - intercept
        duals[i] = share[i] * ((y[i] > 0) - (gap < -near))
        excess += duals[i]
        tied += share[i] * (abs(gap) <= near)
    if tied > 0:
        # The hinge has a kink at the margin, so rows there may take any part of their share.
        part = min(max(excess / tied, 0.0), 1.0) if balance else 0.5
        for i in range(len(y)):
            duals[i] -= part * share[i] * (abs(y[i] * margin - scores[i] - intercept) <= near)
    return duals


@summing_kernel
def risks_after(
    block: np.ndarray,
    positions: np.ndarray,
    signs: np.ndarray,
    intercepts: np.ndarray,
    scores: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    risks: np.ndarray,
) -> None:
    risks.fill(0)
    for start in range(0, len(y), 4096):  # a stretch of rows stays in cache for all the moves
        rows = slice(start, start + 4096)
        before, labels, shares = scores[rows], y[rows], share[rows]
        for move in range(len(risks)):
            column, sign, intercept = block[positions[move]][rows], signs[move], intercepts[move]
            risks[move] += _risk_after(column, sign, intercept, before, labels, shares, margin)


@summing_kernel
def _risk_after(
    column: np.ndarray,
    sign: float,
    intercept: float,
    scores: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
) -> float:
    total = 0.0
    for i in range(len(y)):
        total += share[i] * max(0.0, margin - y[i] * (scores[i] + sign * column[i] + intercept))
    return total / margin


@kernel
def refitted_risks_after(
    block: np.ndarray,
    positions: np.ndarray,
    signs: np.ndarray,
    scores: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    risks: np.ndarray,
) -> None:
    moved = np.empty(len(y))
    for move in range(len(risks)):
        column = block[positions[move]]
        for i in range(len(y)):
            moved[i] = scores[i] + signs[move] * column[i]
        intercept = best_intercept(moved, y, share, margin, 0.0)
        risks[move] = risk_at(moved, y, share, margin, intercept)


@summing_kernel
def changes_if_ticked(
    scores: np.ndarray, y: np.ndarray, share: np.ndarray, margin: float, intercept: float
) -> tuple[np.ndarray, float]:
    """What one more point does to each row's loss, and the risk if the threshold rises by one.

    The real part is at the threshold as it is, and the imaginary part at the risen one.
    """
    changes, risen = np.empty(len(y), np.complex128), 0.0
    for i in range(len(y)):
        slack, weight = margin - y[i] * (scores[i] + intercept), share[i] / margin
        now, up, down = max(slack, 0.0), max(slack - y[i], 0.0), max(slack + y[i], 0.0)
        changes[i] = complex(weight * (up - now), weight * (now - down))
        risen += weight * down
    return changes, risen
