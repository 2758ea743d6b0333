"""The total rises with the grade."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tallyrule.errors import InputError
from tallyrule.rule.outcome.base import Label, Outcome, by_class, check_classes, labels_at


@dataclass(frozen=True)
class OrderedClasses(Outcome):
    """A total gets the class above the last of the `cuts` that it reaches.

    Equal cuts pass over a class. The probability of being above the class `k` is
    `1 / (1 + exp(-slope × (score - midpoints[k])))`, which is the proportional odds model.
    """

    type = "ordinal"
    noun = "ordered classes"

    classes: tuple[Label, ...]  # from the lowest
    cuts: tuple[float, ...]
    slope: float | None = None
    midpoints: tuple[float, ...] = ()
    name: str = "grade"

    def __post_init__(self) -> None:
        check_classes(self.classes)
        borders = len(self.classes) - 1
        if len(self.cuts) != borders:
            raise InputError("there must be one cut between each class and the next")
        if len(self.midpoints) != borders * (self.slope is not None):
            raise InputError("probabilities need a slope, and a midpoint for each cut")
        if any(a > b for values in (self.cuts, self.midpoints) for a, b in pairwise(values)):
            raise InputError("cuts and midpoints cannot fall from one class to the next")

    @property
    def has_probabilities(self) -> bool:
        return self.slope is not None

    @property
    def borders(self) -> tuple[float, ...]:
        return self.cuts

    def places(self, scores: np.ndarray) -> np.ndarray:
        """Each score's position in `classes`, or -1 where there is no score."""
        return np.where(np.isnan(scores), -1, np.searchsorted(self.cuts, scores, side="right"))

    def classify(self, scores: np.ndarray) -> np.ndarray:
        return labels_at(self.classes, self.places(scores))

    def probability(self, scores: np.ndarray) -> np.ndarray:
        """Samples × classes."""
        if self.slope is None:
            return np.full((len(scores), len(self.classes)), np.nan)
        from scipy import special  # slow to import, and no other rule needs it to predict

        above = special.expit(self.slope * np.subtract.outer(scores, self.midpoints))
        return 0.0 - np.diff(above, axis=1, prepend=1, append=0)

    def answers(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        probabilities = by_class("probability", self.classes, self.probability(scores))
        return {"score": scores, "prediction": self.classify(scores), **probabilities}
