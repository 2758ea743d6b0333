"""Put data in a form that depends on its content alone.

Rows and columns are sorted by hashes of their values, duplicate rows are merged, and storage is
chosen by density. The solver then sees the same bytes however the input was ordered or stored,
so even its ties break the same way. The row order is also as good as random, which makes any
prefix of the rows a fair subsample.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tallyrule.solver.matrices.hashing import hashers
from tallyrule.solver.matrices.matrix import DenseMatrix, SparseMatrix
from tallyrule.solver.runtime import in_parts, kernel
from tallyrule.solver.sorting import rising_order

# A matrix is kept sparse if it has more cells than this, and under this share are non-zero.
SMALL_CELLS = 1_000_000
SPARSE_BELOW = 0.2


class Canonical(NamedTuple):
    matrix: DenseMatrix | SparseMatrix
    y: np.ndarray
    weight: np.ndarray
    columns: np.ndarray  # the input column behind each of the matrix's
    row_keys: np.ndarray  # a hash of each input row that has a weight


def canonical(
    X: Any, y: np.ndarray, weight: np.ndarray, tie_breakers: Sequence[Any] | None = None
) -> Canonical:
    """`X` is a finite float array or sparse matrix, `y` is ±1 or a code, and `weight` is >= 0.

    Identical columns are ordered by `tie_breakers`, or else by position.
    """
    if not weight.all():
        kept = np.flatnonzero(weight)
        X, y, weight = (X.tocsr() if sparse.issparse(X) else X)[kept], y[kept], weight[kept]
    X = _stored_by_density(X)
    by_row, by_column = hashers(X)
    labels = scrambled(y.clip(0))

    rows, keys = np.arange(len(y)), by_row(scrambled(np.arange(X.shape[1]))) + labels
    if _has_repeats(keys):
        rows, weight = merge_rows(
            keys,
            weight,
            lambda first, second: (y[first] == y[second]) & _rows_equal(X, first, second),
        )
    # This is colour refinement: hash columns by their rows' keys, then rows by their columns' keys.
    row_keys = labels
    for _ in range(3):
        counted_once = np.zeros_like(row_keys)
        counted_once[rows] = row_keys[rows]
        column_keys = scrambled(by_column(counted_once))
        row_keys = scrambled(by_row(column_keys) + labels)
        if not (tied := _has_repeats(column_keys)):
            break
    columns = rising_order(column_keys)
    if tied and tie_breakers is not None:
        _break_ties(columns, column_keys, tie_breakers)
    if tied:
        # Columns that share a key can give different rows one key too, so hash by column rank.
        row_keys = scrambled(by_row(scrambled(_places(columns))) + labels)
    order = rising_order(row_keys[rows])
    rows = rows[order]
    return Canonical(_gathered(X, rows, columns), y[rows], weight[order], columns, row_keys)


def merge_rows(
    keys: np.ndarray,
    weight: np.ndarray,
    equal: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """One row for each key, in the keys' order, with the total weight of its duplicates."""
    order = rising_order(keys)
    repeats = np.zeros(len(keys), dtype=bool)
    ordered = keys[order]
    repeats[1:] = ordered[1:] == ordered[:-1]
    if not repeats.any():
        return order, weight[order]
    if equal:
        suspects = np.flatnonzero(repeats)
        repeats[suspects] = equal(order[suspects], order[suspects - 1])
    starts = np.flatnonzero(~repeats)
    return order[starts], np.add.reduceat(weight[order], starts)


def _places(order: np.ndarray) -> np.ndarray:
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def _break_ties(order: np.ndarray, keys: np.ndarray, tie_breakers: Sequence[Any]) -> None:
    repeats = keys[order[1:]] == keys[order[:-1]]
    places = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))
    tied = order[places].tolist()
    ranked = sorted(zip(keys[tied].tolist(), (tie_breakers[j] for j in tied), tied, strict=True))
    order[places] = [j for *_, j in ranked]


