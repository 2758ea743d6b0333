"""What checklists, point scores and scorecards share: their items come from a table as it is."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tallyrule.candidates.candidates import Candidates
from tallyrule.candidates.column_types import ColumnType, column_types
from tallyrule.candidates.conditions import Sense, conditions
from tallyrule.errors import InputError, check_share, check_whole, listing, warn
from tallyrule.learning.constraints import ColumnNames
from tallyrule.learning.data import Rows
from tallyrule.learning.form import Form, Scope
from tallyrule.learning.recipe import Recipe
from tallyrule.learning.risk_groups import risk_groups, wishes_in
from tallyrule.learning.task import Score
from tallyrule.learning.thresholds import Criterion
from tallyrule.rule.abundances import Abundances
from tallyrule.rule.kinds import MAX_ITEMS
from tallyrule.rule.outcome import Calibration, TwoClasses
from tallyrule.rule.samples import Samples
from tallyrule.solver.limits import Quota

MAX_ALTERNATIVES = 20


@dataclass(frozen=True, kw_only=True)
class ItemForm(Form):
    sizes = (1, 2, 3, 4, 5, 6, 7, 8, 10)

    cuts: Any = None
    categorical: Any = None

    def column_types(self, samples: Samples) -> dict[str, ColumnType]:
        names, columns = list(super().column_types(samples)), ColumnNames(samples.names)
        cuts = columns.keyed("cuts", self.cuts)
        categorical = columns.several("categorical", self.categorical)
        if both := sorted(set(cuts) & set(categorical)):
            raise InputError(f"{listing(both)} cannot both have cuts and be categorical.")
        return column_types(samples, names, categorical, cuts)

    def prepared(
        self, data: Rows, types: dict[str, ColumnType], covariates: set[str]
    ) -> tuple[Samples, Abundances | None]:
        samples = data.samples
        names = [name for name in samples.names if name in types and name not in covariates]
        if self.unit is None or {types[name] for name in names} != {"number"}:
            return samples, None
        abundances = self.abundances(samples.matrix(names), names)
        if abundances and abundances.unit == "counts":
            warn(
                "The cuts are on raw counts, so they depend on sequencing depth. Divide each "
                "sample by its total first, or fit a signature, which does so."
            )
        return samples, abundances


@dataclass(frozen=True, kw_only=True)
class ItemRecipe(ItemForm, Recipe):
    risk_threshold: float | None = None
    risk_groups: Any = None
    n_alternatives: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_terms != "auto" and self.max_terms > MAX_ITEMS:
            raise InputError(f"max_terms can be at most {MAX_ITEMS:,}; got {self.max_terms:,}.")
        check_share("risk_threshold", self.risk_threshold)
        check_whole("n_alternatives", self.n_alternatives, least=0)
        if self.n_alternatives > MAX_ALTERNATIVES:
            raise InputError(f"n_alternatives can be at most {MAX_ALTERNATIVES}.")
        wishes_in(self.risk_groups)

    def criterion(self, cost_ratio: float) -> Criterion:
        return replace(super().criterion(cost_ratio), risk=self.risk_threshold)

    def outcome(self, score: Score, calibration: Calibration, threshold: float) -> TwoClasses:
        if not score.terms:
            return super().outcome(score, calibration, threshold)
        if self.risk_threshold and threshold != math.ceil(
            calibration.score_at(self.risk_threshold)
        ):
            reason = "the floors" if score.task.criterion.floors else "the number of items"
            warn(
                f"Because of {reason}, the threshold is at a risk of "
                f"{calibration.probability(threshold):.2%}, and not {self.risk_threshold:.2%}."
            )
        wishes, lowest = wishes_in(self.risk_groups), sum(min(t.points, 0) for t in score.terms)
        groups = risk_groups(wishes, score.distribution, calibration, lowest)
        return replace(super().outcome(score, calibration, threshold), groups=groups)

    def candidates(self, scope: Scope, part: Any) -> Candidates:
        cuts = ColumnNames(part.samples.names).keyed("cuts", self.cuts)
        sense: Sense = "for" if part.orientation > 0 else "against"
        sense = sense if self.style.ticked else "signed"
        named = scope.constraints.named
        return conditions(
            part.samples, scope.types, part.y, part.weight, cuts, sense, part.size, named
        )


def column_quotas(candidates: Candidates, most: int, unordered_only: bool) -> tuple[Quota, ...]:
    """A limit of `most` items on each input column."""
    by_input = np.split(
        np.arange(len(candidates.source)), 1 + np.flatnonzero(np.diff(candidates.source))
    )
    return tuple(
        Quota(columns, 0, most)
        for columns in by_input
        if len(columns) > most and not (unordered_only and candidates.direction[columns].any())
    )
