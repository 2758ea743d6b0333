"""A 0/1 matrix whose columns are sets of bins, stored as one bin code per input column."""

from functools import cached_property

import numpy as np

from tallyrule.solver.matrices.matrix import Matrix
from tallyrule.solver.runtime import in_parts, kernel


class BinnedMatrix(Matrix):
    """Column `j` is 1 in the rows where `members[j, codes[source[j], row]]` is.

    All cuts of one input share its codes, so a pass over every column costs one histogram
    per input, and memory does not grow with the number of cuts.
    """

    def __init__(self, codes: np.ndarray, source: np.ndarray, members: np.ndarray) -> None:
        self.codes, self.source, self.members = codes, source, members
        self.shape = codes.shape[1], len(source)

    def block(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        block = np.empty((len(columns), self.shape[0]), dtype=np.uint8)
        _look_up(self.codes, self.source, self.members, columns, block)
        return block, np.arange(len(columns))

    def correlate(self, vector: np.ndarray) -> np.ndarray:
        """A complex `vector` stands for two real ones, which then share the pass."""
        commonest, starts, rows = self._rows_by_bin
        histograms = np.empty((len(self.codes), self.members.shape[1]), vector.dtype)
        total = vector.sum()

        def fill(part: slice) -> None:
            _fill_histograms(commonest[part], starts[part], rows, vector, total, histograms[part])

        in_parts(fill, len(self.codes), len(rows))
        sums = np.zeros(self.shape[1], vector.dtype)
        _sum_bins(histograms, self.source, *self._runs, sums)
        return sums

    @cached_property
    def _rows_by_bin(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each input's commonest bin, and where the rows of its others start in one long list."""
        counts = np.zeros((len(self.codes), self.members.shape[1] + 1), dtype=np.int64)
        _count_bins(self.codes, counts[:, 1:])
        commonest = counts.argmax(axis=1) - 1
        counts[np.arange(len(counts)), commonest + 1] = 0
        starts = counts.cumsum().reshape(counts.shape)
        rows = np.empty(starts[-1, -1], dtype=np.uint32)
        _list_rows(self.codes, commonest, starts.copy(), rows)
        return commonest, starts, rows

    @cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each run of neighbouring bins in a column: the column, its first bin, and its end."""
        edges = np.zeros((self.shape[1], self.members.shape[1] + 1), dtype=bool)
        edges[:, :-1] = self.members
        edges[:, 1:] ^= self.members != 0
        columns, bins = edges.nonzero()
        return columns[::2].copy(), bins[::2].copy(), bins[1::2].copy()

    def dense_scores(self, coef: np.ndarray) -> np.ndarray:
        """`X @ coef` in one pass for each input, which suits a `coef` with few zeros."""
        scores = np.zeros(self.shape[0])
        _add_by_bin(self.codes, self.source, self.members, coef, scores)
        return scores

    def negated(self) -> "BinnedMatrix":
        return BinnedMatrix(self.codes, self.source, 1 - self.members)

    def take(self, rows: np.ndarray) -> "BinnedMatrix":
        return BinnedMatrix(self.codes.take(rows, axis=1), self.source, self.members)


@kernel
def _look_up(
    codes: np.ndarray,
    source: np.ndarray,
    members: np.ndarray,
    columns: np.ndarray,
    block: np.ndarray,
) -> None:
    for j in range(len(columns)):
        code, member, out = codes[source[columns[j]]], members[columns[j]], block[j]
        if len(member) > 64:
            for i in range(len(code)):
                out[i] = member[code[i]]
            continue
        # Shifts are vectorised, and look-ups are not.
        mask = np.uint64(0)
        for bit in range(len(member)):
            mask |= np.uint64(member[bit]) << np.uint64(bit)
        for i in range(len(code)):
            out[i] = mask >> np.uint64(code[i] & 63) & np.uint64(1)


@kernel
def _add_by_bin(
    codes: np.ndarray, source: np.ndarray, members: np.ndarray, coef: np.ndarray, scores: np.ndarray
) -> None:
    by_bin = np.zeros((len(codes), members.shape[1]))
    for j in range(len(coef)):
        for code in range(members.shape[1]):
            by_bin[source[j], code] += members[j, code] * coef[j]
    for j in range(len(codes)):
        column, values = codes[j], by_bin[j]
        for i in range(len(scores)):
            scores[i] += values[column[i]]


@kernel
def _count_bins(codes: np.ndarray, counts: np.ndarray) -> None:
    # A row at a time, since successive additions to one bin would stall the CPU.
    for i in range(codes.shape[1]):
        for j in range(len(codes)):
            counts[j, codes[j, i]] += 1


@kernel
def _list_rows(
    codes: np.ndarray, commonest: np.ndarray, ends: np.ndarray, rows: np.ndarray
) -> None:
    others = np.empty(codes.shape[1], np.uint32)
    for j in range(len(codes)):
        code, end, skipped, count = codes[j], ends[j], commonest[j], np.uint32(0)
        for i in range(len(code)):  # written without a branch, which could not be predicted
            others[count] = i
            count += np.uint32(code[i] != skipped)
        for i in others[:count]:
            rows[end[code[i]]] = i
            end[code[i]] += 1


@kernel
def _fill_histograms(
    commonest: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    vector: np.ndarray,
    total: complex,
    histograms: np.ndarray,
) -> None:
    """Each input's commonest bin gets what the others leave, which saves reading most cells."""
    for j in range(len(histograms)):
        rest = total
        for code in range(histograms.shape[1]):
            inside = rows[starts[j, code] : starts[j, code + 1]]
            a = b = total - total  # two sums, so that neither waits for the other
            for pair in range(len(inside) // 2):
                a += vector[inside[2 * pair]]
                b += vector[inside[2 * pair + 1]]
            if len(inside) % 2:
                a += vector[inside[-1]]
            histograms[j, code] = a + b
            rest -= a + b
        histograms[j, commonest[j]] = rest


@kernel
def _sum_bins(
    histograms: np.ndarray,
    source: np.ndarray,
    columns: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    sums: np.ndarray,
) -> None:
    """`histograms` is overwritten with its running totals."""
    for j in range(len(histograms)):
        for code in range(1, histograms.shape[1]):
            histograms[j, code] += histograms[j, code - 1]
    for run in range(len(columns)):
        column, first = columns[run], firsts[run]
        sums[column] += histograms[source[column], ends[run] - 1]
        if first:
            sums[column] -= histograms[source[column], first - 1]
