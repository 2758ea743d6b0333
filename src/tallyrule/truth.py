"""What really happened to each sample, for the outcomes other than two classes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from tallyrule.errors import InputError, listing

_EVENT_WORDS = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}
# Numbers are dealt into folds in up to so many strata, of at least so many samples.
_STRATA, _STRATUM = 4, 20


class Truth(ABC):
    """Arrays with an entry for each sample. It is read with its gaps, which `known` leaves out."""

    _arrays: ClassVar[tuple[str, ...]]

    @property
    def columns(self) -> tuple[np.ndarray, ...]:
        return tuple(getattr(self, name) for name in self._arrays)

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: np.ndarray) -> Self:
        """Some of the samples, by position or by a mask."""
        parts = {name: getattr(self, name)[rows] for name in self._arrays}
        return replace(self, **parts)  # type: ignore[type-var]

    def joined(self, parts: Sequence[Self]) -> Self:
        """The samples of all the `parts`, which are like this one."""
        whole = {name: np.concatenate([getattr(p, name) for p in parts]) for name in self._arrays}
        return replace(self, **whole)  # type: ignore[type-var]

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(sum(self.columns, np.zeros(len(self))))

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """Codes from 0 up, which folds should hold in the same proportions."""


@dataclass(frozen=True, eq=False)
class FollowUp(Truth):
    """How long each sample was followed, and 1 if that ended with the event or 0 if censored."""

    _arrays = ("time", "event")

    time: np.ndarray
    event: np.ndarray
    name: str = "event"
    unit: str | None = None

    @classmethod
    def of(cls, y: Any) -> "FollowUp":
        """From a frame with `time` and `event`, or scikit-survival's array of events and times.

        A frame's `attrs` may give the "event" a name, and the "time_unit".
        """
        if isinstance(y, cls):
            return y
        fields = list(getattr(getattr(y, "dtype", None), "names", None) or [])
        if len(fields) == 2:
            time_first = fields[0] == "time" or y.dtype[1].kind == "b"
            event, time = fields[::-1] if time_first else fields
            return cls(_times(y[time]), _events(y[event]), event)
        names = list(y) if isinstance(y, pd.DataFrame | dict) else []
        if names.count("time") != 1 or names.count("event") != 1:
            raise InputError(
                "For survival, y must be a DataFrame with the columns 'time' and 'event', or "
                "scikit-survival's structured array."
            )
        time, event, said = _times(y["time"]), _events(y["event"]), getattr(y, "attrs", {})
        if len(time) != len(event):
            raise InputError(f"There are {len(time):,} times but {len(event):,} events.")
        return cls(time, event, said.get("event", "event"), said.get("time_unit"))

    @property
    def strata(self) -> np.ndarray:
        return self.event.astype(int)


@dataclass(frozen=True, eq=False)
class Classes(Truth):
    """Each sample's position in `classes`, or -1 for none."""

    _arrays = ("codes",)

    codes: np.ndarray
    classes: tuple[Any, ...]
    name: str | None = None

    @classmethod
    def of(
        cls,
        y: Any,
        classes: Sequence[Any] | None = None,
        whose: str = "the order",
        what: str = "labels",
    ) -> Self:
        """Without `classes`, they are those that occur, sorted. `whose` names their source."""
        if isinstance(y, cls):
            return y
        labels = _series(y)
        codes, found = pd.factorize(labels.astype(object), sort=classes is None)
        found = [label.item() if isinstance(label, np.generic) else label for label in found]
        if classes is None:
            return cls(codes, tuple(found), _name(labels))
        exact = {str(label): k for k, label in enumerate(classes)}
        loose = {_spelling(label): k for k, label in enumerate(classes)}
        places = [exact.get(str(label), loose.get(_spelling(label))) for label in found]
        if unknown := [label for label, k in zip(found, places, strict=True) if k is None]:
            raise InputError(
                f"The {what} include {listing(unknown)}, but {whose} has only "
                f"{listing(classes, 10)}."
            )
        return cls(np.array([*places, -1])[codes], tuple(classes), _name(labels))

    @property
    def known(self) -> np.ndarray:
        return self.codes >= 0

    @property
    def strata(self) -> np.ndarray:
        return self.codes


class Grades(Classes):
    """Classes that run from the lowest to the highest."""


@dataclass(frozen=True, eq=False)
class Values(Truth):
    """Each sample's number."""

    _arrays = ("values",)

    values: np.ndarray
    name: str | None = None
    unit: str | None = None

    @classmethod
    def of(cls, y: Any) -> "Values":
        """A Series' `attrs` may give the "unit"."""
        if isinstance(y, cls):
            return y
        column = _series(y)
        return cls(_numbers(column, "outcome"), _name(column), column.attrs.get("unit"))

    @property
    def strata(self) -> np.ndarray:
        count = max(1, min(_STRATA, len(self) // _STRATUM))
        borders = np.quantile(self.values, np.arange(1, count) / count)
        return np.unique(np.searchsorted(borders, self.values), return_inverse=True)[1]


def _series(y: Any) -> pd.Series:
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        return y.iloc[:, 0]
    if isinstance(y, pd.Series):
        return y
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if values.shape[1:] not in ((), (1,)) or not values.ndim or values.dtype.names:
        raise InputError("y must be a 1d array, with one value for each sample.")
    return pd.Series(values.ravel())


def _name(column: pd.Series) -> str | None:
    return column.name if isinstance(column.name, str) else None


def _spelling(label: Any) -> str:
    """Case does not matter, and 2.0 is 2."""
    return str(label).strip().lower().removesuffix(".0")


def _numbers(column: pd.Series, noun: str) -> np.ndarray:
    if column.dtype.kind in "mMc":
        raise InputError(f"The {noun} must be a plain number, such as of days; got {column.dtype}.")
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if (wrong := ~(np.abs(numbers) < 1e100) & column.notna().to_numpy()).any():
        raise InputError(f"The {noun} of {_first(column, wrong)}, which is no finite number.")
    return numbers


def _times(given: Any) -> np.ndarray:
    times = _numbers(column := _series(given), "time")
    if (times < 0).any():
        raise InputError(f"The time of {_first(column, times < 0)}. Times cannot be negative.")
    return times


def _events(given: Any) -> np.ndarray:
    codes, found = pd.factorize(_series(given))
    meanings = [_EVENT_WORDS.get(_spelling(value)) for value in found]
    if None in meanings:
        limit = " Competing risks are not modelled." * (len(found) > 2)
        raise InputError(
            f"The event has the values {listing(sorted(map(str, found)))}. Give 1 for the event, "
            f"and 0 where follow-up ended without it.{limit}"
        )
    return np.array([*meanings, np.nan], dtype=float)[codes]


def _first(column: pd.Series, which: np.ndarray) -> str:
    row = int(which.argmax())
    return f"sample {column.index[row]} is {str(column.iloc[row])!r}"
