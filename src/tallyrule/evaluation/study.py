"""The samples and the model under evaluation: all that a worker needs, sent to it once."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from tallyrule.candidates.column_types import ColumnType
from tallyrule.errors import InterruptedWarning, listening
from tallyrule.estimators.base import RuleEstimator
from tallyrule.evaluation.splits import Splitter
from tallyrule.evaluation.steps import fitted, transformed
from tallyrule.evaluation.targets import Target
from tallyrule.frames import sparse_frame
from tallyrule.learning.adjustment import Confounders
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import Samples

MAX_DENSE_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Study:
    model: RuleEstimator  # unfitted
    samples: Samples
    by_name: bool  # they came as a DataFrame
    truth: Any  # a mask of the positive samples, or another outcome's `Truth`
    target: Target
    types: dict[str, ColumnType]  # of the columns that a model may use
    covariates: set[str]
    splitter: Splitter
    sizes: tuple[int, ...]  # for the size curve
    forest: bool
    seed: int
    group_codes: np.ndarray | None = None
    confounders: Confounders | None = None
    steps: Pipeline | None = None  # unfitted transformers that come before the model

    def rest(self, held_out: np.ndarray) -> np.ndarray:
        """The rows to learn from. A patient who is in two cohorts must not be on both sides."""
        units = np.arange(len(self.truth)) if self.group_codes is None else self.group_codes
        return np.flatnonzero(~np.isin(units, units[held_out]))

    def parts(self, train: np.ndarray, held_out: np.ndarray, y: Any) -> tuple[Any, Any]:
        """The training table and the held-out one, after any steps. `y` labels the first."""
        # A rule scores dense and sparse columns alike, but dense ones much faster.
        small = len(held_out) * len(self.samples.names) <= MAX_DENSE_CELLS
        steps, X = fitted(self.steps, self._table(train, dense=False), y)
        return X, transformed(steps, self._table(held_out, dense=small and steps is None))

    def groups(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.group_codes is None else self.group_codes[rows]

    def confounders_of(self, rows: np.ndarray) -> Confounders | None:
        return self.confounders and self.confounders.take(rows)

    @property
    def cohorts(self) -> np.ndarray | None:
        return self.confounders.cohort_codes if self.confounders else None

    def seed_for(self, *purpose: int) -> int:
        """A seed that depends on what it is for, and not on which worker asks or when."""
        return int(np.random.SeedSequence(self.seed, spawn_key=purpose).generate_state(1)[0])

    def _table(self, rows: np.ndarray, dense: bool) -> Any:
        """Some rows, in the kind of container that the samples came in."""
        part = self.samples.take(rows).data
        if not (self.by_name and sparse.issparse(part)):
            return part
        axes = self.samples.ids[rows], self.samples.names
        if dense:
            return pd.DataFrame(part.toarray(), *axes)
        return sparse_frame(part, *axes)


def variant(model: RuleEstimator, **settings: Any) -> Any:
    """An unfitted copy, with those of the `settings` that this kind of model has."""
    known = model.get_params()
    return clone(model).set_params(**{k: v for k, v in settings.items() if k in known})


def learn(
    model: RuleEstimator, X: Any, y: Any, groups: Any, adjust: Confounders | None = None
) -> Rule:
    extra = {"groups": groups} if has_fit_parameter(model, "groups") else {}
    extra |= {"adjust": adjust} if adjust else {}
    with listening(_stop_if_interrupted):
        return model.fit(X, y, **extra).rule_


def _stop_if_interrupted(warning: Warning) -> bool:
    """A proof takes Ctrl-C to mean "keep the best so far". Among many fits it means "stop"."""
    if isinstance(warning, InterruptedWarning):
        raise KeyboardInterrupt
    return False


def reordered(samples: Samples, order: np.ndarray, covariates: set[str]) -> Samples:
    """A frame of sparse columns is slow to cut and to send, so it becomes one sparse matrix."""
    if not all(
        isinstance(dtype, pd.SparseDtype) and dtype.kind in "iuf" and dtype.fill_value == 0
        for dtype in samples.dtypes
    ):
        ordered = samples.take(order)
        if covariates and isinstance(ordered.data, pd.DataFrame):
            with_gaps = sorted(name for name in covariates if not samples.is_complete(name))
            replace(samples.declared, with_gaps=with_gaps).attach(ordered.data)
        return ordered
    packed = Samples(samples.matrix()[order], samples.names)
    packed.ids = samples.ids[order]
    return packed


def order_by_identifier(ids: pd.Index) -> np.ndarray:
    """Folds are dealt in this order, so that sorting a table's rows does not change them."""
    keys = ids if ids.dtype.kind in "iuf" else [str(name) for name in ids]
    return np.argsort(np.asarray(keys), kind="stable")
