"""Take the cohort and the confounders out of a table, and what else describes its samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from tallyrule.errors import InputError, counted, listing
from tallyrule.names import loose
from tallyrule.tables.cohort import Cohort
from tallyrule.tables.columns.described import described


def take_roles(
    joined: Cohort,
    cohort: str | None,
    adjust: Sequence[str],
    categorical: Sequence[str],
    features: Sequence[str],
    ignore: Sequence[str],
) -> dict[str, Any]:
    """A Table's `cohorts`, `confounders` and `metadata`. `features` were asked for as such."""
    index = pd.Index(joined.ids, name="sample")

    def take(wanted: str, flag: str, as_categories: bool) -> pd.Series:
        for names, role in ((joined.targets, "the target"), (features, "wanted as a feature")):
            if _among(wanted, names):
                raise InputError(f"{wanted!r} is {role}, so it cannot be given to {flag}.")
        grid, column = joined.locate(wanted, flag)
        values = described(grid, column, joined.source, as_categories)
        return pd.Series(values, index, name=grid.names[column])

    cohorts = None if cohort is None else take(cohort, "--cohort", True)
    if cohorts is not None and len(absent := index[cohorts.isna()]):
        raise InputError(
            f"{cohorts.name!r} is missing in {counted(len(absent), 'sample')}: {listing(absent)}. "
            "Give every sample a cohort, or use --adjust, which allows gaps."
        )
    columns = [take(name, "--adjust", _among(name, categorical)) for name in adjust]
    taken = [str(column.name) for column in (cohorts, *columns) if column is not None]
    for name in taken:
        if not _among(name, [joined.source.group or ""]):  # which is taken out later
            joined.drop(name)
    others = {}
    used = [*joined.targets, *taken, *features, *ignore, joined.source.group or ""]
    if grid := joined.sheet.metadata:
        quiet = replace(joined.source, notes=[])  # nothing is learned from these columns
        others = {
            name: described(grid, j, quiet, _among(name, categorical))
            for j, name in enumerate(grid.names)
            if not _among(name, used)
        }
    return {
        "cohorts": cohorts,
        "confounders": pd.DataFrame({c.name: c for c in columns}) if columns else None,
        "metadata": pd.DataFrame(others, index) if others else None,
    }


def _among(name: str, names: Sequence[str]) -> bool:
    return loose(name) in map(loose, names)
