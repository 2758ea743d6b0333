"""Take the outcome out of a table, and leave out the samples that have none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tallyrule.errors import InputError, listing
from tallyrule.names import find_name
from tallyrule.tables.cohort import Cohort
from tallyrule.tables.dictionary.spellings import classes_as_asked
from tallyrule.tables.labels.classes import choose_classes
from tallyrule.tables.labels.column import Labels, OutcomeColumn
from tallyrule.tables.labels.follow_up import follow_up
from tallyrule.tables.labels.labelling import Labelling
from tallyrule.tables.labels.many_classes import ordered_classes, several_classes
from tallyrule.tables.labels.measured import measured
from tallyrule.tables.layout.grid import Grid

_OF_ONE_COLUMN = {"ordinal": ordered_classes, "multiclass": several_classes, "continuous": measured}


def take_outcome(cohort: Cohort, labelling: Labelling, others: Sequence[str] = ()) -> None:
    """Set the cohort's labels. The columns in `others` have another role."""
    cohort.outcome = labelling.type
    if not labelling.columns and labelling.path is not None:
        labelling = replace(labelling, target=_only_metadata_column(cohort, others))
    if not labelling.columns:
        if cohort.obstacle is None and (labelling.positive, labelling.negative) != (None, None):
            raise InputError("--positive and --negative need --target or --labels.")
        if cohort.obstacle is None and labelling.type != "binary":
            raise InputError("--outcome and --order need --target or --labels.")
    elif labelling.type == "binary":
        _take_two_classes(cohort, labelling)
    else:
        columns = [_column(cohort, name, flag) for flag, name in labelling.columns.items()]
        if labelling.type == "survival":
            labels = follow_up(columns[0], columns[1], labelling)
        else:
            labels = _OF_ONE_COLUMN[labelling.type](columns[0], labelling)
        _keep_known(cohort, labels)


def _column(cohort: Cohort, wanted: str, flag: str) -> OutcomeColumn:
    grid, position = cohort.locate(wanted, flag)
    name = grid.names[position]
    source = cohort.metadata_source if name in cohort.metadata_names else cohort.source
    cohort.drop(name)
    cohort.targets.append(name)
    entry = cohort.declared.entry(name)
    return OutcomeColumn(grid, position, cohort.ids, entry, cohort.renaming, source)


def _keep_known(cohort: Cohort, labels: Labels) -> None:
    known = pd.DataFrame(labels.values).notna().all(axis=1).to_numpy()
    if len(absent := labels.values.index[~known]):
        cohort.source.note_samples_left_out(len(absent), "without an outcome", absent)
    cohort.sheet = cohort.sheet.take_rows(np.flatnonzero(known).tolist())
    values = labels.values[known]
    cohort.labels = values.astype({"event": int}) if values.ndim == 2 else values
    cohort.obstacle = labels.obstacle


def _take_two_classes(cohort: Cohort, labelling: Labelling) -> None:
    column = _column(cohort, str(labelling.target), "--target")
    values = cohort.texts(column.grid, column.position, merge_case=True)
    positive, negative = (
        None if c is None else str(c) for c in (labelling.positive, labelling.negative)
    )
    if not column.is_recoded:
        asked = [c for c in (positive, negative) if c is not None] or labelling.rules_classes
        values = classes_as_asked(values, column.entry, asked, cohort.source)
    classes = choose_classes(
        values, cohort.ids, str(column), positive, negative, cohort.source, labelling.rules_classes
    )
    cohort.sheet = cohort.sheet.take_rows([row for row, c in enumerate(classes.labels) if c])
    cohort.labels = cohort.series(list(filter(None, classes.labels)), column.name)
    cohort.positive, cohort.obstacle = classes.positive, classes.obstacle


def _only_metadata_column(cohort: Cohort, others: Sequence[str]) -> str | None:
    source = cohort.source
    names = [name for name in cohort.metadata_names if name not in (source.group, cohort.added)]
    names = [name for name in names if find_name(name, others) is None]
    if others and not names and isinstance(values := cohort.sheet.values, Grid):
        # The labels file only describes the samples, so the classes are in the table.
        words = [values.names[j] for j in values.mostly_words.nonzero()[0]]
        names = [name for name in words if find_name(name, others) is None]
        if len(names) == 1:
            source.note(f"Took the classes from {names[0]!r}, the only column of text.")
    if len(names) == 1:
        return names[0]
    cohort.obstacle = (
        f"Say which column of {cohort.metadata_source.name} holds the classes, with --target. "
        f"It has {listing(names, 20) or 'none beside the identifiers'}."
    )
    return None
