"""Learning for survival, ordered classes, several classes and numbers.

The form, the candidates, the constraints and the folds are those of a rule for two classes. A
likelihood takes the place of the labels, and a link that of the threshold and the calibration.
"""

from tallyrule.learning.outcomes.kinds import (
    MulticlassRecipe,
    NumberRecipe,
    OrdinalRecipe,
    SurvivalRecipe,
)
from tallyrule.learning.outcomes.recipe import OutcomeRecipe

__all__ = ["MulticlassRecipe", "NumberRecipe", "OrdinalRecipe", "OutcomeRecipe", "SurvivalRecipe"]
