"""Kaplan and Meier's estimate of the risk of an event, when some follow-up ends without it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tallyrule.measures.intervals import Z, unseen


@dataclass(frozen=True, eq=False)
class KaplanMeier:
    """Whoever was censored at the time of an event was still at risk of it."""

    times: np.ndarray  # distinct, and rising
    events: np.ndarray  # at each time
    leaving: np.ndarray  # those whose follow-up ended at each time, either way

    @cached_property
    def at_risk(self) -> np.ndarray:
        return np.cumsum(self.leaving[::-1])[::-1]

    def at_risk_at(self, times: ArrayLike) -> np.ndarray:
        """How many were followed at least so long."""
        return np.append(self.at_risk, 0)[np.searchsorted(self.times, times)]

    def risk_by(self, horizons: ArrayLike, effect: float = 1) -> np.ndarray:
        """A row for each horizon: the risk, and the low and high end of its 95% interval.

        The interval is Greenwood's on the log-log scale, under a design effect. Past the
        follow-up all three are NaN, unless everyone had the event by then.
        """
        horizons = np.atleast_1d(np.asarray(horizons, float))
        passed, spared = np.searchsorted(self.times, horizons, "right"), self.at_risk - self.events
        with np.errstate(divide="ignore", invalid="ignore"):
            hazard = np.append(0, -np.cumsum(np.log(spared / self.at_risk)))[passed]
            variance = np.append(0, np.cumsum(self.events / (self.at_risk * spared)))[passed]
            factor = np.exp(Z * np.sqrt(variance * effect) / hazard)
            rows = 0.0 - np.expm1(-np.column_stack([hazard, hazard / factor, hazard * factor]))
        # At a risk of 0 or 1 the variance says nothing, so the interval goes by the counts.
        for row in np.flatnonzero(hazard == 0):
            rows[row] = 0, 0, unseen(float(self.at_risk_at(horizons[row])) / effect)
        rows[np.isinf(hazard)] = 1, 1 - unseen(float(self.events.sum()) / effect), 1
        rows[(passed == len(self.times)) & ~np.isin(horizons, self.times) & (hazard < np.inf)] = (
            np.nan
        )
        return rows


def kaplan_meier(
    time: np.ndarray, event: np.ndarray, weight: np.ndarray | None = None
) -> KaplanMeier:
    """`weight` is how many samples each row stands for."""
    weight = np.ones(len(time)) if weight is None else np.asarray(weight, float)
    times, place = np.unique(time, return_inverse=True)
    events, leaving = np.bincount(place, weight * event), np.bincount(place, weight)
    return KaplanMeier(times[leaving > 0], events[leaving > 0], leaving[leaving > 0])


@dataclass(frozen=True, eq=False)
class Horizon:
    """Who had the event by the time `end`, which some follow-up must reach.

    Those who were censored sooner count for nothing, and the others stand in for them: each is
    weighted by the inverse of the probability of staying in view so long. The weighted share with
    the event is then Kaplan and Meier's risk.
    """

    time: np.ndarray
    event: np.ndarray
    end: float

    @cached_property
    def happened(self) -> np.ndarray:
        return (self.event > 0) & (self.time <= self.end)

    @cached_property
    def weights(self) -> np.ndarray:
        place, lost, staying = self._censoring
        in_view = np.append(1, np.cumprod(staying / (staying + lost)))
        return (self.happened | (self.time >= self.end)) / in_view[place]

    def with_censoring(self, influence: np.ndarray) -> np.ndarray:
        """Influences on a weighted measure, with each sample's influence on the weights added."""
        place, lost, staying = self._censoring
        later = np.cumsum(np.bincount(place, influence)[::-1])[::-1][1:] / staying
        expected = np.append(0, np.cumsum(later * lost / (staying + lost)))
        censored = self.weights == 0
        return influence + censored * np.append(later, 0)[place] - expected[place + censored]

    @cached_property
    def _censoring(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each sample's place among the times, and how many were lost and stayed at each.

        Every time from `end` on is the last place, which has no counts.
        """
        place = np.unique(np.minimum(self.time, self.end), return_inverse=True)[1]
        staying = len(place) - np.cumsum(np.bincount(place))
        return place, np.bincount(place, self.event == 0)[:-1], staying[:-1]
