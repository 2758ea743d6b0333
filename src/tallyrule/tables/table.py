"""What reading a file gives."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from tallyrule.abundance import WIDE, Unit
from tallyrule.frames import Declared


@dataclass(frozen=True, eq=False)
class Table:
    """Samples with their features and outcomes, and an account of how they were read.

    Attributes
    ----------
    features : a DataFrame with samples in rows, indexed by their identifiers as text
    labels : what an estimator takes as y: classes as text, numbers, or the columns `time` and
        `event`
    outcome : what the labels are: "binary", "survival", "ordinal", "multiclass" or "continuous"
    positive : the class to detect
    groups : what samples that belong together share, such as their patient
    unit : of an abundance table; None for any other table
    notes : what was left out, renamed or assumed
    obstacle : why the labels, as read, cannot be learned from, and what to do about it
    left_out : each column that reading left out, with what it holds, such as "dates". One without
        a heading goes by its first cell. Those in `ignore` are not listed.
    subgroups : the columns that were asked for with `by`, as text
    cohorts : each sample's study or site
    confounders : the columns that were asked for with `adjust`
    metadata : the labels file's columns that were given no role

    What was not asked for, or does not apply, is None.
    """

    features: pd.DataFrame
    labels: pd.Series | pd.DataFrame | None = None
    positive: str | None = None
    groups: pd.Series | None = None
    unit: Unit | None = None
    notes: tuple[str, ...] = ()
    obstacle: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    subgroups: pd.DataFrame | None = None
    cohorts: pd.Series | None = None
    confounders: pd.DataFrame | None = None
    metadata: pd.DataFrame | None = None
    outcome: str = "binary"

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
