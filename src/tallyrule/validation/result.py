"""What `validate` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.errors import counted
from tallyrule.exports.card import card_of
from tallyrule.measures.predictions import Predictions
from tallyrule.validation import rows, verdict
from tallyrule.validation.cohort import seems_fitted_on
from tallyrule.validation.performance import Performance

# The usual advice for an external validation is at least so many samples of each class.
ENOUGH_EVENTS = 100


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validation(Performance):
    """How a finished rule did on a cohort. `print` sums it up, and docs/validation.md has more."""

    inputs: pd.DataFrame
    surprises: tuple[str, ...]  # what reading the cohort for the rule turned up
    mismatched: bool
    sample_ids: pd.Index

    @cached_property
    def predictions(self) -> pd.DataFrame:
        classes = self.rule.two_classes.classes
        return sample_table(self.sample_ids, self.overall.predictions, self.rule.threshold, classes)

    @property
    def headline(self) -> str:
        if self.overall["auc"].reason:
            return (
                "These samples are all of one class, so they cannot show how well the rule works."
            )
        if not self.better_than_chance:
            return verdict.no_claim(self)
        return verdict.claim(self, "In this cohort") + verdict.caveat(self)

    @property
    def findings(self) -> list[str]:
        findings = [verdict.at_the_threshold(self), *verdict.shared_findings(self)]
        if not (auc := self.overall["auc"]).reason:
            findings[0] = (
                f"On {counted(self.overall.samples, 'sample')} its AUC was "
                f"{verdict.with_interval(auc)}, where 0.5 is chance and 1 is perfect. {findings[0]}"
            )
            if auc.high < 0.5:
                findings.append("Its score points the wrong way. Are the classes swapped?")
            if self.overall.rarer < ENOUGH_EVENTS:
                findings.append(
                    f"The smaller class has only {counted(self.overall.rarer, 'sample')}, where "
                    f"{ENOUGH_EVENTS} are advised, so go by the intervals."
                )
        if seems_fitted_on(self.rule, self.overall.samples, self.overall.positives):
            findings.append("These may be the samples that it was fitted on, which flatter it.")
        if self.mismatched:
            findings.append(
                "The cohort does not fully fit the rule's inputs, which may be why a figure is off."
            )
        return findings

    @property
    def fit_sentences(self) -> list[str]:
        """How well the cohort fits the rule's inputs."""
        ranges = " No value is out of range." * any(c.range for c in self.rule.inputs.columns)
        fine = f"Every column of the rule is there, with no gap or unseen level.{ranges}"
        found = [] if self.inputs.any(axis=None) or self.mismatched else [fine]
        return [*found, *self.surprises, rows.left_out_sentence(self)]

    def __str__(self) -> str:
        title = f"{card_of(self.rule).title}, on {counted(self.overall.samples, 'sample')}"
        whole = self.rule.style.whole
        blocks = [
            f"{title}\n{'=' * min(len(title), rows.WIDTH)}",
            "\n".join(
                [
                    "How the cohort fits the rule:",
                    *(rows.wrapped(s, "- ") for s in self.fit_sentences),
                ]
            ),
            rows.block("Samples with such values:", rows.input_rows(self.rule, self.inputs)),
            rows.verdict_block(self),
            rows.block("Measures:", rows.metric_rows({"Estimate (95% interval)": self.overall})),
            *rows.shared_blocks(self),
            rows.block("At every total:", rows.threshold_rows(self.overall) if whole else [], 0),
        ]
        return "\n\n".join(filter(None, blocks))

    def __repr__(self) -> str:
        return f"<Validation: AUC {rows.cell('auc', self.overall['auc'])}>"

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        return {"inputs": self.inputs}

    def _own_json(self) -> dict[str, Any]:
        return {"inputs": self.inputs}


def sample_table(
    ids: pd.Index, answers: Predictions, threshold: float, classes: np.ndarray
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "sample": ids.to_flat_index(),
            "label": classes[answers.positive.astype(int)],
            "score": answers.score,
            "threshold": threshold,
            "probability": np.nan if answers.probability is None else answers.probability,
            "prediction": classes[answers.called.astype(int)],
        }
    )
