"""Test cases for whoever installs an export: made-up samples and the rule's answers, as CSV.

They come from the rule's own cuts and levels, so they hold nothing of any training sample.
"""

import pandas as pd

from tallyrule import __version__
from tallyrule.errors import listing, silenced, warn
from tallyrule.exports.cases.samples import made_up_samples
from tallyrule.exports.predictions import as_csv, inert
from tallyrule.exports.sql import dialect_named
from tallyrule.rule.explanation import Explanation
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import Samples


def render(rule: Rule, *, dialect: str | None = None) -> str:
    samples, purposes = made_up_samples(rule, dialect_named(dialect).max_summed)
    reading = rule.inputs.read(Samples(samples))
    with silenced():  # the notes on the gaps would only confuse
        explanation = Explanation.of(rule, reading, rule.totals(reading))
    before = pd.DataFrame({"sample": [f"case {row + 1}" for row in range(len(samples))]})
    after = (
        explanation.summary()
        .add_prefix("expected_")
        .assign(purpose=purposes, fingerprint=rule.fingerprint, tallyrule_version=__version__)
    )

    def apart(heading: str) -> str:
        return apart(f"{heading}_") if heading in samples else heading

    texts = (text for column in rule.inputs.columns for text in (column.name, *column.levels))
    if marked := sorted({text for text in texts if inert(text) != text}):
        warn(
            f"A spreadsheet would run {listing(marked, 3)} as a formula, so the cases have an "
            "apostrophe before it. Take that off when you load them."
        )
    parts = [before.rename(columns=apart), samples, after.rename(columns=apart)]
    return as_csv(pd.concat(parts, axis=1)[explanation.scored])
