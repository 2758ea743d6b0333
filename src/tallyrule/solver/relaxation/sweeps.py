"""Coordinate descent on the relaxation's augmented Lagrangian, over a working set of choices."""

import numpy as np

from tallyrule.solver.runtime import kernel, summing_kernel

STIFFNESS = 1.5  # of the rows' penalty, per margin of slack
LIMIT_STIFFNESS = 0.05  # of a limit's penalty, as a share of a typical choice's curvature


@kernel
def fill_design(
    block: np.ndarray,
    positions: np.ndarray,
    centres: np.ndarray,
    factors: np.ndarray,
    y: np.ndarray,
    design: np.ndarray,
) -> None:
    """For each choice and row, how much of the row's slack the choice takes away."""
    for c in range(len(positions)):
        column, centre, factor, out = block[positions[c]], centres[c], factors[c], design[c]
        for i in range(len(y)):
            out[i] = (column[i] - centre) * factor * y[i]


@summing_kernel
def sweep(
    design: np.ndarray,
    share: np.ndarray,
    alpha: np.ndarray,
    columns: np.ndarray,
    signs: np.ndarray,
    starts: np.ndarray,
    quotas: np.ndarray,
    least: np.ndarray,
    most: np.ndarray,
    multipliers: np.ndarray,
    point: np.ndarray,
    n_sweeps: int,
    period: int,
) -> float:
    """Move `point`, `alpha` and `multipliers` in place. The point's last entry is the intercept.

    A choice at 0 or 1 seldom moves, so it is visited in only one sweep of each `period`.
    """
    zero, stiffness = np.float32(0), np.float32(STIFFNESS)
    n, n_rows = len(columns), len(share)
    curvatures, usage = np.empty(n + 1), np.zeros(len(most))
    pull = np.empty(
        n_rows, np.float32
    )  # alpha + stiffness × slack: between 0 and 1, the next alpha
    for i in range(n_rows):
        pull[i] = alpha[i] + stiffness
    typical = 1e-300
    for c in range(n + 1):
        row, square = design[c], zero
        for i in range(n_rows):
            square += share[i] * row[i] * row[i]
        if point[c]:
            _take(row, np.float32(stiffness * point[c]), pull)
        curvatures[c] = stiffness * square + 1e-12
        if c < n:
            typical += curvatures[c] / n
            usage[0] += point[c]
            usage[1] += point[c] * signs[c]
            for cell in range(starts[columns[c]], starts[columns[c] + 1]):
                usage[2 + quotas[cell]] += point[c]
    rho = LIMIT_STIFFNESS * typical

    for turn in range(n_sweeps):
        for c in range(n, -1, -1):
            if turn % period and c < n and point[c] in (0.0, 1.0):
                continue
            gain = _gain(design[c], share, pull)
            if c == n:
                step = gain / curvatures[c]
            else:
                first, last = starts[columns[c]], starts[columns[c] + 1]
                cost = _price(multipliers[0], usage[0], least[0], most[0], rho)
                cost += _price(multipliers[1], usage[1], least[1], most[1], rho) * signs[c]
                for cell in range(first, last):
                    q = 2 + quotas[cell]
                    cost += _price(multipliers[q], usage[q], least[q], most[q], rho)
                curvature = curvatures[c] + rho * (1 + (most[1] == 0) + last - first)
                step = min(max(point[c] + (gain - cost) / curvature, 0.0), 1.0) - point[c]
                if step == 0:
                    continue
                usage[0] += step
                usage[1] += step * signs[c]
                for cell in range(first, last):
                    usage[2 + quotas[cell]] += step
            point[c] += step
            _take(design[c], np.float32(stiffness * step), pull)
        _step_rows(alpha, pull)
        for q in range(len(most)):
            multipliers[q] = _price(multipliers[q], usage[q], least[q], most[q], rho)
    risk = 0.0
    for q in range(len(most)):  # about what it will cost to keep to the limits
        risk += 1.5 * abs(multipliers[q]) * max(usage[q] - most[q], least[q] - usage[q], 0.0)
    for i in range(n_rows):
        risk += share[i] * max(pull[i] - alpha[i], zero) / stiffness
    return risk


@summing_kernel
def _gain(row: np.ndarray, share: np.ndarray, pull: np.ndarray) -> np.float32:
    gain = np.float32(0)
    for i in range(len(row)):
        gain += row[i] * share[i] * _clipped(pull[i])
    return gain


@kernel
def _take(row: np.ndarray, amount: np.float32, pull: np.ndarray) -> None:
    for i in range(len(row)):
        pull[i] -= amount * row[i]


@kernel
def _step_rows(alpha: np.ndarray, pull: np.ndarray) -> None:
    for i in range(len(alpha)):
        stepped = _clipped(pull[i])
        pull[i] += stepped - alpha[i]
        alpha[i] = stepped


@kernel
def _price(multiplier: float, usage: float, least: int, most: int, rho: float) -> float:
    """A constraint's multiplier after a step, which is also the slope of its penalty."""
    over, under = multiplier + rho * (usage - most), multiplier + rho * (usage - least)
    return max(over, 0.0) + min(under, 0.0)


@kernel
def _clipped(value: np.float32) -> np.float32:
    value = value if value > 0 else np.float32(0)
    return value if value < 1 else np.float32(1)
