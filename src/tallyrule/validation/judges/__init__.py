"""All that `validate` and `evaluate` do differently for each outcome."""

from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Number, OrderedClasses, SeveralClasses, Survival, TwoClasses
from tallyrule.validation.judges.base import Judge
from tallyrule.validation.judges.classes import OrderedJudge, SeveralJudge
from tallyrule.validation.judges.number import NumberJudge
from tallyrule.validation.judges.survival import SurvivalJudge
from tallyrule.validation.judges.two_classes import TwoClassesJudge

__all__ = ["Judge", "judge_of"]

_JUDGES: dict[type, type[Judge]] = {
    TwoClasses: TwoClassesJudge,
    Survival: SurvivalJudge,
    OrderedClasses: OrderedJudge,
    SeveralClasses: SeveralJudge,
    Number: NumberJudge,
}


def judge_of(rule: Rule) -> Judge:
    return _JUDGES[type(rule.outcome)](rule)
