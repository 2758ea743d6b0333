"""Learn classifiers that a person can work out by hand."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tallyrule.errors import InputError, TallyruleWarning
    from tallyrule.estimators.checklist import ChecklistClassifier
    from tallyrule.estimators.discrete import DiscreteLinearClassifier
    from tallyrule.estimators.points import PointScoreClassifier
    from tallyrule.estimators.signature import SignatureClassifier
    from tallyrule.evaluation import Evaluation, evaluate
    from tallyrule.rule import Rule, load
    from tallyrule.solver.api import relax
    from tallyrule.tables import Table, read_table

__version__ = "0.1.0"

__all__ = [
    "ChecklistClassifier",
    "DiscreteLinearClassifier",
    "Evaluation",
    "InputError",
    "PointScoreClassifier",
    "Rule",
    "SignatureClassifier",
    "Table",
    "TallyruleWarning",
    "evaluate",
    "load",
    "read_table",
    "relax",
]

# Names load on first use, so that scoring a saved rule never pays for numba or scikit-learn.
_HOMES = {
    "ChecklistClassifier": "estimators.checklist",
    "DiscreteLinearClassifier": "estimators.discrete",
    "Evaluation": "evaluation",
    "InputError": "errors",
    "PointScoreClassifier": "estimators.points",
    "Rule": "rule",
    "SignatureClassifier": "estimators.signature",
    "Table": "tables",
    "TallyruleWarning": "errors",
    "evaluate": "evaluation",
    "load": "rule",
    "read_table": "tables",
    "relax": "solver.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tallyrule' has no attribute {name!r}")
    return getattr(import_module(f"tallyrule.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
