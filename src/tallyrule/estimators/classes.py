"""Scores for more than two classes, with an order or without."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from tallyrule.abundance import Unit
from tallyrule.candidates.scales import Scale
from tallyrule.estimators.scores import Kind, Names, ScoreLearner, Size
from tallyrule.learning import outcomes

ClassWeight = Mapping[Any, float] | Literal["balanced"] | None


class ClassLearner(ClassifierMixin, ScoreLearner):
    """As everywhere in scikit-learn, `classes_` is sorted, whatever the order on the card."""

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        cohorts: Any = None,
        adjust: Any = None,
    ) -> Self:
        super().fit(X, y, sample_weight, groups=groups, cohorts=cohorts, adjust=adjust)
        outcome: Any = self.rule_.outcome
        self.classes_, self._on_card = np.unique(outcome.classes, return_index=True)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each sample's class, as the card gives it."""
        scores = self._scores(X)
        return self.rule_.classify(scores)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each sample's probability of each of `classes_`."""
        scores = self._scores(X)
        return self.rule_.outcome.probability(scores)[:, self._on_card]


class OrdinalScoreClassifier(ClassLearner):
    """Learn one total for up to 20 classes that have an order, such as stages.

    Parameters
    ----------
    order : the classes from the lowest. By default an ordered Categorical's, or else sorted.
    class_weight : None, "balanced", or a dict from class to weight. It moves the terms and the
        cuts, which otherwise give each total its likeliest class.

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = outcomes.OrdinalRecipe

    def __init__(
        self,
        max_columns: Size = _recipe.max_terms,
        order: Sequence[Any] | None = None,
        *,
        class_weight: ClassWeight = None,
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on classes that have no order
        return tags


class MulticlassScoreClassifier(ClassLearner):
    """Learn a column of points for each of up to 20 classes, over shared measurements.

    Parameters
    ----------
    class_weight : None, "balanced", or a dict from class to weight. It moves the terms and the
        starting points, and so the probabilities too.

    It takes neither `signs` nor `balanced`, which speak of one total.

    `help("tallyrule.estimators")` has the other parameters, and the fitted attributes.
    """

    _recipe = outcomes.MulticlassRecipe

    def __init__(
        self,
        max_columns: Size = _recipe.max_terms,
        *,
        class_weight: ClassWeight = None,
        kind: Kind = _recipe.kind,
        max_points: int | None = None,
        max_bands: int | None = None,
        cuts: Mapping[str, Any] | None = None,
        categorical: Names = None,
        scale: Scale = _recipe.scale,
        proportions: bool | Literal["auto"] = _recipe.proportions,
        clades: bool = _recipe.clades,
        pseudocount: float | Literal["auto"] = _recipe.pseudocount,
        min_prevalence: float = _recipe.min_prevalence,
        min_depth: float | None = None,
        covariates: Names = None,
        require: Names = None,
        exclude: Names = None,
        at_most: Sequence[Any] | None = None,
        at_least: Sequence[Any] | None = None,
        calibration: Literal["auto", "cv", "train"] = _recipe.calibration,
        unit: Unit | Literal["auto"] | None = _recipe.unit,
        time_limit: float | None = None,
        random_state: Any = _recipe.random_state,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_settings(locals())
