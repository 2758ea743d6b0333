"""Two quick ways to a signature, for the members of a consensus. Neither needs a linear program.

Both take centred columns, each in a row of `block`, and whether each may count up or down. They err
differently: the first favours rare, specific markers, and the second common, modest ones.
"""

import numpy as np

from tallyrule.solver.runtime import kernel, summing_kernel

STEPS = 30
BAND = 0.4  # the hinge is smoothed over this share of the margin


@kernel
def two_signatures(
    stored: np.ndarray,
    positions: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    allowed: np.ndarray,
    covariances: np.ndarray,
    width: float,
    k: int,
    n_relaxed: int,
) -> np.ndarray:
    """The sum of both signatures, on these rows of columns that are ranked by their covariance.

    It is one kernel, so that members on several threads do not wait for the interpreter.
    """
    block, votes = np.empty((len(positions), len(rows))), np.zeros(len(positions), np.int64)
    telling, ones, largest = np.zeros(len(rows)), np.ones(len(rows)), 0.0
    for j in range(len(block)):
        column, centred = stored[positions[j]], block[j]
        for i in range(len(rows)):
            centred[i] = column[rows[i]]
        _add(ones, -_product(centred, share), centred)
        if j < k:
            _add(centred, np.sign(covariances[j]), telling)
            for value in column:
                largest = max(largest, abs(value))
    margin = width * np.sqrt(_mean_square(telling, share))
    if margin > 1e-9 * largest:
        _stepwise(block, allowed, y, share, margin, k, votes)
        _relaxed_and_rounded(block[:n_relaxed], allowed, y, share, margin, k, votes)
    return votes


@kernel
def _relaxed_and_rounded(
    block: np.ndarray,
    allowed: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    k: int,
    votes: np.ndarray,
) -> None:
    """Frank-Wolfe steps on the paper's relaxation, with a smoothed hinge. The k largest stay."""
    weights, scores, intercept = np.zeros(len(block)), np.zeros(len(y)), 0.0
    pull, gains, sizes = np.empty(len(y)), np.empty(len(block)), np.empty(len(block))
    for step in range(STEPS):
        for _ in range(3):
            intercept += BAND * margin * _pull(scores, intercept, y, share, margin, pull)
        _pull(scores, intercept, y, share, margin, pull)
        rate = 2 / (step + 2)
        for j in range(len(block)):
            gains[j] = _product(block[j], pull) / margin
            sizes[j] = max(gains[j] * allowed[0, j], -gains[j] * allowed[1, j])
            weights[j] *= 1 - rate
        for i in range(len(y)):
            scores[i] *= 1 - rate
        for j in _largest(sizes, k):
            weights[j] += rate * np.sign(gains[j])
            _add(block[j], rate * np.sign(gains[j]), scores)
    for j in range(len(block)):
        sizes[j] = abs(weights[j])
    for j in _largest(sizes, k):
        votes[j] += 1 if weights[j] > 0 else -1


@kernel
def _stepwise(
    block: np.ndarray,
    allowed: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    k: int,
    coef: np.ndarray,
) -> None:
    """Add up to k terms of ±1, one at a time, while they lower the squared hinge loss."""
    scores, pull = np.zeros(len(y)), np.empty(len(y))
    variances, gains, falls = np.empty(len(block)), np.empty(len(block)), np.empty(len(block))
    for j in range(len(block)):
        variances[j] = _mean_square(block[j], share)
    for _ in range(k):
        active = 0.0
        for i in range(len(y)):
            slack = max(margin - y[i] * scores[i], 0.0)
            pull[i], active = share[i] * y[i] * slack, active + share[i] * (slack > 0)
        for j in range(len(block)):
            gains[j] = _product(block[j], pull)
            permitted = max(gains[j] * allowed[0, j], -gains[j] * allowed[1, j])
            falls[j] = (2 * permitted - variances[j] * active) * (coef[j] == 0) / margin**2
        for j in _largest(falls, np.int64(1)):
            coef[j] = 1 if gains[j] > 0 else -1
            _add(block[j], float(coef[j]), scores)


@summing_kernel
def _pull(
    scores: np.ndarray,
    intercept: float,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    pull: np.ndarray,
) -> float:
    """Fill in each row's pull on the score, which fades across the margin. Returns their sum."""
    total, steepness = 0.0, 1 / (margin * BAND)
    for i in range(len(y)):
        strength = 0.5 + (margin - y[i] * (scores[i] + intercept)) * steepness
        pull[i] = share[i] * y[i] * min(max(strength, 0.0), 1.0)
        total += pull[i]
    return total


@kernel
def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """The largest values above zero. They are rounded, so that ties stay ties in another unit."""
    found, sizes, n_found = np.empty(count + 1, np.int64), np.zeros(count + 1), 0
    for j in range(len(values)):
        size, place = np.rint(values[j] * 1e8), n_found
        if size > sizes[count - 1]:
            while place and sizes[place - 1] < size:
                found[place], sizes[place] = found[place - 1], sizes[place - 1]
                place -= 1
            found[place], sizes[place], n_found = j, size, min(n_found + 1, count)
    return found[:n_found]


@summing_kernel
def _product(column: np.ndarray, vector: np.ndarray) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += column[i] * vector[i]
    return total


@summing_kernel
def _mean_square(column: np.ndarray, share: np.ndarray) -> float:
    total = 0.0
    for i in range(len(share)):
        total += share[i] * column[i] ** 2
    return total


@kernel
def _add(column: np.ndarray, factor: float, scores: np.ndarray) -> None:
    for i in range(len(scores)):
        scores[i] += factor * column[i]
