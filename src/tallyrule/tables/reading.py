"""From a file, and perhaps its labels file, to a Table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import fspath
from typing import Any, Literal

from tallyrule.abundance import UNITS, Unit
from tallyrule.errors import check_choice
from tallyrule.files import PathLike
from tallyrule.lineages import lineage_of
from tallyrule.names import find_name
from tallyrule.tables.cohort import Cohort
from tallyrule.tables.columns.leaks import note_follow_up_times, note_leaks
from tallyrule.tables.columns.new_samples import Needs
from tallyrule.tables.dictionary.files import read_dictionary
from tallyrule.tables.labels.labelling import OUTCOME_OPTIONS, Labelling
from tallyrule.tables.outcomes import take_outcome
from tallyrule.tables.renaming import Renaming
from tallyrule.tables.roles import take_roles
from tallyrule.tables.selection import features_for_a_rule, features_to_learn_from
from tallyrule.tables.several.reading import Paths, files_of, read_together
from tallyrule.tables.sources.source import Source
from tallyrule.tables.table import Table

Names = str | Iterable[str]


def read_table(
    path: Paths,
    *,
    labels: Paths | None = None,
    target: str | None = None,
    positive: object = None,
    negative: object = None,
    outcome: str | None = None,
    order: str | Sequence[object] | None = None,
    time: str | None = None,
    event: str | None = None,
    time_unit: str | None = None,
    group: str | None = None,
    cohort: str | None = None,
    adjust: Names = (),
    by: Names = (),
    categorical: Names = (),
    keep: Names = (),
    ignore: Names = (),
    covariates: Names = (),
    require: Names = (),
    missing: Names = (),
    unit: Unit | Literal["none"] | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    id_column: str | None = None,
    samples_in: Literal["rows", "columns"] | None = None,
    delimiter: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    measure: str | None = None,
    rank: str | None = None,
    taxonomy: Paths | None = None,
    lineages: bool = False,
    dictionary: PathLike | None = None,
    labels_sheet: str | int | None = None,
    labels_id_column: str | None = None,
) -> Table:
    """Read a table as it was saved. What is guessed or left out is told in its `notes`.

    Parameters
    ----------
    path : Delimited text, Excel, Parquet, BIOM or a profiler's output, recognised by content.
        A list of them is read as one table, with the column `table` to tell them apart.
    labels : A second file that holds the outcome, matched by sample identifier; or one for each.
    target : The column of the outcome. Not needed if the labels file has only one.
    positive, negative : The class to detect, and the one to set against it.
    outcome : "ordinal", "multiclass" or "continuous", if the target is not two classes.
    order : Ordered classes from the lowest, unless numbers or the file give their order.
    time, event : For survival, the columns of how long each sample was followed, and of whether
        that ended with the event. `positive` may name the value that is the event.
    time_unit : Such as "days", unless the dictionary, the file or the column's name says so.
    group : A column that ties samples together, such as their patient. It is no feature.
    cohort, adjust : The column of studies or sites, and those of confounders. They are no features.
    by : Columns of either file that name subgroups, for `subgroups`.
    categorical : Columns whose numbers are codes for categories.
    keep : Columns to use although they do not look like predictors.
    ignore : Columns not to read at all.
    covariates : Ordinary columns, of either file, to use as predictors beside the features.
    require : Like `keep`, but a name that is no column is passed over, as it may be a short one.
    missing : Further codes for a missing value, each `CODE` or `COLUMN=CODE`.
    unit : "counts", "fraction", "percent", "abundance" for any other scale on which an absent
        feature is zero, or "none" for a table that holds no abundances. Guessed unless given.
    sheet, header_row, id_column, samples_in, delimiter, decimal, encoding :
        How to read the file. Each is guessed unless given.
    measure : Which of several values for each sample to use, such as "Intensity"; in a long
        table, the column that holds them.
    rank : The rank to sum features to, or to choose from stacked ranks; or a mothur cutoff.
    taxonomy : mothur's, QIIME 2's or DADA2's file of the features' lineages; or one for each table.
    lineages : Name features by the taxonomy inside the table, as in BIOM, so that clades show.
    dictionary : A table, or REDCap's data dictionary, of the columns' labels, units and levels.
    labels_sheet, labels_id_column : Likewise for the labels file.

    Raises
    ------
    InputError : The file cannot be read, or could be read in more than one way.
    """
    check_choice("unit", unit, [*UNITS, "none", None])
    categorical, keep, ignore, covariates = map(_names, (categorical, keep, ignore, covariates))
    require, cohort_column, adjust = _names(require), _names(cohort), _names(adjust)
    source = Source(
        name="",
        sheet=sheet,
        header_row=header_row,
        id_column=id_column,
        samples_in=samples_in,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        measure=measure,
        rank=rank,
        lineages=lineages,
        ignore=ignore,
        group=group,
        wanted=[*categorical, *keep, *covariates, *require, *cohort_column, *adjust],
    )
    if dictionary is not None:
        source = replace(source, dictionary=read_dictionary(dictionary, source))
    files = files_of(path, labels, taxonomy)
    labelling = Labelling(
        path=files[0].labels,
        sheet=labels_sheet,
        id_column=labels_id_column,
        outcome=outcome,
        target=target,
        positive=positive,
        negative=negative,
        order=order,
        time=time,
        event=event,
        time_unit=time_unit,
    )
    aside = {*source.wanted, *ignore, *_names(by)} - {*keep, *require}
    joined = read_together(files, source, labelling, _names(missing), aside, unit)
    source = joined.source
    take_outcome(joined, labelling, [*cohort_column, *adjust])
    subgroups = joined.subgroups(_names(by))
    roles = take_roles(joined, cohort, adjust, categorical, [*keep, *covariates, *require], ignore)
    categorical = [c for c in categorical if find_name(c, [*cohort_column, *adjust]) is None]
    groups = joined.take_groups(group) if group is not None else None
    if unit is not None:
        joined.declare_unit(None if unit == "none" else unit)
    features, found_unit = features_to_learn_from(
        joined, categorical, keep, ignore, covariates, require
    )
    if unit not in (found_unit, None, "none"):
        raise source.error(
            f"--unit {unit} needs features that are all numbers, with none negative. Name the "
            "others with --covariate, or leave them out with --ignore."
        )
    if joined.labels is not None:
        if joined.obstacle is None:
            note_leaks(features, joined.labels, source)
        note_follow_up_times(features, joined.outcome, source)
    return replace(joined.table(features, found_unit, groups, subgroups), **roles)


def read_samples(
    path: PathLike,
    needs: Needs,
    *,
    labels: Paths | None = None,
    taxonomy: Paths | None = None,
    labels_sheet: str | int | None = None,
    labels_id_column: str | None = None,
    outcome: str | None = None,
    classes: Sequence[str] = (),
    rules_unit: str | None = None,
    group: str | None = None,
    by: Names = (),
    rename: PathLike | None = None,
    dictionary: PathLike | None = None,
    missing: Names = (),
    **how: Any,
) -> Table:
    """Read new samples for a rule. Other numeric columns stay, under the file's own names.

    `labels` may hold covariates alone: the outcome is read only if its columns are named, or the
    rule's type of `outcome` or its `classes` are given. Times are converted to `rules_unit`.
    `how` takes the options of `read_table` that say how to read the file and the outcome.
    """
    (files,) = files_of(path, labels, taxonomy)
    said = {name: how.pop(name) for name in OUTCOME_OPTIONS if name in how}
    lineages = any(map(lineage_of, needs.features))
    source = Source(
        name=fspath(path), group=group, taxonomy=files.taxonomy, lineages=lineages, **how
    )
    if dictionary is not None:
        source = replace(source, dictionary=read_dictionary(dictionary, source))
    renaming = Renaming() if rename is None else Renaming.read(rename, source)
    theirs = {new: old for old, new in renaming.columns.items()}
    wanted = [theirs.get(name, name) for name in (*needs.ordinary, *needs.features)]
    labelling = Labelling(
        path=files.labels,
        sheet=labels_sheet,
        id_column=labels_id_column,
        outcome=outcome,
        rules_classes=classes,
        rules_unit=rules_unit,
        **said,
    )
    cohort = Cohort.read(replace(source, wanted=wanted), labelling, _names(missing), renaming)
    if outcome or classes or labelling.columns:
        take_outcome(cohort, labelling)
    subgroups = cohort.subgroups(_names(by))
    is_read = find_name(renaming.name(group or ""), needs.ordinary) is not None
    groups = cohort.take_groups(group, keep=is_read) if group is not None else None
    return cohort.table(*features_for_a_rule(cohort, needs), groups, subgroups)


def _names(given: Any) -> list[str]:
    if given is None:
        return []
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [str(name) for name in (given if several else [given])]
