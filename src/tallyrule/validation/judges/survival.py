"""Judging a score for the time to an event."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from tallyrule.decimals import written
from tallyrule.errors import InputError, counted, warn
from tallyrule.links.survival import FEW_AT_RISK, checked_horizons
from tallyrule.measures.outcomes import survival_tables
from tallyrule.measures.outcomes.survival import SurvivalPredictions, observed
from tallyrule.measures.percent import percent
from tallyrule.measures.scored import Scored
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.truth import FollowUp
from tallyrule.validation.cells import METRICS, Rows, amount, block, cell, figure
from tallyrule.validation.judges.base import Judge, estimate_in, flat

if TYPE_CHECKING:
    from tallyrule.validation.measured import Measured

AT_A_HORIZON = "auc", "brier", "observed_over_expected", "calibration_intercept"
STAND_INS = "lowest scores", "middle scores", "highest scores"  # for a rule without risk groups
# Calendar units differ by at least this factor.
OTHER_UNIT = 4
_CALENDAR = "hour", "day", "week", "month", "year"


class SurvivalJudge(Judge):
    tables = (
        "by_horizon",
        "risk_groups",
        "survival_curves",
        "at_risk",
        "calibration_curve",
        "decision_curve",
    )
    lead = "concordance"
    forecasts = "risks"
    scarce = "events"
    unfit = "without a pair that can be compared"
    lacks = "holds nobody who outlasts an event"
    likeness = "there are as many samples and events"
    backwards = "A higher total must mean an earlier event."
    by_subgroup = (("concordance", "observed_over_expected"),)
    without_risks: ClassVar = {"observed_over_expected": "auc"}
    of_calls = ("observed_over_expected",)

    def truth(self, y: Any) -> tuple[FollowUp, np.ndarray]:
        truth = FollowUp.of(y)
        return truth, truth.known

    def predictions(self, outcome: Any, scores: np.ndarray, truth: Any) -> SurvivalPredictions:
        risks = outcome.probability(scores) if outcome.has_probabilities else None
        if not self.outcome.groups:
            called = _thirds(scores)
        elif outcome is self.outcome:
            called = outcome.group_of(scores)
        else:
            called = self.outcome.group_of(self._on_the_cards_scale(outcome, scores))
        return SurvivalPredictions(truth, scores, risks, called, horizons=outcome.horizons)

    def check_rival(self, rival: Rule, name: str) -> None:
        super().check_rival(rival, name)
        theirs: Any = rival.outcome
        self._check_unit(theirs.time_unit, f"{name} counts it")

    def horizons(self, truth: FollowUp, asked: Any) -> tuple[float, ...]:
        """Those that were asked for, or those of the rule's that the follow-up reaches."""
        if not truth.event.any():
            raise InputError("There are no events: every sample is censored.")
        self._check_unit(truth.unit, "these times are")
        wanted = self.outcome.horizons if asked is None else checked_horizons(asked)
        reached = tuple(horizon for horizon in wanted if horizon <= truth.time.max())
        if beyond := wanted[len(reached) :]:
            fault = (
                f"The horizon of {self.outcome.when(beyond[0])} is beyond the follow-up, which "
                f"ends at {truth.time.max():.6g}"
            )
            if asked is not None or not reached:
                raise InputError(
                    f"{fault}. Are the times in the rule's unit? If so, give earlier horizons."
                )
            warn(f"{fault}, so the last one here is {self.outcome.when(reached[-1])}.")
        return reached

    def sides(self, truth: FollowUp) -> dict[str, np.ndarray]:
        return {"event": truth.event > 0, "censored": truth.event == 0}

    def observed(self, answers: SurvivalPredictions) -> dict[str, np.ndarray]:
        return {"time": answers.truth.time, "event": answers.truth.event.astype(int)}

    def sample_table(self, ids: pd.Index, answers: Scored, outcome: Any) -> pd.DataFrame:
        table = super().sample_table(ids, answers, outcome)
        names = self.group_names(answers, outcome is self.outcome)
        return table.assign(group=np.array(names)[answers.called])

    def size(self, counts: tuple[int, ...]) -> dict[str, int]:
        return {"events": counts[0]}

    def about(self) -> dict[str, Any]:
        return {"outcome": self.outcome.type, "time_unit": self.outcome.time_unit}

    def group_names(self, answers: Scored, own: bool = True) -> tuple[str, ...]:
        """Ties make thirds uneven, so the card's `own` whole totals name the groups."""
        if self.outcome.groups:
            return tuple(group.name for group in self.outcome.groups)
        if not (own and answers.folds is None and self.rule.style.whole):
            return STAND_INS
        return tuple(_span(answers.score[answers.called == k]) for k in range(len(STAND_INS)))

    def by_horizon(self, measured: "Measured") -> pd.DataFrame:
        answers, rows = measured.predictions, {}
        for horizon in answers.horizons:
            part = answers.at([horizon])
            rows[horizon] = survival_tables.risk_by_horizon(part) | flat(
                measured.answers.recast(part).measures(AT_A_HORIZON)
            )
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("horizon")

    def risk_groups(self, measured: "Measured") -> pd.DataFrame:
        return self._by_group(survival_tables.risk_groups, measured)

    def survival_curves(self, measured: "Measured") -> pd.DataFrame:
        return self._by_group(survival_tables.survival_curves, measured)

    def at_risk(self, measured: "Measured") -> pd.DataFrame:
        return self._by_group(survival_tables.at_risk, measured)

    def calibration_curve(self, measured: "Measured") -> pd.DataFrame:
        return survival_tables.calibration_curves(measured.predictions)

    def decision_curve(self, measured: "Measured") -> pd.DataFrame:
        return survival_tables.decision_curves(measured.predictions)

    def label(self, metric: str, answers: SurvivalPredictions) -> str:
        if metric in AT_A_HORIZON and answers.horizons:
            return f"{METRICS[metric]} at {self.outcome.when(answers.horizons[-1])}"
        return METRICS[metric]

    @property
    def counted(self) -> str:
        return "Events"

    @property
    def claim(self) -> str:
        return "tells earlier events from later ones"

    def summary(self, measured: "Measured") -> str:
        answers = measured.predictions
        if (seen := answers.estimate(observed)).reason:
            return ""
        when, table = self.outcome.when(answers.horizons[-1]), measured.table("risk_groups")
        sentence = f"By {when}, the observed risk was {percent(seen.estimate)}"
        if not np.isnan(predicted := measured.table("by_horizon")["predicted"].iloc[-1]):
            sentence += f" and the predicted one {percent(predicted)}"
        risks = table.xs(answers.horizons[-1], level="horizon")["observed"].dropna()
        if len(risks) < 2:
            return f"{sentence}."
        first, last = (
            f"{percent(risks.iloc[k])} {self._group_phrase(risks.index[k])}" for k in (0, -1)
        )
        return f"{sentence}. The observed one was {first}, and {last}."

    def scarcity(self, count: int, only: str = "") -> str:
        return f"There {'is' if count == 1 else 'are'} {only}{counted(count, 'event')}"

    def doubts(self, measured: "Measured") -> list[str]:
        answers, ratio = measured.predictions, measured["observed_over_expected"].estimate
        if not answers.horizons:
            return []
        when, (time, event) = self.outcome.when(answers.horizons[-1]), answers.truth.columns
        typical = float(np.median(time[event > 0]))
        early = answers.horizons[-1] * OTHER_UNIT < typical and not ratio > 1 / OTHER_UNIT
        late = answers.horizons[-1] > OTHER_UNIT * typical and ratio > OTHER_UNIT / 2
        doubts, table = [], measured.table("by_horizon")
        if early or late:
            doubts.append(
                f"Half of the events come after time {amount(typical)}, far from the horizon of "
                f"{when}. Are the times in the rule's unit?"
            )
        if (left := table["at_risk"].iloc[-1]) < FEW_AT_RISK:
            doubts.append(f"Only {left:.0f} reached {when}, so the figures there are rough.")
        unknown = table.index[table["predicted"].isna()]
        if len(unknown) and self.outcome.has_probabilities:
            who, remedy = "The rule gives", "Recalibrating it can add a horizon."
            if answers.folds is not None:
                who, remedy = "Some folds' rules give", "Their own follow-up did not show it."
            doubts.append(
                f"{who} no risk by {self.outcome.when(unknown[0])}, so only the AUC is measured "
                f"there. {remedy}"
            )
        return doubts

    def blocks(self, measured: "Measured") -> list[str]:
        return [
            block("At each horizon:", self.horizon_rows(measured)),
            block("Risk by group, observed by Kaplan-Meier:", self.group_rows(measured)),
        ]

    def closing_blocks(self, measured: "Measured") -> list[str]:
        return [block("Numbers at risk:", self.at_risk_rows(measured))]

    def horizon_rows(self, measured: "Measured") -> Rows:
        rows = [
            (
                self.outcome.when(horizon),
                f"{row['at_risk']:,.0f}",
                cell("auc", estimate_in(row, "auc")),
                figure("brier", row["brier"]),
                cell("observed_over_expected", estimate_in(row, "observed_over_expected")),
            )
            for horizon, row in measured.table("by_horizon").iterrows()
        ]
        return [("By", "At risk", "AUC", "Brier", "Observed over expected"), *rows] if rows else []

    def group_rows(self, measured: "Measured") -> Rows:
        rows: Rows = [("Group", "Events", "By", "Predicted", "Observed (95% interval)")]
        for group, part in measured.table("risk_groups").groupby("group", sort=False):
            lead = quoted(group), "{events:,.0f} of {samples:,.0f}".format(**part.iloc[0])
            for (_, horizon), row in part.iterrows():
                seen = percent(row["observed"], (row["observed_low"], row["observed_high"]))
                when = "" if np.isnan(horizon) else self.outcome.when(horizon)
                rows.append((*lead, when, percent(row["predicted"]), seen))
                lead = "", ""
        return rows if measured.predictions.horizons else [row[:2] for row in rows]

    def at_risk_rows(self, measured: "Measured") -> Rows:
        table = measured.table("at_risk")["at_risk"].unstack(sort=False)
        rows = [(quoted(name), *(f"{n:,.0f}" for n in row)) for name, *row in table.itertuples()]
        return [((self.outcome.time_unit or "time").capitalize(), *map(written, table)), *rows]

    def _by_group(self, table: Callable[..., pd.DataFrame], measured: "Measured") -> pd.DataFrame:
        return table(measured.predictions, self.group_names(measured.predictions))

    def _group_phrase(self, name: str) -> str:
        if self.outcome.groups:
            return f"in the {quoted(name)} group"
        return f"for the {name}" if name in STAND_INS else f"for {name}"

    def _check_unit(self, unit: str | None, subject: str) -> None:
        units = {str(each).lower().removesuffix("s") for each in (unit, self.outcome.time_unit)}
        if len(units.intersection(_CALENDAR)) > 1:
            raise InputError(
                f"The rule counts time in {self.outcome.time_unit}, but {subject} in {unit}. "
                "Convert one to the other."
            )

    def _on_the_cards_scale(self, other: Any, scores: np.ndarray) -> np.ndarray:
        """Each fold's rule has totals of its own, so they are matched to the card's by risk."""
        card = self.outcome
        ours, theirs = (dict(zip(o.horizons, o.baseline, strict=False)) for o in (card, other))
        if not (card.slope and (shared := max(ours.keys() & theirs.keys(), default=None))):
            return scores
        own, their = (-np.log(min(each[shared], 1 - 1e-15)) for each in (ours, theirs))
        log_ratios = other.slope * (scores - other.centre) + np.log(their / own)
        scores = card.centre + log_ratios / card.slope
        return np.rint(scores) if self.rule.style.whole else scores


def _thirds(scores: np.ndarray) -> np.ndarray:
    """Tied scores stay together, in the third that holds the middle of them."""
    ordered = np.sort(scores)
    twice_the_rank = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")
    return 3 * twice_the_rank // (2 * len(scores))


def _span(totals: np.ndarray) -> str:
    if not len(totals):
        return ""
    low, high = (f"{end:z.0f}" for end in (totals.min(), totals.max()))
    return f"total {low}" if low == high else f"totals {low} to {high}"
