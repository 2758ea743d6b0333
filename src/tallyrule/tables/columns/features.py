"""Turn a sheet's columns into a DataFrame of features to learn from."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.abundance import WIDE, Unit, detect_unit
from tallyrule.errors import counted, listing
from tallyrule.frames import sparse_frame
from tallyrule.names import repeated
from tallyrule.tables.columns.censored import Signs, among_numbers, with_signs, without_signs
from tallyrule.tables.columns.oddities import note_oddities
from tallyrule.tables.columns.screening import holds_amounts, non_predictors
from tallyrule.tables.columns.taxa import is_lineage, names_taxon
from tallyrule.tables.columns.units import (
    are_known_abundances,
    note_depth,
    numbers_and_unit,
    unit_of,
)
from tallyrule.tables.columns.values import categories, settled_numbers, stray_cells
from tallyrule.tables.layout.cells import WORD
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.layout.margins import SUMMARY
from tallyrule.tables.layout.sheet import Sheet, SparseGrid
from tallyrule.tables.sources.source import Source

Features = tuple[pd.DataFrame, Unit | None]


def predictors(sheet: Sheet, source: Source, keep: Collection[str] = ()) -> Features:
    """Every column that could predict, and the table's unit. Those in `keep` always stay."""
    grid = sheet.values
    if isinstance(grid, SparseGrid):
        return sparse_features(grid, sheet, source)
    signs = Signs()
    if grid.word_counts.any() and not are_known_abundances(sheet):
        measured = [j for j in among_numbers(grid) if grid.names[j] not in sheet.categorical]
        grid, signs = without_signs(grid, measured, source)
        sheet = replace(sheet, abundances=False) if signs else sheet
    reasons = {} if sheet.abundances and not grid.word_counts.any() else non_predictors(grid)
    grid = _leave_out(grid, _sample_totals(grid) | beside_taxa(sheet) | reasons, keep, source)
    check_distinct(grid.names, source)

    is_text = _text_columns(grid, sheet, source)
    numeric = grid.take_columns(~is_text)
    numbers, unit = numbers_and_unit(settled_numbers(numeric, source), numeric, sheet, source)
    texts = {grid.names[j]: categories(grid, j, source) for j in np.flatnonzero(is_text).tolist()}
    # Their type keeps declared categories from being taken for numbers again, whoever learns.
    declared = {name: pd.Categorical(texts[name]) for name in texts.keys() & sheet.categorical}
    censored = with_signs(numbers, numeric.names, signs)
    frame = frame_of(numbers, numeric.names, texts | declared | censored, grid.names, sheet)
    if unit in (None, "abundance") and sheet.abundances is None and not signs:
        note_depth(numbers, source)
    if unit and not texts:
        return frame, unit
    if unit and len(numeric.names) > len(texts):
        source.note(
            f"The numbers look like abundances, but beside them stand {listing(texts)}. "
            "For a signature, name those with --covariate, or leave them out with --ignore."
        )
    _note_gaps(frame, source)
    if len(numeric.names) < WIDE:
        note_oddities(numbers, numeric.names, sheet.ids or [], source)
    constant = _constants(numbers, numeric.names) | {
        name: "constants" if any(values) else "empty columns"
        for name, values in texts.items()
        if len(set(values)) == 1
    }
    dropped = _note_left_out(constant if len(frame) > 1 else {}, {*keep, *signs}, source)
    return frame.drop(columns=dropped) if dropped else frame, None


def _sample_totals(grid: Grid) -> dict[int, str]:
    """Columns of totals among abundances, which would double each sample's sum."""
    named = [j for j in grid.near_edge() if SUMMARY.fullmatch(grid.names[j])]
    if not named:
        return {}
    parts = grid.without_columns([*named, *np.flatnonzero(grid.mostly_words)]).numbers
    return dict.fromkeys(named, "totals") if detect_unit(parts) else {}


def beside_taxa(sheet: Sheet) -> dict[int, str]:
    """Columns such as age among taxa, which would count towards each sample's total."""
    names = sheet.values.names
    if not re.search(r"__|\||otu|asv|msp|sgb", "".join(names).lower()):
        return {}
    # A profiler's own table may number only some of its features.
    is_taxon = is_lineage if sheet.abundances else names_taxon
    others = [j for j, name in enumerate(names) if not is_taxon(name) and "|" not in name]
    if len(names) - len(others) < max(10, 2 * len(others)):
        return {}
    unnamed_taxa = ("unassigned", "unclassified", "unknown", "other")
    return {
        j: "columns that are not taxa"
        for j in others
        if not names[j].lower().startswith(unnamed_taxa)
    }


