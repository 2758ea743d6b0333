"""Scores for the time to an event."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from tallyrule.abundance import Unit
from tallyrule.candidates.scales import Scale
from tallyrule.estimators.scores import Kind, Names, ScoreLearner, Size
from tallyrule.learning import outcomes
from tallyrule.links import link_for
from tallyrule.solver.api import checked_weights
from tallyrule.truth import FollowUp


class SurvivalScore(ScoreLearner):
    """Learn a score for the time to an event, where some follow-up ends without one.

    `y` is a DataFrame with the columns `time` and `event`, or scikit-survival's structured array.

    Parameters
    ----------
    horizons : the times by which the card gives the risk. By default, up to three round ones.
    time_unit : such as "days", for the card
    risk_groups : a number of groups; the risks by the last horizon that part them, such as
        `[0.1, 0.3]`; each group's name with its lowest risk and any action; or None

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = outcomes.SurvivalRecipe

    def __init__(
        self,
        max_columns: Size = _recipe.max_terms,
        horizons: float | Sequence[float] | None = None,
        *,
        time_unit: str | None = None,
        risk_groups: int | Sequence[float] | Mapping[str, Any] | None = _recipe.risk_groups,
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
        """Each sample's total, which rises with the risk, as scikit-survival's scores do."""
        return self._scores(X)

    def predict_risk(self, X: Any) -> np.ndarray:
        """Samples × horizons: the risk of the event by each of `rule_.outcome.horizons`."""
        scores = self._scores(X)
        return self.rule_.outcome.probability(scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's concordance."""
        truth = FollowUp.of(y)
        return link_for(truth, checked_weights(sample_weight, len(truth))).ranked(self.predict(X))

    def _outcomes(self, y: Any) -> Any:
        return y
