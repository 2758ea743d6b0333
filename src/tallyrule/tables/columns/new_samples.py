"""Turn a sheet's columns into the DataFrame that a rule needs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tallyrule.matching import match_names, respelling_note
from tallyrule.tables.columns.censored import with_signs, without_signs
from tallyrule.tables.columns.features import (
    Features,
    check_distinct,
    frame_of,
    sparse_features,
)
from tallyrule.tables.columns.units import numbers_and_unit
from tallyrule.tables.columns.values import categories, mark_missing, settled_numbers, stray_cells
from tallyrule.tables.layout.sheet import Sheet, SparseGrid
from tallyrule.tables.sources.source import Source


@dataclass(frozen=True, kw_only=True)
class Needs:
    """The columns that a rule reads. Those that a file lacks are left for the rule to judge."""

    numeric: Sequence[str] = ()
    text: Sequence[str] = ()
    features: Sequence[str] = ()  # abundances: all that count toward a sample's total
    case_matters: Collection[str] = ()  # text columns whose spellings must not be merged
    missing: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the columns of each code
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by code and by name
    gap_codes: Mapping[str, Collection[str]] = field(default_factory=dict)  # among those levels

    @property
    def ordinary(self) -> list[str]:
        return [*self.numeric, *self.text]


def needed_columns(sheet: Sheet, source: Source, needs: Needs) -> Features:
    """The columns that a rule needs, under the rule's names, and the other numeric ones."""
    grid = sheet.values
    if renamed := match_names(grid.names, needs.ordinary, needs.features):
        note = respelling_note(renamed)
        source.note(note.text, note.kind, note.columns)
        grid = replace(grid, names=[renamed.get(name, name) for name in grid.names])
    if isinstance(grid, SparseGrid):
        return sparse_features(grid, sheet, source)
    for code, names in needs.missing.items():
        grid, _ = mark_missing(grid, code, names)

    asked = {*needs.ordinary, *needs.features}
    found = {name: j for j, name in enumerate(grid.names) if name in asked}
    check_distinct([n for n in grid.names if n in found or sheet.abundances], source)
    texts = {
        name: categories(
            grid,
            found[name],
            None if name in needs.case_matters else source,
            {*needs.levels.get(name, {}).values()},
        )
        for name in needs.text
        if name in found
    }
    measured = [found[name] for name in needs.numeric if name in found]
    grid, signs = without_signs(grid, measured, source)
    for name, column in found.items():
        if name not in texts and grid.word_counts[column]:
            raise source.error(f"{stray_cells(grid, column, sheet.ids or [])}.")
    needed = np.array([name in found for name in grid.names], bool)
    named = np.array([bool(name) and name not in texts for name in grid.names], bool)
    wanted = (needed | ~grid.mostly_words) & named
    # A gap among abundances can mean zero, but not one in a covariate beside them.
    covariates = set(needs.numeric if needs.features else signs)
    beside = np.array([name in covariates for name in grid.names], bool)
    numbered = grid.take_columns(wanted & ~beside)
    numbers = settled_numbers(numbered, source, strict=needed[wanted & ~beside])
    numbers, unit = numbers_and_unit(numbers, numbered, sheet, source)
    order = [name for name, flag in zip(grid.names, wanted, strict=True) if flag or name in texts]
    others = {}
    if beside.any():
        apart = grid.take_columns(beside)
        values = settled_numbers(apart, source)
        others = dict(zip(apart.names, values.T, strict=True))
        others |= with_signs(values, apart.names, signs)
    return frame_of(numbers, numbered.names, texts | others, order, sheet), unit
