"""From the folds' outcomes to the tables of an Evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tallyrule.evaluation.fits import Fold, Outcome
from tallyrule.evaluation.metrics import (
    Answers,
    Evidence,
    auc,
    mean_interval,
    share_interval,
    summary,
)
from tallyrule.evaluation.study import Study


@dataclass(frozen=True, eq=False)
class Tabulation:
    study: Study
    folds: Sequence[Fold]
    outcomes: Sequence[Outcome]

    def metrics(self, model: str = "rule") -> pd.DataFrame:
        return summary(self._answers(model), self._evidence)

    def by_fold(self, group_names: Sequence[object] | None) -> pd.DataFrame:
        """`group_names` is given when each fold is one group."""
        table = pd.DataFrame(
            {
                "repeat": fold.repeat,
                "fold": fold.number,
                "samples": len(fold.rows),
                "positives": int(self.study.positive[fold.rows].sum()),
                "terms": len(outcome.terms),
                **outcome.answers["rule"].metrics(),
            }
            for fold, outcome in zip(self.folds, self.outcomes, strict=True)
        )
        if group_names is not None:
            table.insert(2, "group", [str(name) for name in group_names])
        return table

    def predictions(self) -> pd.DataFrame:
        ids, classes = self.study.samples.ids, self.study.classes
        parts = [
            sample_table(
                ids[fold.rows], outcome.answers["rule"], outcome.threshold, classes
            ).assign(repeat=fold.repeat, fold=fold.number)
            for fold, outcome in zip(self.folds, self.outcomes, strict=True)
        ]
        return pd.concat(parts, ignore_index=True)

    def baselines(self) -> pd.DataFrame:
        """Each model's measures, and its gain in AUC over the rule, paired fold by fold."""
        rows = {}
        for model in self.outcomes[0].answers:
            metrics = self.metrics(model)
            gains = self._aucs(model) - self._aucs("rule")
            gain, low, high = mean_interval(gains, self._evidence.overlap)
            rows[model] = {
                **metrics["estimate"],
                "auc_low": metrics.loc["auc", "low"],
                "auc_high": metrics.loc["auc", "high"],
                "auc_gain": gain,
                "auc_gain_low": max(low, -1.0),
                "auc_gain_high": min(high, 1.0),
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    def sizes(self) -> pd.DataFrame:
        aucs = np.array([outcome.auc_by_size for outcome in self.outcomes]).T
        rows = [share_interval("auc", row, self._evidence) for row in aucs]
        index = pd.Index(self.study.sizes, name="max_terms")
        return pd.DataFrame(rows, index=index, columns=["auc", "low", "high"])

    def _answers(self, model: str) -> list[Answers]:
        return [outcome.answers[model] for outcome in self.outcomes]

    def _aucs(self, model: str) -> np.ndarray:
        return np.array([auc(fold.positive, fold.score) for fold in self._answers(model)])

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence.of(self._answers("rule"), self.study.positive, self.study.splitter.groups)


def sample_table(
    ids: pd.Index, answers: Answers, threshold: float, classes: np.ndarray
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "sample": ids.to_flat_index(),
            "label": classes[answers.positive.astype(int)],
            "score": answers.score,
            "threshold": threshold,
            "probability": answers.probability,
            "prediction": classes[answers.called.astype(int)],
        }
    )
