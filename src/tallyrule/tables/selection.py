"""Choose the features among the columns of a table and its labels file."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from tallyrule.names import find_names
from tallyrule.tables.cohort import Cohort
from tallyrule.tables.columns.features import Features, beside_taxa, predictors
from tallyrule.tables.columns.new_samples import Needs, needed_columns
from tallyrule.tables.dictionary.applying import in_order
from tallyrule.tables.dictionary.spellings import to_levels
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.ranges import check_not_measured
from tallyrule.tables.renaming import Renaming
from tallyrule.tables.sources.source import LEFT_OUT


def features_to_learn_from(
    cohort: Cohort,
    categorical: Sequence[str],
    keep: Sequence[str],
    ignore: Sequence[str],
    covariates: Sequence[str],
    require: Sequence[str],
) -> Features:
    categorical = cohort.spelled(categorical, "--categorical")
    covariates = cohort.spelled(covariates, "--covariate")
    require = cohort.spelled(require, "--require", must_exist=False)
    keep = [*cohort.spelled(keep, "--keep"), *covariates, *require]
    ignored = set(cohort.spelled(ignore, "--ignore"))
    values = cohort.sheet.values
    values = values.without_columns(j for j, n in enumerate(values.names) if n in ignored)
    sheet = replace(
        cohort.sheet, values=values, categorical=(*cohort.sheet.categorical, *categorical)
    )
    # Covariates are read apart, so that they count toward no sample's total or unit.
    no_taxa = {values.names[j] for j in beside_taxa(sheet)} if require or categorical else set()
    beside = {*covariates, *no_taxa.intersection([*require, *categorical])}
    apart = [j for j, name in enumerate(values.names) if name in beside]
    in_metadata = cohort.metadata_columns(
        [n for n in keep if n not in values.names and n not in ignored]
    )
    extras = [(in_metadata, cohort.metadata_source)]
    if isinstance(values, Grid) and 0 < len(apart) < len(values.names):
        extras.insert(0, (values.take_columns(apart), cohort.source))
        sheet = replace(sheet, values=values.without_columns(apart))
    frame, unit = predictors(sheet, cohort.source, {*keep, *categorical})
    added = [
        predictors(replace(sheet, values=grid, abundances=False), source, {*keep, *beside})[0]
        for grid, source in extras
        if grid
    ]
    if added:
        frame = pd.concat([frame, *added], axis=1)
        cohort.declared = replace(cohort.declared, covariates=[n for part in added for n in part])
    if frame.columns.empty:
        reasons = " ".join(note.text for note in cohort.source.notes if note.kind == LEFT_OUT)
        advice = reasons or "Check --delimiter and --header-row."
        raise cohort.source.error(f"no column is left to predict from. {advice}")
    return in_order(frame, cohort.declared.entries, cohort.source), unit


def features_for_a_rule(cohort: Cohort, needs: Needs) -> Features:
    cohort = replace(cohort, renaming=_with_rules_levels(cohort, needs))
    # A column whose levels are mapped is read as text, even if they are mapped to numbers.
    recoded = [name for name in needs.ordinary if cohort.renaming.levels_of(name)]
    numeric = [name for name in needs.numeric if name not in recoded]
    needs = replace(needs, numeric=numeric, text=list(dict.fromkeys([*needs.text, *recoded])))
    frame, unit = needed_columns(cohort.sheet, cohort.source, needs)
    absent = [name for name in needs.ordinary if name not in frame]
    if extra := cohort.metadata_columns(absent):
        sheet = replace(cohort.sheet, values=extra, abundances=False)
        added, _ = needed_columns(sheet, cohort.metadata_source, needs)
        frame = pd.concat([frame, added], axis=1)
    for name in frame.columns.intersection(recoded):
        frame[name] = cohort.renaming.recoded(name, frame[name].fillna("").tolist())
    for name in frame.columns.intersection(needs.text):
        cells = frame[name][~frame[name].isin(needs.gap_codes.get(name, ()))]
        check_not_measured(cells, needs.levels.get(name, {}), cohort.source)
    return frame, unit


def _with_rules_levels(cohort: Cohort, needs: Needs) -> Renaming:
    """The user's renaming, and what follows from the names that the file gives its codes."""
    renaming, entries = cohort.renaming, cohort.declared.entries
    levels, described = dict(renaming.levels), list(entries.values())
    for name, position in find_names(needs.ordinary, list(entries)).items():
        mapped = to_levels(described[position], needs.levels.get(name, {}))
        if mapped and not renaming.levels_of(name):
            levels[name] = mapped
    return replace(renaming, levels=levels)
