"""What every outcome offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from tallyrule.errors import InputError

Label = str | bool | int | float
MAX_GROUPS = 10
MAX_CLASSES = 20


@dataclass(frozen=True)
class RiskGroup:
    """The totals from `start` up to the next group's. The first group also takes any below it."""

    name: str
    start: float
    action: str | None = None


class Outcome(ABC):
    """A sample that has no score has NaN for it, and gets NaN or None as every answer."""

    type: ClassVar[str]  # its name in the rule file, and on the command line
    noun: ClassVar[str]  # completes "a rule for ..." in messages
    groups: tuple[RiskGroup, ...] = ()

    @abstractmethod
    def classify(self, scores: np.ndarray) -> np.ndarray:
        """What the rule predicts at each score."""

    @abstractmethod
    def probability(self, scores: np.ndarray) -> np.ndarray:
        """The probabilities at each score. They are NaN if the rule has none."""

    @property
    @abstractmethod
    def has_probabilities(self) -> bool: ...

    @abstractmethod
    def answers(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """The columns that `predict` and every export give, by their headings."""

    @property
    def borders(self) -> tuple[float, ...]:
        """The totals at which the predicted class, grade or risk group changes."""
        return tuple(group.start for group in self.groups[1:])

    def group_of(self, scores: np.ndarray) -> np.ndarray:
        """Each score's position in `groups`, or -1 where there is no score or no group."""
        places = np.searchsorted([group.start for group in self.groups[1:]], scores, side="right")
        return np.where(np.isnan(scores) | (not self.groups), -1, places)


def check_groups(groups: Sequence[RiskGroup]) -> None:
    if len(groups) > MAX_GROUPS:
        raise InputError(f"a rule can have at most {MAX_GROUPS} risk groups")
    if len({group.name for group in groups if group.name.strip()}) < len(groups):
        raise InputError("each risk group needs a name of its own")
    if any(first.start >= second.start for first, second in pairwise(groups)):
        raise InputError("each risk group must start at a higher total than the one before")


def check_classes(classes: Sequence[Label]) -> None:
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"a rule needs from 2 to {MAX_CLASSES} classes")
    if len(classes) > min(len(set(classes)), len(set(map(str, classes)))):
        raise InputError("two of the classes are the same")


def as_array(labels: Sequence[Label]) -> np.ndarray:
    """The labels, each in its own type."""
    return np.array(labels, dtype=None if len(set(map(type, labels))) == 1 else object)


def labels_at(labels: Sequence[Label], places: np.ndarray) -> np.ndarray:
    """The label at each place, and None at -1."""
    return np.array([*labels, None], object)[places] if -1 in places else as_array(labels)[places]


def by_class(prefix: str, classes: Sequence[Label], values: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{prefix}_{name}": values[:, k] for k, name in enumerate(classes)}
