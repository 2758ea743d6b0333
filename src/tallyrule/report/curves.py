"""The numbers behind the figures. However many samples there are, they are a few hundred points."""

import numpy as np
import pandas as pd

from tallyrule.measures.predictions import Predictions

FALSE_ALARMS = np.linspace(0, 1, 401)
# Few would wait for odds that are more than so many times those of the average sample.
MOST_ODDS = 8


def mean_roc(predictions: Predictions, weight: np.ndarray | None = None) -> np.ndarray:
    """Sensitivity at each of `FALSE_ALARMS`, averaged over any folds, so its area is the AUC.

    Scores are not pooled, since each fold's rule has a scale of its own. `weight` is how many
    samples each stands for.
    """
    weight = np.ones(len(predictions)) if weight is None else weight
    codes = np.zeros(len(predictions)) if predictions.folds is None else predictions.folds
    sides = weight * np.array([~predictions.positive, predictions.positive])
    folds = pd.Series(codes).groupby(codes).indices.values()
    mixed = [rows for rows in folds if sides[:, rows].any(axis=1).all()]
    return np.mean([_roc(predictions.score[rows], sides[:, rows]) for rows in mixed], axis=0)


def _roc(scores: np.ndarray, sides: np.ndarray) -> np.ndarray:
    level = np.unique(scores, return_inverse=True)[1]
    false_alarms, hits = (
        np.append(0, np.bincount(level, side)[::-1].cumsum()) / side.sum() for side in sides
    )
    return np.interp(FALSE_ALARMS, false_alarms, hits)


def score_bins(scores: np.ndarray, threshold: float, whole: bool) -> tuple[np.ndarray, float]:
    """A histogram's edges, and the place in step with them where the positive calls start."""
    if whole:
        low, high = scores.min(), scores.max()
        step, cut = np.ceil((high - low + 1) / 30), np.ceil(threshold) - 0.5
    else:
        # The outermost bins take in the few extremes, which would flatten all the others.
        low, high = np.quantile(scores, [0.005, 0.995])
        step, cut = (high - low) / 20 or 1.0, threshold
    first, last = np.floor((np.array([low, high]) - cut) / step)
    return cut + step * np.arange(first, last + 2), cut


def highest_threshold(prevalence: float) -> float:
    """Where a decision curve ends: at a risk of 89% if half are positive, and of 7% if 1% are."""
    odds = MOST_ODDS * prevalence / (1 - prevalence)
    return max(odds / (1 + odds), 0.01)
