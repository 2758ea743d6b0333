"""Checklists: positive if at least M of these N items are true."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tallyrule.abundance import Unit
from tallyrule.estimators.items import ItemLearner
from tallyrule.learning.checklist import ChecklistRecipe
from tallyrule.solver.pipeline import Method


class ChecklistClassifier(ItemLearner):
    """Learn an M-of-N checklist from a table of numbers, categories and gaps.

    Parameters
    ----------
    max_terms : the most items, or "auto" for the fewest, up to 10, that do about as well as any
    threshold : how many items must be true, such as 1 for "any of these"; None learns it
    items_per_column : the most items on any one column
    margin : of the hinge loss, in items; "auto" chooses it from the data
    method : "greedy" or "randomized" rounding, or "exact" to prove the optimum: under a floor or
        with a threshold, that of the errors themselves

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = ChecklistRecipe

    def __init__(
        self,
        max_terms: int | Literal["auto"] = _recipe.max_terms,
        *,
        threshold: int | None = None,
        items_per_column: int = _recipe.items_per_column,
        cuts: Mapping[str, Any] | None = None,
        categorical: Sequence[str] | None = None,
        margin: float | Literal["auto"] = _recipe.margin,
        method: Method = _recipe.method,
        risk_threshold: float | None = None,
        risk_groups: int | Sequence[float] | Mapping[str, Any] | None = None,
        n_alternatives: int = _recipe.n_alternatives,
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
