"""The form of a rule: which terms it may have, whatever it predicts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic

import numpy as np

from tallyrule.abundance import UNITS, Unit, detect_unit
from tallyrule.candidates.candidates import Candidates
from tallyrule.candidates.column_types import ColumnType
from tallyrule.decimals import significant
from tallyrule.errors import InputError, check_choice, check_whole
from tallyrule.frames import Declared
from tallyrule.learning.constraints import ColumnNames, Constraints
from tallyrule.learning.data import R, Rows
from tallyrule.rule.abundances import Abundances
from tallyrule.rule.kinds import STYLES, Style
from tallyrule.rule.samples import Samples
from tallyrule.solver.limits import Limits


@dataclass(frozen=True, eq=False)
class Scope(Generic[R]):
    """What a rule may be made from: a form's settings, checked against one table."""

    data: R  # as the terms will read them
    types: dict[str, ColumnType]
    covariates: set[str]
    declared: Declared
    abundances: Abundances | None
    constraints: Constraints


@dataclass(frozen=True, kw_only=True)
class Form(ABC):
    kind: ClassVar[str]
    sizes: ClassVar[tuple[int, ...]]  # what max_terms="auto" chooses from
    named_sizes: ClassVar[tuple[str | None, ...]] = ("auto",)  # None sets no limit

    max_terms: Any
    covariates: Any = None
    require: Any = None
    exclude: Any = None
    signs: Any = None
    at_most: Any = None
    at_least: Any = None
    unit: Any = "auto"

    def __post_init__(self) -> None:
        check_whole("max_terms", self.max_terms, also=self.named_sizes)
        check_choice("unit", self.unit, ["auto", None, *UNITS])

    @property
    def style(self) -> Style:
        return STYLES[self.kind]

    def covariates_in(self, samples: Samples) -> set[str]:
        """The columns that are no abundances, by this recipe or as the table was read."""
        named = ColumnNames(samples.names).several("covariates", self.covariates)
        return {*named, *(name for name in samples.declared.covariates if name in samples)}

    def nameable(self, samples: Samples) -> ColumnNames:
        """What the constraints may name."""
        return ColumnNames(samples.names)

    def usable(self, data: R) -> R:
        """The samples that the rule may learn from."""
        return data

    def column_types(self, samples: Samples) -> dict[str, ColumnType]:
        """The columns that the rule may use, and how each is read."""
        columns = self.nameable(samples)
        excluded = set(columns.within(columns.several("exclude", self.exclude)))
        if excluded.issuperset(samples.names):
            raise InputError("No usable column: every one is excluded.")
        return {name: "number" for name in samples.names if name not in excluded}

    @abstractmethod
    def prepared(
        self, data: Rows, types: dict[str, ColumnType], covariates: set[str]
    ) -> tuple[Samples, Abundances | None]:
        """The samples as the terms will read them, and their unit if they are abundances."""

    @abstractmethod
    def candidates(self, scope: Scope, part: Rows) -> Candidates:
        """The terms to choose from, made from this part of the data alone."""

    @abstractmethod
    def limits(self, candidates: Candidates, size: int) -> Limits:
        """The points that the candidates may get, before the user's constraints."""

    def abundances(self, X: Any, names: list[str], assume: bool = False) -> Abundances | None:
        """What the rule should remember of `X`, if it holds abundances or we `assume` so."""
        unit: Unit | None = self.unit
        if self.unit == "auto":
            unit = detect_unit(X, known_abundances=assume)
        if assume:
            unit = unit or "abundance"
        if unit is None:
            return None
        totals = np.ravel(X.sum(axis=1, dtype=np.float64))
        typical = significant(np.median(totals[totals > 0]), 3) if (totals > 0).any() else 1.0
        return Abundances(unit, False, typical, tuple(sorted(names)))

    def scope(self, data: R) -> Scope[R]:
        data, columns = self.usable(data), self.nameable(data.samples)
        constraints = Constraints.checked(
            columns, self.require, self.exclude, self.signs, self.at_most, self.at_least
        )
        types = self.column_types(data.samples)
        if data.confounders:
            types = {name: types[name] for name in types if name not in data.confounders.names}
            if not types:
                raise InputError("No usable column: every one is adjusted for.")
        covariates = self.covariates_in(data.samples) & types.keys()
        samples, abundances = self.prepared(data, types, covariates)
        abundances = abundances and abundances.among(data.samples.names, covariates)
        read, declared = replace(data, samples=samples), data.samples.declared
        return Scope(read, types, covariates, declared, abundances, constraints)
