"""The total tells two classes apart."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tallyrule.errors import InputError
from tallyrule.rule.outcome.base import Label, Outcome, RiskGroup, as_array, check_groups
from tallyrule.rule.schema import Source


@dataclass(frozen=True)
class Calibration:
    """The map `probability = 1 / (1 + exp(-slope × (score - midpoint)))`."""

    slope: float
    midpoint: float
    source: Source = "given"

    def probability(self, scores: Any) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # a sample without a score has no probability
            return np.exp(-np.logaddexp(0, -self.slope * (np.asarray(scores) - self.midpoint)))

    def score_at(self, probability: float) -> float:
        return self.midpoint + math.log(probability / (1 - probability)) / self.slope


@dataclass(frozen=True)
class TwoClasses(Outcome):
    """A total of at least `threshold` means `positive`, and a lower one `negative`."""

    type = "binary"
    noun = "two classes"

    positive: Label
    negative: Label
    threshold: float
    calibration: Calibration | None = None
    groups: tuple[RiskGroup, ...] = ()

    def __post_init__(self) -> None:
        if self.positive == self.negative or str(self.positive) == str(self.negative):
            raise InputError("the two classes are the same")
        check_groups(self.groups)

    @property
    def classes(self) -> np.ndarray:
        """The negative class and the positive one, each in its own type."""
        return as_array([self.negative, self.positive])

    @property
    def has_probabilities(self) -> bool:
        return self.calibration is not None

    @property
    def borders(self) -> tuple[float, ...]:
        return (self.threshold,)

    def classify(self, scores: np.ndarray) -> np.ndarray:
        """The class that goes with each score, or None where there is no score."""
        classes = self.classes[(scores >= self.threshold).astype(int)]
        unscored = np.isnan(scores)
        return np.where(unscored, np.array(None), classes) if unscored.any() else classes

    def probability(self, scores: np.ndarray) -> np.ndarray:
        """The probability of `positive` at each score, or NaN if the rule has none."""
        if self.calibration is None:
            return np.full(len(scores), np.nan)
        return self.calibration.probability(scores)

    def answers(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        probability, prediction = self.probability(scores), self.classify(scores)
        return {"score": scores, "probability": probability, "prediction": prediction}
