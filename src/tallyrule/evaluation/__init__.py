"""How well a way of learning rules does on samples that it has not seen."""

from tallyrule.evaluation.result import Evaluation
from tallyrule.evaluation.run import evaluate

__all__ = ["Evaluation", "evaluate"]
