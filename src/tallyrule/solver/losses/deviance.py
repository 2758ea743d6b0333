"""The logistic map from scores to probabilities that fits best, and its loss."""

from typing import NamedTuple

import numpy as np

from tallyrule.solver.matrices.binned import BinnedMatrix
from tallyrule.solver.problem import TIE, Problem
from tallyrule.solver.runtime import kernel

# A Newton step seldom foresees less of a gain than one part in this many.
OPTIMISM = 1.5


class Link(NamedTuple):
    """`log odds = slope × score + intercept`."""

    risk: float  # the mean logistic loss, with any penalty
    slope: float
    intercept: float


def fit_link(
    scores: np.ndarray, positives: np.ndarray, negatives: np.ndarray, penalty: float
) -> Link:
    """Fit a slope of at least 0, which costs `penalty × slope² / 2`, and an intercept.

    `positives` and `negatives` are the shares of all weight that each class has at each score.
    """
    return Link(*_fit_link(scores, positives, negatives, penalty, 0.0, np.nan, np.inf))


def log_loss(problem: Problem, scores: np.ndarray) -> float:
    """The labels' total log loss under the best logistic map of the scores."""
    (positives, negatives), size = problem.share_by_class, problem.effective_size
    if isinstance(problem.matrix, BinnedMatrix):  # a count of items has few values
        scores, positives, negatives = tallied(scores.astype(np.int64), problem.share_by_class)
    standard = scores / (spread(scores, positives + negatives) or 1)
    return fit_link(standard, positives, negatives, 1e-4 / size).risk * size


def spread(scores: np.ndarray, share: np.ndarray) -> float:
    """The standard deviation, under weights that add up to 1."""
    return float((share * (scores - (share * scores).sum()) ** 2).sum()) ** 0.5


@kernel
def _fit_link(
    scores: np.ndarray,
    positives: np.ndarray,
    negatives: np.ndarray,
    penalty: float,
    slope: float,
    intercept: float,
    goal: float,
) -> tuple[float, float, float]:
    """Newton's method from the given start, halving any step that does not help.

    Where even twice the foreseen gain would miss `goal`, it stops with an estimate.
    """
    positive = negative = positive_sum = mean = 1e-300
    for i in range(len(scores)):
        positive += positives[i]
        negative += negatives[i]
        positive_sum += positives[i] * scores[i]
        mean += (positives[i] + negatives[i]) * scores[i]
    base = np.log(positive / negative)
    if positive_sum / positive - mean <= 1e-13 * abs(mean):  # the scores do not rise with the label
        return -positive * np.log(positive) - negative * np.log(negative), 0.0, base
    level = base if np.isnan(intercept) else intercept + slope * mean  # log odds at the mean
    best, slope_step, level_step = np.inf, 0.0, 0.0
    for _ in range(100):
        a, b = slope + slope_step, level + level_step
        # The gradient g and the Hessian h are in the slope a and the level b.
        risk, g_a, g_b = penalty * a * a / 2, penalty * a, 0.0
        h_aa, h_ab, h_bb = penalty, 0.0, 1e-12
        for i in range(len(scores)):
            weight = positives[i] + negatives[i]
            if weight > 0:
                x = scores[i] - mean
                z = a * x + b
                tail = np.exp(-abs(z))
                p = (1.0 if z > 0 else tail) / (1 + tail)
                risk += weight * (max(z, 0.0) + np.log(1 + tail)) - positives[i] * z
                residual, variance = weight * p - positives[i], weight * p * (1 - p)
                g_a, g_b = g_a + residual * x, g_b + residual
                h_aa, h_ab, h_bb = h_aa + variance * x * x, h_ab + variance * x, h_bb + variance
        if not risk <= best + 1e-15:
            slope_step, level_step = slope_step / 2, level_step / 2
            continue
        best, slope, level = risk, a, b
        determinant = h_aa * h_bb - h_ab * h_ab
        slope_step = (h_ab * g_b - h_bb * g_a) / determinant
        level_step = (h_ab * g_a - h_aa * g_b) / determinant
        decrement = -(g_a * slope_step + g_b * level_step)
        if not decrement > 1e-10 or best - decrement > goal:
            if decrement > 0:  # the last step is taken on trust
                best, slope, level = best - decrement / 2, slope + slope_step, level + level_step
            break
    return best, slope, level - slope * mean


