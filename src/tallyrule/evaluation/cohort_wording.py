"""What an Evaluation says about cohorts and confounders, in sentences and tables of text."""

from typing import TYPE_CHECKING

import numpy as np

from tallyrule.evaluation.cohorts import ALONE, TOGETHER
from tallyrule.measures.estimates import Estimate
from tallyrule.measures.percent import percent
from tallyrule.rule.names import quoted
from tallyrule.validation.cells import Rows, block, figure
from tallyrule.validation.rows import size_cell
from tallyrule.validation.screening import warnings_of
from tallyrule.validation.verdict import with_interval

if TYPE_CHECKING:
    from tallyrule.evaluation.result import Evaluation

# A cohort this far from the mean sensitivity or specificity needs a threshold of its own.
ASTRAY = 0.1
_OTHERS = {"logistic": "Logistic", "cox": "Cox"}
_OTHERS |= dict.fromkeys(["ordinal", "multinomial", "linear"], "Lasso")
_OTHERS |= {"forest": "Forest", ALONE: "Confounders", TOGETHER: "With rule"}
_OF_CALLS = {
    "sensitivity": "Sens.",
    "specificity": "Spec.",
    "observed_over_expected": "Obs./exp.",
    "balanced_accuracy": "Bal. acc.",
    "weighted_kappa": "Kappa",
    "mae": "MAE",
}


def caveat(result: "Evaluation") -> str:
    """The end of a headline that a confounder puts in doubt, or nothing."""
    if len(result.adjustment) and not result.adjustment.loc["added", "low"] > 0:
        return ", but it adds nothing clear to the confounders."
    suspects = result.suspects[result.suspects["remedy"] != "label"]
    chance = result.overall.suite.chance
    as_auc = 1 - (1 - result.overall.lead.low) / (1 - chance) / 2
    if len(suspects) and suspects["auc"].iloc[0] >= as_auc:
        return f", but it may only be following {quoted(suspects.index[0])}."
    return ""


def findings(result: "Evaluation") -> list[str]:
    parts = (_transformed, _added, _transfer, threshold_sentence)
    return [
        *warnings_of(result.suspects, bool(result.rule.training)),
        *(part(result) for part in parts),
    ]


def _transformed(result: "Evaluation") -> str:
    if not (steps := result.settings["steps"]):
        return ""
    return (
        f"The card reads the columns as the pipeline transforms them ({', '.join(steps)}), so new "
        "samples must go through those steps first. Each fold fitted them afresh."
    )


def _added(result: "Evaluation") -> str:
    if result.adjustment.empty:
        return ""
    alone, both, added = (Estimate(*row) for row in result.adjustment.to_numpy())
    return (
        f"The confounders alone ({', '.join(map(quoted, result.settings['adjust']))}) had "
        f"{result.judge.lead} {with_interval(alone, '')}, and with the rule {both.estimate:.2f}. "
        f"It adds {added.estimate:+z.3f} ({added.low:+z.3f} to {added.high:+z.3f})"
        f"{'' if added.low > 0 else ', which could be chance'}."
    )


def _transfer(result: "Evaluation") -> str:
    aucs = result.transfer.to_numpy(float)
    own = np.eye(len(aucs), dtype=bool)
    within, across = (aucs[cells & ~np.isnan(aucs)] for cells in (own, ~own))
    if not (len(within) and len(across)):
        return ""
    lead = result.judge.lead.removeprefix("mean ")
    return (
        f"A rule learned from one cohort alone had a mean {lead} of {within.mean():.2f} within "
        f"that cohort, and {across.mean():.2f} in the others."
    )


def threshold_sentence(result: "Evaluation") -> str:
    table = result.cohorts
    if "sensitivity" not in table:
        return ""
    ranges, astray = [], False
    for metric in ("sensitivity", "specificity"):
        shares = table[metric].dropna()
        ranges.append(f"{metric} ran from {percent(shares.min())} to {percent(shares.max())}")
        mean, low, high = shares.mean(), table[f"{metric}_low"], table[f"{metric}_high"]
        astray |= (((table[metric] - mean).abs() > ASTRAY) & ((low > mean) | (high < mean))).any()
    spread = f"in the cohorts left out, {' and '.join(ranges)}"
    if astray:
        return f"The threshold does not travel well: {spread}. Check it in each new cohort."
    return f"No cohort clearly needed a threshold of its own: {spread}."


def cohort_rows(result: "Evaluation") -> Rows:
    table, judge, lead = result.cohorts, result.judge, result.overall.suite.leading
    others = [name for name in _OTHERS if f"{name}_{lead}" in table]
    rows = []
    # The cohorts are the first of the subgroups.
    for (name, row), part in zip(table.iterrows(), result.by_subgroup.values(), strict=False):
        rows.append(
            (
                quoted(name) + " *" * part.small,
                size_cell(part.size),
                *(figure(metric, row[metric], decimals=0) for metric in judge.of_calls),
                *(figure(lead, row[key]) for key in (lead, *(f"{o}_{lead}" for o in others))),
            )
        )
    header = "Left out", judge.counted, *(_OF_CALLS[metric] for metric in judge.of_calls), "Rule"
    return [(*header, *(_OTHERS[name] for name in others)), *rows] if rows else []


def transfer_rows(result: "Evaluation") -> Rows:
    """The columns are numbered, since the names of many cohorts would not fit."""
    rows = [
        (f"{number} {quoted(name)}", *("n/a" if np.isnan(auc) else f"{auc:.2f}" for auc in aucs))
        for number, (name, *aucs) in enumerate(result.transfer.itertuples(), 1)
    ]
    return [("Trained on", *(str(n + 1) for n in range(len(rows)))), *rows] if rows else []


def effect_rows(result: "Evaluation") -> Rows:
    if result.term_effects.empty:
        return []
    rows = [
        (
            term,
            cohort,
            "n/a" if np.isnan(auc) else with_interval(Estimate(auc, low, high), ""),
            *("" if np.isnan(share) else percent(share) for share in shares),
        )
        for (term, cohort), _, auc, low, high, _, *shares in result.term_effects.itertuples()
    ]
    classes = (f"Present in {quoted(str(c))}" for c in (result.rule.positive, result.rule.negative))
    return [("Term", "Cohort", "AUC", *classes), *rows]


def blocks(result: "Evaluation") -> list[str]:
    lead, label = result.judge.lead, result.overall.label(result.overall.suite.leading)
    return [
        block(f"Each cohort left out, with each model's {lead}:", cohort_rows(result)),
        block(f"{label} in each cohort of a rule from one cohort:", transfer_rows(result)),
    ]
