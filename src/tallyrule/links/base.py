"""What every link offers."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tallyrule.decimals import significant, simplest
from tallyrule.errors import InputError, counted, listing
from tallyrule.rule.evidence import Figures
from tallyrule.rule.outcome import MAX_CLASSES, Outcome
from tallyrule.solver.likelihoods import Likelihood
from tallyrule.truth import Classes

# Constants are shortened until the linear predictor moves by this much.
TOLERANCE = 0.002
# In log odds per standard deviation of the score. Even a rule with no signal keeps this much,
# so that its probability still rises with its score.
LEAST_SLOPE = 0.1


@dataclass(frozen=True, eq=False)
class Link(ABC):
    """Samples whose outcomes are all known. Their scores are an array with a row for each."""

    ranking: ClassVar[str] = "concordance"  # the name of what `ranked` measures
    least_slope: ClassVar[float] = LEAST_SLOPE

    truth: Any
    counts: np.ndarray

    @abstractmethod
    def check(self, fewest: int = 1) -> None:
        """Refuse outcomes that nothing can be fitted to. A class needs the `fewest` samples."""

    @property
    @abstractmethod
    def likelihood(self) -> Likelihood: ...

    @property
    def likelihoods(self) -> list[Likelihood]:
        """What the terms are chosen by: one for each total."""
        return [self.likelihood]

    @property
    def information(self) -> float:
        return min(likelihood.information for likelihood in self.likelihoods)

    def slope(self, scores: np.ndarray, ridge: float = 1e-6) -> float:
        return self.likelihood.slope(scores, ridge)

    @abstractmethod
    def fitted(self, scores: np.ndarray, slope: float, whole: bool, like: Any = None) -> Outcome:
        """The outcome with this slope. It keeps the words and decisions of the one it is `like`."""

    @abstractmethod
    def ranked(self, scores: np.ndarray) -> float:
        """How well the scores order the samples."""

    @abstractmethod
    def figures(self, outcome: Any, scores: np.ndarray) -> Figures: ...

    def centred(self, scores: np.ndarray) -> tuple[np.ndarray, float]:
        """The scores' mean and their standard deviation, which is 0 if they are constant."""
        mean = np.average(scores, axis=0, weights=self.counts)
        variance = np.average((scores - mean) ** 2, axis=0, weights=self.counts).mean()
        return mean, math.sqrt(variance) * bool(variance > 1e-24 * np.max(mean**2))

    def _figures(self, counts: Any, **measures: float) -> Figures:
        known = {name: tidy(value) for name, value in measures.items() if math.isfinite(value)}
        return Figures(tidy(self.counts.sum()), tuple(map(tidy, counts)), known)


class ClassLink(Link):
    truth: Classes

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.truth.codes, self.counts, len(self.truth.classes))

    def check(self, fewest: int = 1) -> None:
        classes, sizes = self.truth.classes, self.sizes
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"There are {len(classes):,} classes, and the limit is {MAX_CLASSES}. If they are "
                "measurements, learn a score for a number (ScoreRegressor, --outcome continuous)."
            )
        if np.count_nonzero(sizes) < 2:
            only = classes[int(sizes.argmax())]
            raise InputError(f"There is only one class, {str(only)!r}; a rule needs at least two.")
        if rare := [name for name, size in zip(classes, sizes, strict=True) if not size]:
            raise InputError(f"No sample is of the class {listing(rare)}. Each class needs some.")
        if rare := [
            name for name, size in zip(classes, sizes, strict=True) if size <= (fewest - 1) * 1.001
        ]:
            raise InputError(
                f"There is only {counted(fewest - 1, 'sample')} of {listing(rare)}, which is too "
                "few to learn from. Merge such a class with another, or leave it out."
            )


def shortened(value: float, slope: float) -> float:
    """The simplest score that means about the same."""
    return simplest(value - TOLERANCE / slope, value + TOLERANCE / slope)


def tidy(value: float) -> float:
    return significant(value, 10)
