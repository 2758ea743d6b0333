"""Measures for the time to an event. Those at a horizon are at the last one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tallyrule.measures.calibration import likeliest_slope, mean_loss
from tallyrule.measures.concordance import concordance
from tallyrule.measures.estimates import Reason, Statistic, Undefined
from tallyrule.measures.intervals import Ends
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.scored import LEAST_RISK, Scored, effective_size, weighted_mean
from tallyrule.measures.suite import Suite
from tallyrule.measures.survival import Horizon, kaplan_meier
from tallyrule.solver.likelihoods import Cox
from tallyrule.truth import FollowUp


@dataclass(frozen=True, eq=False)
class SurvivalPredictions(Scored):
    """The probabilities are samples × horizons, with NaN at a horizon for which there are none.

    The call is the position of a risk group.
    """

    truth: FollowUp
    horizons: tuple[float, ...] = ()

    @property
    def counts(self) -> tuple[int, ...]:
        return (int(self.truth.event.sum()),)

    @property
    def rarer(self) -> int:
        return self.counts[0]

    def at(self, horizons: Sequence[float]) -> Self:
        risks = None
        if self.probability is not None and set(horizons) & set(self.horizons):
            known = dict(zip(self.horizons, self.probability.T, strict=True))
            risks = np.column_stack([known.get(h, np.full(len(self), np.nan)) for h in horizons])
        return replace(self, probability=risks, horizons=tuple(horizons))

    @cached_property
    def horizon(self) -> Horizon:
        if not self.horizons:
            raise Undefined(Reason.NO_HORIZON)
        if not len(self):
            raise Undefined(Reason.NO_SAMPLES)
        if self.horizons[-1] > self.truth.time.max():
            raise Undefined(Reason.PAST_FOLLOW_UP)
        return Horizon(self.truth.time, self.truth.event, self.horizons[-1])

    @cached_property
    def fold_horizons(self) -> list[tuple[np.ndarray, Horizon]]:
        """The rows of each fold that reaches the horizon, with weights of its own.

        A fold may be a cohort, whose follow-up can be far shorter than the others'.
        """
        end, (time, event) = self.horizon.end, self.truth.columns
        reaching = (rows for rows in self.rows_by_fold() if time[rows].max() >= end)
        return [(rows, Horizon(time[rows], event[rows], end)) for rows in reaching]

    @property
    def fold_weights(self) -> np.ndarray:
        weights = np.zeros(len(self))
        for rows, horizon in self.fold_horizons:
            weights[rows] = horizon.weights
        return weights

    def with_censoring(self, influence: np.ndarray) -> np.ndarray:
        """Influences on a measure under those weights, allowing for their being estimates."""
        corrected = np.zeros(len(self))
        for rows, horizon in self.fold_horizons:
            corrected[rows] = horizon.with_censoring(influence[rows])
        return corrected

    @cached_property
    def by_then(self) -> Predictions:
        """The event by the horizon as two classes. It must be read with the horizon's weights."""
        happened, risks = self.horizon.happened, self.risks()[:, -1]
        if np.isnan(risks).any():
            raise Undefined(Reason.NO_PROBABILITIES)
        return Predictions(
            happened, self.score, risks, happened, self.groups, self.folds, self.repeats
        )


def harrells_c(predictions: SurvivalPredictions) -> Statistic:
    truth = predictions.truth
    reason = Reason.NO_PAIRS if truth.event.any() else Reason.NO_EVENTS
    return concordance(predictions, truth.time, truth.event, reason)


def auc(predictions: SurvivalPredictions) -> Statistic:
    """The chance that one with the event by the horizon outscores one without."""
    happened, weights = predictions.horizon.happened, predictions.fold_weights
    reason = Reason.NO_PAIRS if happened.any() else Reason.NO_EVENTS
    return concordance(predictions, happened, None, reason, weights, predictions.with_censoring)


def brier(predictions: SurvivalPredictions) -> Statistic:
    by_then = predictions.by_then
    errors = np.abs(by_then.risks() - by_then.positive)
    weights = predictions.weights(predictions.fold_weights, Reason.PAST_FOLLOW_UP)
    value, influence = weighted_mean(errors**2, weights)
    surprise = float(weights @ (1 - errors) ** 2)
    return mean_loss(
        value, predictions.with_censoring(influence), effective_size(weights), surprise, 1
    )


def observed(predictions: SurvivalPredictions) -> Statistic:
    """Kaplan and Meier's risk by the horizon."""
    horizon = predictions.horizon
    curve = kaplan_meier(horizon.time, horizon.event)
    influence = weighted_mean(horizon.happened, horizon.weights / len(predictions))[1]

    def ends(effect: float) -> Ends:
        _, low, high = curve.risk_by(horizon.end, effect)[0].tolist()
        return low, high

    return Statistic(
        float(curve.risk_by(horizon.end)[0, 0]), horizon.with_censoring(influence), ends
    )


def observed_over_expected(predictions: SurvivalPredictions) -> Statistic:
    """The observed risk over the mean predicted one. Above 1, risks are too low."""
    risks, seen = predictions.by_then.risks(), observed(predictions)
    if not (expected := float(risks.mean())):
        raise Undefined(Reason.NONE_EXPECTED)
    value = seen.value / expected
    influence = (seen.influence - value * (risks - expected) / len(risks)) / expected
    return seen.mapped(lambda risk: risk / expected, influence)


def calibration_intercept(predictions: SurvivalPredictions) -> Statistic:
    """What must be added to the log hazards, for the mean risk to be the observed one."""
    from scipy.optimize import brentq

    logs, counts = np.unique(_log_hazards(predictions.by_then.risks()), return_counts=True)
    ratio, seen = observed_over_expected(predictions), observed(predictions)
    if not 0 < seen.value < 1:
        raise Undefined(Reason.NO_PAIRS if seen.value else Reason.NO_EVENTS)

    def shift(risk: float) -> float:
        def excess(by: float) -> float:
            return np.average(-np.expm1(-np.exp(logs + by)), weights=counts) - risk

        return brentq(excess, -100, 100) if 0 < risk < 1 else math.copysign(math.inf, risk - 0.5)

    return seen.mapped(shift, ratio.influence / ratio.value)


def calibration_slope(predictions: SurvivalPredictions) -> Statistic:
    """Cox's coefficient for the predicted log hazards, over the whole follow-up."""
    risks, truth = predictions.risks(), predictions.truth
    if not truth.event.any():
        raise Undefined(Reason.NO_EVENTS)
    # Any horizon gives the same slope. The first has the fewest risks that round to 1.
    x = _log_hazards(risks[:, np.isnan(risks).any(axis=0).argmin()])
    if np.isnan(x).any():
        raise Undefined(Reason.NO_PROBABILITIES)
    return likeliest_slope(predictions, Cox(np.ones(len(x)), truth.time, truth.event), x)


def _log_hazards(risks: np.ndarray) -> np.ndarray:
    return np.log(-np.log1p(-risks.clip(LEAST_RISK, 1 - LEAST_RISK)))


SUITE = Suite(
    averaged={"concordance": harrells_c, "auc": auc, "brier": brier},
    pooled={
        "calibration_slope": calibration_slope,
        "calibration_intercept": calibration_intercept,
        "observed_over_expected": observed_over_expected,
    },
    compared=("concordance", "auc", "brier"),
)
