"""What the classifiers of clinical tables share."""

from tallyrule.estimators.base import recipe_of
from tallyrule.estimators.learner import RuleLearner
from tallyrule.learning.alternatives import alternatives_to
from tallyrule.learning.data import Labelled
from tallyrule.rule.model import Rule


class ItemLearner(RuleLearner):
    """The base of the classifiers whose totals are whole numbers."""

    _needs_numbers = False

    def _learn(self, data: Labelled) -> Rule:
        rule, recipe = super()._learn(data), recipe_of(self)
        wanted = recipe.n_alternatives and rule.terms
        self.alternatives_ = alternatives_to(rule, recipe, data, self.max_terms_) if wanted else []
        return rule
