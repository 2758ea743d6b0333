"""How well scores rank the positives above the negatives."""

import math

import numpy as np

from tallyrule.measures.estimates import Estimate, Reason, Statistic, sum_of_squares
from tallyrule.measures.intervals import Z, logit_interval, wilson
from tallyrule.measures.predictions import Predictions, holds_both
from tallyrule.measures.scored import effective_size, weighted_mean


def auc(predictions: Predictions) -> Statistic:
    """The chance that a positive outscores a negative, with ties as half. It is never flipped."""
    of_positives, of_negatives = predictions.class_weights()
    places = placements(predictions, predictions.folds)
    value = weighted_mean(places, of_positives)[0]
    # With these corrections, the squares of the influences add up to DeLong's variance.
    weights = of_positives * _bessel(of_positives) + of_negatives * _bessel(of_negatives)
    influence = weights * (places - value)
    if predictions.folds is not None:
        influence -= weights * _counted_twice(
            predictions.positive, predictions.folds, places, value
        )
    variance = sum_of_squares(influence)
    # So many coin tosses vary as much as the AUC of a useless score does.
    m, n = effective_size(of_positives), effective_size(of_negatives)
    trials = 3 * m * n / (m + n + 1)
    return Statistic(
        value, influence, lambda effect: logit_interval(value, variance * effect, trials / effect)
    )


def auc_of(positive: np.ndarray, score: np.ndarray) -> float:
    """The AUC as a plain number, which is NaN for one class."""
    return Predictions(positive, score, None, positive).estimate(auc).estimate


def beats_chance(held_out_auc: float, positives: float, samples: float) -> bool:
    """Whether a cross-validated AUC is clearly above 0.5, judged by the counts alone."""
    # Mann and Whitney's variance without a signal, doubled since each sample trains and tests.
    variance = 2 * (samples + 1) / (12 * positives * (samples - positives))
    return held_out_auc > 0.5 + Z * variance**0.5


def within_groups(predictions: Predictions) -> Estimate:
    """How often a positive outscores a negative of its own group, such as a tumour its normal.

    Ties count as half. Each group that holds both classes counts once, whatever its size.
    """
    codes, positive = predictions.group_codes, predictions.positive
    if codes is None or not (mixed := holds_both(positive, codes)).any():
        return Estimate.undefined(Reason.NO_MIXED_GROUPS)
    wins = np.bincount(codes, placements(predictions, codes) * positive)
    shares = wins[mixed] / np.bincount(codes, positive)[mixed]
    value, n_groups = float(shares.mean()), len(shares) / predictions.repeats
    # A pair wins or loses like a coin. Ties and larger groups vary less, which is believed as far
    # as it shows beside three imagined groups that do behave like coins.
    coin = value * (1 - value)
    relative = (n_groups * shares.var() / coin + 3) / (n_groups + 3) if coin else 1
    return Estimate(value, *wilson(value, n_groups / relative))


def placements(predictions: Predictions, strata: np.ndarray | None = None) -> np.ndarray:
    """For each sample, the share of the other class in its stratum that it is ranked rightly with.

    A sample whose stratum lacks the other class gets a value that means nothing.
    """
    distinct, level = predictions.levels
    stratum = np.zeros(1, int)  # of each level; one entry stands for all
    if strata is not None:
        keys, level = np.unique(strata * len(distinct) + level, return_inverse=True)
        stratum = keys // len(distinct)
    cell = 2 * level + predictions.positive
    counts = np.bincount(cell, minlength=2 * level.max() + 2).reshape(-1, 2)

    def share_below(count: np.ndarray) -> np.ndarray:
        totals = count.sum(keepdims=True) if strata is None else np.bincount(stratum, count)
        earlier = np.cumsum(totals) - totals
        return (np.cumsum(count) - count / 2 - earlier[stratum]) / np.maximum(totals, 1)[stratum]

    return np.column_stack([1 - share_below(counts[:, 1]), share_below(counts[:, 0])]).ravel()[cell]


def _counted_twice(
    positive: np.ndarray, folds: np.ndarray, places: np.ndarray, mean: float
) -> np.ndarray:
    """What to take from each placement so that a fold's distance from the `mean` counts once.

    Both classes' placements average to the fold's AUC. The rarer class keeps more of the distance,
    since it causes more of the error.
    """
    sizes, positives = np.bincount(folds), np.bincount(folds, positive)
    distance = np.bincount(folds, places * positive) / np.maximum(positives, 1) - mean
    share = positives[folds] / sizes[folds]
    return distance[folds] * np.where(positive, share, 1 - share)


def _bessel(weights: np.ndarray) -> float:
    count = int(np.count_nonzero(weights))
    return math.sqrt(count / max(count - 1, 1))
