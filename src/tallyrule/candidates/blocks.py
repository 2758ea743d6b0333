"""Candidates of a scorecard: each column is one, cut into fine bins that the solver merges."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from tallyrule.candidates.candidates import Candidates
from tallyrule.candidates.coding import (
    answers_in,
    check_usable,
    nameless_row_keys,
    ranked,
    row_keys,
    uncopied,
)
from tallyrule.candidates.column_types import ColumnType, order_of
from tallyrule.candidates.cuts import Edge, band_edges, own_edges, roughness
from tallyrule.candidates.level_sets import frequent_levels
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import Band, Category, Condition, Cut, Missing, Term, YesNo
from tallyrule.solver.matrices.blocks import Bins, BlockMatrix, gaps_are_common
from tallyrule.solver.matrices.canonical import merge_rows
from tallyrule.solver.problem import sample_size

Lines = Callable[[np.ndarray], list[Condition]]  # from the points of each bin that is no gap


class _Block(NamedTuple):
    codes: np.ndarray  # each row's bin; 0 for a gap
    ranks: np.ndarray  # each row's position among the column's distinct values
    bins: Bins
    lines: Lines


@dataclass(frozen=True, eq=False, kw_only=True)
class Blocks(Candidates):
    """`term` gives a column's line for gaps, and `lines` its others."""

    lines: list[Lines]
    samples: Samples
    rows: np.ndarray  # one of the samples for each row of the matrix

    def strongest_first(self, points: Mapping[int, np.ndarray]) -> list[int]:
        return sorted(points, key=lambda j: (-points[j].max(), self.names[j]))

    def terms(self, column: int, points: np.ndarray) -> list[Term]:
        """The column's lines that carry points, given those of each bin."""
        gap = self.term(column, int(points[0]))
        return [line for line in (*self.lines[column](points[1:]), gap) if line.points]


def blocks(
    samples: Samples,
    types: Mapping[str, ColumnType],
    y: np.ndarray,
    weight: np.ndarray,
    cuts: Mapping[str, Any],
    size: float | None = None,
    named: Collection[str] = (),
) -> Blocks:
    """`named` are the columns that a constraint names, which are never dropped as copies."""
    counts = weight * (size or sample_size(weight)) / weight.sum()
    found = {
        name: _number_block(samples, name, counts, cuts.get(name))
        if column_type == "number"
        else _category_block(samples, name, counts)
        for name, column_type in types.items()
    }
    found = {name: block for name, block in found.items() if _varies(block, counts)}
    names = uncopied({n: (b.ranks, b.bins.ordered) for n, b in found.items()}, {*named, *cuts})
    check_usable(names, samples)
    # Censored values in one bin need not meet the same line.
    apart = [np.where(c, found[n].ranks, -1) for n in names if (c := samples.censored(n)).any()]
    rows, merged = merge_rows(row_keys(y, [*(found[n].codes for n in names), *apart]), weight)
    codes = np.array([found[name].codes[rows] for name in names], dtype=np.uint8)
    return Blocks(
        BlockMatrix(codes, [found[name].bins for name in names]),
        y[rows],
        merged,
        names,
        source=np.arange(len(names)),
        direction=np.array([int(found[name].bins.ordered) for name in names]),
        term=lambda j, points: Missing(names[j], points, had_gaps=True),
        offsets=np.zeros(len(names)),
        points=np.ones(len(names), dtype=int),
        row_keys=lambda: nameless_row_keys(y, weight, [found[name].ranks + 1 for name in names]),
        lines=[found[name].lines for name in names],
        samples=samples,
        rows=rows,
    )


def _varies(block: _Block, counts: np.ndarray) -> bool:
    mass = np.bincount(block.codes, counts)
    return gaps_are_common(mass) or bool(np.count_nonzero(mass[1:]) > 1)


