"""What `evaluate` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.evaluation import wording
from tallyrule.validation import Validation
from tallyrule.validation.performance import Performance, summary_of

SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Performance):
    """A rule, and how rules learned in its way did on held-out samples. `print` sums it up.

    Attributes
    ----------
    rule : learned from all the samples
    auc, sensitivity, brier and the other measures : cross-validated
    metrics : those measures, each with the `low` and `high` end of its 95% interval
    folds : the measures in each fold
    predictions : each held-out sample's score, probability and class, in each repeat
    baselines : the rule and other models on the same folds
    stability : the share of folds that chose each column, and on which side
    stand_ins : correlated columns that were chosen in place of the rule's
    sizes : AUC against the limit on terms
    external : the `Validation` on the external cohort, if any
    test, test_predictions : its `metrics` and `predictions`
    p_value, shuffled_aucs : of the permutation test, if any
    cohorts, transfer : each cohort's figures when left out; AUCs from one cohort to another
    adjustment : the AUC of the confounders, alone and with the rule, and what the rule adds
    suspects : the screened columns that predict the class
    term_effects, term_abundances, heat_map : the rule's terms by cohort, class and sample
    notes, settings, versions : what was assumed, and what is needed to repeat the run

    It also has the curves, subgroups and comparisons that a `Validation` has. For survival and
    ordered classes read concordance for AUC above, and for a number Spearman's correlation.
    """

    folds: pd.DataFrame
    predictions: pd.DataFrame
    baselines: pd.DataFrame
    stability: pd.DataFrame
    stand_ins: pd.DataFrame
    sizes: pd.DataFrame
    external: Validation | None
    shuffled_aucs: np.ndarray
    cohorts: pd.DataFrame
    transfer: pd.DataFrame
    adjustment: pd.DataFrame
    suspects: pd.DataFrame
    term_effects: pd.DataFrame
    term_abundances: pd.DataFrame
    heat_map: pd.DataFrame

    @property
    def test(self) -> pd.DataFrame | None:
        return self.external.metrics if self.external else None

    @property
    def test_predictions(self) -> pd.DataFrame | None:
        return self.external.predictions if self.external else None

    @property
    def p_value(self) -> float | None:
        """The share of runs that did as well, with the real labels counted as one of them."""
        if not len(self.shuffled_aucs):
            return None
        lead = self.overall.lead.estimate
        return float(np.mean(np.append(self.shuffled_aucs, lead) >= lead - 1e-12))

    @property
    def better_than_chance(self) -> bool:
        """By the permutation test if it had enough shuffles, else by the interval."""
        if self.p_value is not None and len(self.shuffled_aucs) >= wording.ENOUGH_PERMUTATIONS:
            ahead = self.overall.lead.estimate > self.overall.suite.chance
            return bool(self.p_value <= SIGNIFICANT and ahead)
        return super().better_than_chance

    @property
    def headline(self) -> str:
        return wording.headline(self)

    @property
    def findings(self) -> list[str]:
        return wording.findings(self)

    def __str__(self) -> str:
        return wording.as_text(self)

    def __repr__(self) -> str:
        return f"<Evaluation: {self.judge.lead} {self.overall.cell(self.overall.suite.leading)}>"

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        external = self.external.tables() if self.external else {}
        return {
            "baselines": self.baselines,
            "stability": self.stability,
            "stand_ins": self.stand_ins.set_index("column"),
            "sizes": self.sizes,
            "folds": self.folds.set_index(["repeat", "fold"]),
            "heat_map": self.heat_map,
            "transfer": self.transfer,
            **self._about_cohorts(),
        } | {f"test_{name}": table for name, table in external.items()}

    def _own_json(self) -> dict[str, Any]:
        external = self.external
        return {
            "p_value": self.p_value,
            "test": external and summary_of(external.overall) | {"left_out": external.left_out},
            "baselines": self.baselines.to_dict("index"),
            "stability": self.stability,
            "stand_ins": self.stand_ins,
            "sizes": self.sizes,
            "folds": self.folds,
            "shuffled_aucs": self.shuffled_aucs,
            "transfer": self.transfer.to_dict("index"),
            **self._about_cohorts(),
        }

    def _about_cohorts(self) -> dict[str, pd.DataFrame]:
        names = "cohorts", "adjustment", "suspects", "term_effects", "term_abundances"
        return {name: getattr(self, name) for name in names}
