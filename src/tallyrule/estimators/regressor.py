"""Scores for a number."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from sklearn.base import RegressorMixin

from tallyrule.abundance import Unit
from tallyrule.candidates.scales import Scale
from tallyrule.estimators.scores import Kind, Names, ScoreLearner, Size
from tallyrule.learning import outcomes


class ScoreRegressor(RegressorMixin, ScoreLearner):
    """Learn a total, and the line from it to a number.

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = outcomes.NumberRecipe

    def __init__(
        self,
        max_columns: Size = _recipe.max_terms,
        *,
        kind: Kind = _recipe.kind,
        max_points: int | None = None,
        max_bands: int | None = None,
        cuts: Mapping[str, Any] | None = None,
        categorical: Names = None,
        scale: Scale = _recipe.scale,
        proportions: bool | Literal["auto"] = _recipe.proportions,
        balanced: bool = _recipe.balanced,
        clades: bool = _recipe.clades,
        pseudocount: float | Literal["auto"] = _recipe.pseudocount,
        min_prevalence: float = _recipe.min_prevalence,
        min_depth: float | None = None,
        covariates: Names = None,
        require: Names = None,
        exclude: Names = None,
        signs: Mapping[str, int] | None = None,
        at_most: Sequence[Any] | None = None,
        at_least: Sequence[Any] | None = None,
        calibration: Literal["auto", "cv", "train"] = _recipe.calibration,
        unit: Unit | Literal["auto"] | None = _recipe.unit,
        time_limit: float | None = None,
        random_state: Any = _recipe.random_state,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_settings(locals())

    def predict(self, X: Any) -> np.ndarray:
        """Each sample's number, as the card gives it."""
        scores = self._scores(X)
        return self.rule_.classify(scores)
