"""Recognise columns that are no predictors, and those that are too good to be true."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.names import may_name_rows, names_identifiers, spaced
from tallyrule.tables.layout.cells import GAP, WORD
from tallyrule.tables.layout.grid import Grid

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    rf"|(\d\d?[-/. ]*)?{_MONTH}[-/ ]*(\d\d?,? )?(\d\d){{1,2}})([T ].*)?"
    r"|(19|20)\d\d-[01]\d|\d\d?:\d\d(:\d\d)?",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(r"(^|[\W_])(date|dob|timestamp|datetime)([\W_]|$)|(?-i:[a-z]Date)", re.I)
_REMARK_NAME = re.compile(r"(.*[\W_])?(comments?|notes?|remarks?|description|free.?text)", re.I)
_PERSONAL_NAME = re.compile(
    r"((first|last|full|sur|fore|given|family)[ _.]?)?name([ _.](first|last))?"
    r"|(tele)?phone([ _.](no|number))?|e-?mail|address|initials",
    re.IGNORECASE,
)
_SPAN = r"(time|t|days?|weeks?|months?|mos?|years?|yrs?|duration|length)"
_END = (
    r"((overall|(disease|progression|relapse|recurrence|event) free) )?"
    r"(follow ?up|f ?u|surv(ival)?|os|[pdre]fs|dss|tte|event|death|censor(ing)?|relapse|recurrence"
    r"|progression|last (follow ?up|contact))"
)
_FOLLOW_UP = re.compile(
    rf"([drs] ?)?time( (in )?{_SPAN})?|({_SPAN} ?(to |of |until )?)?{_END}( ?(in )?{_SPAN}){{0,2}}",
    re.IGNORECASE,
)
_EDGE = 100


def counts_rows(numbers: np.ndarray) -> bool:
    """Whether the values are 0 or 1 and onward, in order or, if there are many, in any order."""
    ordered = np.sort(numbers) if len(numbers) >= 10 else numbers
    return len(ordered) >= 6 and ordered[0] in (0, 1) and bool((np.diff(ordered) == 1).all())


def holds_dates(texts: Sequence[str]) -> bool:
    some = [text for text in texts if text][:200]
    return sum(_DATE.fullmatch(text) is not None for text in some) > len(some) / 2


def non_predictors(grid: Grid) -> dict[int, str]:
    """Columns that say nothing about a new sample, each with the plural noun for what it holds."""
    # Of the numeric columns, only those with a telling name or a counter's values need a look.
    first = grid.numbers[: min(len(grid), 12)]
    ordered = np.sort(first, axis=0)
    may_count = (np.diff(ordered, axis=0) >= 1).all(axis=0) & (ordered[-1] <= len(grid))
    named = [
        column
        for column in grid.near_edge()
        if names_identifiers(name := grid.names[column])
        or may_name_rows(name)
        or _DATE_NAME.search(name)
        or _PERSONAL_NAME.fullmatch(name)
        or _could_be_serial_dates(first[:, column]).any()
    ]
    named += [column for column, name in enumerate(grid.names) if not name]
    suspects = sorted({*named, *np.flatnonzero(may_count | (grid.word_counts > 0)).tolist()})
    reasons = {column: _why_no_predictor(grid, column) for column in suspects}
    return {column: reason for column, reason in reasons.items() if reason}


def _could_be_serial_dates(numbers: np.ndarray) -> np.ndarray:
    """A spreadsheet's dates from 2000 to 2035 become these numbers if they lose their format."""
    return (numbers >= 36_526) & (numbers < 49_675)


