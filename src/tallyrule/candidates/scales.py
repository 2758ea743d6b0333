"""The scales on which a signature reads its columns."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from tallyrule.decimals import significant
from tallyrule.rule.terms import Log, Measure, Presence, Raw, Standard
from tallyrule.solver.matrices.matrix import DenseMatrix, SparseMatrix
from tallyrule.solver.runtime import kernel

Scale = Literal["auto", "log", "raw", "presence", "standard"]
SCALES = ("auto", "log", "raw", "presence", "standard")
# What the widest columns get before rounding: as much as still rounds to 1 point.
EVENING = 1.45

Stored = DenseMatrix | SparseMatrix
# Makes a term from a matrix column, its input column's name, and its points.
TermMaker = Callable[[int, str, int], Measure]


def suitable_scale(matrix: Stored) -> Scale:
    """For values that are never negative: logs if they look like intensities."""
    if isinstance(matrix, SparseMatrix):
        return "presence" if (matrix.by_column.data == 1).all() else "log"
    glance = matrix.by_column[:300, :1000].astype(np.float64)
    if (
        glance.max() <= 1
        and np.isin(glance, (0, 1)).all()
        and np.isin(matrix.by_column, (0, 1)).all()
    ):
        return "presence"
    means = glance.mean(axis=1)
    centred = glance - means[:, None]
    squares = centred * centred
    skew = (squares * centred).mean(axis=1) / np.maximum(squares.mean(axis=1) ** 1.5, 1e-300)
    # A few columns of very different sizes are measurements in different units.
    one_unit = len(glance) >= 100 or means.max() < 100 * means.min()
    patchy = np.mean(glance == 0) >= 0.3
    return "log" if np.median(skew) > 0.8 and (one_unit or patchy) else "standard"


def half_detection_limit(matrix: Stored) -> float:
    """The usual pseudocount. The limit is taken as the 1st percentile of the values above zero.

    Their minimum would sink as samples are added, and one stray value could set it.
    """
    cells = _cells(matrix)
    above_zero = _above_zero(
        np.ascontiguousarray(cells.reshape(-1)[:: 1 + cells.size // 1_000_000])
    )
    rank = len(above_zero) // 100
    # A few of the values give a ceiling that leaves little to search.
    low = above_zero[above_zero <= np.sort(above_zero[:: 1 + rank // 3])[:10][-1]]
    limit = np.partition(low if len(low) > rank else above_zero, rank)[rank]
    # Rounded twice, so that percent and fractions of one table give the same digit.
    return max(significant(significant(limit / 2, 5) * 1.000001, 1), 1e-300)


def rescale(
    matrix: Stored, share: np.ndarray, scale: Scale, pseudocount: float
) -> tuple[TermMaker, Any]:
    """Change the matrix in place. Returns a maker of terms, and what each adds to its column."""
    if scale == "log":
        return _as_logs(matrix, pseudocount)
    if scale == "standard":
        return _as_standard(matrix, share)
    if scale == "presence":
        return _as_presence(matrix)
    return lambda _, name, points: Raw(name, points), 0


def even_out(matrix: Stored, share: np.ndarray, max_points: int) -> np.ndarray:
    """Multiply quiet columns by whole points, in place, and return each column's points.

    Under weights of ±1 a column's influence is its spread, so a rare but specific marker would
    lose to common, noisy ones. Adding the median spread keeps the very rarest from gaining most.
    """
    if max_points == 1:
        return np.ones(matrix.shape[1], dtype=int)
    cells = _cells(matrix)
    spreads = np.sqrt(matrix.variances(share))
    spreads += np.median(spreads)
    wanted = EVENING * np.quantile(spreads, 0.98) / np.maximum(spreads, 1e-300)
    points = np.clip(np.rint(wanted), 1, max_points).astype(int)
    if isinstance(matrix, SparseMatrix):
        cells *= np.repeat(points, np.diff(matrix.by_column.indptr))
    else:
        cells *= points[:, None]
    return points


def _as_presence(matrix: Stored) -> tuple[TermMaker, Any]:
    cells = _cells(matrix)
    np.greater(cells, 0, out=cells)
    return lambda _, name, points: Presence(name, points), 0


def _as_logs(matrix: Stored, pseudocount: float) -> tuple[TermMaker, Any]:
    """`log(x + p)` is stored as `log(1 + x / p)`, so that zeros stay zeros."""
    cells = _cells(matrix)
    # In parts, which stay in the cache.
    for part in np.array_split(cells, min(len(cells), 1 + cells.size // 50_000)):
        part /= pseudocount
        part += 1
        np.log(part, out=part)
    return lambda _, name, points: Log(name, points, pseudocount), math.log(pseudocount)


def _as_standard(matrix: Stored, share: np.ndarray) -> tuple[TermMaker, Any]:
    _cells(matrix)
    values: Any = matrix.by_column
    exact_means = matrix.correlate(share)
    if isinstance(matrix, SparseMatrix):
        variances = np.maximum(values.power(2) @ share - exact_means**2, 1e-12 * exact_means**2)
    else:
        variances = matrix.variances(share)
    spreads = np.array([significant(spread, 3) or 1.0 for spread in np.sqrt(variances).tolist()])
    # A mean needs no more decimals than the spread has.
    places = (2 - np.floor(np.log10(spreads))).astype(int).tolist()
    means = np.array([round(m, p) for m, p in zip(exact_means.tolist(), places, strict=True)])

    def make(j: int, name: str, points: int) -> Measure:
        return Standard(name, points, float(means[j]) + 0.0, float(spreads[j]))

    if isinstance(matrix, SparseMatrix):
        values.data /= np.repeat(spreads, np.diff(values.indptr))
        return make, -means / spreads
    _standardise(values, means, spreads)
    return make, 0


def _cells(matrix: Stored) -> np.ndarray:
    """The stored values in double precision, to be changed in place."""
    if isinstance(matrix, SparseMatrix):
        return matrix.by_column.data
    matrix.by_column = matrix.by_column.astype(np.float64, copy=False)
    return matrix.by_column


@kernel
def _above_zero(cells: np.ndarray) -> np.ndarray:
    found, count = np.empty(len(cells) + 1), np.uint64(0)
    for value in cells:  # written without a branch, which could not be predicted
        found[count] = value
        count += np.uint64(value > 0)
    return found[:count]


@kernel
def _standardise(by_column: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> None:
    for j in range(len(by_column)):
        column, mean, spread = by_column[j], means[j], spreads[j]
        for i in range(len(column)):
            column[i] = (column[i] - mean) / spread
