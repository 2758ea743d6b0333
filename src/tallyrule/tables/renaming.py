"""A file that maps another cohort's columns and levels to a rule's."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import fspath

from tallyrule.errors import listing
from tallyrule.files import PathLike
from tallyrule.names import find_name, find_names, folded, plain_value
from tallyrule.tables.formats import read_file
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.layout.sheet import Sheet
from tallyrule.tables.ranges import Range, place_numbers
from tallyrule.tables.sources.source import Source

_LAYOUT = (
    "it needs the headings from and to. For levels, add the heading column, and leave that cell "
    "empty in a row that renames a column."
)


@dataclass(frozen=True)
class Renaming:
    columns: dict[str, str] = field(default_factory=dict)  # from the cohort's name to the rule's
    levels: dict[str, dict[str, str]] = field(default_factory=dict)  # by the rule's column

    @classmethod
    def read(cls, path: PathLike, reading: Source) -> "Renaming":
        source = Source(name=fspath(path), samples_in="rows", encoding=reading.encoding)
        grid = read_file(source)
        if not isinstance(grid, Grid):
            raise source.error(_LAYOUT)
        found = find_names(["column", "from", "to"], grid.names)
        if not {"from", "to"} <= found.keys():
            raise source.error(_LAYOUT)
        cells = [
            [grid.cell(row, found[name]) if name in found else "" for row in range(len(grid))]
            for name in ("column", "from", "to")
        ]
        columns = {old: new for column, old, new in zip(*cells, strict=True) if not column}
        renaming = cls(columns)
        for row, (column, old, new) in enumerate(zip(*cells, strict=True)):
            if not old or not (column or new):
                raise source.error(f"row {grid.line(row)} has an empty cell. Fill it in.")
            known = renaming.levels.setdefault(renaming.name(column), {}) if column else columns
            if known.setdefault(_key(old) if column else old, new) != new:
                raise source.error(f"row {grid.line(row)} maps {old!r} a second time. Keep one.")
        return renaming

    def name(self, column: str) -> str:
        return self.columns.get(column, column)

    def apply(self, sheet: Sheet, source: Source) -> Sheet:
        """The sheet with its columns renamed. Their levels are recoded as they are taken."""
        names, unused = set(), set(self.columns)
        for part in ("values", "metadata"):
            if (grid := getattr(sheet, part)) is not None:
                found = find_names(list(self.columns), grid.names)
                new = {position: self.columns[old] for old, position in found.items()}
                grid = replace(grid, names=[new.get(j, name) for j, name in enumerate(grid.names)])
                sheet, unused = replace(sheet, **{part: grid}), unused - found.keys()
                names.update(grid.names)
        unused |= self.levels.keys() - find_names(list(self.levels), list(names)).keys()
        if unused:
            source.note(f"--rename names {listing(sorted(unused))}, but no column is called so.")
        return sheet

    def with_numbers_placed(self, sheet: Sheet, source: Source) -> "Renaming":
        """Where a row maps a range, each of the sheet's numbers in it is mapped like a level."""
        levels = dict(self.levels)
        for grid in (grid for grid in (sheet.values, sheet.metadata) if isinstance(grid, Grid)):
            for name, column in find_names(list(levels), grid.names).items():
                rows = self.levels[name]
                if ranges := list(filter(None, map(Range.of, rows))):
                    placed = place_numbers(grid, column, ranges, source)
                    new = {_key(cell): rows[found.text] for cell, found in placed.items()}
                    levels[name] = new | levels[name]
        return replace(self, levels=levels)

    def levels_of(self, column: str) -> dict[str, str]:
        """A column's levels, whether the file spells its name as the cohort or the rule does."""
        position = find_name(column, list(self.levels))
        return {} if position is None else list(self.levels.values())[position]

    def recoded(self, column: str, values: Sequence[str | None]) -> list[str | None]:
        """A level that is mapped to nothing becomes a gap."""
        if not (levels := self.levels_of(column)):
            return list(values)
        new = {value: levels.get(_key(value), value) or None for value in set(values) if value}
        return [new.get(value or "") for value in values]


def _key(level: str) -> str:
    return folded(plain_value(level))
