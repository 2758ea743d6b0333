"""Decision curves: the positives found, less the false alarms at the price that one sets."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tallyrule.errors import InputError
from tallyrule.measures.estimates import Reason, Undefined
from tallyrule.measures.intervals import Z, wilson
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.thresholds import design_effects

RISK_THRESHOLDS = np.arange(1, 100) / 100
# An outcome that is rarer than this is acted on at risks below 1% too.
RARE = 0.05


def risk_thresholds(prevalence: float) -> np.ndarray:
    rare = prevalence < RARE
    return np.append(np.arange(1, 10) / 1000, RISK_THRESHOLDS) if rare else RISK_THRESHOLDS


def decision_curve(
    predictions: Predictions, risks: ArrayLike = RISK_THRESHOLDS, weight: np.ndarray | None = None
) -> pd.DataFrame:
    """At each risk threshold: `net_benefit` from `low` to `high`, `treat_all` and `treat_none`.

    Whoever has at least that risk is treated. A rule without probabilities treats those whom it
    calls positive, whatever the threshold. `weight` is as for `calibration_curve`.
    """
    risks = np.atleast_1d(np.asarray(risks, float))
    if not ((risks >= 0) & (risks < 1)).all():
        raise InputError("Risk thresholds must be at least 0 and below 1, as 0.05 for 5%.")
    if not (n := len(predictions)):
        raise Undefined(Reason.NO_SAMPLES)
    # A fixed call acts as a risk above every threshold, or below every one.
    given = predictions.probability
    risk = np.where(predictions.called, 1.0, -1.0) if given is None else given
    order = np.argsort(risk)
    weight = np.ones(n) if weight is None else weight
    treated, total = n - np.searchsorted(risk[order], risks), weight.sum()
    found, alarms = (
        (np.append(0, np.cumsum((weight * side)[order[::-1]]))[treated] / total).clip(max=1)
        for side in (predictions.positive, ~predictions.positive)
    )
    price, prevalence = risks / (1 - risks), np.average(predictions.positive, weights=weight)
    trials = total**2 / (weight @ weight) / design_effects(predictions)[1]
    rows = [_benefit(*shares, trials) for shares in zip(found, alarms, price, strict=True)]
    table = pd.DataFrame(rows, pd.Index(risks, name="risk"), ["net_benefit", "low", "high"])
    return table.assign(treat_all=prevalence - price * (1 - prevalence), treat_none=0.0)


def _benefit(found: float, alarms: float, price: float, trials: float) -> tuple[float, ...]:
    """The net benefit, with ends from squaring and adding the reaches of its two shares."""
    found_low, found_high = wilson(found, trials)
    alarms_low, alarms_high = wilson(alarms, trials)
    # A sample cannot be both, so the two shares err in opposite directions.
    shared = Z * math.sqrt(2 * price * found * alarms / trials)
    down = math.hypot(found - found_low, price * (alarms_high - alarms), shared)
    up = math.hypot(found_high - found, price * (alarms - alarms_low), shared)
    value = found - price * alarms
    return value, value - down, value + up
