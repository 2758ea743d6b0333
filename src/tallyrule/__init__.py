"""Learn rules that a person can work out by hand."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that scoring a saved rule never pays for numba or scikit-learn.
_HOMES = {
    "ChecklistClassifier": "estimators.checklist",
    "ConsensusClassifier": "estimators.consensus",
    "DiscreteLinearClassifier": "estimators.discrete",
    "Evaluation": "evaluation",
    "InputError": "errors",
    "MulticlassScoreClassifier": "estimators.classes",
    "OrdinalScoreClassifier": "estimators.classes",
    "PointScoreClassifier": "estimators.points",
    "Rule": "rule",
    "ScoreRegressor": "estimators.regressor",
    "ScorecardClassifier": "estimators.scorecard",
    "SignatureClassifier": "estimators.signature",
    "SurvivalScore": "estimators.survival",
    "Table": "tables",
    "TallyruleWarning": "errors",
    "Validation": "validation",
    "evaluate": "evaluation",
    "load": "rule",
    "read_table": "tables",
    "recalibrate": "validation",
    "relax": "solver.api",
    "validate": "validation",
}

if TYPE_CHECKING:  # editors and type checkers cannot follow __getattr__
    from tallyrule.errors import InputError as InputError
    from tallyrule.errors import TallyruleWarning as TallyruleWarning
    from tallyrule.estimators.checklist import ChecklistClassifier as ChecklistClassifier
    from tallyrule.estimators.classes import MulticlassScoreClassifier as MulticlassScoreClassifier
    from tallyrule.estimators.classes import OrdinalScoreClassifier as OrdinalScoreClassifier
    from tallyrule.estimators.consensus import ConsensusClassifier as ConsensusClassifier
    from tallyrule.estimators.discrete import DiscreteLinearClassifier as DiscreteLinearClassifier
    from tallyrule.estimators.points import PointScoreClassifier as PointScoreClassifier
    from tallyrule.estimators.regressor import ScoreRegressor as ScoreRegressor
    from tallyrule.estimators.scorecard import ScorecardClassifier as ScorecardClassifier
    from tallyrule.estimators.signature import SignatureClassifier as SignatureClassifier
    from tallyrule.estimators.survival import SurvivalScore as SurvivalScore
    from tallyrule.evaluation import Evaluation as Evaluation
    from tallyrule.evaluation import evaluate as evaluate
    from tallyrule.rule import Rule as Rule
    from tallyrule.rule import load as load
    from tallyrule.solver.api import relax as relax
    from tallyrule.tables import Table as Table
    from tallyrule.tables import read_table as read_table
    from tallyrule.validation import Validation as Validation
    from tallyrule.validation import recalibrate as recalibrate
    from tallyrule.validation import validate as validate
else:
    __all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tallyrule' has no attribute {name!r}")
    return getattr(import_module(f"tallyrule.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
