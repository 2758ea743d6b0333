"""What a rule needs from a file of samples, and its answers as CSV."""

import csv
import io
import re

import pandas as pd

from tallyrule.decimals import written
from tallyrule.rule.model import Rule
from tallyrule.rule.terms import Cut, Measure, YesNo

_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def columns_by_type(rule: Rule) -> tuple[list[str], list[str]]:
    """The rule's columns that must hold numbers, and those that are read as text."""
    numeric = {
        term.column
        for term in rule.terms
        if isinstance(term, Measure | Cut) or (isinstance(term, YesNo) and term.coded)
    }
    return sorted(numeric), sorted(set(rule.columns) - numeric)


def predictions_csv(rule: Rule, samples: pd.DataFrame) -> str:
    scores = rule.score(samples)
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(["sample", "score", "probability", "prediction"])
    writer.writerows(
        zip(
            map(_inert, samples.index),
            map(written, scores.tolist()),
            map(written, rule.calibration.probability(scores).tolist()),
            map(_inert, rule.classify(scores).tolist()),
            strict=True,
        )
    )
    return stream.getvalue()


def _inert(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    text = str(value)
    runs = text.lstrip().startswith(("=", "+", "-", "@")) and len(text) > 1
    return f"'{text}" if runs and not _PLAIN_NUMBER.fullmatch(text) else text
