"""Each class has a total of its own, over the same terms."""

from dataclasses import dataclass

import numpy as np

from tallyrule.errors import InputError
from tallyrule.rule.outcome.base import Label, Outcome, by_class, check_classes, labels_at

# Totals are compared at so many decimals, so that the order of a sum cannot decide a tie.
TIE_DECIMALS = 9


@dataclass(frozen=True)
class SeveralClasses(Outcome):
    """The highest total wins, and of equal ones the class that is listed first.

    A class's total is its start plus each term's value times its `points` for that class. The
    terms' own points are all 1. Probabilities are in proportion to `exp(slope × total)`.
    """

    type = "multiclass"
    noun = "several classes"

    classes: tuple[Label, ...]
    points: tuple[tuple[int, ...], ...]  # terms × classes
    starts: tuple[float, ...]
    slope: float | None = None
    name: str = "class"

    def __post_init__(self) -> None:
        check_classes(self.classes)
        if any(len(row) != len(self.classes) for row in (self.starts, *self.points)):
            raise InputError("the start and each term need one number for each class")
        if not all(map(any, self.points)):
            raise InputError("each term must give points to some class")

    @property
    def has_probabilities(self) -> bool:
        return self.slope is not None

    def places(self, scores: np.ndarray) -> np.ndarray:
        """Of samples × classes: the winner's position, or -1 where there is no score."""
        behind = np.round(scores.max(axis=1, keepdims=True) - scores, TIE_DECIMALS)
        return np.where(np.isnan(scores).any(axis=1), -1, behind.argmin(axis=1))

    def classify(self, scores: np.ndarray) -> np.ndarray:
        return labels_at(self.classes, self.places(scores))

    def probability(self, scores: np.ndarray) -> np.ndarray:
        """Samples × classes."""
        if self.slope is None:
            return np.full(scores.shape, np.nan)
        odds = np.exp(self.slope * (scores - scores.max(axis=1, keepdims=True)))
        return odds / odds.sum(axis=1, keepdims=True)

    def answers(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {
            **by_class("score", self.classes, scores),
            "prediction": self.classify(scores),
            **by_class("probability", self.classes, self.probability(scores)),
        }
