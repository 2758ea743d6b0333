"""Read a comma-separated table with samples in rows and identifiers in its first column."""

from typing import Any

import pandas as pd

from tallyrule.abundance import detect_unit
from tallyrule.files import PathLike
from tallyrule.tables.table import Table


def read_table(
    path: PathLike,
    *,
    target: str | None = None,
    positive: str | None = None,
    group: str | None = None,
    **how: Any,
) -> Table:
    frame = pd.read_csv(path, index_col=0, float_precision="round_trip")
    frame.index = frame.index.astype(str)
    labels = frame.pop(target).astype(str) if target else None
    groups = frame.pop(group).astype(str) if group else None
    numbers = frame.select_dtypes("number")
    unit = detect_unit(numbers.to_numpy(float)) if numbers.shape == frame.shape else None
    if labels is not None and positive is None:
        positive = str(labels.value_counts().index[-1])
    return Table(frame, labels, positive, groups, unit)


def read_samples(path: PathLike, *, numeric: Any = (), text: Any = (), **how: Any) -> Table:
    return read_table(path, **how)
