"""Reshape a long table, which has a row for each sample and feature, to a row for each sample."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tallyrule.abundance import WIDE, detect_unit
from tallyrule.errors import InputError, counted, listing
from tallyrule.names import find_name, find_names, loose, may_name_rows, names_identifiers
from tallyrule.tables.columns.screening import holds_dates
from tallyrule.tables.columns.taxa import mostly_taxa
from tallyrule.tables.layout.annotations import TAXON_ID, rank_column
from tallyrule.tables.layout.assembly import gathered
from tallyrule.tables.layout.cells import NUMBER
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.layout.long_keys import Key, pairs_to_try, repeated_row
from tallyrule.tables.layout.measures import chosen_measure, names_amounts
from tallyrule.tables.layout.sheet import Sheet, SparseGrid
from tallyrule.tables.sources import limits
from tallyrule.tables.sources.source import Source

_MOST_COLUMNS = 500
_OCCASION = re.compile(
    r"visit|time|day|week|month|year|date|event|wave|period|session|rep(licate)?$"
)
_OF_READS = re.compile(r"abundance|reads|^#?(z?otu|asv|tax|clade|lineage|species|genus)")
_OTHERWISE = "If each row is a sample of its own, give --samples-in rows."


def widened(grid: Grid, source: Source, known: Collection[str] = ()) -> Sheet | None:
    """None if the table is not long. `known` are the samples of the labels file."""
    if source.samples_in or source.is_labels or not 3 <= len(grid.names) <= _MOST_COLUMNS:
        return None
    tables = [_Long(grid, source, *pair) for pair in pairs_to_try(grid, source, known)]
    plain = [table for table in tables if table.is_plain]
    for table in plain or tables:
        possible = len(table.sample.levels) * len(table.feature.levels) >= len(grid)
        if possible and not repeated_row(table.sample, table.feature) and table.is_long():
            return table.sheet()
    if plain and not source.group:
        plain[0].check_once()
    return None


def reshaped(grid: Grid, source: Source, sample: int, feature: int) -> Sheet:
    """For a format that says which columns name the samples and the features."""
    table = _Long(grid, source, Key.of(grid, sample, 3), Key.of(grid, feature, -3))
    table.check_once()
    return table.sheet()


@dataclass(frozen=True, eq=False)
class _Long:
    grid: Grid
    source: Source
    sample: Key
    feature: Key

    @cached_property
    def amounts(self) -> list[int]:
        """The columns that the user, or else their headings, point out as the values."""
        names = self.grid.names
        asked = find_name(self.source.measure, names) if self.source.measure else None
        return [j for j, name in enumerate(names) if j == asked or names_amounts(name)]

    @property
    def is_plain(self) -> bool:
        """Whether the headings or the user say that the table is long."""
        return bool(self.amounts) and (self.feature.leaning < 0 or bool(self.source.measure))

    @cached_property
    def per_sample(self) -> dict[int, np.ndarray]:
        return self._settled_by(self.sample)

    @cached_property
    def per_feature(self) -> dict[int, np.ndarray]:
        return self._settled_by(self.feature)

    def _settled_by(self, key: Key) -> dict[int, np.ndarray]:
        """The columns with one value for each of the key's levels, and the rows that hold those."""
        rows = {j: key.rows_of(self.grid, j) for j in range(len(self.grid.names))}
        # If no level is repeated, as with a single sample, its one value shows nothing.
        amounts = self.amounts if len(key.levels) == len(self.grid) else []
        return {j: each for j, each in rows.items() if each is not None and j not in amounts}

    @cached_property
    def measures(self) -> list[int]:
        """The columns of values, which depend on both the sample and the feature."""
        grid, settled = self.grid, {*self.per_sample, *self.per_feature}
        return [
            column
            for column, name in enumerate(grid.names)
            if column not in settled
            and (column in self.amounts or not grid.mostly_words[column])
            and not (may_name_rows(name) or names_identifiers(name))
        ]

    @cached_property
    def wanted(self) -> Collection[int]:
        return find_names(self.source.wanted, self.grid.names).values()

    def is_long(self) -> bool:
        """A table of visits has two such keys too, but there each row is a sample."""
        if not self.measures:
            return False
        for column in (j for j in self.wanted if j not in self.per_sample):
            if self.is_plain and not self.source.group:
                raise self.error(f"{self.grid.names[column]!r} differs within a sample.")
            return False
        if self.is_plain:
            return True
        heading, names = self.grid.names[self.feature.column], self.feature.levels
        if self.source.group or _OCCASION.search(loose(heading)) or holds_dates(names):
            return False
        if self.feature.leaning <= -2 or {*self.amounts} & {*self.measures}:
            return True
        # Without telling headings, the shape must show it: one value for most pairs of names.
        is_full = 2 * len(self.grid) >= len(names) * len(self.sample.levels)
        are_names = self.sample.leaning >= 2 and self.grid.mostly_words[self.feature.column]
        return len(self.measures) == 1 and len(names) > 2 and (is_full or are_names)

    def error(self, fault: str) -> InputError:
        sample, feature = (self.grid.names[key.column] for key in (self.sample, self.feature))
        return self.source.error(
            f"it is in long form, with a row for each {sample!r} and {feature!r}, but {fault} "
            + _OTHERWISE
        )

    def sheet(self) -> Sheet:
        grid, source, ids, names = self.grid, self.source, self.sample.levels, self.feature.levels
        self._check()
        likely = [grid.names[j] for j in self.measures if j in self.amounts]
        measure = chosen_measure(
            [grid.names[j] for j in self.measures], source, likely, f" {_OTHERWISE}"
        )
        column = grid.names.index(measure)
        source.note(
            f"Reshaped the long table to {counted(len(ids), 'sample')} "
            f"({grid.names[self.sample.column]!r}) by {counted(len(names), 'feature')} "
            f"({grid.names[self.feature.column]!r}), with values from {measure!r}. {_OTHERWISE}"
        )
        # A constant describes the features, as `Kingdom` does, unless it is asked for.
        spare = {self.sample.column, *self.per_feature}.difference(self.wanted)
        facts = {j: rows for j, rows in self.per_sample.items() if j not in spare}
        about = {j: rows for j, rows in self.per_feature.items() if j not in facts}
        about = {self.feature.column: about.pop(self.feature.column), **about}
        about.pop(self.sample.column, None)
        used = {column, self.sample.column, self.feature.column, *facts}
        if unused := [name for j, name in enumerate(grid.names) if j not in used and name]:
            text = f"Left out columns that describe no sample: {listing(unused)}."
            source.note_left_out(unused, "feature metadata", text)

        matrix = self._matrix(column)
        abundances = self._are_abundances(column, matrix)
        # Beside a few laboratory tests, age is one more predictor. Among taxa it is none.
        apart = abundances or len(names) >= WIDE or detect_unit(matrix)
        if apart and (unasked := [grid.names[j] for j in facts if j not in self.wanted]):
            text = f"Left out columns that describe the samples: {listing(unasked)}."
            source.note_left_out(
                unasked, "sample metadata", f"{text} To use one, give --covariate."
            )
        values: Grid | SparseGrid = SparseGrid(names, matrix)
        is_sparse = len(grid) < len(ids) * len(names) and (grid.kinds[:, column] == NUMBER).all()
        if not (abundances and is_sparse):
            values = self._dense(column, {} if apart else facts)
        metadata = self._side(facts) if apart else None
        return Sheet(values, ids, metadata, abundances or None, feature_metadata=self._side(about))

    def check_once(self) -> None:
        if rows := repeated_row(self.sample, self.feature):
            sample, feature = (
                key.levels[key.codes[rows[0]]] for key in (self.sample, self.feature)
            )
            first, second = map(self.grid.line, rows)
            raise self.error(
                f"rows {first} and {second} are both of {feature!r} in {sample!r}. Keep one, or "
                "add them up."
            )

    def _check(self) -> None:
        grid = self.grid
        if "" in self.sample.levels:
            row = int((self.sample.codes == self.sample.levels.index("")).argmax())
            raise self.error(f"row {grid.line(row)} names no sample. Fill it in.")
        for column, name in enumerate(grid.names):
            if loose(name) in ("unit", "units") and column not in self.per_feature:
                raise self.error(f"{name!r} differs within a feature. Convert it to one unit.")

    def _matrix(self, column: int) -> Any:
        from scipy import sparse

        cells = self.sample.codes, self.feature.codes
        return sparse.csr_array((np.nan_to_num(self.grid.numbers[:, column]), cells))

    def _are_abundances(self, column: int, matrix: Any) -> bool:
        """Whether a pair without a row is a zero. Otherwise it is a gap."""
        grid, headings = self.grid, [loose(name) for name in self.grid.names]
        if grid.word_counts[column] or matrix.data.min() < 0:
            return False
        if (
            any(_OF_READS.search(headings[j]) for j in (column, self.feature.column))
            or any(map(TAXON_ID.fullmatch, headings))
            or rank_column(grid) is not None
            or mostly_taxa(self.feature.levels)
        ):
            return True
        zeros_left_out = matrix.data.all() and len(grid) < np.prod(matrix.shape)
        counted = "count" in headings[column] or detect_unit(matrix) not in (None, "abundance")
        return bool(zeros_left_out and counted)

    def _dense(self, column: int, facts: dict[int, np.ndarray]) -> Grid:
        grid, names = self.grid, self.feature.levels
        limits.check_shape(self.source.name, len(self.sample.levels), len(names))
        rows = np.full((len(self.sample.levels), len(names)), -1)
        rows[self.sample.codes, self.feature.codes] = np.arange(len(grid))
        return gathered(
            grid,
            [*names, *(grid.names[j] for j in facts)],
            np.column_stack([rows, *facts.values()]),
            [column] * len(names) + list(facts),
        )

    def _side(self, columns: dict[int, np.ndarray]) -> Grid | None:
        names, rows = [self.grid.names[j] for j in columns], list(columns.values())
        return gathered(self.grid, names, np.column_stack(rows), list(columns)) if rows else None
