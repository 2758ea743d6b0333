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

from tallyrule.errors import InputError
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
    by_row, by_column = _hashers(X)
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
    columns = np.arange(len(column_keys))
    if tied and tie_breakers is not None:
        columns = np.array(sorted(columns.tolist(), key=tie_breakers.__getitem__))
    columns = columns[rising_order(column_keys[columns])]
    if tied:
        # Columns that share a key can give different rows one key too, so hash by column rank.
        row_keys = scrambled(by_row(scrambled(np.argsort(columns))) + labels)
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


def _has_repeats(keys: np.ndarray) -> bool:
    ordered = keys[rising_order(keys)]
    return bool((ordered[1:] == ordered[:-1]).any())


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
        return sparse.csr_array(X, dtype=np.float64)
    return X if X.flags.forc else np.ascontiguousarray(X)


def _fewer_filled(X: np.ndarray, limit: float) -> bool:
    """Counted in parts, since the first few usually show that there are more."""
    lines = X.T if X.flags.f_contiguous else X
    parts = np.array_split(lines, min(len(lines), 1 + X.size // 100_000))
    return all(count < limit for count in accumulate(np.count_nonzero(p != 0) for p in parts))


_Hasher = Callable[[np.ndarray], np.ndarray]


def _hashers(X: Any) -> tuple[_Hasher, _Hasher]:
    """Functions that sum `hash(cell) × key` along each row, and along each column."""
    cells = X.data if sparse.issparse(X) else X
    # Cells are divided by the largest value, so that the data's unit does not change the order.
    largest = max(float(cells.max(initial=0)), -float(cells.min(initial=0))) or 1
    if not 1e-100 < largest < 1e100:  # squares of such values overflow or vanish
        raise InputError(f"The largest value is {largest:.3g} in size. Rescale the columns.")
    scale = 1 / largest
    if sparse.issparse(X):
        hashes = _across(cells[:, None], scale, np.ones(1, dtype=np.uint64))
        hashed = sparse.csr_array((hashes, X.indices, X.indptr), shape=X.shape)
        return (lambda keys: hashed @ keys), (lambda keys: hashed.T @ keys)
    if X.flags.c_contiguous:
        return (lambda keys: _across(X, scale, keys)), (lambda keys: _down(X, scale, keys))
    return (lambda keys: _down(X.T, scale, keys)), (lambda keys: _across(X.T, scale, keys))


def _across(X: np.ndarray, scale: float, keys: np.ndarray) -> np.ndarray:
    hashes = np.zeros(X.shape[0], dtype=np.uint64)
    in_parts(lambda part: _hash_across(X[part], scale, keys, hashes[part]), len(X), X.size)
    return hashes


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
    tile = 64 if X.flags.c_contiguous else len(rows)
    places, rows = np.argsort(columns), rows.astype(np.uint64)
    in_parts(
        lambda part: _gather(X, rows, places, part.start, part.stop, tile, by_column),
        len(rows),
        by_column.size,
    )
    return DenseMatrix(by_column)


@kernel
def _scrambled(keys: np.ndarray) -> np.ndarray:
    for i in range(len(keys)):
        key = keys[i] + np.uint64(0x9E3779B97F4A7C15)
        key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        keys[i] = key ^ key >> np.uint64(31) | np.uint64(1)
    return keys


@kernel
def _hash(value: float) -> np.uint64:
    """A hash of the leading 10 digits, which rescaling leaves alone. Zero hashes to zero."""
    bits = (np.float64(value + 0.0).view(np.uint64) + np.uint64(1 << 17)) >> np.uint64(18)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    return bits ^ (bits >> np.uint64(29))


@kernel
def _hash_across(X: np.ndarray, scale: float, keys: np.ndarray, hashes: np.ndarray) -> None:
    for i in range(X.shape[0]):
        total = np.uint64(0)
        for j in range(X.shape[1]):
            total += _hash(X[i, j] * scale) * keys[j]
        hashes[i] = total


@kernel
def _down(X: np.ndarray, scale: float, keys: np.ndarray) -> np.ndarray:
    hashes = np.zeros(X.shape[1], dtype=np.uint64)
    for i in range(X.shape[0]):
        key = keys[i]
        for j in range(X.shape[1]):
            hashes[j] += _hash(X[i, j] * scale) * key
    return hashes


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
