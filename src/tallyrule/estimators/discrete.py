"""The paper's classifier: weights of -1, 0 and +1 on the columns as they are."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np

from tallyrule.estimators.base import RuleClassifier, recipe_of
from tallyrule.learning.discrete import DiscreteRecipe
from tallyrule.solver.api import Weights
from tallyrule.solver.pipeline import Method


class DiscreteLinearClassifier(RuleClassifier):
    """Minimise the hinge risk over whole weights: relax, round, polish and, on request, prove.

    Parameters
    ----------
    weights : "ternary" (-1, 0, +1) or "binary" (0, 1)
    max_terms : the most non-zero weights; None for no limit
    margin : of the hinge loss, in the unit of X; "auto" chooses it from the data
    method : "greedy" or "randomized" rounding, or "exact" to prove the optimum
    n_draws : how many randomized roundings to take the best of
    polish : improve the rounded rule by adding, dropping and swapping terms
    fit_intercept : whether the score has a free constant
    time_limit : seconds after which the best rule so far is kept
    random_state : seeds the randomized rounding; the other methods do not depend on it
    class_weight : None, "balanced", or a dict from class to weight
    n_jobs : threads for large problems; the result does not depend on it

    Attributes
    ----------
    coef_, intercept_ : the score is `X @ coef_[0] + intercept_[0]`, toward `classes_[1]`
    margin_, risk_ : the margin that was used, and the rule's training hinge risk at it
    lower_bound_ : no allowed rule has a lower risk
    optimal_ : whether the two are proven to meet
    rule_ : the `Rule`

    A score exactly at the threshold is `classes_[1]`. Where floating point leaves a training score
    just short of it, the rule's threshold is lowered by about 1e-9 margins, so that the card's
    arithmetic still holds.
    """

    _recipe = DiscreteRecipe

    def __init__(
        self,
        weights: Weights = "ternary",
        max_terms: int | None = 10,
        margin: float | Literal["auto"] = "auto",
        method: Method = "greedy",
        n_draws: int = 20,
        polish: bool = True,
        fit_intercept: bool = True,
        time_limit: float | None = None,
        random_state: Any = 0,
        *,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_settings(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        data = self._labelled(X, y, sample_weight)
        rule, intercept = recipe_of(self).learn(data)
        self.coef_, self.intercept_ = self._coefficients(rule), np.array([intercept])
        self._adopt(rule)
        return self
