"""What the classifiers of tables share: their parameters, and the call that learns."""

from typing import Any, Self

from tallyrule.estimators.base import RuleClassifier, recipe_of
from tallyrule.learning.data import Labelled
from tallyrule.rule.model import Rule


class RuleLearner(RuleClassifier):
    """The base of the table classifiers. The package's docstring has their parameters."""

    covariates: Any
    positive: Any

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
        names of columns. The terms are chosen so that they gain nothing from following either.
        """
        data = self._labelled(X, y, sample_weight, groups, self.positive, cohorts, adjust)
        self._adopt(self._learn(data))
        return self

    def _learn(self, data: Labelled) -> Rule:
        rule, self.max_terms_ = recipe_of(self).learn(data)
        return rule
