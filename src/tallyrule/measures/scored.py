"""What a rule said of some samples, beside the truth, whatever the outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from tallyrule.errors import InputError
from tallyrule.measures.estimates import Estimate, Reason, Statistic, Undefined, sum_of_squares
from tallyrule.measures.intervals import Z, student

Measure = Callable[[Any], Statistic]

LEAST_RISK = 1e-15  # stands in for a probability of 0, whose log is infinite


@dataclass(frozen=True, eq=False)
class Scored(ABC):
    """Arrays with an entry, or a row, for each sample. Each outcome has a subclass.

    Only cross-validation sets `folds` and `repeats`. Each fold was scored by a rule of its own, so
    scores are ranked within folds, and each sample occurs `repeats` times.
    """

    _arrays: ClassVar[dict[str, type | None]] = {
        "score": float,
        "probability": float,
        "called": None,
        "groups": None,
        "folds": int,
    }

    truth: Any  # an array, or a `Truth`
    score: np.ndarray  # rises with the risk, the grade or the number
    probability: np.ndarray | None
    called: np.ndarray  # what the rule made of the score
    groups: np.ndarray | None = None  # any labels; samples that share one are not independent
    folds: np.ndarray | None = None  # codes from 0 up
    repeats: int = 1

    def __post_init__(self) -> None:
        for name, array in self._given().items():
            object.__setattr__(self, name, np.asarray(array, self._arrays[name]))
            if np.shape(array)[:1] != (len(self),):
                raise InputError(f"{name} must have one entry for each of {len(self):,} samples.")
        if np.isnan(self.score).any():
            raise InputError("Some scores are missing. Leave those samples out first.")
        if self.groups is not None and pd.isna(self.groups).any():
            raise InputError("Some samples have no group. Give each of them one of its own.")

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def strata(self) -> np.ndarray:
        """Codes from 0 up, which samples of like outcomes share."""
        return self.truth.strata

    @property
    @abstractmethod
    def counts(self) -> tuple[int, ...]:
        """Of the events or of each class, as a rule's figures have them."""

    @property
    @abstractmethod
    def rarer(self) -> int:
        """The count that limits what the samples can show, such as that of the smaller class."""

    @classmethod
    def joined(cls, parts: Sequence["Scored"], **fields: Any) -> Any:
        """One after the other. The whole has probabilities only if every part has."""
        for name in ("score", "probability", "called"):
            arrays = [getattr(part, name) for part in parts]
            fields[name] = None if any(a is None for a in arrays) else np.concatenate(arrays)
        truth = [part.truth for part in parts]
        whole = (
            np.concatenate(truth) if isinstance(truth[0], np.ndarray) else truth[0].joined(truth)
        )
        return replace(parts[0], truth=whole, **fields)

    def take(self, rows: np.ndarray) -> Self:
        """Some of the samples, by position or by a mask."""
        rows = np.arange(len(self))[rows]
        parts: dict[str, Any] = {name: array[rows] for name, array in self._given().items()}
        return replace(self, **{"truth": self.truth.take(rows), **parts})

    def at(self, horizons: Sequence[float]) -> Self:
        """The predictions for these horizons, which only survival has."""
        return self

    def rescored(self, score: np.ndarray) -> Self:
        """Other scores for the same samples, of which only the leading measure means anything."""
        return replace(self, score=score)

    def shares_truth_with(self, other: "Scored") -> bool:
        ours, theirs = (getattr(each.truth, "columns", each.truth) for each in (self, other))
        return np.array_equal(ours, theirs)

    def risks(self) -> np.ndarray:
        """The probabilities, for a measure that cannot do without them."""
        if self.probability is None:
            raise Undefined(Reason.NO_PROBABILITIES)
        if not len(self):
            raise Undefined(Reason.NO_SAMPLES)
        return self.probability

    @cached_property
    def group_codes(self) -> np.ndarray | None:
        return None if self.groups is None else pd.factorize(self.groups)[0]

    def weights(self, among: np.ndarray, otherwise: Reason, pooled: bool = False) -> np.ndarray:
        """Weights that average over the samples `among`: within folds first, unless `pooled`.

        `among` is a mask, or holds weights of its own.
        """
        if not among.any():
            raise Undefined(otherwise if len(self) else Reason.NO_SAMPLES)
        if self.folds is None or pooled:
            return among * (1 / among.sum())
        sizes = np.bincount(self.folds, among)
        return among / (np.where(sizes, sizes, 1) * np.count_nonzero(sizes))[self.folds]

    def mean(self, values: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean over all samples, within folds first, and each sample's influence on it."""
        return weighted_mean(values, self.weights(np.ones(len(self), bool), Reason.NO_SAMPLES))

    def within_folds(
        self, measure: Callable[[np.ndarray], tuple[float, np.ndarray] | None], otherwise: Reason
    ) -> tuple[float, np.ndarray]:
        """The mean of a `measure` of each fold's rows that has one, and the samples' influences."""
        found = [(rows, *result) for rows in self.rows_by_fold() if (result := measure(rows))]
        if not found:
            raise Undefined(otherwise if len(self) else Reason.NO_SAMPLES)
        mean, influence = float(np.mean([value for _, value, _ in found])), np.zeros(len(self))
        for rows, value, own in found:
            influence[rows] = (own + (value - mean) / len(rows)) / len(found)
        return mean, influence

    def design_effect(self, influence: np.ndarray) -> float:
        """How many of these samples tell as much as an independent one does. It is at least 1."""
        codes = self.group_codes
        if codes is None or not len(self) or codes.max() + 1 == len(self):
            return self.repeats
        independent = sum_of_squares(influence)
        n_groups = np.count_nonzero(np.bincount(codes, influence != 0)) / self.repeats
        if n_groups < 2 or independent < 1e-24:
            # Nothing shows how alike a group's samples are, so those of one class count as one.
            sizes = np.bincount((self.strata.max() + 1) * codes + self.strata)
            return self.repeats * sum_of_squares(sizes) / len(self)
        clustered = sum_of_squares(np.bincount(codes, influence)) * n_groups / (n_groups - 1)
        # A variance from few groups is itself uncertain, for which Student's t allows.
        return self.repeats * max(clustered / independent * (student(n_groups - 1) / Z) ** 2, 1)

    def estimate(self, measure: Measure) -> Estimate:
        """Any measure, with the interval of a rule that was fixed before these samples came."""
        try:
            statistic = measure(self)
        except Undefined as undefined:
            return Estimate.undefined(undefined.reason)
        return Estimate(statistic.value, *statistic.ends(self.design_effect(statistic.influence)))

    def rows_by_fold(self) -> Iterator[np.ndarray]:
        folds = np.zeros(len(self), int) if self.folds is None else self.folds
        parts = np.split(np.argsort(folds, kind="stable"), np.cumsum(np.bincount(folds)))
        return (rows for rows in parts if len(rows))

    def _given(self) -> dict[str, np.ndarray]:
        return {name: array for name in self._arrays if (array := getattr(self, name)) is not None}


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean under weights that add up to 1, and each sample's influence on it."""
    # Dividing by the weights' own sum makes a share of all the samples exactly 1.
    mean = float((weights * values).sum() / weights.sum())
    return mean, weights * (values - mean)


def effective_size(weights: np.ndarray) -> float:
    """How many samples of equal weight would give as precise a mean."""
    return 1 / sum_of_squares(weights)
