"""Survival by horizon and by risk group. Counts are of samples, however often each was scored."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from tallyrule.decimals import significant
from tallyrule.measures.calibration import calibration_curve
from tallyrule.measures.estimates import Undefined
from tallyrule.measures.net_benefit import decision_curve, risk_thresholds
from tallyrule.measures.outcomes.survival import SurvivalPredictions, observed
from tallyrule.measures.survival import kaplan_meier

CURVE_STEPS = 200
MOST_TICKS = 8


def risk_by_horizon(predictions: SurvivalPredictions) -> dict[str, float]:
    """Those still at risk at the last horizon, and the predicted and observed risk by then."""
    risks, seen = predictions.probability, predictions.estimate(observed)
    left = predictions.truth.time >= (predictions.horizons or [math.nan])[-1]
    return {
        "at_risk": round(left.sum() / predictions.repeats) if predictions.horizons else math.nan,
        "predicted": math.nan if risks is None else float(risks[:, -1].mean()),
        "observed": seen.estimate,
        "observed_low": seen.low,
        "observed_high": seen.high,
    }


def risk_groups(predictions: SurvivalPredictions, names: Sequence[str]) -> pd.DataFrame:
    """That for each group and horizon. Without horizons, a group has one row, at NaN."""
    rows = {
        (name, horizon): {
            "samples": round(len(part) / part.repeats),
            "events": round(part.counts[0] / part.repeats),
            **risk_by_horizon(part.at([horizon]) if part.horizons else part),
        }
        for name, part in _groups(predictions, names)
        for horizon in part.horizons or [math.nan]
    }
    index = pd.MultiIndex.from_tuples(list(rows), names=["group", "horizon"])
    return pd.DataFrame(list(rows.values()), index)


def survival_curves(predictions: SurvivalPredictions, names: Sequence[str]) -> pd.DataFrame:
    """Each group's Kaplan-Meier `survival`, from `low` to `high`, which holds to the next time."""
    curves = {}
    for name, part in _groups(predictions, names):
        time, event = part.truth.columns
        curve, steps = kaplan_meier(time, event), np.unique(time[event > 0])
        steps = steps[:: max(math.ceil(len(steps) / CURVE_STEPS), 1)]
        times = pd.Index(np.unique([0, *steps, time.max()]), name="time")
        # The events' residuals sum up the curve, so they show how alike a patient's samples are.
        residuals = event - np.cumsum(curve.events / curve.at_risk)[curve.times.searchsorted(time)]
        risk, low, high = curve.risk_by(times, part.design_effect(residuals)).T
        columns = {"survival": 1 - risk, "low": 1 - high, "high": 1 - low}
        left = np.rint(curve.at_risk_at(times) / part.repeats).astype(int)
        curves[name] = pd.DataFrame(columns | {"at_risk": left}, times)
    return pd.concat(curves, names=["group"])


def at_risk(predictions: SurvivalPredictions, names: Sequence[str]) -> pd.DataFrame:
    """How many of each group were still followed at some round times."""
    end = predictions.truth.time.max() or 1
    power = 10.0 ** math.floor(math.log10(end / MOST_TICKS))
    step = next(power * lead for lead in (1, 2, 5, 10, 20) if end / (power * lead) < MOST_TICKS)
    times = [significant(k * step, 3) for k in range(int(end / step) + 1)]
    counts = {
        (name, time): round(np.count_nonzero(part.truth.time >= time) / part.repeats)
        for name, part in _groups(predictions, names)
        for time in times
    }
    return pd.Series(counts, name="at_risk").rename_axis(["group", "time"]).to_frame()


def calibration_curves(predictions: SurvivalPredictions) -> pd.DataFrame:
    """The curve of two classes at each `horizon` that has risks, allowing for censoring."""
    return _by_horizon(predictions, lambda at: calibration_curve(at.by_then, at.horizon.weights))


def decision_curves(predictions: SurvivalPredictions) -> pd.DataFrame:
    """Likewise for net benefit."""

    def curve(at: SurvivalPredictions) -> pd.DataFrame:
        return decision_curve(at.by_then, risk_thresholds(observed(at).value), at.horizon.weights)

    return _by_horizon(predictions, curve)


def _by_horizon(
    predictions: SurvivalPredictions, table: Callable[[SurvivalPredictions], pd.DataFrame]
) -> pd.DataFrame:
    tables = {}
    for horizon in predictions.horizons:
        with suppress(Undefined):
            tables[horizon] = table(predictions.at([horizon]))
    if not tables:
        return pd.DataFrame()
    whole = pd.concat(tables, names=["horizon"])
    return whole if whole.index.names[1] else whole.droplevel(1)


def _groups(
    predictions: SurvivalPredictions, names: Sequence[str]
) -> Iterator[tuple[str, SurvivalPredictions]]:
    for k in np.unique(predictions.called):
        yield names[k], predictions.take(predictions.called == k)
