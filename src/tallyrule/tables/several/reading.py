"""Read each of several tables with its labels, and put their samples one under another."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from os import PathLike as OnePath
from os import fspath
from pathlib import Path
from typing import Any, NamedTuple

from tallyrule.entries import Entry
from tallyrule.errors import InputError, counted, listing
from tallyrule.files import PathLike
from tallyrule.names import repeated
from tallyrule.tables.cohort import Cohort
from tallyrule.tables.labels.joining import SPARE_LABELS
from tallyrule.tables.labels.labelling import Labelling
from tallyrule.tables.layout.assembly import Block, assembled
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.layout.sheet import Sheet
from tallyrule.tables.renaming import Renaming
from tallyrule.tables.several.aligning import aligned_blocks, aligned_values
from tallyrule.tables.sources.source import Source

Paths = PathLike | Iterable[PathLike]

TABLE_COLUMN = "table"
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip")


class Files(NamedTuple):
    table: PathLike
    labels: PathLike | None
    taxonomy: PathLike | None


def files_of(tables: Paths, labels: Paths | None, taxonomy: Paths | None) -> list[Files]:
    """Each table with its companions, of which there may be one for all or one for each."""
    paths = _listed(tables)
    if not paths:
        raise InputError("Give at least one table.")
    if twice := repeated([str(Path(path).resolve()) for path in paths]):
        raise InputError(f"{Path(twice[0]).name} is given twice. Give each table once.")

    def for_each(given: Paths | None, flag: str) -> list[Any]:
        files: list[Any] = _listed(given) or [None]
        if len(files) not in (1, len(paths)):
            raise InputError(
                f"{flag} names {len(files)} files for {counted(len(paths), 'table')}. "
                "Give one for all, or one for each in the same order."
            )
        return files * (len(paths) // len(files))

    return list(map(Files, paths, for_each(labels, "--labels"), for_each(taxonomy, "--taxonomy")))


def _listed(paths: Paths | None) -> list[PathLike]:
    return [paths] if isinstance(paths, str | OnePath) else list(paths or ())


def read_together(
    files: Sequence[Files],
    how: Source,
    labelling: Labelling,
    missing: Sequence[str],
    aside: Collection[str],
    unit: Any,
) -> Cohort:
    """All the tables as one cohort. The columns in `aside` are known to be no abundances."""
    parts = []
    for table, labels, taxonomy in files:
        accounts: Any = {"notes": [], "left_out": {}, "left_out_samples": {}, "entries": {}}
        source = replace(how, name=fspath(table), taxonomy=taxonomy, **accounts)
        parts.append(Cohort.read(source, replace(labelling, path=labels), missing, Renaming()))
    if len(parts) == 1:
        return parts[0]

    roles = [name for name in (*labelling.columns.values(), how.group) if name is not None]
    for flag, name in labelling.columns.items():
        _check_outcome(parts, name, flag)
    for part in parts:
        if unit is not None:
            part.declare_unit(None if unit == "none" else unit)
    one_file = labelling.path is not None and len({fspath(f.labels or "") for f in files}) == 1
    source = _account_of(parts, how, one_file)
    stems = _stems([Path(f.table) for f in files])
    ids = _distinct_ids(parts, stems, one_file, source)
    values, common_unit = aligned_values(parts, {*aside, *roles}, source)
    metadata, added = _metadata(parts, stems, source)
    categorical = tuple(name for part in parts for name in part.sheet.categorical)
    sheet = Sheet(values, ids, metadata, True if common_unit else None, common_unit, categorical)
    labels_names = " + ".join(dict.fromkeys(part.metadata_source.name for part in parts))
    described_in = replace(source, name=labels_names, is_labels=labelling.path is not None)
    codes = {name: codes for part in parts for name, codes in part.declared.missing_in.items()}
    declared = replace(parts[0].declared, missing_in=codes, entries=_entries(parts, source))
    return Cohort(sheet, source, described_in, declared, Renaming(), added=added)


def _entries(parts: Sequence[Cohort], source: Source) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for part in parts:
        for name, entry in part.declared.entries.items():
            first = entries.setdefault(name, entry)
            if first.by_name != entry.by_name:
                raise source.error(
                    f"column {name!r} has the names of its levels in one table, and their codes "
                    "in another. Save the tables alike, with a name for every code."
                )
            if {*entry.levels} > {*first.levels}:
                entries[name] = entry
            elif not {*entry.levels} <= {*first.levels}:
                # The cells hold names, which agree. The tables' codes and orders do not.
                entries[name] = replace(first, levels=(), scale=first.scale and "category")
    return entries


def _check_outcome(parts: Sequence[Cohort], wanted: str, flag: str) -> None:
    """Every table must have this column of the outcome, and in the same unit."""
    units: dict[str, str] = {}
    for part in parts:
        grid, column = part.locate(wanted, flag)
        if unit := part.declared.entry(grid.names[column]).unit:
            units.setdefault(unit.lower(), part.source.name)
    if len(units) > 1:
        each = " and ".join(f"{unit} for {file}" for unit, file in units.items())
        raise InputError(f"The column {wanted!r} is in {each}. Convert them to one unit.")


def _account_of(parts: Sequence[Cohort], how: Source, one_labels_file: bool) -> Source:
    """A source for the whole, with what was noted of each table."""
    # Each table's decimal mark is settled before they are joined.
    source = replace(how, name=" + ".join(part.source.name for part in parts), decimal="point")
    left_out: Counter[str] = Counter()
    spare = []
    for part in parts:
        source.left_out.update(part.source.left_out)
        left_out.update(part.source.left_out_samples)
        spare.append({s for n in part.source.notes if n.kind == SPARE_LABELS for s in n.columns})
        for note in part.source.notes:
            if not (one_labels_file and note.kind == SPARE_LABELS):
                source.note(f"{Path(part.source.name).name}: {note.text}", note.kind, note.columns)
    source.left_out_samples.update(left_out)
    if one_labels_file and (nowhere := sorted(set.intersection(*spare))):
        count = counted(len(nowhere), "sample")
        source.note(f"The labels file has {count} in none of the tables: {listing(nowhere)}.")
    return source


def _stems(paths: Sequence[Path]) -> list[str]:
    """A short name for each table: its file's stem, or as much more as tells them apart."""
    stems = [Path(path.stem).stem if path.suffix in _PACKED else path.stem for path in paths]
    in_folders = [f"{p.resolve().parent.name}/{s}" for p, s in zip(paths, stems, strict=True)]
    choices = stems, [path.name for path in paths], in_folders
    return next((names for names in choices if not repeated(names)), list(map(str, paths)))