def _leave_out(grid: Grid, reasons: dict[int, str], keep: Collection[str], source: Source) -> Grid:
    named = {grid.names[j] or f"{grid.cell(0, j)}, ...": why for j, why in reasons.items()}
    _note_left_out(named, keep, source)
    for column, reason in reasons.items():
        shared = reason == "identifiers" and len(set(grid.text(column))) < len(grid)
        if shared and source.group is None:
            name = grid.names[column]
            source.note(
                f"Several samples share a value of {name!r}. If they are not independent, "
                f"evaluate with --group {name!r}."
            )
    return grid.without_columns(j for j in reasons if grid.names[j] not in keep)


def _note_left_out(reasons: dict[str, str], keep: Collection[str], source: Source) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in reasons.items():
        if name not in keep:
            by_reason[reason].append(name)
    for reason, names in by_reason.items():
        useless = reason in ("constants", "empty columns", "columns without a heading")
        advice = "" if useless else " To use one, give --keep."
        source.note_left_out(names, reason, f"Left out {reason}: {listing(names)}.{advice}")
    return [name for names in by_reason.values() for name in names]


def check_distinct(names: Sequence[str], source: Source) -> None:
    if twice := repeated(names):
        raise source.error(
            f"the name {listing(twice[:1])} is repeated among its columns or features"
            f"{f', as are {len(twice) - 1:,} more' * (len(twice) > 1)}. "
            f"Give each its own name, or leave them out with --ignore {twice[0]!r}."
        )


def _text_columns(grid: Grid, sheet: Sheet, source: Source) -> np.ndarray:
    """Which columns hold categories. Words among numbers are an error unless declared so."""
    declared = set(sheet.categorical)
    is_text = np.array([name in declared for name in grid.names], bool)
    for column in np.flatnonzero((grid.word_counts > 0) & ~is_text).tolist():
        name, kinds = grid.names[column], grid.kinds[:, column]
        numbers = grid.numbers[kinds < WORD, column]
        words = grid.distinct(column, kinds == WORD)
        measured = len(np.unique(numbers)) > max(5, len(words))
        if len(numbers) >= grid.word_counts[column] or measured or sheet.abundances:
            raise source.error(
                f"{stray_cells(grid, column, sheet.ids or [])}. If the column holds categories, "
                f"give --categorical {name!r}; to do without it, --ignore {name!r}."
            )
        if holds_amounts(words):
            raise source.error(
                f"column {name!r} holds numbers with a unit or sign typed in, such as "
                f"{min(words)!r}. Keep only the numbers in its cells, or give --ignore {name!r}."
            )
        if len(numbers):
            source.note(f"Read {name!r} as categories, though some of its cells are numbers.")
        is_text[column] = True
    return is_text


def _constants(numbers: np.ndarray, names: Sequence[str]) -> dict[str, str]:
    """Constant and empty columns. One value beside gaps stays, as it may be a ticked box."""
    varies_early = (numbers[:8] != numbers[0]).any(axis=0) & ~np.isnan(numbers[0])
    doubtful = np.flatnonzero(~varies_early)
    values = numbers[:, doubtful]
    same, empty = (values == values[0]).all(axis=0), np.isnan(values).all(axis=0)
    return {names[j]: "constants" for j in doubtful[same]} | {
        names[j]: "empty columns" for j in doubtful[empty]
    }


def _note_gaps(frame: pd.DataFrame, source: Source) -> None:
    gaps = frame.isna().sum()
    gaps = gaps[(gaps > 0) & (gaps < len(frame))]
    if len(gaps):
        source.note(f"Found {counted(gaps.sum(), 'missing value')}, in {listing(gaps.index)}.")


def frame_of(
    numbers: np.ndarray,
    names: list[str],
    others: Mapping[str, Any],
    order: Sequence[str],
    sheet: Sheet,
) -> pd.DataFrame:
    index = pd.Index(sheet.ids, name="sample")
    frame = pd.DataFrame(numbers, index=index, columns=names, copy=False)
    if not others:
        return frame
    frame = frame.drop(columns=[name for name in others if name in frame])
    return pd.concat([frame, pd.DataFrame(others, index=index)], axis=1)[list(dict.fromkeys(order))]


def sparse_features(grid: SparseGrid, sheet: Sheet, source: Source) -> Features:
    check_distinct(grid.names, source)
    frame = sparse_frame(grid.numbers, pd.Index(sheet.ids, name="sample"), grid.names)
    return frame, unit_of(grid.numbers, sheet)
