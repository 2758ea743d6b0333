"""The few things that the solver asks of a matrix, for dense and sparse storage."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy import sparse

from tallyrule.solver.runtime import in_parts, kernel, summing_kernel


class Matrix(ABC):
    """Samples × columns, stored so that whole columns are cheap to read."""

    shape: tuple[int, int]
    density = 1.0  # the share of cells that are stored

    @abstractmethod
    def block(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A dense array with a matrix column in each row, and where `columns` lie in it."""

    @abstractmethod
    def correlate(self, vector: np.ndarray) -> np.ndarray:
        """`X.T @ vector`."""

    @abstractmethod
    def take(self, rows: np.ndarray) -> "Matrix":
        """The matrix of the given rows, which are in rising order."""

    def correlate_some(self, vector: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """`X[:, columns].T @ vector`."""
        if 20 * len(columns) > self.shape[1] * self.density:
            return self.correlate(vector)[columns]
        sums = np.empty(len(columns))
        _correlate(*self.block(columns), vector, sums)
        return sums

    def column(self, column: int) -> np.ndarray:
        block, (position,) = self.block(np.array([column]))
        return block[position]

    def scores(self, coef: np.ndarray) -> np.ndarray:
        """`X @ coef`, reading only the columns in use."""
        columns = coef.nonzero()[0]
        scores = np.zeros(self.shape[0])
        _add_columns(*self.block(columns), coef[columns].astype(np.float64), scores)
        return scores

    def select(self, columns: np.ndarray) -> "Matrix":
        """The matrix of the given columns."""
        block, positions = self.block(columns)
        return DenseMatrix(block[positions])

    def part(self, rows: np.ndarray, columns: np.ndarray) -> "Matrix":
        return self.select(columns).take(rows)

    def variances(self, share: np.ndarray) -> np.ndarray:
        """Each column's variance, under row weights that add up to 1."""
        block, positions = self.block(np.arange(self.shape[1]))
        return _variances(block, positions, share)

    def offsets(self, columns: np.ndarray) -> np.ndarray:
        """A typical value of each column. Subtracting it makes programs sparser and more stable."""
        return np.zeros(len(columns))

    def group_sums(
        self,
        columns: np.ndarray,
        offsets: np.ndarray,
        rows: np.ndarray,
        groups: np.ndarray,
        factors: np.ndarray,
        n_groups: int,
    ) -> Any:
        """Columns × groups: the sum of `factor × (value - offset)` over each group's rows."""
        block, positions = self.block(columns)
        sums = np.zeros((len(columns), n_groups))

        def work(part: slice) -> None:
            _sum_groups(block, positions[part], offsets[part], rows, groups, factors, sums[part])

        in_parts(work, len(columns), len(columns) * len(rows))
        return sums


class DenseMatrix(Matrix):
    def __init__(self, by_column: np.ndarray) -> None:
        self.by_column = by_column
        self.shape = by_column.shape[1], by_column.shape[0]
        self._all = np.arange(len(by_column))

    def block(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.by_column, columns

    def correlate(self, vector: np.ndarray) -> np.ndarray:
        return self.correlate_some(vector, self._all)

    def correlate_some(self, vector: np.ndarray, columns: np.ndarray) -> np.ndarray:
        # Not BLAS, whose sums change with its number of threads.
        sums = np.empty(len(columns))
        in_parts(
            lambda part: _correlate(self.by_column, columns[part], vector, sums[part]),
            len(sums),
            len(sums) * len(vector),
        )
        return sums

    def column(self, column: int) -> np.ndarray:
        return self.by_column[column]

    def take(self, rows: np.ndarray) -> "DenseMatrix":
        return DenseMatrix(self.by_column.take(rows, axis=1))

    def select(self, columns: np.ndarray) -> "DenseMatrix":
        return DenseMatrix(self.by_column[columns])

    def part(self, rows: np.ndarray, columns: np.ndarray) -> "DenseMatrix":
        by_column = np.empty((len(columns), len(rows)), self.by_column.dtype)
        _copy_part(self.by_column, rows.astype(np.uint64), columns, by_column)
        return DenseMatrix(by_column)

    def offsets(self, columns: np.ndarray) -> np.ndarray:
        first = np.sort(self.by_column[columns, :15], axis=1)
        return first[:, first.shape[1] // 2].astype(np.float64)


class SparseMatrix(Matrix):
    def __init__(self, by_column: sparse.csr_array) -> None:
        self.by_column = by_column
        self.density = by_column.nnz / (by_column.shape[0] * by_column.shape[1])
        self.shape = by_column.shape[1], by_column.shape[0]

    def block(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        stored = self.by_column
        block = np.zeros((len(columns), self.shape[0]))
        _scatter(stored.indptr, stored.indices, stored.data, columns, block)
        return block, np.arange(len(columns))

    def correlate(self, vector: np.ndarray) -> np.ndarray:
        return self.by_column @ vector

    def take(self, rows: np.ndarray) -> "SparseMatrix":
        return SparseMatrix(self.by_column[:, rows])

    def select(self, columns: np.ndarray) -> "SparseMatrix":
        return SparseMatrix(self.by_column[columns])

    def variances(self, share: np.ndarray) -> np.ndarray:
        return np.maximum(self.by_column.power(2) @ share - self.correlate(share) ** 2, 0)

    def scores(self, coef: np.ndarray) -> np.ndarray:
        stored, scores = self.by_column, np.zeros(self.shape[0])
        _add_stored(stored.indptr, stored.indices, stored.data, coef.astype(np.float64), scores)
        return scores

    def group_sums(
        self,
        columns: np.ndarray,
        offsets: np.ndarray,
        rows: np.ndarray,
        groups: np.ndarray,
        factors: np.ndarray,
        n_groups: int,
    ) -> Any:
        grouping = sparse.csr_array((factors, (rows, groups)), shape=(self.shape[0], n_groups))
        return self.by_column[columns] @ grouping  # a sparse matrix's offsets are all zero


@summing_kernel
def _correlate(
    block: np.ndarray, positions: np.ndarray, vector: np.ndarray, sums: np.ndarray
) -> None:
    for j in range(len(sums)):
        column, total = block[positions[j]], 0.0
        for i in range(len(vector)):
            total += column[i] * vector[i]
        sums[j] = total


@summing_kernel
def _variances(block: np.ndarray, positions: np.ndarray, share: np.ndarray) -> np.ndarray:
    variances = np.empty(len(positions))
    for j in range(len(positions)):
        column, mean, total = block[positions[j]], 0.0, 0.0
        for i in range(len(share)):
            mean += share[i] * column[i]
        for i in range(len(share)):
            total += share[i] * (column[i] - mean) ** 2
        variances[j] = total
    return variances


@kernel
def _copy_part(
    by_column: np.ndarray, rows: np.ndarray, columns: np.ndarray, part: np.ndarray
) -> None:
    for j in range(len(columns)):
        column, out = by_column[columns[j]], part[j]
        for i in range(len(rows)):
            out[i] = column[rows[i]]


@kernel
def _add_columns(
    block: np.ndarray, positions: np.ndarray, coef: np.ndarray, scores: np.ndarray
) -> None:
    for j in range(len(positions)):
        column, weight = block[positions[j]], coef[j]
        for i in range(len(scores)):
            scores[i] += weight * column[i]


@kernel
def _sum_groups(
    block: np.ndarray,
    positions: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    groups: np.ndarray,
    factors: np.ndarray,
    sums: np.ndarray,
) -> None:
    for j in range(len(positions)):
        column, offset, out = block[positions[j]], offsets[j], sums[j]
        for i in range(len(rows)):
            out[groups[i]] += factors[i] * (column[rows[i]] - offset)


@kernel
def _scatter(
    starts: np.ndarray, rows: np.ndarray, data: np.ndarray, columns: np.ndarray, block: np.ndarray
) -> None:
    for j in range(len(columns)):
        for cell in range(starts[columns[j]], starts[columns[j] + 1]):
            block[j, rows[cell]] = data[cell]


@kernel
def _add_stored(
    starts: np.ndarray, rows: np.ndarray, data: np.ndarray, coef: np.ndarray, scores: np.ndarray
) -> None:
    for j in range(len(coef)):
        if coef[j]:
            for cell in range(starts[j], starts[j + 1]):
                scores[rows[cell]] += coef[j] * data[cell]
