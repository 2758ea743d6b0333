"""`tallyrule recalibrate`."""

from pathlib import Path
from typing import Annotated

from tallyrule.cli.cohort_options import CohortOptions, horizons_for, worded
from tallyrule.cli.flags import (
    HORIZON,
    OUTPUT,
    PLAIN,
    VALUE,
)
from tallyrule.cli.messages import about, note
from tallyrule.files import check_writable


def recalibrate(
    rule: Path,
    table: Path,
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    intercept_only: Annotated[bool, PLAIN] = False,
    threshold: Annotated[float | None, VALUE] = None,
    risk_threshold: float | None = None,
    horizon: Annotated[list[str] | None, HORIZON] = None,
    reading: CohortOptions | None = None,
) -> None:
    """Keep a rule's terms, fit its probabilities to labelled samples, and print the new card.

    Parameters
    ----------
    rule
        A file that `fit -o` wrote, or a rule typed as text.
    table
        The samples. Columns match by name.
    output
        Save the new rule here.
    intercept_only
        Keep the slope, and only shift the log odds, which needs fewer samples.
    threshold
        Move the threshold to this total. Unless asked, it stays where it is.
    risk_threshold
        Move it to the lowest total whose probability is at least this, such as 0.1.
    horizon
        For survival, a time by which to give the risk; by default the rule's. Repeat it for more.
    """
    from tallyrule import validation
    from tallyrule.rule import load

    reading = reading or CohortOptions()
    if output:
        check_writable(output, inputs=[rule, table, *reading.files, reading.rename])
    saved = load(rule)
    horizons = horizons_for(saved, horizon)
    data = reading.read_cohort(table, [saved])
    note(*data.notes)
    with about(table):
        new = validation.recalibrate(
            worded(saved, reading.dictionary),
            data.features,
            data.labels,
            intercept_only=intercept_only,
            threshold=threshold,
            risk_threshold=risk_threshold,
            horizons=horizons,
            cohort_name=table.name,
        )
    if output:
        new.save(output)
    print(new)
    note(f"Saved the rule to {output}." if output else "To keep this rule, give -o FILE.")
