"""Which weight vectors are allowed, as data that every stage reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tallyrule.solver.runtime import kernel


class Quota(NamedTuple):
    """Between `least` and `most` of these columns are used."""

    columns: np.ndarray
    least: int
    most: int


class Trends(NamedTuple):
    """Monotonicity: terms cut from one input must all move the score the same way as it rises."""

    source: np.ndarray  # each column's input
    direction: np.ndarray  # +1 or -1 if the column rises or falls with it; 0 if exempt


class _Flat(NamedTuple):
    """`Limits` as kernels can read them. Searches consult them thousands of times."""

    room: int
    balanced: bool
    lower: np.ndarray
    upper: np.ndarray
    starts: np.ndarray  # with the next, as in `Limits.quotas_by_column`
    quotas: np.ndarray
    least: np.ndarray
    most: np.ndarray
    source: np.ndarray  # with the next, as in `Trends`
    direction: np.ndarray


@dataclass(frozen=True, eq=False)
class Limits:
    lower: np.ndarray  # each column's smallest and largest whole weight; 0 lies between them
    upper: np.ndarray
    max_terms: int | None = None
    quotas: tuple[Quota, ...] = ()
    balanced: bool = False  # the weights add up to zero
    trends: Trends | None = None  # only for losses that are not relaxed to a linear program

    @classmethod
    def uniform(cls, n_columns: int, lower: int, upper: int, max_terms: int | None) -> "Limits":
        return cls(np.full(n_columns, lower), np.full(n_columns, upper), max_terms)

    @property
    def room(self) -> int:
        """The most terms that a rule can have."""
        most = len(self.lower) if self.max_terms is None else min(self.max_terms, len(self.lower))
        return most - most % 2 if self.balanced else most

    @cached_property
    def memberships(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a quota and one of its columns, as two arrays."""
        sizes = [len(quota.columns) for quota in self.quotas]
        columns = np.concatenate([np.empty(0, dtype=int), *(q.columns for q in self.quotas)])
        return np.repeat(np.arange(len(sizes)), sizes), columns

    @cached_property
    def quotas_by_column(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each column's quotas start in the second array, which lists them all in turn."""
        quota, column = self.memberships
        counts = np.bincount(column + 1, minlength=len(self.lower) + 1)
        return np.cumsum(counts), quota[np.argsort(column, kind="stable")]

    @cached_property
    def least(self) -> np.ndarray:
        return np.array([quota.least for quota in self.quotas], dtype=int)

    @cached_property
    def most(self) -> np.ndarray:
        return np.array([quota.most for quota in self.quotas], dtype=int)

    def on(self, columns: np.ndarray) -> "Limits":
        """The limits on these columns alone."""
        quotas = tuple(
            Quota(np.flatnonzero(np.isin(columns, quota.columns)), quota.least, quota.most)
            for quota in self.quotas
        )
        return replace(self, lower=self.lower[columns], upper=self.upper[columns], quotas=quotas)

    def usage(self, coef: np.ndarray) -> np.ndarray:
        """How many of each quota's columns are used."""
        quota, column = self.memberships
        return np.bincount(quota[coef[column] != 0], minlength=len(self.quotas))

    def sum_by_column(self, per_quota: np.ndarray) -> np.ndarray:
        """For each column, the sum of `per_quota` over the quotas that it is in."""
        quota, column = self.memberships
        return np.bincount(column, per_quota[quota], minlength=len(self.lower))

    def open_signs(self) -> np.ndarray:
        """Whether each column may count up (first row) and down. A quota of none bars both."""
        barred = self.sum_by_column(self.most == 0) > 0
        return np.array([self.upper > 0, self.lower < 0]) & ~barred

    def caps(self, source: np.ndarray) -> np.ndarray:
        """For each input, the most terms that a rule can have on it. `source` is each column's."""
        sizes = np.bincount(source)
        caps = np.minimum(sizes, self.room)
        for quota in self.quotas:
            inputs, counts = np.unique(source[quota.columns], return_counts=True)
            covered = inputs[counts == sizes[inputs]]
            caps[covered] = np.minimum(caps[covered], quota.most)
        return caps

    def allows(self, coef: np.ndarray) -> bool:
        return bool(_allows(coef, self._flat))

    def addable_range(self, coef: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each column, the lowest and highest weight with which it can be added to `coef`.

        `coef` is an allowed rule, perhaps with one term dropped. Both are 0 if it cannot be added.
        """
        low, high = _addable_range(coef, self._flat)
        return low, high

    @cached_property
    def _flat(self) -> _Flat:
        trends = self.trends or (np.zeros(len(self.lower), dtype=int),) * 2
        arrays = self.lower, self.upper, *self.quotas_by_column, self.least, self.most, *trends
        whole = (np.ascontiguousarray(array, dtype=np.int64) for array in arrays)
        return _Flat(int(self.room), bool(self.balanced), *whole)


@kernel
def _allows(coef: np.ndarray, flat: _Flat) -> bool:
    n_terms, total, usage, trend = _tallies(coef, flat)
    lower, upper, source, direction = flat.lower, flat.upper, flat.source, flat.direction
    for j in range(len(coef)):
        if coef[j] and not (
            lower[j] <= coef[j] <= upper[j] and coef[j] * direction[j] * trend[source[j]] >= 0
        ):
            return False
    for q in range(len(usage)):
        if not flat.least[q] <= usage[q] <= flat.most[q]:
            return False
    return n_terms <= flat.room and not (flat.balanced and total != 0)


@kernel
def _addable_range(coef: np.ndarray, flat: _Flat) -> tuple[np.ndarray, np.ndarray]:
    room, balanced, lower, upper, starts, quotas, least, most, source, direction = flat
    n_terms, total, usage, trend = _tallies(coef, flat)
    down = n_terms < room and (total == 1 or not balanced)
    up = n_terms < room and (total == -1 or not balanced)
    low, high = np.empty(len(coef), np.int64), np.empty(len(coef), np.int64)
    for j in range(len(coef)):
        low[j], high[j] = lower[j] * (down & (coef[j] == 0)), upper[j] * (up & (coef[j] == 0))
    if not len(usage) and len(trend) == 1 and not trend[0]:
        return low, high
    n_short = 0
    for q in range(len(usage)):
        n_short += usage[q] < least[q]
    for j in range(len(coef)):
        # It must be in every quota that is short, and in none that is full.
        unmet, full = n_short, False
        for cell in range(starts[j], starts[j + 1]):
            unmet -= usage[quotas[cell]] < least[quotas[cell]]
            full |= usage[quotas[cell]] >= most[quotas[cell]]
        wanted = trend[source[j]] * direction[j]
        low[j] *= (unmet == 0) & (not full) & (wanted <= 0)
        high[j] *= (unmet == 0) & (not full) & (wanted >= 0)
    return low, high


@kernel
def _tallies(coef: np.ndarray, flat: _Flat) -> tuple[int, int, np.ndarray, np.ndarray]:
    """The number of terms, their sum, each quota's usage, and which way each input's terms go."""
    starts, quotas, source, direction = flat.starts, flat.quotas, flat.source, flat.direction
    n_terms = total = 0
    usage = np.zeros(len(flat.most), np.int64)
    trend = np.zeros(source[-1] + 1 if len(source) else 1, np.int64)
    for j in range(len(coef)):
        if coef[j]:
            n_terms, total = n_terms + 1, total + coef[j]
            if direction[j]:
                trend[source[j]] = coef[j] * direction[j]
            for cell in range(starts[j], starts[j + 1]):
                usage[quotas[cell]] += 1
    return n_terms, total, usage, trend