def _number_block(samples: Samples, name: str, counts: np.ndarray, cuts: Any) -> _Block:
    values, ranks = ranked(samples.numbers(name, as_written=True))
    had_gaps = bool(ranks.min() < 0)
    if cuts is None and values.tolist() == [0, 1] and not samples.censored(name).any():
        return _yes_no_block(name, ranks, coded=True)
    mass = np.bincount(ranks + 1, counts, len(values) + 1)[1:]
    edges = band_edges(values, mass, counts.sum()) if cuts is None else own_edges(name, cuts)
    ends = np.searchsorted(values, [edge.last_below for edge in edges], side="right")
    # A cut with no samples between it and the last one could not be told from that.
    ends, firsts = np.unique(ends, return_index=True)
    inside = (ends > 0) & (ends < len(values))
    ends, edges = ends[inside], [edges[j] for j in firsts[inside].tolist()]
    bin_of = np.append(1 + np.searchsorted(ends, np.arange(len(values)), side="right"), 0)
    reached = np.append(0, np.cumsum(mass))
    middles = (reached[np.append(0, ends)] + reached[np.append(ends, len(values))]) / 2
    medians = np.append(values, 0)[np.searchsorted(reached[1:], middles * (1 - 1e-9))]
    rough = np.array([roughness(edge.value) * (cuts is None) for edge in edges])

    def lines(points: np.ndarray) -> list[Condition]:
        borders, first, made = [None, *edges, None], 0, []
        for worth, run in groupby(points.tolist()):
            last = first + len(list(run))
            if borders[first] or borders[last]:
                made.append(_between(name, worth, had_gaps, borders[first], borders[last]))
            first = last
        return made

    return _Block(bin_of[ranks], ranks, Bins(medians, True, rough), lines)


def _between(
    name: str, points: int, had_gaps: bool, low: Edge | None, high: Edge | None
) -> Condition:
    if low and high:
        ends = low.value, high.value, low.inclusive, not high.inclusive
        return Band(name, points, had_gaps, *ends)
    if low:
        return Cut(name, points, had_gaps, ">=" if low.inclusive else ">", low.value)
    assert high
    return Cut(name, points, had_gaps, "<" if high.inclusive else "<=", high.value)


def _yes_no_block(name: str, answers: np.ndarray, coded: bool) -> _Block:
    def lines(points: np.ndarray) -> list[Condition]:
        had_gaps = bool(answers.min() < 0)
        return [YesNo(name, int(points[a]), had_gaps, bool(a), coded) for a in (0, 1)]

    return _Block(answers + 1, answers, Bins(np.arange(2.0), True, np.zeros(1)), lines)


def _category_block(samples: Samples, name: str, counts: np.ndarray) -> _Block:
    codes, levels = samples.levels(name)
    if (answers := answers_in(codes, levels)) is not None:
        return _yes_no_block(name, answers, coded=set(levels) <= {"0", "1"})
    bin_of = np.zeros(len(levels) + 1, dtype=int)
    if (order := order_of(samples, name)) is not None:
        bin_of[order] = 1 + np.arange(len(order))
    else:
        named = frequent_levels(np.bincount(codes + 1, counts)[1:], counts.sum())
        bin_of[:-1], bin_of[named] = len(named) + 1, 1 + np.arange(len(named))  # the rest share one
    known = tuple(levels if order is None else (levels[level] for level in order))
    bin_by_level = dict(zip(levels, bin_of.tolist(), strict=False))

    def lines(points: np.ndarray) -> list[Condition]:
        made: list[Condition] = []
        for worth in sorted(set(points.tolist())):
            inside = tuple(x for x in known if points[bin_by_level[x] - 1] == worth)
            outside = tuple(x for x in known if x not in inside)
            # A list of what counts reads better than a negation, unless it is much the longer.
            negated = len(inside) > max(len(outside) + 1, 8)
            listed = outside if negated else inside
            made.append(Category(name, worth, bool(codes.min() < 0), listed, negated, known))
        return made

    n_bins = max(bin_of.max(), 1)
    bins = Bins(np.arange(n_bins, dtype=float), order is not None, np.zeros(n_bins - 1))
    return _Block(bin_of[codes], bin_of[codes] if bins.ordered else codes, bins, lines)
