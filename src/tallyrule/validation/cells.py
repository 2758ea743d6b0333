"""Measures as text, and rows of text as a table for the terminal."""

import math
import textwrap
from typing import Any

from tallyrule.errors import counted
from tallyrule.exports.card import WIDTH
from tallyrule.exports.card.rows import spoken
from tallyrule.measures.estimates import Estimate, Reason
from tallyrule.measures.percent import percent

Rows = list[tuple[str, ...]]  # the first is the header

METRICS = {
    "concordance": "Concordance",
    "spearman": "Rank correlation",
    "r2": "R²",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
    "auc": "AUC",
    "weighted_kappa": "Weighted kappa",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "ppv_at_prevalence": "PPV at the stated prevalence",
    "npv_at_prevalence": "NPV at the stated prevalence",
    "positive_likelihood_ratio": "Positive likelihood ratio",
    "negative_likelihood_ratio": "Negative likelihood ratio",
    "brier": "Brier score",
    "log_loss": "Log loss",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "observed_over_expected": "Observed over expected",
}
REASONS = {
    Reason.NO_SAMPLES: "no samples",
    Reason.ONE_CLASS: "one class only",
    Reason.NO_PROBABILITIES: "no probabilities",
    Reason.NONE_CALLED_POSITIVE: "no positive call",
    Reason.NONE_CALLED_NEGATIVE: "no negative call",
    Reason.NO_FALSE_POSITIVES: "no false positive",
    Reason.NO_TRUE_NEGATIVES: "no true negative",
    Reason.NONE_EXPECTED: "every risk is 0",
    Reason.CONSTANT_SCORE: "one score only",
    Reason.SEPARATION: "classes do not overlap",
    Reason.NO_MIXED_GROUPS: "no group has both classes",
    Reason.NO_EVENTS: "no events",
    Reason.NO_PAIRS: "nobody outlasts an event",
    Reason.NO_HORIZON: "no horizon",
    Reason.PAST_FOLLOW_UP: "past the follow-up",
    Reason.ONE_VALUE: "one value only",
    Reason.OTHER_OUTCOME: "not for this outcome",
}
MOST_NAMED = 4  # in one sentence
_AMOUNTS = "rmse", "mae"  # in the unit of a number, whatever its size
_DECIMALS = {"auc": 3, "brier": 3, "log_loss": 3, "observed_over_expected": 2}
_DECIMALS |= {name: 2 for name in METRICS if name.startswith("calibration") or "ratio" in name}
_DECIMALS |= dict.fromkeys(["concordance", "spearman", "r2", "weighted_kappa", *_AMOUNTS], 3)


def figure(metric: str, value: float, decimals: int = 1) -> str:
    if math.isnan(value):
        return "n/a"
    if metric in _AMOUNTS:
        return amount(value)
    if metric not in _DECIMALS:
        return percent(value, decimals=decimals)
    if 0 < value < 0.01 and not metric.startswith(("calibration", "spearman", "r2", "weighted")):
        return f"{value:.2g}"  # as the Brier score of a rare outcome is
    return f"{value:z.{_DECIMALS[metric]}f}"


def cell(metric: str, measure: Estimate) -> str:
    """A measure with its interval, or why it has none."""
    if isinstance(measure.reason, str):
        return f"n/a ({REASONS[Reason(measure.reason)]})"
    if math.isnan(measure.estimate):
        return "n/a"
    if metric not in _DECIMALS:
        return percent(measure.estimate, (measure.low, measure.high), decimals=1)
    return "{} ({} to {})".format(*(figure(metric, value) for value in measure[:3]))


def difference(metric: str, lead: Estimate) -> str:
    """By how much one rule is ahead of another, with signs."""
    if isinstance(lead.reason, str):
        return cell(metric, lead)
    form = "{:+z.3f}" if metric in _DECIMALS else "{:+z.1%}"
    parts = (
        "+" * bool(x >= 0) + amount(x) if metric in _AMOUNTS else form.format(x) for x in lead[:3]
    )
    return "{} ({} to {})".format(*parts)


def amount(value: float) -> str:
    """A number on any scale, with three digits."""
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e15 else f"{value:z#.3g}"


def joined(phrases: list[str]) -> str:
    if len(phrases) > MOST_NAMED:
        phrases = [*phrases[: MOST_NAMED - 1], counted(len(phrases) - MOST_NAMED + 1, "other")]
    return spoken(phrases)


def wrapped(text: str, first: str = "") -> str:
    indents: dict[str, Any] = {"initial_indent": first, "subsequent_indent": " " * len(first)}
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False, **indents)


def block(title: str, rows: Rows, names: int = 1) -> str:
    """A table under its title, with its first `names` columns to the left; nothing without rows."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust if i < names else str.rjust for i in range(len(widths))]
    lines = (
        "".join(f"  {pad(text, width)}" for pad, text, width in zip(pads, row, widths, strict=True))
        for row in rows
    )
    return "\n".join([title, *map(str.rstrip, lines)]) if rows else ""
