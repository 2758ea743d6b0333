"""All that is measured on one set of samples: a cohort, the folds of one, or a subgroup."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.measures.comparison import differences
from tallyrule.measures.estimates import Estimate, Reason, Undefined
from tallyrule.measures.held_out import HeldOut
from tallyrule.measures.scored import Scored
from tallyrule.measures.suite import Suite
from tallyrule.measures.summary import measures, suite_of
from tallyrule.rule.model import Rule
from tallyrule.validation.cells import cell
from tallyrule.validation.judges import Judge, judge_of
from tallyrule.validation.judges.base import FEW_SAMPLES


@dataclass(frozen=True, eq=False)
class Fixed:
    """The predictions of one finished rule. It offers what `HeldOut` offers for folds."""

    pooled: Scored
    rows: np.ndarray  # which sample each prediction is for

    def among(self, chosen: np.ndarray) -> "Fixed":
        kept = chosen[self.rows]
        return Fixed(self.pooled.take(kept), self.rows[kept])

    def recast(self, pooled: Scored) -> "Fixed":
        return Fixed(pooled, self.rows)

    def measures(self, *names: Iterable[str], prevalence: float | None = None) -> pd.DataFrame:
        return measures(self.pooled, *names, prevalence=prevalence)

    def differences(self, other: Scored) -> pd.DataFrame:
        return differences(self.pooled, other.take(self.rows))


@dataclass(frozen=True, eq=False)
class Measured:
    """Each table is worked out when it is first asked for."""

    rule: Rule
    answers: Fixed | HeldOut
    rivals: Mapping[str, Scored] = field(default_factory=dict)  # for all samples
    prevalence: float | None = None

    def among(self, chosen: np.ndarray) -> "Measured":
        """A subgroup, by a mask over all samples."""
        return replace(self, answers=self.answers.among(chosen))

    @cached_property
    def judge(self) -> Judge:
        return judge_of(self.rule)

    @property
    def suite(self) -> Suite:
        return suite_of(self.predictions)

    @property
    def predictions(self) -> Any:
        """A `Scored` of the rule's outcome."""
        return self.answers.pooled

    @property
    def samples(self) -> int:
        return self._once(len(self.predictions))

    @property
    def counts(self) -> tuple[int, ...]:
        """Of the positives, of the events, or of each class."""
        return tuple(map(self._once, self.predictions.counts))

    @property
    def positives(self) -> int:
        return self.counts[0]

    @property
    def size(self) -> dict[str, int]:
        return {"samples": self.samples, **self.judge.size(self.counts)}

    @property
    def rarer(self) -> int:
        """The count that limits what the samples can show, such as that of the smaller class."""
        return self._once(self.predictions.rarer)

    @property
    def small(self) -> bool:
        return self.rarer < FEW_SAMPLES

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Each measure's `estimate`, `low` and `high`, or the `reason` why it has none."""
        table = self.answers.measures()
        if self.prevalence is None:
            return table
        stated = self.answers.measures(["ppv", "npv"], prevalence=self.prevalence)
        return pd.concat([table, stated.rename(index="{}_at_prevalence".format)])

    def __getitem__(self, metric: str) -> Estimate:
        if metric not in self.metrics.index:
            return Estimate.undefined(Reason.OTHER_OUTCOME)
        return Estimate(*self.metrics.loc[metric])

    @property
    def lead(self) -> Estimate:
        """The leading measure, such as the AUC."""
        return self[self.suite.leading]

    @property
    def beats_chance(self) -> bool:
        return bool(self.lead.low > self.suite.chance)

    def label(self, metric: str) -> str:
        return self.judge.label(metric, self.predictions)

    def cell(self, metric: str) -> str:
        return cell(self.judge.written_as.get(metric, metric), self[metric])

    @cached_property
    def paired(self) -> Estimate:
        """How often a positive outscores a negative of its own group."""
        return self.judge.paired(self.predictions)

    def table(self, name: str) -> pd.DataFrame:
        """One of the judge's tables. It is empty for another outcome's, or if it is undefined."""
        if name not in self._tables:
            table = pd.DataFrame()
            if name in self.judge.tables:
                with suppress(Undefined):
                    table = getattr(self.judge, name)(self)
            self._tables[name] = table
        return self._tables[name]

    @property
    def thresholds(self) -> pd.DataFrame:
        return self.table("thresholds")

    @property
    def calibration_curve(self) -> pd.DataFrame | None:
        return curve if len(curve := self.table("calibration_curve")) else None

    @property
    def decision_curve(self) -> pd.DataFrame:
        return self.table("decision_curve")

    @cached_property
    def others(self) -> dict[str, "Measured"]:
        """The rules that it is compared with, on the same samples."""
        rows = np.unique(self.answers.rows)
        return {
            name: Measured(self.rule, Fixed(rival.take(rows), rows), prevalence=self.prevalence)
            for name, rival in self.rivals.items()
        }

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each other rule's measures, and this rule's less those, paired by sample."""
        rows = {}
        for name, rival in self.rivals.items():
            theirs, leads = (
                self.others[name].answers.measures(self.suite.compared),
                self.answers.differences(rival),
            )
            for metric in self.suite.compared:
                rows[name, metric] = *theirs.loc[metric].iloc[:3], *leads.loc[metric]
        columns = [
            "estimate",
            "low",
            "high",
            "difference",
            "difference_low",
            "difference_high",
            "reason",
        ]
        index = pd.MultiIndex.from_tuples(list(rows), names=["rule", "metric"])
        return pd.DataFrame(list(rows.values()), index, columns)

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        return {}

    def _once(self, count: int) -> int:
        """Each sample is scored once in each repeat."""
        return round(count / self.predictions.repeats)
