"""How rules travel between cohorts, and what a rule adds to its confounders."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tallyrule.evaluation.study import Study
from tallyrule.evaluation.targets import Parts
from tallyrule.learning.adjustment import standardised
from tallyrule.measures.scored import Scored
from tallyrule.measures.summary import lead_of, measures, suite_of
from tallyrule.rule.model import Rule
from tallyrule.validation.judges import judge_of
from tallyrule.validation.judges.base import flat

ALONE, TOGETHER = "confounders", "confounders_and_rule"


def confounder_models(
    study: Study, train: np.ndarray, test: np.ndarray, rule: Rule, seen: Scored, new: Scored
) -> dict[str, Scored]:
    """Regressions on the confounders, without the rule and with its linear predictor added.

    The rule's slope is not fitted again, since its training scores would make that too steep.
    """
    assert study.confounders
    counts = np.bincount(train, minlength=len(study.truth)).astype(float)
    design, target = standardised(study.confounders.values, counts), study.target.on(seen.truth)
    parts = Parts(design[train], seen.truth, design[test], new.truth)
    outcomes = {ALONE: None, TOGETHER: rule.outcome}
    return {name: target.beside(parts, outcome, seen, new) for name, outcome in outcomes.items()}


def cohort_table(
    study: Study, names: Sequence[str], answers: Sequence[dict[str, Scored]]
) -> pd.DataFrame:
    """For each cohort that was left out: the rule's figures, and each other model's leading one."""
    rows, judge = [], judge_of(study.target.rule)
    for models in answers:
        own, lead = models["rule"], suite_of(models["rule"]).leading
        others = (name for name in models if name not in ("rule", study.target.null))
        rows.append(
            {"samples": len(own), **judge.size(own.counts)}
            | flat(measures(own, [lead, *judge.of_calls]))
            | {f"{name}_{lead}": lead_of(models[name]) for name in others}
        )
    return pd.DataFrame(rows, pd.Index(names, name="cohort"))


def transfer_table(names: Sequence[str], leads: Sequence[np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame(list(leads), pd.Index(names, name="trained_on"), list(names))
