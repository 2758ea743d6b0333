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
from tallyrule.measures.discrimination import auc_of
from tallyrule.measures.held_out import HeldOut
from tallyrule.measures.intervals import mean_interval
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.summary import AVERAGED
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
        fits = [outcome.training for outcome in self.outcomes]
        return self._joined(self._answers("rule"), fits=fits, final=self.rule.training)

    def by_fold(self, group_names: Sequence[object] | None) -> pd.DataFrame:
        """`group_names` is given when each fold is one group."""
        table = pd.DataFrame(
            {
                "repeat": fold.repeat,
                "fold": fold.number,
                "samples": len(fold.rows),
                "positives": int(self.study.positive[fold.rows].sum()),
                "terms": len(outcome.terms),
                **{
                    name: outcome.answers["rule"].estimate(measure).estimate
                    for name, measure in AVERAGED.items()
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
            .sample_table(ids[fold.rows], outcome.answers["rule"], outcome)
            .assign(repeat=fold.repeat, fold=fold.number)
            for fold, outcome in zip(self.folds, self.outcomes, strict=True)
        ]
        return pd.concat(parts, ignore_index=True)

    def baselines(self) -> pd.DataFrame:
        """Each model's measures, and its gain in AUC over the rule, paired fold by fold."""
        rows = {}
        for model in self.outcomes[0].answers:
            held_out = self.held_out if model == "rule" else self._joined(self._answers(model))
            metrics = held_out.measures(AVERAGED)
            gain, low, high = self._gain(model, "rule")
            rows[model] = {
                **metrics["estimate"],
                "auc_low": metrics.loc["auc", "low"],
                "auc_high": metrics.loc["auc", "high"],
                "auc_gain": gain,
                "auc_gain_low": low,
                "auc_gain_high": high,
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    def adjustment(self) -> pd.DataFrame:
        """The AUC of the confounders, alone and with the rule, and the paired difference."""
        rows: dict[str, tuple[float, ...]] = {}
        if ALONE in self.outcomes[0].answers:
            rows = {
                m: self._joined(self._answers(m)).estimate("auc")[:3] for m in (ALONE, TOGETHER)
            }
            rows["added"] = self._gain(TOGETHER, ALONE)
        index = pd.Index(list(rows), name="auc")
        return pd.DataFrame(list(rows.values()), index, ["estimate", "low", "high"])

    def sizes(self) -> pd.DataFrame:
        by_size = zip(*(outcome.scores_by_size for outcome in self.outcomes), strict=True)
        rows = [self.held_out.rescored(scores)[:3] for scores in by_size]
        index = pd.Index(self.study.sizes, name="max_terms")
        return pd.DataFrame(rows, index=index, columns=["auc", "low", "high"])

    def _gain(self, model: str, over: str) -> tuple[float, float, float]:
        size = np.mean([len(fold.rows) for fold in self.folds])
        overlap = float(size / (len(self.study.positive) - size))
        gain, low, high = mean_interval(self._aucs(model) - self._aucs(over), overlap)
        return gain, max(low, -1.0), min(high, 1.0)

    def _answers(self, model: str) -> list[Predictions]:
        return [outcome.answers[model] for outcome in self.outcomes]

    def _aucs(self, model: str) -> np.ndarray:
        return np.array([auc_of(fold.positive, fold.score) for fold in self._answers(model)])

    def _joined(self, answers: Sequence[Predictions], **fitted: Any) -> HeldOut:
        splitter = self.study.splitter
        cohorts = splitter.n_folds is None
        # The spread between cohorts is allowed for apart, so within one the samples each count.
        groups = None if cohorts and self.study.cohorts is None else self.study.group_codes
        rows = [fold.rows for fold in self.folds]
        return HeldOut.of(answers, rows, groups=groups, cohorts=cohorts, **fitted)