def _why_no_predictor(grid: Grid, column: int) -> str | None:
    name, numbers = grid.names[column], grid.numbers[:, column]
    numbers = numbers[~np.isnan(numbers)]
    if counts_rows(numbers) and len(numbers) == len(grid):
        return "row counters"
    if not name:
        return "columns without a heading"
    if _PERSONAL_NAME.fullmatch(name) and len(set(grid.text(column))) > len(grid) / 2:
        return "personal details"
    if not grid.mostly_words[column]:
        distinct = len(np.unique(numbers))
        whole = bool((numbers % 1 == 0).all())
        if whole and distinct > 2 and names_identifiers(name):
            return "identifiers"
        if whole and distinct == len(grid) and may_name_rows(name):
            return "identifiers"
        named_dates = _DATE_NAME.search(name) and (numbers > 10_000).any()
        serial_dates = whole and distinct >= 10 and _could_be_serial_dates(numbers).all()
        return "dates" if named_dates or serial_dates else None

    kinds = grid.kinds[:, column]
    words = grid.distinct(column, kinds == WORD)
    if holds_dates(sorted(words)):
        return "dates"
    if names_identifiers(name) and len(words) > 2:
        return "identifiers"
    if _REMARK_NAME.fullmatch(name):
        return "free text"
    # Numbers with their unit typed in vary too, but must not be dropped as if they were prose.
    if len(words) > (kinds < GAP).sum() / 2 and not holds_amounts(words):
        if len(words) > 3 and np.mean([text.count(" ") for text in words]) >= 2:
            return "free text"
        if len(words) > 10:
            return "identifiers or free text"
    return None


def holds_amounts(distinct: set[str]) -> bool:
    """Whether a column of many values is numbers with one unit typed in, such as `72 kg`."""
    amounts = (
        re.fullmatch(r"([$€£(]?)[-+]?\d[\d.,]*( ?[^\W\d][\w/²]*| ?[%)€-])?", t) for t in distinct
    )
    units = [(amount[1], amount[2]) for amount in amounts if amount]
    return len(units) > max(10, 0.8 * len(distinct)) and len(set(units)) <= 2


def near_edge(features: pd.DataFrame) -> pd.Index:
    """The first and last columns, where a wide table keeps what describes its samples."""
    return features.columns[:_EDGE].union(features.columns[-_EDGE:], sort=False)


def follow_up_times(features: pd.DataFrame) -> list[str]:
    """Columns named like the time to an event or to the end of follow-up."""
    named = [name for name in near_edge(features) if _FOLLOW_UP.fullmatch(spaced(name))]
    return [n for n in named if features[n].dtype.kind == "f" and features[n].nunique() > 2]


def leaking_columns(features: pd.DataFrame, is_positive: np.ndarray) -> list[str]:
    """Columns that alone tell the classes apart, beyond what luck would allow."""
    # With few samples, some column would separate the classes by chance.
    rarer = min(is_positive.sum(), (~is_positive).sum(), 50)  # more would only slow the count
    if math.comb(len(is_positive), rarer) < 40 * features.shape[1]:
        return []
    dtypes = features.dtypes.tolist()
    numeric = np.array([dtype.kind == "f" for dtype in dtypes], bool)
    # A few samples of each class rule out nearly every column.
    subset = np.r_[np.flatnonzero(is_positive)[:12], np.flatnonzero(~is_positive)[:12]]
    if all(isinstance(dtype, pd.SparseDtype) for dtype in dtypes):
        few = features.sparse.to_coo().tocsr()[subset].toarray()
    else:
        few = features.iloc[subset].loc[:, numeric].to_numpy(float)
    possible = ~numeric
    possible[numeric] = _separates(few, is_positive[subset])
    return [name for name in features.columns[possible] if _leaks(features[name], is_positive)]


def _separates(numbers: np.ndarray, is_positive: np.ndarray) -> Any:
    """For each column, whether one cut, or the gaps alone, part the classes."""
    ours, theirs = numbers[is_positive], numbers[~is_positive]
    low, high = np.fmin.reduce, np.fmax.reduce
    by_gaps = (is_positive == np.isnan(numbers).T).T
    by_cut = (low(ours) > high(theirs)) | (high(ours) < low(theirs))
    return (
        (by_cut & (np.isnan(numbers).mean(axis=0) < 0.3))
        | by_gaps.all(axis=0)
        | ~by_gaps.any(axis=0)
    )


def _leaks(column: pd.Series, is_positive: np.ndarray) -> bool:
    if column.dtype.kind == "f":
        return bool(_separates(column.to_numpy(float), is_positive))
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    ours, theirs = (np.bincount(codes, side, len(levels)) for side in (is_positive, ~is_positive))
    pure = not ours @ theirs
    return pure and len(levels) <= len(column) / 3
