"""Decide whether a sheet's numbers are abundances, and in which unit."""

import numpy as np

from tallyrule.abundance import ROUNDING_SLACK, WHOLE, WIDE, Unit, detect_unit
from tallyrule.errors import counted, listing
from tallyrule.tables.columns.taxa import mostly_taxa
from tallyrule.tables.layout.cells import WORD
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.layout.sheet import Sheet
from tallyrule.tables.sources.source import Source


def numbers_and_unit(
    numbers: np.ndarray, grid: Grid, sheet: Sheet, source: Source
) -> tuple[np.ndarray, Unit | None]:
    """The numbers and their unit. Gaps become zero where absence is all that they can mean."""
    gaps = grid.kinds[:, grid.irregular] > WORD
    filled = np.where(grid.kinds > WORD, 0, numbers) if gaps.any() else numbers
    unit = unit_of(filled, sheet)
    if gaps.any() and unit:
        whole = unit in WHOLE and filled.sum(axis=1).min() * ROUNDING_SLACK >= WHOLE[unit]
        # Some programs leave a cell empty for every zero.
        no_zeros = unit == "counts" and len(grid.names) >= WIDE and not (numbers == 0).any()
        if not (are_known_abundances(sheet) or whole or no_zeros):
            return numbers, None
        source.note(f"Counted {counted(gaps.sum(), 'missing abundance')} as zero.")
    if unit and (empty := np.flatnonzero(~filled[:, :200].any(axis=1))).size:
        names = [(sheet.ids or [])[row] for row in empty if not filled[row].any()]
        if names:
            source.note(
                f"Nothing was counted in {counted(len(names), 'sample')}: {listing(names)}."
            )
    return (filled if unit else numbers), unit


def are_known_abundances(sheet: Sheet) -> bool:
    """Whether the format or the features' names say that the values are abundances."""
    return sheet.abundances or mostly_taxa(sheet.values.names)


def unit_of(numbers: np.ndarray, sheet: Sheet) -> Unit | None:
    if sheet.abundances is False:
        return None
    found = detect_unit(numbers, known_abundances=are_known_abundances(sheet))
    return found and (sheet.unit or found)


def note_depth(numbers: np.ndarray, source: Source) -> None:
    """Estimated counts with no whole numbers look like any other measurements, but for this."""
    if numbers.shape[1] < WIDE or not numbers[0].min() >= 0 or numbers[0].max() < 1000:
        return
    totals = numbers.sum(axis=1)
    if totals.max() > 1.5 * totals.min() and numbers.min() >= 0:
        source.note(
            f"The samples' totals run from {totals.min():.3g} to {totals.max():.3g}. If the values "
            "are estimated read counts, give --unit counts, so that depth is divided out."
        )
