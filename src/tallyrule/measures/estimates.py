"""A measure's value with its interval, or the reason why it has none."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from tallyrule.measures.intervals import Ends, Z, logit_interval, student


class Reason(StrEnum):
    """Why a measure is undefined."""

    NO_SAMPLES = "no_samples"
    ONE_CLASS = "one_class"
    NO_PROBABILITIES = "no_probabilities"
    NONE_CALLED_POSITIVE = "none_called_positive"
    NONE_CALLED_NEGATIVE = "none_called_negative"
    NO_FALSE_POSITIVES = "no_false_positives"
    NO_TRUE_NEGATIVES = "no_true_negatives"
    NONE_EXPECTED = "none_expected"  # every probability is zero
    CONSTANT_SCORE = "constant_score"
    SEPARATION = "separation"  # the classes' scores do not overlap, so the slope is infinite
    NO_MIXED_GROUPS = "no_mixed_groups"
    NO_EVENTS = "no_events"
    NO_PAIRS = "no_pairs"  # nobody is known to have outlasted an event
    NO_HORIZON = "no_horizon"
    PAST_FOLLOW_UP = "past_follow_up"
    ONE_VALUE = "one_value"
    OTHER_OUTCOME = "other_outcome"  # the measure does not apply to this one


class Undefined(Exception):
    """These samples cannot give the measure."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class Estimate(NamedTuple):
    """A value and the ends of its 95% interval. All three are NaN if there is a `reason`."""

    estimate: float
    low: float
    high: float
    reason: Reason | None = None

    @classmethod
    def undefined(cls, reason: Reason) -> "Estimate":
        return cls(math.nan, math.nan, math.nan, reason)


@dataclass(frozen=True, eq=False)
class Statistic:
    """A measure's value, before it is known how far its samples are from independent.

    `influence` is each sample's part in the value's error. Summed by patient or by fold, it shows
    the *design effect*: how many times larger the variance is than with independent samples.
    `ends` gives the interval under any design effect.
    """

    value: float
    influence: np.ndarray
    ends: Callable[[float], Ends]

    @classmethod
    def of_normal(cls, value: float, influence: np.ndarray) -> "Statistic":
        """A value that may be any number, with Student's interval."""
        reach = _reach(influence)
        return cls(value, influence, lambda e: (value - reach * e**0.5, value + reach * e**0.5))

    @classmethod
    def of_positive(cls, value: float, influence: np.ndarray) -> "Statistic":
        """A value that cannot be negative, with that interval for its log."""
        if not value:
            return cls.of_normal(value, influence)
        log = cls.of_normal(0, influence / value)
        return log.mapped(lambda end: value * math.exp(min(end, 100)), influence)

    @classmethod
    def of_correlation(cls, value: float, influence: np.ndarray) -> "Statistic":
        """A value from -1 to 1, with an interval on Fisher's scale."""
        # So many coin tosses vary as much as the correlation of unrelated values does.
        variance, trials = (_reach(influence) / 2 / Z) ** 2, max(len(influence) - 1, 1)

        def ends(effect: float) -> Ends:
            low, high = logit_interval((1 + value) / 2, variance * effect, trials / effect)
            return 2 * low - 1, 2 * high - 1

        return cls(value, influence, ends)

    def mapped(self, monotone: Callable[[float], float], influence: np.ndarray) -> "Statistic":
        """A function of the value, whose interval is that of the ends."""

        def ends(effect: float) -> Ends:
            low, high = sorted(map(monotone, self.ends(effect)))
            return low, high

        return Statistic(monotone(self.value), influence, ends)


def _reach(influence: np.ndarray) -> float:
    """Half of a 95% interval. A variance that rests on a few samples has few degrees of freedom."""
    if len(influence) < 2:
        return math.inf
    if not (largest := np.abs(influence).max()):
        return 0.0
    squares, n = (influence / largest) ** 2, len(influence)
    # Satterthwaite's degrees of freedom, which are about n - 1 if the influences are normal.
    freedom = 2 * squares.sum() ** 2 / max(sum_of_squares(squares - squares.mean()), 1e-12)
    return float(student(min(freedom, n - 1)) * largest * math.sqrt(squares.sum() * n / (n - 1)))


def sum_of_squares(values: np.ndarray) -> float:
    return float(np.einsum("i,i->", values, values))


def as_table(estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    """A row for each measure, with the columns `estimate`, `low`, `high` and `reason`."""
    index = pd.Index(list(estimates), name="metric")
    table = pd.DataFrame([row[:3] for row in estimates.values()], index, Estimate._fields[:3])
    return table.assign(reason=pd.Series([row.reason for row in estimates.values()], index, object))
