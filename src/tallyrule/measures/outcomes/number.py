"""Measures for a predicted number."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tallyrule.measures.agreement import centred_ranks
from tallyrule.measures.calibration import check_varies
from tallyrule.measures.estimates import Reason, Statistic, Undefined
from tallyrule.measures.scored import Scored
from tallyrule.measures.suite import Suite
from tallyrule.truth import Values

CURVE_BINS, LEAST_IN_BIN = 10, 10


@dataclass(frozen=True, eq=False)
class NumberPredictions(Scored):
    """The call is the predicted number, and there are no probabilities."""

    truth: Values

    @property
    def counts(self) -> tuple[int, ...]:
        return ()

    @property
    def rarer(self) -> int:
        return len(self) if len(self) and np.ptp(self.truth.values) else 0

    @property
    def errors(self) -> np.ndarray:
        """Observed less predicted."""
        return self.truth.values - self.called


def spearman(predictions: NumberPredictions) -> Statistic:
    """The correlation of the ranks of scores and values. A constant score has 0."""

    def correlation(rows: np.ndarray) -> tuple[float, np.ndarray] | None:
        ones = np.ones(len(rows))
        x, y = (centred_ranks(v[rows], ones) for v in (predictions.score, predictions.truth.values))
        if not (x.any() and y.any()):
            return (0.0, 0 * ones) if y.any() else None
        u, v = x / math.sqrt(x @ x), y / math.sqrt(y @ y)
        value = float(np.clip(u @ v, -1, 1))
        # A sample counts by its own ranks, and by how it moves the ranks of the others.
        influence = u * v - value * (u**2 + v**2) / 2
        influence += _on_others(x, (v - value * u) / math.sqrt(x @ x))
        influence += _on_others(y, (u - value * v) / math.sqrt(y @ y))
        return value, influence

    return Statistic.of_correlation(*predictions.within_folds(correlation, Reason.ONE_VALUE))


def _on_others(ranks: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    level = np.unique(ranks, return_inverse=True)[1]
    sums = np.bincount(level, gradient)
    above = (sums.sum() - np.cumsum(sums) + sums / 2)[level]
    return (above - above.mean()) / len(ranks)


def rmse(predictions: NumberPredictions) -> Statistic:
    squares = Statistic.of_positive(*predictions.mean(predictions.errors**2))
    return squares.mapped(math.sqrt, squares.influence / (2 * math.sqrt(squares.value) or 1))


def mae(predictions: NumberPredictions) -> Statistic:
    return Statistic.of_positive(*predictions.mean(np.abs(predictions.errors)))


def r2(predictions: NumberPredictions) -> Statistic:
    """The share of the variance that the predictions, as they are, remove. It can be negative."""
    if not predictions.rarer:
        raise Undefined(Reason.ONE_VALUE if len(predictions) else Reason.NO_SAMPLES)
    values, errors = predictions.truth.values, predictions.errors**2
    spreads = (values - values.mean()) ** 2
    left = float(errors.sum() / spreads.sum())
    unexplained = Statistic.of_positive(left, (errors - left * spreads) / spreads.sum())
    return unexplained.mapped(lambda share: 1 - share, -unexplained.influence)


def calibration_slope(predictions: NumberPredictions) -> Statistic:
    """The slope of observed on predicted values. Below 1, predictions are too extreme."""
    check_varies(predictions, predictions.called)
    x, y = (v - v.mean() for v in (predictions.called, predictions.truth.values))
    slope, leverage = float(x @ y / (x @ x)), 1 / len(x) + x**2 / (x @ x)
    # Dividing by the leverages gives the robust variance that is known as HC3.
    return Statistic.of_normal(slope, x * (y - slope * x) / (x @ x) / (1 - leverage).clip(1e-6))


def calibration_intercept(predictions: NumberPredictions) -> Statistic:
    """The mean of observed less predicted values. Above 0, predictions are too low."""
    if not len(predictions):
        raise Undefined(Reason.NO_SAMPLES)
    errors = predictions.errors
    return Statistic.of_normal(float(errors.mean()), (errors - errors.mean()) / len(errors))


def observed_by_predicted(predictions: NumberPredictions) -> pd.DataFrame:
    """The mean `predicted` and `observed` value in up to ten bins, with a 95% interval."""
    count = min(CURVE_BINS, max(len(predictions) // predictions.repeats // LEAST_IN_BIN, 1))
    bins = ((centred_ranks(predictions.called, np.ones(len(predictions))) + 0.5) * count).astype(
        int
    )
    rows = []
    for part in (predictions.take(bins == number) for number in np.unique(bins)):
        predicted = part.called.mean()
        rows.append([predicted, *(predicted + np.array(part.estimate(calibration_intercept)[:3]))])
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high"])


SUITE = Suite(
    averaged={"spearman": spearman, "rmse": rmse, "mae": mae},
    pooled={
        "r2": r2,
        "calibration_slope": calibration_slope,
        "calibration_intercept": calibration_intercept,
    },
    compared=("spearman", "rmse", "mae"),
    chance=0.0,
    ranges={
        "spearman": (-1.0, 1.0),
        "rmse": (0.0, math.inf),
        "mae": (0.0, math.inf),
        "r2": (-math.inf, 1.0),
    },
)
