"""Training samples with their classes, weights and groups."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from tallyrule.errors import InputError, listing
from tallyrule.frames import group_codes
from tallyrule.learning.adjustment import Confounders
from tallyrule.rule.outcome import Label
from tallyrule.rule.samples import Samples
from tallyrule.solver.api import checked_weights, first_non_finite, generator
from tallyrule.solver.problem import sample_size


@dataclass(frozen=True, eq=False)
class Rows(ABC):
    """Training samples, whatever their outcome. Those with the same `y` and values are merged."""

    samples: Samples
    y: np.ndarray
    weight: np.ndarray
    groups: np.ndarray | None
    confounders: Confounders | None = field(default=None, kw_only=True)
    # How many samples it stands for, if adjusted weights hide that.
    size: float | None = field(default=None, kw_only=True)

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """Codes from 0 up, which each fold should hold in the same proportions."""

    @property
    @abstractmethod
    def sides(self) -> np.ndarray:
        """±1: the outcome split in two."""

    def take(self, rows: np.ndarray) -> Self:
        groups = None if self.groups is None else self.groups[rows]
        confounders = self.confounders and self.confounders.take(rows)
        part = replace(self, y=self.y[rows], weight=self.weight[rows], groups=groups)
        return replace(part, samples=self.samples.take(rows), confounders=confounders)

    def reweighted(self, weight: np.ndarray) -> Self:
        """With new weights, and without the samples whose weight is zero."""
        size = self.size and self.size * weight.sum() / self.weight.sum()
        changed = replace(self, weight=weight, size=size)
        return changed if weight.all() else changed.take(np.flatnonzero(weight))


R = TypeVar("R", bound=Rows)


@dataclass(frozen=True, eq=False)
class Labelled(Rows):
    """The solver sees the classes in sorted order, so the choice of `positive` cannot sway it."""

    classes: np.ndarray  # y is -1 for the first, and +1 for the second
    orientation: int  # the value of y that the rule calls positive

    @classmethod
    def checked(
        cls,
        samples: Samples,
        labels: np.ndarray,
        positive: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        confounders: Confounders | None = None,
    ) -> "Labelled":
        check_table(samples)
        codes, classes = _class_codes(labels, samples)
        if groups is not None:
            groups = group_codes(groups, len(samples))[0]
        weight = checked_weights(sample_weight, len(samples))
        data = cls(samples, 2.0 * codes - 1, weight, groups, classes, _side_of(positive, classes))
        data = replace(data, confounders=confounders).reweighted(weight)
        if data.y.min() == data.y.max():
            raise InputError("Only one class has samples with a weight above zero.")
        if np.bincount(data.y > 0, data.weight).min() < 1e-12 * data.weight.sum():
            raise InputError("Each class must hold at least 1e-12 of the total sample weight.")
        return data

    @property
    def class_names(self) -> list[Label]:
        """The positive class and the negative one, as values that JSON can hold."""
        return list(map(plain_label, self.classes))[:: -self.orientation]

    @property
    def strata(self) -> np.ndarray:
        return (self.y > 0).astype(int)

    @property
    def sides(self) -> np.ndarray:
        return self.y

    @property
    def rarer(self) -> float:
        """How many samples the smaller class has."""
        share = np.bincount(self.y > 0, self.weight).min() / self.weight.sum()
        return float(share * sample_size(self.weight))

    def adjusted(self) -> "Labelled":
        """The samples as they count toward the choice of terms: under overlap weights, if any."""
        if self.confounders is None:
            return self
        overlap = self.confounders.overlap_weights(self.y > 0, self.weight)
        weight = self.weight * overlap
        # Kish's effective sample size. It is rounded so that the order of its sums cannot matter.
        kept = weight.sum() ** 2 / (weight @ overlap) / self.weight.sum()
        size = max(round(kept * sample_size(self.weight), 3), 2.0)
        return replace(self, weight=weight, confounders=None, size=size)


def plain_label(label: Any) -> Label:
    """As a value that JSON can hold."""
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, Label) else str(label)


def check_table(samples: Samples) -> None:
    if not len(samples) or not samples.names:
        raise InputError("No usable column or sample: the table is empty.")
    if samples.repeated_names:
        samples.position(min(samples.repeated_names))  # raises, naming the column


def _class_codes(labels: np.ndarray, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    if len(labels) != len(samples):
        raise InputError(f"There are {len(samples):,} samples but {len(labels):,} labels.")
    codes, classes = pd.factorize(labels, sort=True)
    if codes.min() < 0:
        raise InputError(f"The label of sample {samples.ids[codes.argmin()]} is missing (NaN).")
    if len(classes) == 1:
        raise InputError(f"There is only one class, {listing(classes)}; a rule needs two.")
    if len(classes) > 2:
        continuous = classes.dtype.kind == "f" and (classes != np.rint(classes)).any()
        raise InputError(
            f"Only binary classification is supported. There are {len(classes):,} "
            f"{'continuous values' if continuous else 'classes'}: {listing(classes)}. "
            "Keep two of them, set one against the rest, or use "
            + ("ScoreRegressor." if continuous else "MulticlassScoreClassifier.")
        )
    return codes, np.asarray(classes, dtype=labels.dtype)


def _side_of(positive: Any, classes: np.ndarray) -> int:
    if positive is None:
        return 1
    for side, known in zip((-1, 1), classes.tolist(), strict=True):
        if positive == known or str(positive) == str(known):
            return side
    raise InputError(f"positive is {positive!r}, but the classes are {listing(classes)}.")


def finite_matrix(samples: Samples, names: list[str]) -> Any:
    """The named columns as floats. A cell that holds no finite number is an error that names it."""
    X = samples.matrix(names)
    if cell := first_non_finite(X):
        row, column, fault = cell
        samples.exact(names[column])  # a censored value has its own message
        raise InputError(
            f"{samples.cell(names[column], row)} is {fault}, where a number is needed. Fill it in "
            "or leave the column out. Checklists, point scores and covariates can have gaps."
        )
    return X


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return int(generator(random_state).integers(2**31))
