"""What the estimators for survival, ordered classes, several classes and numbers share."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import column_or_1d

from tallyrule.estimators.base import RuleEstimator, recipe_of
from tallyrule.learning.adjustment import Confounders

Size = int | Literal["auto"]
Kind = Literal["auto", "scorecard", "signature"]
Names = Sequence[str] | None


class ScoreLearner(RuleEstimator):
    """The base of the estimators for outcomes other than two classes."""

    _needs_numbers = False
    max_columns: Size

    @property
    def max_terms(self) -> Size:
        """What folds and recipes call the size of any rule."""
        return self.max_columns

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
        """Learn `rule_`. Samples with the same `groups` value stay together in the inner folds.

        `cohorts` gives each sample's study or site, and `adjust` its confounders, as values or as
        names of columns. Both are in the model while the terms are chosen, but not on the card.
        """
        samples, recipe = self._training_samples(X, y), recipe_of(self)
        confounders = Confounders.checked(samples, cohorts, adjust)
        data = recipe.data(samples, self._outcomes(y), sample_weight, groups, confounders)
        self.rule_, self.max_terms_ = recipe.learn(data)
        return self

    def _outcomes(self, y: Any) -> Any:
        """A column of them is taken with scikit-learn's warning. A Series keeps its name."""
        return column_or_1d(y, warn=True) if np.asarray(y).shape[1:] == (1,) else y

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
