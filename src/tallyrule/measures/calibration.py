"""How well probabilities agree with what happened."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from tallyrule.measures.estimates import Reason, Statistic, Undefined, sum_of_squares
from tallyrule.measures.intervals import Ends, Z, unseen, wilson
from tallyrule.measures.logistic import fit_logistic
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.scored import LEAST_RISK, Scored, effective_size, weighted_mean
from tallyrule.solver.likelihoods import STEEPEST, Likelihood

CURVE_POINTS = 50
CURVE_BINS = 500


def brier(predictions: Predictions) -> Statistic:
    return _mean_loss(predictions, lambda of_truth: (1 - of_truth) ** 2, most=1.0)


def log_loss(predictions: Predictions) -> Statistic:
    return _mean_loss(predictions, lambda of_truth: -np.log(np.maximum(of_truth, LEAST_RISK)))


def _mean_loss(
    predictions: Predictions,
    loss: Callable[[np.ndarray], np.ndarray],
    most: float = -math.log(LEAST_RISK),
) -> Statistic:
    of_truth = np.abs(predictions.risks() - ~predictions.positive)
    weights = predictions.weights(np.ones(len(predictions), bool), Reason.NO_SAMPLES)
    value, influence = weighted_mean(loss(of_truth), weights)
    surprise = float(loss(1 - of_truth).mean())
    return mean_loss(value, influence, effective_size(weights), surprise, most)


def mean_loss(
    value: float, influence: np.ndarray, trials: float, surprise: float, most: float
) -> Statistic:
    """`surprise` is the loss had every outcome been another, and `most` the worst possible."""
    error = math.sqrt(sum_of_squares(influence))

    def ends(effect: float) -> Ends:
        # Losses are skewed, so the interval is on the log scale. It also allows for surprises
        # that are too rare to have been seen.
        factor = math.exp(min(Z * error * math.sqrt(effect) / value, 100)) if value else 1.0
        allowed = value + unseen(trials / effect) * (surprise - value)
        return min(value / factor, allowed), min(max(value * factor, allowed), max(most, value))

    return Statistic(value, influence, ends)


def calibration_slope(predictions: Predictions) -> Statistic:
    """The slope of the outcome's log odds on the predicted ones. Below 1, risks are too extreme."""
    x = predictions.log_odds
    line = fit_logistic(predictions.positive, x)
    check_varies(predictions, x)
    fitted = line.probability(x)
    weight = fitted * (1 - fitted)
    x = x - weight @ x / weight.sum()
    return _coefficient(line.slope, (predictions.positive - fitted) * x, weight @ x**2)


def likeliest_slope(predictions: Scored, likelihood: Likelihood, x: np.ndarray) -> Statistic:
    """The calibration slope of any other outcome, whose predicted linear predictors are `x`."""
    check_varies(predictions, x)
    x = x - x.mean(axis=0)
    slope, spread = likelihood.slope(x, ridge=0), math.sqrt(np.mean(x**2))

    def gradients(at: float) -> np.ndarray:
        return (likelihood.at(at * x).residuals * x).reshape(len(x), -1).sum(axis=1)

    step = 1e-3 / spread
    information = (gradients(slope - step) - gradients(slope + step)).sum() / (2 * step)
    if abs(slope) * spread > STEEPEST - 1 or not information > 1e-6 * spread**2:
        raise Undefined(Reason.SEPARATION)
    return _coefficient(slope, gradients(slope), information)


def check_varies(predictions: Scored, x: np.ndarray) -> None:
    """A slope needs samples that differ, and not only folds that do."""
    if not len(x):
        raise Undefined(Reason.NO_SAMPLES)
    folds = np.zeros(len(x), int) if predictions.folds is None else predictions.folds
    _, first, fold = np.unique(folds, return_index=True, return_inverse=True)
    if (x == x[first][fold]).all():
        raise Undefined(Reason.CONSTANT_SCORE)


def calibration_intercept(predictions: Predictions) -> Statistic:
    """What must be added to all the predicted log odds. Above 0, risks are too low."""
    x = predictions.log_odds
    line = fit_logistic(predictions.positive, x, intercept_only=True)
    fitted = line.probability(x)
    return _coefficient(line.intercept, predictions.positive - fitted, fitted @ (1 - fitted))


def _coefficient(value: float, gradients: np.ndarray, information: float) -> Statistic:
    """A regression's coefficient, with Wald's interval."""

    def ends(effect: float) -> Ends:
        reach = Z * math.sqrt(effect / information)
        return value - reach, value + reach

    return Statistic(value, gradients / information, ends)


def observed_over_expected(predictions: Predictions) -> Statistic:
    """The number of positives over the sum of the risks. Above 1, risks are too low."""
    risks, n = predictions.risks(), len(predictions)
    observed, expected = float(predictions.positive.mean()), float(risks.mean())
    if not expected:
        raise Undefined(Reason.NONE_EXPECTED)
    value = observed / expected

    def ends(effect: float) -> Ends:
        low, high = wilson(observed, n / effect)
        return low / expected, high / expected

    return Statistic(value, (predictions.positive - value * risks) / (n * expected), ends)


def calibration_curve(predictions: Predictions, weight: np.ndarray | None = None) -> pd.DataFrame:
    """Rows of `predicted` and `observed` risk, with a pointwise 95% band from `low` to `high`.

    Each row averages the risks and the outcomes of nearby samples with the same weights, a bell
    curve over the log odds. Smoothing thus never bends a calibrated rule off the diagonal. A
    constant risk gives one row. Raises `Undefined` without probabilities. `weight` is for the
    outcomes, where some are unknown and others stand in for them.
    """
    risks, positive = predictions.risks(), predictions.positive
    x = predictions.log_odds
    # A few extreme risks should neither stretch the curve nor set how smooth it is.
    first, last = np.quantile(x, [0.002, 0.998])
    x = (x.clip(first, last) - first) / (last - first or 1)
    bins = np.rint(x * CURVE_BINS).astype(int)
    weight = np.ones(len(x)) if weight is None else weight
    counts, predicted, observed, squares = (
        np.bincount(bins, weight * values) for values in (1, risks, positive, weight)
    )
    used = np.flatnonzero(counts)
    centres = np.linspace(0, 1, CURVE_POINTS if last > first else 1)
    # Silverman's rule of thumb, but no narrower than the step from one point to the next.
    width = max(1.06 * x.std() * (len(x) / predictions.repeats) ** -0.2, 1 / CURVE_POINTS)
    distance = ((centres[:, None] - used / CURVE_BINS) / width) ** 2
    kernel = np.exp((distance.min(axis=1, keepdims=True) - distance) / 2)
    total = (kernel * counts[used]).sum(axis=1)
    shares = (kernel * observed[used]).sum(axis=1) / total
    effect = predictions.design_effect(weighted_mean(positive - risks, weight)[1])
    trials = total**2 / (kernel**2 @ squares[used]) / effect
    low, high = zip(*map(wilson, shares, trials), strict=True)
    means = kernel @ predicted[used] / total
    return pd.DataFrame({"predicted": means, "observed": shares, "low": low, "high": high})
