"""The total stands for a number."""

from dataclasses import dataclass

import numpy as np

from tallyrule.errors import InputError
from tallyrule.rule.outcome.base import Outcome


@dataclass(frozen=True)
class Number(Outcome):
    """The prediction is `intercept + slope × score`."""

    type = "continuous"
    noun = "a number"

    intercept: float
    slope: float
    name: str = "value"
    unit: str | None = None

    @property
    def has_probabilities(self) -> bool:
        return False

    def classify(self, scores: np.ndarray) -> np.ndarray:
        return self.intercept + self.slope * scores

    def probability(self, scores: np.ndarray) -> np.ndarray:
        raise InputError("A rule for a number has no probabilities. Use `predict`.")

    def answers(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {"score": scores, "prediction": self.classify(scores)}