def _distinct_ids(
    parts: Sequence[Cohort], stems: Sequence[str], one_labels_file: bool, source: Source
) -> list[str]:
    shared = repeated([sample for part in parts for sample in dict.fromkeys(part.ids)])
    if not shared:
        return [sample for part in parts for sample in part.ids]
    count = counted(len(shared), "sample identifier")
    if one_labels_file:
        raise source.error(
            f"the tables share {count} ({listing(shared, 3)}), which one labels file cannot tell "
            "apart. Remove the copies, or repeat --labels with a file for each table."
        )
    ids = [f"{stem}:{s}" for stem, part in zip(stems, parts, strict=True) for s in part.ids]
    source.note(
        f"The tables share {count} ({listing(shared, 3)}). They are taken for different samples, "
        f"and every name starts with its table's, as in {ids[0]!r}."
    )
    return ids


def _metadata(
    parts: Sequence[Cohort], stems: Sequence[str], source: Source
) -> tuple[Grid | None, str | None]:
    """The tables' metadata, and the name of the column that is added to tell them apart."""
    grids = [part.sheet.metadata for part in parts]
    blocks = aligned_blocks(grids, parts, source, only=source.wanted)
    theirs = [name for part in parts for name in part.sheet.values.names]
    theirs += [name for block in blocks for name in block.names]
    if TABLE_COLUMN in theirs:
        source.note(f"The files have a column {TABLE_COLUMN!r}, so none is added to name them.")
        return assembled(blocks) if blocks else None, None
    tables = [stem for stem, part in zip(stems, parts, strict=True) for _ in part.ids]
    source.note(f"The column {TABLE_COLUMN!r} names each sample's table: {listing(stems)}.")
    column = Grid.from_columns([TABLE_COLUMN], [tables], range(len(tables)))
    return assembled([Block(column, 0, column.names), *blocks]), TABLE_COLUMN
