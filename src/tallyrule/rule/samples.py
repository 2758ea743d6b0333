"""One view of the containers that samples come in, shared by training and scoring."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.censoring import bounds_in
from tallyrule.errors import InputError, did_you_mean
from tallyrule.frames import Declared


def level_text(value: object) -> str:
    """A category's name, the same whether a code was read as `2`, `2.0` or `" 2"`."""
    if isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, Real) and float(value).is_integer():
        return str(int(value))  # type: ignore[call-overload]
    text = str(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


def number_in(text: str) -> float | None:
    """The finite number that `text` spells, if it spells one."""
    try:
        return number if math.isfinite(number := float(text)) and "_" not in text else None
    except ValueError:
        return None


def as_frame(data: Any) -> pd.DataFrame | None:
    """`data` as a DataFrame if it has column names, else None."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return pd.DataFrame([data.to_numpy()], columns=data.index, index=[data.name or 0])
    if isinstance(data, Mapping) and not hasattr(data, "tocsr"):
        single = all(np.ndim(value) == 0 for value in data.values())
        return pd.DataFrame([data] if single else data)
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        return pd.DataFrame(data)
    if hasattr(data, "columns") and hasattr(data, "to_pandas"):
        return data.to_pandas()
    return None


class Samples:
    """Rows of named columns. An array's columns are called `x0`, `x1`, ... unless named here."""

    def __init__(self, data: Any, names: Sequence[str] | None = None) -> None:
        self._levels: dict[str, tuple[np.ndarray, list[str]]] = {}
        self._bounds: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self._columns: dict[str, pd.Series] = {}
        frame = as_frame(data)
        self.declared = Declared.of(frame)
        if frame is not None:
            self.data, self.ids = frame, frame.index
            self.names = list(names or map(str, frame.columns.tolist()))
            return
        self.data = data.tocsc() if hasattr(data, "tocsc") else np.atleast_2d(data)
        if self.data.ndim != 2:
            raise InputError(f"Expected a table of samples; got {self.data.ndim} dimensions.")
        self.ids = pd.RangeIndex(self.data.shape[0])
        self.names = list(names or (f"x{j}" for j in range(self.data.shape[1])))

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, name: str) -> bool:
        return name in self._positions

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def repeated_names(self) -> set[str]:
        if len(self._positions) == len(self.names):
            return set()
        return {name for name, count in Counter(self.names).items() if count > 1}

    @cached_property
    def dtypes(self) -> list[Any]:
        if isinstance(self.data, pd.DataFrame):
            return self.data.dtypes.tolist()
        return [self.data.dtype] * len(self.names)

    def position(self, name: str) -> int:
        if name not in self:
            raise InputError(f"There is no column {name!r}.{did_you_mean(name, self.names)}")
        if name in self.repeated_names:
            raise InputError(f"Several columns are named {name!r}. Rename or remove the others.")
        return self._positions[name]

    def take(self, rows: np.ndarray) -> "Samples":
        by_position = self.data.iloc if isinstance(self.data, pd.DataFrame) else self.data
        return Samples(by_position[rows], self.names)

    def renamed(self, names: Mapping[str, str]) -> "Samples":
        samples = Samples(self.data, [names.get(name, name) for name in self.names])
        samples.ids = self.ids
        return samples

    def selection(self, columns: Mapping[str, pd.Series], changed: Collection[str]) -> "Samples":
        """These samples with the given columns. Those that are not `changed` keep their codes."""
        arrays = {name: column.array for name, column in columns.items()}
        samples = Samples(pd.DataFrame(arrays, index=self.ids, copy=False))
        samples._columns = dict(columns)
        samples._levels = {name: self._levels[name] for name in self._levels.keys() - changed}
        return samples

    def cell(self, name: str, row: int) -> str:
        """Where a cell is, in words for a message."""
        sample = self.ids[row]
        place = f"sample {sample!r}" if isinstance(sample, str) else f"row {sample}"
        return f"Column {name!r}, {place}"

    def column(self, name: str) -> pd.Series:
        if name in self._columns:
            return self._columns[name]
        position = self.position(name)
        if isinstance(self.data, pd.DataFrame):
            column = self.data[self.data.columns[position]]
            if isinstance(column.dtype, pd.SparseDtype):
                return column.sparse.to_dense()
            return self._columns.setdefault(name, column)  # pandas is slow to hand one out
        if isinstance(self.data, np.ndarray):
            return pd.Series(self.data[:, position], copy=False)
        return pd.Series(self.data[:, [position]].toarray().ravel(), copy=False)

    def numbers(self, name: str, *, as_written: bool = False) -> np.ndarray:
        """A column as float64, with NaN for gaps. Text and infinity are errors.

        A censored value stands at its limit here. See also `bounds` and `exact`.
        `as_written` reads float32 as the decimals that it prints as, so that 0.1 is not above 0.1.
        """
        column = self.column(name)
        if column.dtype.kind in "biuf":
            # A column of a table stored by rows is slow to walk, so it is walked only once.
            values = np.ascontiguousarray(_floats(column, [column.dtype], np.float64))
            if as_written and column.dtype.kind == "f" and column.dtype.itemsize == 4:
                distinct, inverse = np.unique(values.astype(np.float32), return_inverse=True)
                values = distinct.astype(str).astype(np.float64)[inverse]
        else:
            low, high = self._parsed(name)
            values = np.where(np.isinf(low), high, low)
        if np.isinf(values).any():
            row = int(np.isinf(values).argmax())
            raise InputError(f"{self.cell(name, row)} is infinity, where a number is needed.")
        return values

    def bounds(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that each value can be. They differ only if it is censored."""
        numbers = self.numbers(name, as_written=True)
        return (numbers, numbers) if self._is_numeric(name) else self._parsed(name)

    def censored(self, name: str) -> np.ndarray:
        """Which values are known only by a limit, such as `<0.01`."""
        if self._is_numeric(name):
            return np.zeros(len(self), dtype=bool)
        codes, levels = self.levels(name)
        return np.array([*(bounds_in(level) is not None for level in levels), False])[codes]

    def exact(self, name: str) -> np.ndarray:
        """Like `numbers`, for arithmetic, in which a censored value is an error."""
        if (censored := self.censored(name)).any():
            row = int(censored.argmax())
            raise InputError(
                f"{self.cell(name, row)} holds {self.column(name).iloc[row]!r}, where an exact "
                "number is needed. Put one in its place. Only cuts, as in checklists and point "
                "scores, can use a censored value."
            )
        return self.numbers(name)

    def _is_numeric(self, name: str) -> bool:
        return self.dtypes[self.position(name)].kind in "biuf"

    def _parsed(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        if name not in self._bounds:
            codes, distinct = pd.factorize(self.column(name).astype(object))
            parsed = np.full((2, len(distinct) + 1), np.nan)  # code -1, a gap, picks the last
            for code, value in enumerate(distinct):
                try:
                    text = str(value).strip()
                    parsed[:, code] = bounds_in(text) or (float(value) if text else np.nan)
                except (TypeError, ValueError):
                    place = self.cell(name, int((codes == code).argmax()))
                    raise InputError(
                        f"{place} holds {value!r}, where a number is needed."
                    ) from None
            self._bounds[name] = parsed[0, codes], parsed[1, codes]
        return self._bounds[name]

    def gaps(self, name: str) -> np.ndarray:
        column = self.column(name)
        return column.isna().to_numpy() if column.dtype.kind in "biuf" else self.levels(name)[0] < 0

    def is_complete(self, name: str) -> bool:
        """Whether no value is missing or censored."""
        return not (self.gaps(name) | self.censored(name)).any()

    def levels(self, name: str) -> tuple[np.ndarray, list[str]]:
        """A column as codes into its sorted category names. A gap has the code -1."""
        if name not in self._levels:
            self._levels[name] = self._coded(self.column(name))
        return self._levels[name]

    @staticmethod
    def _coded(column: pd.Series) -> tuple[np.ndarray, list[str]]:
        try:
            codes, distinct = pd.factorize(column)
        except TypeError:  # cells such as lists cannot be hashed
            codes, distinct = pd.factorize(column.map(str, na_action="ignore"))
        if (
            column.dtype.kind == "f" and column.dtype.itemsize == 4
        ):  # as the decimals that it prints as
            distinct = np.asarray(distinct, np.float32).astype(str).astype(np.float64)
        texts = [level_text(value) for value in distinct.tolist()]
        levels = sorted(set(texts) - {""})
        code_of = {level: code for code, level in enumerate(levels)}
        return np.array([code_of.get(text, -1) for text in [*texts, ""]])[codes], levels

    def matrix(self, names: Sequence[str] | None = None) -> Any:
        """Columns (by default all) as one float array, which is sparse if the samples are.

        A censored value is a gap there.
        """
        data, each_dtype = self.data, self.dtypes
        if names is not None and list(names) != self.names:
            positions = [self.position(name) for name in names]
            data = data.iloc[:, positions] if isinstance(data, pd.DataFrame) else data[:, positions]
            each_dtype = [each_dtype[position] for position in positions]
        dtypes = set({id(dtype): dtype for dtype in each_dtype}.values())  # hashing each is slow
        if any(dtype.kind not in "biuf" for dtype in dtypes):
            bounds = map(self.bounds, names or self.names)
            return np.column_stack([np.where(low < high, np.nan, low) for low, high in bounds])
        dtype = np.float32 if dtypes == {np.dtype(np.float32)} else np.float64
        if not isinstance(data, pd.DataFrame):
            return data.astype(dtype, copy=False)
        if dtypes and all(isinstance(d, pd.SparseDtype) and d.fill_value == 0 for d in dtypes):
            return data.sparse.to_coo().tocsc().astype(dtype, copy=False)
        return _floats(data, dtypes, dtype)


def as_samples(data: Any) -> Samples:
    if isinstance(data, list | tuple) and as_frame(data) is None:
        data = np.array(data, dtype=object)  # or NumPy would turn numbers beside text into text
    return data if isinstance(data, Samples) else Samples(data)


def _floats(data: pd.Series | pd.DataFrame, dtypes: Iterable[Any], dtype: type) -> np.ndarray:
    """Only pandas' own types have gaps other than NaN, and looking for them takes time."""
    if all(isinstance(each, np.dtype) for each in dtypes):
        return data.to_numpy(dtype=dtype)
    return data.to_numpy(dtype=dtype, na_value=np.nan)
