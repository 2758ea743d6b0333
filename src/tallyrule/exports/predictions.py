"""A rule's answers as CSV."""

import csv
import io
import re
from collections.abc import Iterator

import pandas as pd

from tallyrule.decimals import written
from tallyrule.rule.explanation import explained
from tallyrule.rule.model import Rule

_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def predictions_csv(rule: Rule, samples: pd.DataFrame, *, explain: bool = False) -> str:
    explanation = explained(rule, samples)
    table = explanation.in_full() if explain else explanation.answers()
    # Identifiers and classes keep their own spelling, such as 1.0.
    if hasattr(rule.outcome, "classes"):
        table["prediction"] = table["prediction"].map(str, na_action="ignore")
    return as_csv(table.rename(index=str).reset_index(names="sample"))


def as_csv(table: pd.DataFrame) -> str:
    """Numbers read back exactly, a gap is empty, and no text can run as a formula."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(inert, table.columns))
    writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))
    return stream.getvalue()


def _cells(column: pd.Series) -> Iterator[str]:
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ("" if is_gap else _text(value) for value, is_gap in cells)


def _text(value: object) -> str:
    return written(value) if isinstance(value, float) else inert(value)


def inert(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    text = str(value)
    runs = text.lstrip().startswith(("=", "+", "-", "@")) and len(text) > 1
    return f"'{text}" if runs and not _PLAIN_NUMBER.fullmatch(text) else text
