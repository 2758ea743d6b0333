"""The target for two classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from tallyrule.estimators.base import RuleEstimator, recipe_of
from tallyrule.evaluation.regression import logistic_lasso
from tallyrule.evaluation.targets.base import RIDGE, Parts, Target, forest_votes
from tallyrule.learning.adjustment import logistic_fit
from tallyrule.learning.data import Labelled
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.scored import Scored
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import Samples


@dataclass(frozen=True, eq=False)
class TwoClassesTarget(Target):
    regression, null = "logistic", "majority"
    needs = "both classes"

    classes: np.ndarray  # the negative label, then the positive one, as the user gave them

    @property
    def kinds(self) -> list[str]:
        return super().kinds[::-1]

    def truth(self, y: Any) -> np.ndarray:
        return np.ravel(y) == self.classes[1]

    def labels(self, truth: np.ndarray) -> np.ndarray:
        return self.classes[truth.astype(int)]

    def settings(self, truth: Any) -> dict[str, Any]:
        return {}

    def data(self, model: RuleEstimator, samples: Samples, y: Any, adjust: Any) -> Labelled:
        return Labelled.checked(samples, y, positive=self.classes[1], confounders=adjust)

    def form(self, model: RuleEstimator, samples: Samples) -> Any:
        return recipe_of(model)

    def apparent(self, rule: Rule) -> Any:
        return rule.training

    def lasso(self, parts: Parts, groups: Any, seed: int) -> Scored:
        return _of_risks(parts, logistic_lasso(parts.X, parts.truth, groups, parts.X_new, seed))

    def forest(self, parts: Parts, seed: int) -> Scored:
        return _of_risks(parts, forest_votes(parts.X, parts.truth, parts.X_new, seed)[:, 1])

    def constant(self, parts: Parts) -> Scored:
        return _of_risks(parts, np.full(len(parts.truth_new), parts.truth.mean()))

    def beside(self, parts: Parts, outcome: Any, seen: Any, new: Any) -> Scored:
        own, their = (seen.log_odds, new.log_odds) if outcome else (0.0, 0.0)
        coef = logistic_fit(parts.X, 1.0 * parts.truth, np.ones(len(parts.X)), RIDGE, own)
        return _of_risks(parts, special.expit((parts.X_new * coef).sum(axis=1) + their))


def _of_risks(parts: Parts, risks: np.ndarray) -> Predictions:
    return Predictions(parts.truth_new, risks, risks, risks >= 0.5)
