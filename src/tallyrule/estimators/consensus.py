"""A consensus of many signatures, as one card."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tallyrule.abundance import Unit
from tallyrule.candidates.scales import Scale
from tallyrule.estimators.signature import MeasureLearner
from tallyrule.learning.consensus import ConsensusRecipe


class ConsensusClassifier(MeasureLearner):
    """Learn many signatures from parts of the samples and columns, and distil them into one.

    Parameters
    ----------
    max_terms : the most terms, or "auto" for the fewest, up to 20, that do about as well as any.
        None keeps every vote, as one sum with up to 100 points for a term, and cannot be balanced.
    members : how many resampled fits vote
    max_points : the most points for a term

    `rule_.training.support` says how many members chose each term. A consensus proves no bound, so
    `lower_bound_` is 0.

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = ConsensusRecipe

    def __init__(
        self,
        max_terms: int | Literal["auto"] | None = _recipe.max_terms,
        members: int = _recipe.members,
        *,
        scale: Scale = _recipe.scale,
        proportions: bool | Literal["auto"] = _recipe.proportions,
        balanced: bool = _recipe.balanced,
        clades: bool | Literal["auto"] = _recipe.clades,
        max_points: int = _recipe.max_points,
        pseudocount: float | Literal["auto"] = _recipe.pseudocount,
        min_prevalence: float = _recipe.min_prevalence,
        min_depth: float | None = None,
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