def _has_repeats(keys: np.ndarray) -> bool:
    return bool(_meets_twice(keys, np.zeros(2 << len(keys).bit_length(), np.uint32)))


def scrambled(values: np.ndarray) -> np.ndarray:
    """Odd 64-bit keys that look random, from the SplitMix64 generator's output function."""
    return _scrambled(values.astype(np.uint64).ravel()).reshape(values.shape)


def _stored_by_density(X: Any) -> Any:
    cells = X.shape[0] * X.shape[1]
    limit = SPARSE_BELOW * cells if cells > SMALL_CELLS else 0
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        return X if X.nnz < limit else X.toarray()
    if limit and _fewer_filled(X, limit):
        return _compressed(X.T).T.tocsr() if X.flags.f_contiguous else _compressed(X)
    return X if X.flags.forc else np.ascontiguousarray(X)


def _compressed(X: np.ndarray) -> sparse.csr_array:
    """As `csr_array(X)`, which is several times slower."""
    filled = np.flatnonzero(X != 0)
    starts = filled.searchsorted(np.arange(len(X) + 1) * X.shape[1])
    values = X.take(filled).astype(np.float64, copy=False)
    return sparse.csr_array((values, filled % X.shape[1], starts), shape=X.shape)


def _fewer_filled(X: np.ndarray, limit: float) -> bool:
    """Counted in parts, since the first few usually show that there are more."""
    lines = X.T if X.flags.f_contiguous else X
    parts = np.array_split(lines, min(len(lines), 1 + X.size // 100_000))
    return all(count < limit for count in accumulate(np.count_nonzero(p != 0) for p in parts))


def _rows_equal(X: Any, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if sparse.issparse(X):
        return np.diff((X[first] != X[second]).indptr) == 0
    step = 1 + 1_000_000 // X.shape[1]
    parts = (slice(start, start + step) for start in range(0, len(first), step))
    return np.concatenate([(X[first[part]] == X[second[part]]).all(axis=1) for part in parts])


def _gathered(X: Any, rows: np.ndarray, columns: np.ndarray) -> DenseMatrix | SparseMatrix:
    if sparse.issparse(X):
        return SparseMatrix(X[rows].T.tocsr()[columns])
    by_column = np.empty((len(columns), len(rows)), dtype=X.dtype)
    # A row-major array is transposed in tiles that fit the cache. A column-major one needs none.
    tile = min(max(X.shape[1], 256), 1024) if X.flags.c_contiguous else len(rows)
    places, rows = _places(columns), rows.astype(np.uint64)
    in_parts(
        lambda part: _gather(X, rows, places, part.start, part.stop, tile, by_column),
        len(rows),
        by_column.size,
    )
    return DenseMatrix(by_column)


@kernel
def _meets_twice(keys: np.ndarray, table: np.ndarray) -> bool:
    """`table` is an empty hash table of a power of two slots, each of which gets a position + 1."""
    mask = np.uint64(len(table) - 1)
    for i in range(len(keys)):
        slot = keys[i] >> np.uint64(32) & mask
        while table[slot]:
            if keys[table[slot] - 1] == keys[i]:
                return True
            slot = (slot + np.uint64(1)) & mask
        table[slot] = i + 1
    return False


@kernel
def _scrambled(keys: np.ndarray) -> np.ndarray:
    for i in range(len(keys)):
        key = keys[i] + np.uint64(0x9E3779B97F4A7C15)
        key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        keys[i] = key ^ key >> np.uint64(31) | np.uint64(1)
    return keys


@kernel
def _gather(
    X: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
    start: int,
    stop: int,
    tile: int,
    by_column: np.ndarray,
) -> None:
    for first in range(start, stop, tile):
        last = min(first + tile, stop)
        some = rows[first:last]
        for j in range(len(places)):
            out = by_column[places[j]][first:last]
            for i in range(len(some)):
                out[i] = X[some[i], j]
