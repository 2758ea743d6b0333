"""What `evaluate` returns."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.evaluation import wording
from tallyrule.evaluation.metrics import ENOUGH_PERMUTATIONS, SIGNIFICANT
from tallyrule.rule.model import Rule


def _estimate(metric: str) -> Any:
    return property(
        lambda self: float(self.metrics.loc[metric, "estimate"]),
        doc="The mean over the held-out folds.",
    )


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """A rule, and how rules learned in its way did on held-out samples. `print` sums it up.

    Attributes
    ----------
    rule : learned from all the samples
    auc, accuracy, balanced_accuracy, sensitivity, specificity, brier, log_loss : cross-validated
    metrics : those measures, each with the `low` and `high` end of its 95% interval
    folds : the measures in each fold
    predictions : each held-out sample's score, probability and class, in each repeat
    baselines : the rule and other models on the same folds
    stability : the share of folds that chose each column, and on which side
    stand_ins : correlated columns that were chosen in place of the rule's
    sizes : AUC against the limit on terms
    test, test_predictions : like `metrics` and `predictions`, for the external cohort if any
    p_value, shuffled_aucs : of the permutation test, if any
    notes, settings, versions : what was assumed, and what is needed to repeat the run
    """

    rule: Rule
    metrics: pd.DataFrame
    folds: pd.DataFrame
    predictions: pd.DataFrame
    baselines: pd.DataFrame
    stability: pd.DataFrame
    stand_ins: pd.DataFrame
    sizes: pd.DataFrame
    test: pd.DataFrame | None
    test_predictions: pd.DataFrame | None
    shuffled_aucs: np.ndarray
    notes: tuple[str, ...]
    settings: dict[str, Any]
    versions: dict[str, str]

    auc = _estimate("auc")
    accuracy = _estimate("accuracy")
    balanced_accuracy = _estimate("balanced_accuracy")
    sensitivity = _estimate("sensitivity")
    specificity = _estimate("specificity")
    brier = _estimate("brier")
    log_loss = _estimate("log_loss")

    @property
    def p_value(self) -> float | None:
        """The share of runs that did as well, with the real labels counted as one of them."""
        if not len(self.shuffled_aucs):
            return None
        return float(np.mean(np.append(self.shuffled_aucs, self.auc) >= self.auc - 1e-12))

    @property
    def better_than_chance(self) -> bool:
        """By the permutation test if it had enough shuffles, else by the AUC's interval."""
        if self.p_value is not None and len(self.shuffled_aucs) >= ENOUGH_PERMUTATIONS:
            return bool(self.p_value <= SIGNIFICANT and self.auc > 0.5)
        return bool(self.metrics.loc["auc", "low"] > 0.5)

    @property
    def verdict(self) -> str:
        """How far to trust the rule, in plain words."""
        return " ".join([wording.headline(self), *wording.findings(self)])

    def to_json(self) -> str:
        """Everything but the single samples' predictions. A measure that is undefined is null."""
        test = None
        if self.test is not None and self.test_predictions is not None:
            test = {"samples": len(self.test_predictions), **_measures(self.test)}
        content = {
            **_measures(self.metrics),
            "better_than_chance": self.better_than_chance,
            "verdict": self.verdict,
            "p_value": self.p_value,
            "positive": self.rule.positive,
            "negative": self.rule.negative,
            "test": test,
            "baselines": self.baselines.to_dict("index"),
            "stability": self.stability.reset_index().to_dict("records"),
            "stand_ins": self.stand_ins.to_dict("records"),
            "sizes": self.sizes.reset_index().to_dict("records"),
            "folds": self.folds.to_dict("records"),
            "shuffled_aucs": self.shuffled_aucs,
            "card": str(self.rule),
            "notes": self.notes,
            "settings": self.settings,
            "versions": self.versions,
        }
        return json.dumps(_plain(content), indent=2, ensure_ascii=False, allow_nan=False)

    def __str__(self) -> str:
        return wording.as_text(self)

    def __repr__(self) -> str:
        return f"<Evaluation: AUC {wording.with_interval(self.metrics, 'auc')}>"


def _measures(metrics: pd.DataFrame) -> dict[str, Any]:
    intervals = {name: [row["low"], row["high"]] for name, row in metrics.iterrows()}
    return {**metrics["estimate"], "intervals": intervals}


def _plain(value: Any) -> Any:
    """`value` in the types that JSON has."""
    if isinstance(value, np.generic | np.ndarray | pd.Index | pd.Series):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)
