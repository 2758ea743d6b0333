"""What learning on part of the samples takes for each outcome: labels, settings and baselines."""

from tallyrule.estimators.base import RuleEstimator
from tallyrule.evaluation.targets.base import N_TREES, Parts, Target
from tallyrule.evaluation.targets.others import (
    NumberTarget,
    OrderedTarget,
    SeveralTarget,
    SurvivalTarget,
)
from tallyrule.evaluation.targets.two_classes import TwoClassesTarget

__all__ = ["N_TREES", "Parts", "Target", "target_of"]

_TARGETS: dict[str, type[Target]] = {
    "survival": SurvivalTarget,
    "ordinal": OrderedTarget,
    "multiclass": SeveralTarget,
    "continuous": NumberTarget,
}


def target_of(fitted: RuleEstimator) -> Target:
    rule = fitted.rule_
    if rule.outcome.type in _TARGETS:
        return _TARGETS[rule.outcome.type](rule)
    classes = fitted.classes_
    return TwoClassesTarget(rule, classes[:: 1 if str(classes[1]) == str(rule.positive) else -1])
