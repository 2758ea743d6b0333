"""From the folds' outcomes to the tables of an Evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.evaluation.cohorts import ALONE, TOGETHER
from tallyrule.evaluation.fits import Fold, Outcome
from tallyrule.evaluation.study import Study
from tallyrule.measures.held_out import HeldOut
from tallyrule.measures.intervals import mean_interval
from tallyrule.measures.scored import Scored
from tallyrule.measures.suite import Suite
from tallyrule.measures.summary import lead_of, suite_of
from tallyrule.rule.model import Rule
from tallyrule.validation.judges import judge_of


@dataclass(frozen=True, eq=False)
class Tabulation:
    study: Study
    folds: Sequence[Fold]
    outcomes: Sequence[Outcome]
    rule: Rule  # learned from all the samples

    @cached_property
    def held_out(self) -> HeldOut:
        """The rule's held-out predictions, for subgroups and comparisons too."""
        fits = [outcome.apparent for outcome in self.outcomes]
        return self._joined(
            self._answers("rule"), fits=fits, final=self.study.target.apparent(self.rule)
        )

    @property
    def suite(self) -> Suite:
        return suite_of(self.outcomes[0].answers["rule"])

    def by_fold(self, group_names: Sequence[object] | None) -> pd.DataFrame:
        """`group_names` is given when each fold is one group."""
        table = pd.DataFrame(
            {
                "repeat": fold.repeat,
                "fold": fold.number,
                "samples": len(fold.rows),
                **judge_of(self.rule).size(outcome.answers["rule"].counts),
                "terms": len(outcome.terms),
                **{
                    name: outcome.answers["rule"].estimate(measure).estimate
                    for name, measure in self.suite.averaged.items()
                },
            }
            for fold, outcome in zip(self.folds, self.outcomes, strict=True)
        )
        if group_names is not None:
            table.insert(2, "group", [str(name) for name in group_names])
        return table

    def predictions(self) -> pd.DataFrame:
        ids = self.study.samples.ids
        parts = [
            judge_of(self.rule)
            .sample_table(ids[fold.rows], outcome.answers["rule"], outcome.meaning)
            .assign(repeat=fold.repeat, fold=fold.number)
            for fold, outcome in zip(self.folds, self.outcomes, strict=True)
        ]
        return pd.concat(parts, ignore_index=True)

    def baselines(self) -> pd.DataFrame:
        """Each model's measures, and its gain over the rule in the leading one, fold by fold."""
        rows, lead = {}, self.suite.leading
        for model in self.outcomes[0].answers:
            held_out = self.held_out if model == "rule" else self._joined(self._answers(model))
            metrics = held_out.measures(self.suite.averaged)
            gain, low, high = self._gain(model, "rule")
            rows[model] = {
                **metrics["estimate"],
                f"{lead}_low": metrics.loc[lead, "low"],
                f"{lead}_high": metrics.loc[lead, "high"],
                f"{lead}_gain": gain,
                f"{lead}_gain_low": low,
                f"{lead}_gain_high": high,
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    def adjustment(self) -> pd.DataFrame:
        """The confounders' leading measure, alone and with the rule, and the paired difference."""
        rows: dict[str, tuple[float, ...]] = {}
        if ALONE in self.outcomes[0].answers:
            rows = {
                m: self._joined(self._answers(m)).estimate(self.suite.leading)[:3]
                for m in (ALONE, TOGETHER)
            }
            rows["added"] = self._gain(TOGETHER, ALONE)
        index = pd.Index(list(rows), name=self.suite.leading)
        return pd.DataFrame(list(rows.values()), index, ["estimate", "low", "high"])

    def sizes(self) -> pd.DataFrame:
        by_size = zip(*(outcome.scores_by_size for outcome in self.outcomes), strict=True)
        rows = [self.held_out.rescored(scores)[:3] for scores in by_size]
        index = pd.Index(self.study.sizes, name="max_terms")
        return pd.DataFrame(rows, index=index, columns=[self.suite.leading, "low", "high"])

    def _gain(self, model: str, over: str) -> tuple[float, float, float]:
        size = np.mean([len(fold.rows) for fold in self.folds])
        overlap = float(size / (len(self.study.truth) - size))
        gain, low, high = mean_interval(self._leads(model) - self._leads(over), overlap)
        span = self.suite.span(self.suite.leading)
        return gain, max(low, -span), min(high, span)

    def _answers(self, model: str) -> list[Scored]:
        return [outcome.answers[model] for outcome in self.outcomes]

    def _leads(self, model: str) -> np.ndarray:
        return np.array([lead_of(fold) for fold in self._answers(model)])

    def _joined(self, answers: Sequence[Scored], **fitted: Any) -> HeldOut:
        splitter = self.study.splitter
        cohorts = splitter.n_folds is None
        # The spread between cohorts is allowed for apart, so within one the samples each count.
        groups = None if cohorts and self.study.cohorts is None else self.study.group_codes
        rows = [fold.rows for fold in self.folds]
        return HeldOut.of(answers, rows, groups=groups, cohorts=cohorts, **fitted)
