"""Point scores: a few items with whole points, and a risk for each total."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tallyrule.abundance import Unit
from tallyrule.estimators.items import ItemLearner
from tallyrule.learning.points import PointsRecipe


class PointScoreClassifier(ItemLearner):
    """Learn a point score from a table of numbers, categories and gaps.

    Parameters
    ----------
    max_terms : the most items, or "auto" for the fewest, up to 10, that do about as well as any
    max_points : the most points, plus or minus, that an item can carry

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = PointsRecipe

    def __init__(
        self,
        max_terms: int | Literal["auto"] = _recipe.max_terms,
        max_points: int = _recipe.max_points,
        *,
        cuts: Mapping[str, Any] | None = None,
        categorical: Sequence[str] | None = None,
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
