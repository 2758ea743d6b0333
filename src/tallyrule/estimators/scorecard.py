"""Scorecards: a block of bands for each of a few columns, and a risk for each total."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tallyrule.abundance import Unit
from tallyrule.estimators.items import ItemLearner
from tallyrule.learning.scorecard import ScorecardRecipe


class ScorecardClassifier(ItemLearner):
    """Learn a scorecard from a table of numbers, categories and gaps.

    Parameters
    ----------
    max_columns : the most columns, up to 40, or "auto" for the fewest, up to 10, that do about as
        well as any. A column that does not pay is left off.
    max_bands : the most lines for a column's values, up to 20. Its gaps may have one more.
    max_points : the most points on a line

    Here `at_most` and `at_least` count columns, and floors move only the threshold.

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = ScorecardRecipe
    max_columns: int | Literal["auto"]

    def __init__(
        self,
        max_columns: int | Literal["auto"] = _recipe.max_terms,
        max_bands: int = _recipe.max_bands,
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

    @property
    def max_terms(self) -> int | Literal["auto"]:
        """What folds and recipes call the size of any rule."""
        return self.max_columns
