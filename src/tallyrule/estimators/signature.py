"""Signatures: a sum of some columns less a sum of others, against a threshold."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from tallyrule.abundance import Unit
from tallyrule.candidates.scales import Scale
from tallyrule.estimators.learner import RuleLearner
from tallyrule.learning.signature import SignatureRecipe
from tallyrule.rule.model import Rule
from tallyrule.solver.pipeline import Method


class MeasureLearner(RuleLearner):
    """What the classifiers that add up measurements share."""

    @property
    def _needs_numbers(self) -> bool:  # type: ignore[override]
        return self.covariates is None

    def _adopt(self, rule: Rule) -> None:
        if all(len(term.columns) == 1 for term in rule.terms):
            self.coef_ = self._coefficients(rule)
        else:
            self.__dict__.pop("coef_", None)
        self.intercept_ = np.array([-rule.threshold * self._orientation])
        super()._adopt(rule)


class SignatureClassifier(MeasureLearner):
    """Learn a rule such as `log A + log B - log C >= t` from numeric columns.

    Parameters
    ----------
    max_terms : the most terms, or "auto" for the fewest, up to 20, that do about as well as any
    max_points : the most points for a term. Quieter columns get more, which evens their influence.
    margin : of the hinge loss, in the unit of the score; "auto" chooses it from the data
    method : "greedy" or "randomized" rounding, or "exact" to prove the optimum

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = SignatureRecipe

    def __init__(
        self,
        max_terms: int | Literal["auto"] = _recipe.max_terms,
        scale: Scale = _recipe.scale,
        *,
        proportions: bool | Literal["auto"] = _recipe.proportions,
        balanced: bool = _recipe.balanced,
        clades: bool | Literal["auto"] = _recipe.clades,
        max_points: int = _recipe.max_points,
        pseudocount: float | Literal["auto"] = _recipe.pseudocount,
        min_prevalence: float = _recipe.min_prevalence,
        min_depth: float | None = None,
        margin: float | Literal["auto"] = _recipe.margin,
        method: Method = _recipe.method,
        covariates: Sequence[str] | None = None,
        positive: Any = None,
        require: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        signs: Mapping[str, int] | None = None,
        at_most: Sequence[Any] | None = None,
        at_least: Sequence[Any] | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
        floor_confidence: float | None = None,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        calibration: Literal["auto", "cv", "train"] = _recipe.calibration,
        unit: Unit | Literal["auto"] | None = _recipe.unit,
        time_limit: float | None = None,
        random_state: Any = _recipe.random_state,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_settings(locals())
