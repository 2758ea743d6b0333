"""Ranges such as `<=20` and `20 to 50`, which turn a cohort's numbers into a rule's levels."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from tallyrule.censoring import SIGN, bounds_in
from tallyrule.errors import listing
from tallyrule.tables.columns.values import column_numbers, number_of
from tallyrule.tables.layout.cells import classify
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.sources.source import Source

_SIGNED = re.compile(rf"({SIGN})\s*(.+)")
_BETWEEN = re.compile(r"(.*?\d)\s*(?:to|-|–)\s*(.+)")
_MOST_CODES = 10  # a column with more numbers than this holds measurements


@dataclass(frozen=True)
class Range:
    text: str
    low: float
    high: float  # both ends are included

    @classmethod
    def of(cls, text: str) -> "Range | None":
        if signed := _SIGNED.fullmatch(text):
            bounds = bounds_in(f"{signed[1]}{number_of(signed[2])}")
        elif between := _BETWEEN.fullmatch(text):
            bounds = number_of(between[1]), number_of(between[2])
        else:
            return None
        return cls(text, *bounds) if bounds and bounds[0] <= bounds[1] else None

    @property
    def is_signed(self) -> bool:
        return math.isinf(self.high - self.low)


def place_numbers(
    grid: Grid, column: int, ranges: Sequence[Range], source: Source
) -> dict[str, Range]:
    """The range of each cell that one holds. A censored cell must lie wholly within it.

    An end that two share goes to the one with a sign, which says so, or else to the first.
    """
    codes, cells = grid.levels(column)
    numbers = column_numbers(grid, column, source)[np.unique(codes, return_index=True)[1]]
    ranges = sorted(ranges, key=lambda each: not each.is_signed)
    placed = {}
    for cell, number in zip(cells, numbers.tolist(), strict=True):
        censored = Range.of(cell) if math.isnan(number) else None
        low, high = (censored.low, censored.high) if censored else (number, number)
        holding = [each for each in ranges if each.low <= low and high <= each.high]
        if len(inside := [each.text for each in holding if each.low < number < each.high]) > 1:
            raise source.error(
                f"{cell!r} in column {grid.names[column]!r} lies in both {inside[0]!r} and "
                f"{inside[1]!r}. The ranges of --rename may share their ends, but not overlap."
            )
        if holding:
            placed[cell] = holding[0]
    return placed


def check_not_measured(cells: pd.Series, known: Mapping[str, str], source: Source) -> None:
    """Refuse measurements where a rule has levels, since they would meet none of its lines.

    They must fill most of the cells. Stray codes are only unseen levels, which get a warning.
    """
    levels, counts = sorted(set(known.values())), cells.value_counts(sort=False)
    unknown = counts[[cell.lower() not in known for cell in counts.index]]
    if not levels or 2 * unknown.sum() <= counts.sum():
        return
    ranges = sorted(filter(None, map(Range.of, levels)), key=lambda each: each.low + each.high)
    reach = [(each.low, each.high) for each in ranges] or [(-math.inf, math.inf)]
    values = classify(pa.chunked_array([unknown.index.tolist()]))[0]
    numbers = unknown.index[np.any([(low <= values) & (values <= high) for low, high in reach], 0)]
    if 2 * counts[numbers].sum() <= counts.sum():
        return
    are_words = not any(character.isdigit() for level in levels for character in level)
    if ranges or (are_words and len(numbers) > _MOST_CODES):
        rows = [(each.text, each.text) for each in ranges] or [("0 to 20", levels[0])]
        lines = "".join(f"\n  {cells.name},{old},{new}" for old, new in rows)
        raise source.error(
            f"column {cells.name!r} holds numbers, such as {numbers[0]!r}, where the rule has the "
            f"levels {listing(levels, 8)}. Name a code for no value with --missing. Otherwise give "
            "--rename a file that maps a range to each level, and takes in every number, "
            f"as in\n  column,from,to{lines}"
        )
