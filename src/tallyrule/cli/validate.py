"""`tallyrule validate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from tallyrule.cli.cohort_options import CohortOptions, horizons_for, worded
from tallyrule.cli.flags import (
    COHORTS,
    COLUMN,
    HORIZON,
    RESULTS,
)
from tallyrule.cli.messages import about, note
from tallyrule.cli.result_options import ResultOptions


def validate(
    rule: Path,
    table: Path,
    /,
    *,
    group: Annotated[str | None, COHORTS, COLUMN] = None,
    horizon: Annotated[list[str] | None, RESULTS, HORIZON] = None,
    results: ResultOptions | None = None,
    reading: CohortOptions | None = None,
) -> None:
    """Measure how a rule, learned or typed, does on labelled samples.

    Parameters
    ----------
    rule
        A file that `fit -o` wrote, or a rule typed as text.
    table
        The samples. Columns match by name.
    group
        A column, such as the patient, whose samples are not independent.
    horizon
        For survival, a time at which to measure; by default the rule's. Repeat it for more.
    """
    from tallyrule import validation
    from tallyrule.rule import load

    results, reading = results or ResultOptions(), reading or CohortOptions()
    results.check([rule, table, *reading.files, reading.rename])
    saved, rivals = load(rule), results.rivals()
    horizons = horizons_for(saved, horizon)
    data = reading.read_cohort(table, [saved, *rivals.values()], group=group, by=results.by)
    note(*data.notes)
    with about(table):
        result = validation.validate(
            worded(saved, reading.dictionary),
            data.features,
            data.labels,
            compare=rivals,
            by=data.subgroups,
            groups=data.groups,
            prevalence=results.prevalence,
            horizons=horizons,
        )
    results.publish(result, data, rule=rule, table=table, group=group, **asdict(reading))
