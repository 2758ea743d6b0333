"""Tell the two kinds of result apart, without importing `evaluation` and so the solvers."""

from typing import TYPE_CHECKING, TypeGuard

from tallyrule.errors import InputError
from tallyrule.validation import Validation
from tallyrule.validation.performance import Performance

if TYPE_CHECKING:
    from tallyrule.evaluation import Evaluation


def is_evaluation(result: object) -> TypeGuard["Evaluation"]:
    return isinstance(result, Performance) and not isinstance(result, Validation)


def check_result(result: object, user: str) -> None:
    if not isinstance(result, Performance):
        raise InputError(
            f"{user} needs what evaluate or validate returns; got {type(result).__name__}."
        )


def check_evaluation(result: object, user: str) -> None:
    if not is_evaluation(result):
        raise InputError(
            f"{user} shows how a rule was learned, so it needs what evaluate returns; got "
            f"{type(result).__name__}."
        )
