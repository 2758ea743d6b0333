"""What a rule's total means. Each outcome is plain data, and works out its own answers."""

from tallyrule.rule.outcome.base import MAX_CLASSES, MAX_GROUPS, Label, Outcome, RiskGroup
from tallyrule.rule.outcome.number import Number
from tallyrule.rule.outcome.ordered import OrderedClasses
from tallyrule.rule.outcome.several import SeveralClasses
from tallyrule.rule.outcome.survival import MAX_HORIZONS, Survival
from tallyrule.rule.outcome.two_classes import Calibration, TwoClasses

__all__ = [
    "MAX_CLASSES",
    "MAX_GROUPS",
    "MAX_HORIZONS",
    "Calibration",
    "Label",
    "Number",
    "OrderedClasses",
    "Outcome",
    "RiskGroup",
    "SeveralClasses",
    "Survival",
    "TwoClasses",
]
