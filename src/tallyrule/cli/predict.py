"""`tallyrule predict`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tallyrule.cli.cohort_options import SampleOptions
from tallyrule.cli.flags import (
    OUTPUT,
)
from tallyrule.cli.messages import about, note
from tallyrule.files import check_writable, write_atomically


def predict(
    rule: Path,
    table: Path,
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    explain: Annotated[bool, Parameter(negative=())] = False,
    reading: SampleOptions | None = None,
) -> None:
    """Score new samples with a saved rule, as CSV: each one's score, and what that predicts.

    Parameters
    ----------
    rule
        A file that `fit -o` wrote, or a rule typed as text.
    table
        The samples. Columns match by name, and no outcome is needed.
    output
        Write here, not to standard output.
    explain
        Add what gaps could change (score_low, score_high, settled), what to measure, values out of
        range, and each term's points.
    """
    from tallyrule.exports.predictions import predictions_csv
    from tallyrule.rule import load

    reading = reading or SampleOptions()
    if output:
        check_writable(output, inputs=[rule, table, *reading.files, reading.rename])
    saved = load(rule)
    data = reading.read_samples(table, [saved])
    note(*data.notes)
    with about(table):
        result = predictions_csv(saved, data.features, explain=explain)
    if output:
        write_atomically(output, result)
    else:
        sys.stdout.write(result)
