"""What reading a file gives."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from tallyrule.abundance import WIDE, Unit
from tallyrule.frames import Declared


@dataclass(frozen=True, eq=False)
class Table:
    """Samples with their features and outcomes, and an account of how they were read."""

    features: pd.DataFrame
    """Samples in rows, indexed by their identifiers as text."""
    labels: pd.Series | pd.DataFrame | None = None
    """What an estimator takes as y: classes as text, numbers, or the columns `time` and `event`."""
    positive: str | None = None
    """The class to detect."""
    groups: pd.Series | None = None
    """What samples that belong together share, such as their patient."""
    unit: Unit | None = None
    """The unit of an abundance table; None for any other table."""
    notes: tuple[str, ...] = ()
    """What was left out, renamed or assumed."""
    obstacle: str | None = None
    """Why the labels, as read, cannot be learned from, and what to do about it."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Each column that reading left out, with what it holds, such as "dates".

    One without a heading goes by its first cell. Those in `ignore` are not listed.
    """
    subgroups: pd.DataFrame | None = None
    """The columns that were asked for with `by`, as text."""
    cohorts: pd.Series | None = None
    """Each sample's study or site."""
    confounders: pd.DataFrame | None = None
    """The columns that were asked for with `adjust`."""
    metadata: pd.DataFrame | None = None
    """The labels file's columns that were given no role."""
    outcome: str = "binary"
    """What the labels are: "binary", "survival", "ordinal", "multiclass" or "continuous"."""

    @property
    def covariates(self) -> tuple[str, ...]:
        """The ordinary columns among `features`. The others are what `unit` speaks of."""
        return tuple(Declared.of(self.features).covariates)

    @property
    def suggested_kind(self) -> Literal["signature", "points", "scorecard"]:
        """The kind of rule that `fit` takes unless told.

        It is a signature for abundances, and for 100 or more columns that are all numbers.
        """
        dtypes = self.features.dtypes.drop(list(self.covariates))
        numeric = all(map(pd.api.types.is_numeric_dtype, set(dtypes)))
        if numeric and (self.unit or len(dtypes) >= WIDE):
            return "signature"
        return "points" if self.outcome == "binary" else "scorecard"
