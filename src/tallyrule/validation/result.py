"""What `validate` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from tallyrule.errors import counted
from tallyrule.exports.card import WIDTH, card_of
from tallyrule.validation import rows, verdict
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
        return self.judge.sample_table(self.sample_ids, self.overall.predictions, self.rule.outcome)

    @property
    def headline(self) -> str:
        if self.overall.lead.reason:
            unfit = self.judge.unfit
            return f"These samples are {unfit}, so they cannot show how well the rule works."
        if not self.better_than_chance:
            return verdict.no_claim(self)
        return verdict.claim(self, "In this cohort") + verdict.caveat(self)

    @property
    def findings(self) -> list[str]:
        judge, overall = self.judge, self.overall
        findings = [judge.summary(overall), *judge.doubts(overall), *verdict.shared_findings(self)]
        if not (lead := overall.lead).reason:
            findings[0] = (
                f"On {counted(overall.samples, 'sample')} its {judge.lead} was "
                f"{verdict.with_interval(lead)}, where {overall.suite.chance:g} is chance and 1 is "
                f"perfect. {findings[0]}"
            )
            if lead.high < overall.suite.chance:
                findings.append(f"Its score points the wrong way. {judge.backwards}")
            if overall.rarer < ENOUGH_EVENTS:
                findings.append(
                    f"{judge.scarcity(overall.rarer, 'only ')}, where {ENOUGH_EVENTS} are advised, "
                    "so go by the intervals."
                )
        if judge.seems_fitted_on(self.rule, overall.predictions):
            findings.append("These may be the samples that it was fitted on, which flatter it.")
        if self.mismatched:
            findings.append(
                "The cohort does not fully fit the rule's inputs, which may be why a figure is off."
            )
        return [finding.strip() for finding in findings if finding]

    @property
    def fit_sentences(self) -> list[str]:
        """How well the cohort fits the rule's inputs."""
        ranges = " No value is out of range." * any(c.range for c in self.rule.inputs.columns)
        fine = f"Every column of the rule is there, with no gap or unseen level.{ranges}"
        found = [] if self.inputs.any(axis=None) or self.mismatched else [fine]
        return [*found, *self.surprises, rows.left_out_sentence(self)]

    def __str__(self) -> str:
        title = f"{card_of(self.rule).title}, on {counted(self.overall.samples, 'sample')}"
        blocks = [
            f"{title}\n{'=' * min(len(title), WIDTH)}",
            "\n".join(
                [
                    "How the cohort fits the rule:",
                    *(rows.wrapped(s, "- ") for s in self.fit_sentences),
                ]
            ),
            rows.block("Samples with such values:", rows.input_rows(self.rule, self.inputs)),
            rows.verdict_block(self),
            rows.block("Measures:", rows.metric_rows({"Estimate (95% interval)": self.overall})),
            *self.judge.blocks(self.overall),
            *rows.shared_blocks(self),
            *self.judge.closing_blocks(self.overall),
        ]
        return "\n\n".join(filter(None, blocks))

    def __repr__(self) -> str:
        return f"<Validation: {self.judge.lead} {self.overall.cell(self.overall.suite.leading)}>"

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        return {"inputs": self.inputs}

    def _own_json(self) -> dict[str, Any]:
        return {"inputs": self.inputs}
