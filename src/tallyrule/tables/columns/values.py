"""Settle what cells mean: missing codes, decimal marks, and the spellings of a category."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallyrule.errors import InputError, listing
from tallyrule.names import folded, plain_value
from tallyrule.tables.layout.cells import (
    AMBIGUOUS,
    DASH,
    DECIMAL_COMMA,
    EMPTY,
    GAP,
    GROUPED,
    NUMBER,
    THOUSANDS_POINT,
    WORD,
    classify,
    matches,
)
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.sources.source import Source

_MOST_CODES = 8


def mark_missing(grid: Grid, code: str, names: Collection[str] | None) -> tuple[Grid, bool]:
    """The grid with `code` as a gap in the named columns, or in all; and whether it occurred."""
    number = number_of(code)
    hit = grid.numbers == number
    if np.isnan(number):
        rows, columns = np.nonzero(np.isin(grid.kinds, (WORD, DASH, GAP)))
        spelled = pc.utf8_lower(pc.utf8_trim_whitespace(grid.spelled(rows, columns)))
        hit[rows, columns] = pc.equal(spelled, code.lower()).to_numpy(zero_copy_only=False)
    if names is not None:
        chosen = set(names)
        hit &= np.array([name in chosen for name in grid.names], bool)
    if not hit.any():
        return grid, False
    numbers, kinds = grid.numbers.copy("K"), grid.kinds.copy("K")
    numbers[hit], kinds[hit] = np.nan, EMPTY
    return replace(grid, numbers=numbers, kinds=kinds), True


def number_of(text: str) -> float:
    """What a cell with this text is read as, or NaN."""
    return float(classify(pa.chunked_array([[text]]))[0][0])


def settled_numbers(grid: Grid, source: Source, strict: np.ndarray | bool = True) -> np.ndarray:
    """The grid's numbers, once each `1,234` and `1.234` is known to be what it seems.

    Where that cannot be known it is an error, or a gap in the columns that are not `strict`.
    """
    if source.decimal is None and (cell := _thousands_point(grid)) and np.any(strict):
        raise _unclear_mark(grid, *cell, source)
    kinds = grid.kinds[:, grid.irregular]
    if source.decimal != "comma" and not ((kinds > NUMBER) & (kinds < WORD)).any():
        return grid.numbers
    has = {kind: (grid.kinds == kind).any(axis=0) for kind in (DECIMAL_COMMA, GROUPED)}
    ambiguous = grid.kinds == AMBIGUOUS
    pointed = np.zeros_like(ambiguous)  # 1.234, which only a file with decimal commas puts in doubt
    if source.decimal == "comma" or (source.decimal is None and has[DECIMAL_COMMA].any()):
        rows, columns = np.nonzero((grid.kinds == NUMBER) & (abs(grid.numbers) >= 1))
        pointed[rows, columns] = matches(grid.spelled(rows, columns), THOUSANDS_POINT)
    has_points = ((grid.kinds == NUMBER) & (grid.numbers % 1 > 0) & ~pointed).any(axis=0)

    if source.decimal == "comma":
        thousands, doubtful = pointed, np.zeros_like(ambiguous)
    elif source.decimal == "point":
        thousands, doubtful = ambiguous, grid.kinds == DECIMAL_COMMA
    else:
        file_has_points = has_points.any() or has[GROUPED].any()
        by_comma = has[DECIMAL_COMMA] | (has[DECIMAL_COMMA].any() and not file_has_points)
        by_point = has[GROUPED] | (has[GROUPED].any() and not has[DECIMAL_COMMA].any())
        thousands = ambiguous & by_point & ~by_comma
        doubtful = (ambiguous & (by_comma == by_point)) | (pointed & ~has_points)
    if (doubtful & strict).any():
        row, column = np.argwhere(doubtful & strict)[0]
        raise _unclear_mark(grid, row, column, source)
    if has[DECIMAL_COMMA].any() and source.decimal is None:
        names = (name for name, flag in zip(grid.names, has[DECIMAL_COMMA], strict=True) if flag)
        source.note(f"Read commas as decimal marks in {listing(names, 3)}.")
    numbers = np.where(
        thousands, np.rint(grid.numbers * np.where(thousands, 1000, 1)), grid.numbers
    )
    numbers[doubtful] = np.nan
    return numbers


def column_numbers(grid: Grid, column: int, source: Source) -> np.ndarray:
    """One column's numbers. The file's other columns help to settle its decimal mark."""
    witnesses = np.array(sorted({column, *grid.near_edge()}))
    quiet = replace(source, notes=[])
    numbers = settled_numbers(grid.take_columns(witnesses), quiet, strict=witnesses == column)
    if quiet.notes and np.isin(grid.kinds[:, column], (DECIMAL_COMMA, AMBIGUOUS)).any():
        source.note(f"Read commas as decimal marks in {grid.names[column]!r}.")
    return numbers[:, witnesses == column][:, 0]


def _thousands_point(grid: Grid) -> tuple[int, int] | None:
    """A cell such as `2.923` among counts, if all else is whole and below 1,000."""
    numbers = np.nan_to_num(grid.numbers[:200, :200])
    rows, columns = np.nonzero(numbers % 1)
    if not rows.size or numbers.max() >= 1000 or numbers[rows, columns].min() < 1:
        return None
    beside = numbers[:, np.unique(columns)]
    # A mean that fills a column's gaps is one value, and measurements are seldom whole.
    varied = len(np.unique(numbers[rows, columns])) > max(4, beside.shape[1])
    among_whole = np.count_nonzero(beside) > 1.5 * len(rows)
    if varied and among_whole and matches(grid.spelled(rows, columns), THOUSANDS_POINT).all():
        return rows[0], columns[0]
    return None


def _unclear_mark(grid: Grid, row: int, column: int, source: Source) -> InputError:
    cell = grid.cell(row, column)
    place = f"{cell!r} in row {grid.line(row, column)}, column {grid.names[column]!r},"
    if source.decimal:
        return source.error(f"{place} has a decimal comma, but --decimal says point. Correct it.")
    return source.error(
        f"{place} is ambiguous: it could be {cell.replace(',', '.')} or "
        f"{re.sub('[.,]', '', cell)}. Name the file's decimal mark with --decimal point or "
        "--decimal comma."
    )


def categories(
    grid: Grid, column: int, source: Source | None, known: Collection[str] = ()
) -> list[str | None]:
    """A column as text, with None for gaps.

    Given a `source` to note it in, spellings that differ only in case become the commonest one.
    A level that is `known` keeps its zeros, since the codes 250 and 250.00 can differ.
    """
    codes, texts = grid.levels(column)
    present = grid.kinds[:, column] < GAP
    counts = Counter[str]()
    for text, count in zip(texts, np.bincount(codes[present]).tolist(), strict=False):
        if text and count:
            counts[text] += count
    spelling = {text: text if text in known else plain_value(text) for text in counts}
    # Genotypes such as Aa and AA differ only in case, and must not be merged.
    if source and not any(re.fullmatch(r"(.)(?!\1)(?i:\1)", text) for text in counts):
        commonest: dict[str, str] = {}
        for text in sorted(counts, key=lambda text: (-counts[text], text)):
            commonest.setdefault(folded(spelling[text]), spelling[text])
        merged = {text: commonest[folded(plain)] for text, plain in spelling.items()}
        if changes := [f"{t!r} as {merged[t]!r}" for t in counts if merged[t] != spelling[t]]:
            source.note(
                f"In {grid.names[column]!r}, read {', '.join(changes[:5])}"
                f"{' and so on' * (len(changes) > 5)}, taking them for other spellings."
            )
        spelling = merged
    values = np.array([*map(spelling.get, texts), None], dtype=object)
    return values[np.where(present, codes, -1)].tolist()


def stray_cells(grid: Grid, column: int, ids: Sequence[str]) -> str:
    """Name the cells of a numeric column that are not numbers, and the ways out."""
    rows = np.flatnonzero(grid.kinds[:, column] == WORD)
    shown = [
        f"{grid.cell(row, column)[:40]!r} (row {grid.line(row, column)}, sample {ids[row]!r})"
        for row in rows[:3]
    ]
    more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
    codes = sorted(grid.distinct(column, rows))
    flags = " ".join(f"--missing {code[:40]!r}" for code in codes[:_MOST_CODES])
    return (
        f"column {grid.names[column]!r} should hold numbers, but has {', '.join(shown)}{more}. "
        f"Correct the cells, or give {flags} if that means no value"
    )
