"""What each outcome adds to the shared recipe."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.decimals import significant
from tallyrule.errors import InputError, check_positive, listing, warn
from tallyrule.learning.data import plain_label
from tallyrule.learning.distribution import Distribution
from tallyrule.learning.outcomes.data import Observed
from tallyrule.learning.outcomes.recipe import OutcomeRecipe
from tallyrule.learning.outcomes.search import Sums
from tallyrule.learning.risk_groups import risk_groups, wishes_in
from tallyrule.links import link_for
from tallyrule.links.ordered import at_likeliest
from tallyrule.rule.outcome import Outcome, SeveralClasses, Survival
from tallyrule.truth import Classes, FollowUp, Grades, Values


@dataclass(frozen=True, kw_only=True)
class SurvivalRecipe(OutcomeRecipe):
    horizons: Any = None
    time_unit: str | None = None
    risk_groups: Any = 3

    def truth(self, y: Any) -> FollowUp:
        return FollowUp.of(y)

    def like(self, data: Observed) -> Survival:
        wishes_in(self.risk_groups)
        link: Any = data.link
        unit = link.truth.unit if self.time_unit is None else str(self.time_unit)
        return Survival(link.horizons(self.horizons, unit), event=link.truth.name, time_unit=unit)

    def outcome(
        self, data: Observed, sums: Sums, scores: np.ndarray, slope: float, whole: bool, like: Any
    ) -> Outcome:
        outcome: Any = super().outcome(data, sums, scores, slope, whole, like)
        if not (spread := data.link.centred(scores)[1]):
            return outcome
        # A signature's groups start at round numbers, which stand in for whole totals.
        step = 1.0 if whole else 10.0 ** math.floor(math.log10(spread / 10))
        steps = np.floor(scores / step)
        totals = Distribution.of(steps, steps > 0, data.counts.copy())
        lowest = 0 if whole else int(steps.min())
        groups = risk_groups(wishes_in(self.risk_groups), totals, _InSteps(outcome, step), lowest)
        starts = (significant(group.start * step, 12) for group in groups)
        return replace(outcome, groups=tuple(replace(g, start=next(starts)) for g in groups))


@dataclass(frozen=True)
class _InSteps:
    """The risk by the last horizon, for scores that are counted in steps."""

    outcome: Survival
    step: float

    def probability(self, scores: Any) -> np.ndarray:
        return self.outcome.probability(scores * self.step)[:, -1]

    def score_at(self, probability: float) -> float:
        return self.outcome.score_at(probability) / self.step


@dataclass(frozen=True, kw_only=True)
class ClassRecipe(OutcomeRecipe):
    class_weight: Any = None

    def data(self, *given: Any, **named: Any) -> Observed:
        """A class whose samples all have a weight of zero is none of the rule's."""
        data = super().data(*given, **named)
        truth: Any = data.truth
        present, codes = np.unique(truth.codes, return_inverse=True)
        classes = tuple(plain_label(truth.classes[k]) for k in present)
        return replace(data, truth=replace(truth, codes=codes, classes=classes))

    def weighted(self, data: Observed) -> Observed:
        if self.class_weight is None:
            return data
        weight = data.weight * self.factors(data)[data.truth.strata]
        return replace(data, weight=weight, size=float(data.counts.sum()))

    def factors(self, data: Observed) -> np.ndarray:
        link: Any = data.link
        classes, weights = list(map(str, link.truth.classes)), self.class_weight
        if isinstance(weights, str) and weights == "balanced":
            return link.sizes.mean() / np.maximum(link.sizes, 1e-300)
        if not isinstance(weights := {} if weights is None else weights, Mapping):
            raise InputError(f"class_weight must be None, 'balanced' or a dict; got {weights!r}.")
        factors = np.ones(len(classes))
        named = Classes.of(list(weights), link.truth.classes, "the outcome", "class weights").codes
        for place, (label, factor) in zip(named, weights.items(), strict=True):
            check_positive(f"The class weight of {label!r}", factor)
            factors[place] = factor
        return factors


@dataclass(frozen=True, kw_only=True)
class OrdinalRecipe(ClassRecipe):
    order: Any = None

    def truth(self, y: Any) -> Grades:
        order, dtype = self.order, getattr(y, "dtype", None)
        if order is None and isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            return Grades.of(y, dtype.categories.tolist())
        if order is None:
            grades = _checked(Grades.of(y))
            if len(grades.classes) > 2 and any(isinstance(x, str) for x in grades.classes):
                warn(
                    f"Took the classes in alphabetical order: {listing(grades.classes, 10)}. If "
                    "that is not from the lowest to the highest, give the order."
                )
            return grades
        if isinstance(order, str) or len(set(map(str, order))) < len(order):
            raise InputError(f"order must list each class once, from the lowest; got {order!r}.")
        grades = Grades.of(y, list(order))
        if unseen := [name for k, name in enumerate(order) if k not in grades.codes]:
            raise InputError(f"The order names {listing(unseen)}, which no sample has.")
        # The classes keep the labels' own type and spelling, as scikit-learn expects.
        own = dict(zip(grades.codes.tolist(), np.ravel(np.asarray(y, object)), strict=True))
        return replace(grades, classes=tuple(own[k] for k in range(len(order))))

    def outcome(
        self, data: Observed, sums: Sums, scores: np.ndarray, slope: float, whole: bool, like: Any
    ) -> Outcome:
        outcome: Any = super().outcome(data, sums, scores, slope, whole, like)
        if self.class_weight is None:  # the link has put the cuts there already
            return outcome
        return at_likeliest(outcome, self.factors(data), whole)


@dataclass(frozen=True, kw_only=True)
class MulticlassRecipe(ClassRecipe):
    max_terms: Any = 10
    # These speak of one total, so they cannot be set.
    signs: Any = field(default=None, init=False)
    balanced: bool = field(default=False, init=False)

    def truth(self, y: Any) -> Classes:
        return _checked(Classes.of(y))

    def outcome(
        self, data: Observed, sums: Sums, scores: np.ndarray, slope: float, whole: bool, like: Any
    ) -> Outcome:
        truth: Any = data.truth
        assert sums.points is not None
        points, starts = tuple(map(tuple, sums.points.tolist())), (0.0,) * len(truth.classes)
        like = SeveralClasses(truth.classes, points, starts, name=truth.name or SeveralClasses.name)
        if self.class_weight is not None:
            warn("Class weights move the starting points, and so the probabilities as well.")
        return link_for(truth, self.weighted(data).counts).fitted(scores, slope, whole, like)


@dataclass(frozen=True, kw_only=True)
class NumberRecipe(OutcomeRecipe):
    may_peak = True

    def truth(self, y: Any) -> Values:
        return Values.of(y)


def _checked(truth: Any) -> Any:
    if any(isinstance(name, float) and name % 1 for name in truth.classes):
        raise InputError(
            f"Unknown label type: continuous values, such as {listing(truth.classes, 3)}. For a "
            "number, use ScoreRegressor (--outcome continuous); for grades, give their order."
        )
    return truth
