"""Each outcome's measures by name, and a table of them for a fixed rule."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from tallyrule.measures import calibration, classification
from tallyrule.measures.classification import NEGATIVE, POSITIVE
from tallyrule.measures.discrimination import auc
from tallyrule.measures.estimates import as_table
from tallyrule.measures.outcomes import classes, number, survival
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.scored import Measure, Scored
from tallyrule.measures.suite import Suite

AVERAGED: dict[str, Measure] = {
    "auc": auc,
    "accuracy": classification.accuracy,
    "balanced_accuracy": classification.balanced_accuracy,
    "sensitivity": classification.sensitivity,
    "specificity": classification.specificity,
    "brier": calibration.brier,
    "log_loss": calibration.log_loss,
}
POOLED: dict[str, Measure] = {
    "ppv": POSITIVE.predictive_value,
    "npv": NEGATIVE.predictive_value,
    "positive_likelihood_ratio": POSITIVE.likelihood_ratio,
    "negative_likelihood_ratio": NEGATIVE.likelihood_ratio,
    "calibration_slope": calibration.calibration_slope,
    "calibration_intercept": calibration.calibration_intercept,
    "observed_over_expected": calibration.observed_over_expected,
}
MEASURES = AVERAGED | POOLED

_SUITES: dict[type, Suite] = {
    Predictions: Suite(AVERAGED, POOLED, compared=("auc", "sensitivity", "specificity", "brier")),
    survival.SurvivalPredictions: survival.SUITE,
    classes.GradePredictions: classes.ORDERED,
    classes.ClassPredictions: classes.SEVERAL,
    number.NumberPredictions: number.SUITE,
}


def suite_of(predictions: Scored) -> Suite:
    return _SUITES[type(predictions)]


def lead_of(predictions: Scored) -> float:
    """The leading measure as a plain number, which is NaN if it is undefined."""
    suite = suite_of(predictions)
    return predictions.estimate(suite.averaged[suite.leading]).estimate


def measures(
    predictions: Scored, names: Iterable[str] | None = None, *, prevalence: float | None = None
) -> pd.DataFrame:
    """A row for each measure, with its `estimate`, `low`, `high` and the `reason` if it has none.

    With a `prevalence`, the predictive values are those in a population that has it.
    """
    known = measures_at(predictions, prevalence)
    return as_table(
        {name: predictions.estimate(known[name]) for name in (known if names is None else names)}
    )


def measures_at(predictions: Scored, prevalence: float | None) -> dict[str, Measure]:
    if prevalence is None:
        return suite_of(predictions).measures
    return MEASURES | {
        "ppv": partial(POSITIVE.predictive_value_at, prevalence=prevalence),
        "npv": partial(NEGATIVE.predictive_value_at, prevalence=prevalence),
    }