@kernel
def tallied(scores: np.ndarray, by_class: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every total from the lowest whole score to the highest, and each class's share at each.

    `by_class` has each row's share in the positive class, and then in the negative one.
    """
    lowest = highest = scores[0]
    for i in range(len(scores)):
        lowest, highest = min(lowest, scores[i]), max(highest, scores[i])
    n = highest - lowest + 1
    totals, positives, negatives = np.empty(n), np.zeros(n), np.zeros(n)
    for t in range(n):
        totals[t] = lowest + t
    for i in range(len(scores)):
        cell = np.uint64(scores[i] - lowest)
        positives[cell] += by_class[0, i]
        negatives[cell] += by_class[1, i]
    return totals, positives, negatives


@kernel
def best_points(
    block: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    scores: np.ndarray,
    by_class: np.ndarray,
    totals: np.ndarray,
    positives: np.ndarray,
    negatives: np.ndarray,
    norm: float,
    ridge: float,
    base: float,
    slope: float,
    intercept: float,
    goal: float,
) -> tuple[int, int, float]:
    """Which 0/1 row of `block` to add, its points from `low` to `high`, and the risk with it.

    `base` is the risk without any, at `slope` and `intercept`. The penalty is
    `ridge × (norm + points²)`. Rows that are far from reaching `goal` are passed over.
    """
    n, lowest = len(totals), int(totals[0])
    # The first half of each is for the samples without the item, and the second for those with it.
    moved, ill, well = np.empty(2 * n), np.empty(2 * n), np.empty(2 * n)
    chances, ticked = np.empty(n), np.empty(len(scores) + 1, np.uint32)
    h_aa, h_ab, h_bb = ridge * norm + 1e-12, 0.0, 1e-12
    for t in range(n):
        chances[t] = p = 1 / (1 + np.exp(-slope * totals[t] - intercept))
        variance = (positives[t] + negatives[t]) * p * (1 - p)
        h_aa, h_ab = h_aa + variance * totals[t] ** 2, h_ab + variance * totals[t]
        h_bb += variance
    best = -1, 0, np.inf
    for j in range(len(block)):
        count = np.uint32(0)
        for i in range(len(scores)):  # written without a branch, which could not be predicted
            ticked[count] = i
            count += np.uint32(block[j, i])
        ill[:], well[:] = 0, 0
        for i in ticked[:count]:
            cell = np.uint64(n + scores[i] - lowest)
            ill[cell] += by_class[0, i]
            well[cell] += by_class[1, i]
        # A Newton step in the item's log odds c, with the slope a and the intercept b refitted.
        pull = h_ac = h_bc = 0.0
        for t in range(n):
            ill[t], well[t] = positives[t] - ill[n + t], negatives[t] - well[n + t]
            weight, p = ill[n + t] + well[n + t], chances[t]
            pull += ill[n + t] - weight * p
            h_ac, h_bc = h_ac + weight * p * (1 - p) * totals[t], h_bc + weight * p * (1 - p)
        shared = h_bb * h_ac**2 - 2 * h_ab * h_ac * h_bc + h_aa * h_bc**2
        odds = pull / max(h_bc + ridge - shared / (h_aa * h_bb - h_ab**2), ridge)
        if slope > 0 and base - OPTIMISM * pull * odds / 2 > min(goal, best[2]) + 1e-9:
            continue

        sign = 1 if high[j] > 0 and (pull >= 0 or low[j] == 0) else -1
        most = high[j] if sign > 0 else -low[j]
        first = int(min(max(np.rint(sign * odds / slope), 1), most)) if slope > 0 else 1
        size, least = first, np.inf
        # The risk has one valley in the points, so walk down to it, on either side of the guess.
        for stride in (-1, 1):
            a, b, tried = slope, intercept, first + (stride > 0)
            while 1 <= tried <= most and (stride < 0 or size == first):
                for t in range(n):
                    moved[t], moved[n + t] = totals[t], totals[t] + sign * tried
                penalty, to_beat = ridge * (norm + tried**2), min(goal, best[2]) + 1e-9
                risk, a, b = _fit_link(moved, ill, well, penalty, a, b, to_beat)
                if risk >= least - stride * 1e-12:
                    break
                size, least, tried = tried, risk, tried + stride
                first = size if stride > 0 else first
        if least < best[2] - TIE:
            best = j, sign * size, least
    return best
