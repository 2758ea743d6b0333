"""Cox's model on the score, with Breslow's baseline."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tallyrule.decimals import significant, simplest, written
from tallyrule.errors import InputError, check_positive, warn
from tallyrule.links.base import Link, tidy
from tallyrule.measures.concordance import concordance_of
from tallyrule.measures.survival import kaplan_meier
from tallyrule.rule.evidence import Figures, GroupFigures
from tallyrule.rule.outcome import MAX_HORIZONS, Survival
from tallyrule.solver.likelihoods import Cox
from tallyrule.truth import FollowUp

FEW_AT_RISK = 10
_STEPS: Any = "inverted_cdf"  # the only quantile that takes weights
_CALENDAR = {"day": (7, 30, 90, 365, 1095, 1826, 3652), "month": (1, 3, 6, 12, 36, 60, 120)}


class SurvivalLink(Link):
    truth: FollowUp

    def check(self, fewest: int = 1) -> None:
        time, event = self.truth.columns
        if not event.any():
            raise InputError("There are no events: every sample is censored.")
        if time[event > 0].min() == time.max() and event[time == time.max()].all():
            raise InputError("Nobody was followed beyond an event, so no two can be compared.")

    @cached_property
    def likelihood(self) -> Cox:
        return Cox(self.counts, *self.truth.columns)

    def horizons(self, asked: Any, unit: str | None) -> tuple[float, ...]:
        """Those that were asked for, if these samples can show the risk by then; or round ones."""
        if asked is None:
            return self._usual_horizons(unit)
        horizons = checked_horizons(asked)
        for horizon in horizons:
            self._check_horizon(horizon)
        return horizons

    def _check_horizon(self, horizon: float) -> None:
        time, event = self.truth.columns
        first, last = time[event > 0].min(), time.max()
        if not first <= horizon <= last:
            fault = f"is beyond the follow-up, which ends at {last:.6g}"
            if horizon < first:
                fault = f"comes before the first event, at {first:.6g}"
            raise InputError(f"The horizon {written(horizon)} {fault}. Is it in the times' unit?")
        if (left := self.counts[time >= horizon].sum()) < FEW_AT_RISK:
            warn(f"Only {left:.0f} were followed until {written(horizon)}, so that risk is rough.")

    def _usual_horizons(self, unit: str | None) -> tuple[float, ...]:
        """The last three round times after the first events, with a quarter still at risk."""
        time, event = self.truth.columns
        first, middle = np.quantile(time, [0.05, 0.5], weights=self.counts * event, method=_STEPS)
        last = max(np.quantile(time, 0.75, weights=self.counts, method=_STEPS), middle)
        power = math.floor(math.log10(last or 1))
        rounds = [float(f"{lead}e{k}") for k in range(power - 2, power + 1) for lead in (1, 2, 5)]
        times = _CALENDAR.get((unit or "").lower().removesuffix("s"), rounds)
        return tuple(
            [float(t) for t in times if first <= t <= last][-3:] or [float(last or time.max())]
        )

    def fitted(self, scores: np.ndarray, slope: float, whole: bool, like: Any = None) -> Survival:
        mean, spread = self.centred(scores)
        reach = max(spread / 4, 0.5 * whole)
        centre = float(np.rint(mean)) if whole else simplest(mean - reach, mean + reach)
        hazards = self.likelihood.baseline_hazard(slope * (scores - centre), like.horizons)
        return replace(like, slope=slope, centre=centre, baseline=tuple(map(_survival, hazards)))

    def ranked(self, scores: np.ndarray) -> float:
        return concordance_of(self.truth.time, scores, self.truth.event, self.counts)

    def figures(self, outcome: Survival, scores: np.ndarray) -> Figures:
        places = outcome.group_of(scores)
        groups = tuple(self._group(places == k, outcome) for k in range(len(outcome.groups)))
        figures = self._figures([self.information], concordance=self.ranked(scores))
        return replace(figures, groups=groups)

    def _group(self, members: np.ndarray, outcome: Survival) -> GroupFigures:
        (time, event), counts = self.truth.take(members).columns, self.counts[members]
        if not members.any():
            return GroupFigures(0.0, 0.0, (None,) * len(outcome.horizons))
        rows = kaplan_meier(time, event, counts).risk_by(outcome.horizons).round(6).tolist()
        risks = tuple(None if math.isnan(row[0]) else tuple(row) for row in rows)
        return GroupFigures(tidy(counts.sum()), tidy(counts @ event), risks)


def checked_horizons(asked: Any) -> tuple[float, ...]:
    several = isinstance(asked, Iterable) and not isinstance(asked, str)
    for horizon in (horizons := list(asked) if several else [asked]):
        check_positive("Each horizon", horizon)
    if not 0 < len(set(horizons)) <= MAX_HORIZONS:
        raise InputError(f"Give from 1 to {MAX_HORIZONS} horizons.")
    return tuple(sorted(set(map(float, horizons))))


def _survival(hazard: float) -> float:
    """With four digits of whichever is smaller, the survival or the risk."""
    risk = min(max(-math.expm1(-hazard), 1e-11), 1)
    if risk < 0.5:
        return round(1 - significant(risk, 4), 14)
    return max(significant(math.exp(-hazard), 4), 1e-300)
