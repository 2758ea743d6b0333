"""Signatures: a sum of some columns less a sum of others, against a threshold."""

from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from tallyrule.candidates.candidates import Candidates
from tallyrule.candidates.column_types import ColumnType, column_types
from tallyrule.candidates.covariates import covariate_terms
from tallyrule.candidates.measures import Offer, measures
from tallyrule.candidates.scales import SCALES, Scale
from tallyrule.errors import InputError, check_choice, check_positive, check_whole, warn
from tallyrule.frames import sparse_frame
from tallyrule.learning.constraints import ColumnNames
from tallyrule.learning.data import R, Rows, finite_matrix
from tallyrule.learning.depth import deep_enough, warn_of_shallow
from tallyrule.learning.form import Form, Scope
from tallyrule.learning.hinge import HingeRecipe
from tallyrule.lineages import clades_above, clades_of
from tallyrule.rule.abundances import Abundances
from tallyrule.rule.kinds import MAX_POINTS
from tallyrule.rule.samples import Samples
from tallyrule.solver.limits import Limits, Quota


@dataclass(frozen=True, kw_only=True)
class MeasureForm(Form):
    """The terms are measures of features and clades."""

    kind = "signature"
    sizes = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)

    scale: Scale = "auto"
    proportions: bool | Literal["auto"] = "auto"
    balanced: bool = False
    clades: bool | Literal["auto"] = False
    max_points: int = 1
    pseudocount: float | Literal["auto"] = "auto"
    min_prevalence: float = 0.0
    min_depth: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("scale", self.scale, SCALES)
        check_choice("proportions", self.proportions, ["auto", True, False])
        check_choice("balanced", self.balanced, [True, False])
        check_choice("clades", self.clades, ["auto", True, False])
        check_whole("max_points", self.max_points)
        check_positive("pseudocount", self.pseudocount, also=["auto"])
        check_positive("min_depth", self.min_depth, also=[None])
        if self.max_points > MAX_POINTS:
            raise InputError(f"max_points can be at most {MAX_POINTS}; got {self.max_points}.")
        if not (isinstance(self.min_prevalence, Real) and 0 <= float(self.min_prevalence) <= 1):
            raise InputError(
                f"min_prevalence must be a share from 0 to 1; got {self.min_prevalence!r}."
            )
        if self.pseudocount != "auto" and self.scale not in ("auto", "log"):
            raise InputError(f"A pseudocount is for logs, but the scale is {self.scale!r}.")
        if self.balanced and self.max_terms == 1:
            raise InputError("A balanced signature needs at least 2 terms.")

    @property
    def most_points(self) -> int:
        """Only with equal points does a balance of terms make the score a log-ratio."""
        return 1 if self.balanced else self.max_points

    def nameable(self, samples: Samples) -> ColumnNames:
        return ColumnNames(samples.names, clades=bool(self.clades))

    def usable(self, data: R) -> R:
        if self.min_depth is None:
            return data
        covariates = self.covariates_in(data.samples)
        features = [name for name in self.column_types(data.samples) if name not in covariates]
        return deep_enough(data, finite_matrix(data.samples, features), self.min_depth)

    def covariates_in(self, samples: Samples) -> set[str]:
        """A column that was declared to hold categories can be no feature either."""
        pairs = zip(samples.names, samples.dtypes, strict=True)
        categorical = {name for name, dtype in pairs if type(dtype) is pd.CategoricalDtype}
        return super().covariates_in(samples) | categorical

    def column_types(self, samples: Samples) -> dict[str, ColumnType]:
        types = super().column_types(samples)
        covariates = self.covariates_in(samples) & types.keys()
        if not covariates:
            return types
        features = {name: kind for name, kind in types.items() if name not in covariates}
        if not features:
            raise InputError("A signature needs some columns of numbers beside its covariates.")
        return features | column_types(samples, list(covariates), (), ())

    def prepared(
        self, data: Rows, types: dict[str, ColumnType], covariates: set[str]
    ) -> tuple[Samples, Abundances | None]:
        names = [name for name in types if name not in covariates]
        X = finite_matrix(data.samples, names)
        abundances = self.abundances(X, names, assume=self.proportions is True)
        counts = abundances is not None and abundances.unit == "counts"
        if counts and self.min_depth is None:
            warn_of_shallow(data, X)
        if self.clades is True and not _clades(names, X):
            warn(
                "There are no clades to sum. They need values that are never negative, and names "
                "with lineages such as 'f__Lachnospiraceae|g__Blautia'. Give a taxonomy."
            )
        counts = counts and self.scale != "presence"
        if abundances and (counts if self.proportions == "auto" else self.proportions):
            X = _proportions(X)
            means = dict(
                zip(names, (data.weight @ X / data.weight.sum()).round(6).tolist(), strict=True)
            )
            shares = tuple(means[name] for name in abundances.features)
            abundances = replace(abundances, proportions=True, shares=shares)
        if not covariates:
            return Samples(X, names), abundances
        if self.balanced:
            warn("A covariate counts as a term for or against, so the score may be no log-ratio.")
        frame = sparse_frame(X, None, names) if sparse.issparse(X) else pd.DataFrame(X, None, names)
        beside = pd.DataFrame({name: data.samples.column(name).array for name in covariates})
        return Samples(frame.join(beside)), abundances

    def candidates(self, scope: Scope, part: Rows) -> Candidates:
        names = [name for name in scope.types if name not in scope.covariates]
        others = {name: scope.types[name] for name in scope.covariates}
        # Held-out rows must get a score too, so a gap anywhere in the table counts.
        with_gaps = {name for name in others if not scope.data.samples.is_complete(name)}
        with_gaps.update(scope.declared.with_gaps)
        covariates = covariate_terms(part.samples, others, with_gaps, part.sides, part.weight)
        pseudocount = None if self.pseudocount == "auto" else float(self.pseudocount)
        takes_logs = self.scale == "auto" and (scope.abundances or pseudocount)
        clades = _clades(names, part.samples.matrix(names)) if self.clades else {}
        # A clade that lacked an excluded member would not be what its name says.
        left_out = (*scope.constraints.excluded, *scope.covariates)
        broken = {clade for name in left_out for clade in (*clades_above(name), name)}
        offer = Offer(
            features=names,
            clades={clade: inside for clade, inside in clades.items() if clade not in broken},
            named=scope.constraints.named,
            scale="log" if takes_logs else self.scale,
            pseudocount=pseudocount,
            min_prevalence=self.min_prevalence,
            max_points=self.most_points,
        )
        return measures(part.samples, part.y, part.weight, offer, covariates)

    def limits(self, candidates: Candidates, size: int) -> Limits:
        # Only a covariate has several candidates, of which one may be used.
        several = np.flatnonzero(np.bincount(candidates.source) > 1)
        quotas = tuple(Quota(np.flatnonzero(candidates.source == j), 0, 1) for j in several)
        limits = Limits.uniform(len(candidates.source), -1, 1, size)
        return replace(limits, balanced=self.balanced, quotas=quotas)


@dataclass(frozen=True, kw_only=True)
class SignatureRecipe(MeasureForm, HingeRecipe):
    prefers_short = True

    max_terms: Any = 10


def _clades(names: list[str], X: Any) -> dict[str, tuple[str, ...]]:
    """Values below zero have been transformed already, and no longer add up to a clade's."""
    return {} if X.min() < 0 else _clades_once(tuple(names))


# Every inner fold asks for the clades of the same names.
_clades_once = lru_cache(maxsize=1)(clades_of)


def _proportions(X: Any) -> Any:
    if X.min() < 0:
        raise InputError("Proportions cannot be taken, since the table has negative values.")
    totals = np.ravel(X.sum(axis=1, dtype=np.float64))
    totals[totals == 0] = 1
    if not sparse.issparse(X):
        return X / totals[:, None]
    shares = sparse.csc_array(X, dtype=np.float64, copy=True)
    shares.data /= totals[shares.indices]
    return shares
