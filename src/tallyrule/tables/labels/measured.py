"""Read an outcome that is a number."""

import numpy as np

from tallyrule.decimals import written
from tallyrule.tables.labels.column import Labels, OutcomeColumn
from tallyrule.tables.labels.labelling import Labelling


def measured(column: OutcomeColumn, labelling: Labelling) -> Labels:
    numbers = column.numbers(" For classes, give --outcome ordinal or multiclass.")
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if not distinct.size:
        raise column.error("is empty, so no sample has an outcome.")
    unit, wanted = column.entry.unit, labelling.rules_unit
    if unit and wanted not in (None, unit):
        column.note(
            f"Beware: {column.name!r} is in {unit}, and the rule predicts {wanted}. Values are "
            "not converted."
        )
    values = column.series(numbers)
    values.attrs = {"unit": unit}
    if len(distinct) > 1:
        return Labels(values)
    return Labels(values, f"The column {column} is {written(distinct[0])} in every sample.")
