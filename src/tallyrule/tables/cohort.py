"""A table's samples joined with their labels, from which columns are taken for each purpose."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import fspath

import pandas as pd

from tallyrule.abundance import Unit
from tallyrule.errors import InputError, counted, listing
from tallyrule.frames import Declared
from tallyrule.names import find_name, find_names, loose, repeated
from tallyrule.tables.columns.missing import with_missing
from tallyrule.tables.columns.taxa import one_level
from tallyrule.tables.columns.values import categories
from tallyrule.tables.dictionary.applying import with_dictionary
from tallyrule.tables.dictionary.spellings import as_names
from tallyrule.tables.formats import read_file
from tallyrule.tables.labels.joining import LabelsFile
from tallyrule.tables.labels.labelling import Labelling
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.layout.identifiers import identify
from tallyrule.tables.layout.measures import MEASURE_TAKEN, no_such_measure
from tallyrule.tables.layout.orientation import orient
from tallyrule.tables.layout.sheet import Sheet
from tallyrule.tables.renaming import Renaming
from tallyrule.tables.sources.source import Source
from tallyrule.tables.table import Table
from tallyrule.tables.taxonomy.naming import with_taxonomy


@dataclass
class Cohort:
    sheet: Sheet
    source: Source
    metadata_source: Source
    declared: Declared
    renaming: Renaming
    outcome: str = "binary"
    targets: list[str] = field(default_factory=list)  # the outcome's columns
    labels: pd.Series | pd.DataFrame | None = None
    positive: str | None = None
    obstacle: str | None = None
    added: str | None = None  # a column of the metadata that no file holds

    @classmethod
    def read(
        cls, source: Source, labelling: Labelling, missing: Sequence[str], renaming: Renaming
    ) -> "Cohort":
        roles = [name for name in (*labelling.columns.values(), source.group) if name is not None]
        if labelling.path is None:
            source = described_in = replace(source, wanted=[*source.wanted, *roles])
            sheet = identify(orient(read_file(source), source), source)
        else:
            described_in = Source(
                name=fspath(labelling.path),
                is_labels=True,
                sheet=labelling.sheet,
                id_column=labelling.id_column,
                decimal=source.decimal,
                encoding=source.encoding,
                group=source.group,
                wanted=roles,
                notes=source.notes,
            )
            groups = [] if source.group is None else [source.group]
            source = replace(source, wanted=[*source.wanted, *groups])
            sheet = _read_joined(source, described_in)
        if source.measure and not any(note.kind == MEASURE_TAKEN for note in source.notes):
            raise no_such_measure(source)
        own = described_in.entries | source.entries
        sheet, declared = with_missing(sheet, missing, source)
        sheet, entries = with_dictionary(sheet, own, source.dictionary, source)
        declared = replace(declared, entries={renaming.name(n): e for n, e in entries.items()})
        sheet = with_taxonomy(one_level(sheet, source), source)
        if renaming.columns or renaming.levels:
            sheet = renaming.apply(sheet, source)
            renaming = renaming.with_numbers_placed(sheet, source)
        return cls(sheet, source, described_in, declared, renaming)

    def take_groups(self, group: str, keep: bool = False) -> pd.Series:
        self._check_not_target(group, "--group")
        # Two patients' codes may differ only in case.
        name, values = (self._column if keep else self._take)(group, "--group", merge_case=False)
        if alone := [sample for sample, value in zip(self.ids, values, strict=True) if not value]:
            self.source.note(
                f"{name!r} is missing in {counted(len(alone), 'sample')}, each taken as a group "
                f"of its own: {listing(alone)}."
            )
        pairs = zip(self.ids, values, strict=True)
        return self.series([value or f"only {sample}" for sample, value in pairs], name)

    def subgroups(self, by: Sequence[str]) -> pd.DataFrame | None:
        """The columns that name subgroups. They stay where they are, and may be features too."""
        columns = {}
        for wanted in by:
            self._check_not_target(wanted, "--by")
            name, values = self._column(wanted, "--by", merge_case=True)
            columns[name] = as_names(values, self.declared.entry(name))
        return pd.DataFrame(columns, pd.Index(self.ids, name="sample")) if by else None

    def declare_unit(self, unit: Unit | None) -> None:
        self.sheet = replace(self.sheet, abundances=unit is not None, unit=unit)

    def table(
        self,
        frame: pd.DataFrame,
        unit: Unit | None,
        groups: pd.Series | None,
        subgroups: pd.DataFrame | None,
    ) -> Table:
        replace(self.declared, left_out=self.source.left_out_samples).attach(frame)
        texts = [note.text for note in self.source.notes]
        notes = tuple(dict.fromkeys(filter(None, [*texts, self.obstacle])))
        left_out = {name: why for name, why in self.source.left_out.items() if name not in frame}
        return Table(
            frame,
            self.labels,
            self.positive,
            groups,
            unit,
            notes,
            self.obstacle,
            left_out,
            subgroups,
            outcome=self.outcome,
        )

    @property
    def ids(self) -> list[str]:
        return self.sheet.ids or []

    @property
    def metadata_names(self) -> list[str]:
        return self.sheet.metadata.names if self.sheet.metadata else []

    def series(self, values: list[str], name: str) -> pd.Series:
        return pd.Series(values, index=pd.Index(self.ids, name="sample"), name=name)

    def _take(self, wanted: str, flag: str, merge_case: bool) -> tuple[str, list[str | None]]:
        """Like `_column`, but no copy of it stays among the features."""
        name, column = self._column(wanted, flag, merge_case)
        self.drop(name)
        return name, column

    def drop(self, name: str) -> None:
        values = self.sheet.values
        if isinstance(values, Grid) and (position := find_name(name, values.names)) is not None:
            self.sheet = replace(self.sheet, values=values.without_columns([position]))

    def _column(self, wanted: str, flag: str, merge_case: bool) -> tuple[str, list[str | None]]:
        """A column's name and its values as text."""
        grid, column = self.locate(wanted, flag)
        return grid.names[column], self.texts(grid, column, merge_case)

    def texts(self, grid: Grid, column: int, merge_case: bool) -> list[str | None]:
        texts = categories(grid, column, self.source if merge_case else None)
        return self.renaming.recoded(grid.names[column], texts)

    def locate(self, wanted: str, flag: str) -> tuple[Grid, int]:
        """Where a column is. The labels file's copy is preferred."""
        wanted = self.renaming.name(wanted)
        values, metadata = self.sheet.values, self.sheet.metadata
        in_values = find_name(wanted, values.names) if isinstance(values, Grid) else None
        in_metadata = find_name(wanted, self.metadata_names)
        if metadata and in_metadata is not None:
            grid, column, source = metadata, in_metadata, self.metadata_source
        elif isinstance(values, Grid) and in_values is not None:
            grid, column, source = values, in_values, self.source
        else:
            raise self.metadata_source.no_column(wanted, self.metadata_names or values.names, flag)
        if grid.names[column] in repeated(grid.names):
            raise source.error(f"the column name {grid.names[column]!r} is repeated. Rename one.")
        return grid, column

    def spelled(self, wanted: Sequence[str], flag: str, must_exist: bool = True) -> list[str]:
        """The user's column names as the files spell them."""
        names = [*self.sheet.values.names, *self.metadata_names]
        found = find_names(wanted, names)
        for name in wanted:
            self._check_not_target(name, flag)
            if must_exist and name not in found:
                raise self.source.no_column(name, names, flag)
        return [names[column] for column in found.values()]

    def _check_not_target(self, name: str, flag: str) -> None:
        if loose(name) in map(loose, self.targets):
            raise InputError(f"{name!r} is the target, so it cannot be given to {flag}.")

    def metadata_columns(self, names: Sequence[str]) -> Grid | None:
        columns = sorted(find_names(names, self.metadata_names).values())
        metadata = self.sheet.metadata
        return metadata.take_columns(columns) if metadata and columns else None


def _read_joined(source: Source, labels_source: Source) -> Sheet:
    labels = _read_labels(labels_source)
    sheet = identify(orient(read_file(source), source, labels.known), source, labels.known)
    heading = labels.grid.names[0]
    if heading in (sheet.ids or []) and heading not in labels.known:
        labels = _read_labels(replace(labels_source, header_row=0))  # its first row is a sample
    return labels.join(sheet, source)


def _read_labels(source: Source) -> LabelsFile:
    return LabelsFile.of(orient(read_file(source), source), source)
