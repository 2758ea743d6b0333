"""Candidate items of checklists and point scores, from a table as it is.

Each column is coded into a few bins, with bin 0 for gaps, and an item is a set of those bins.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from tallyrule.candidates.candidates import Candidates
from tallyrule.candidates.coding import (
    answers_in,
    check_usable,
    masses_by_code,
    nameless_row_keys,
    ranked,
    row_keys,
    uncopied,
)
from tallyrule.candidates.column_types import ColumnType, order_of
from tallyrule.candidates.cuts import Edge, natural_edges, own_edges
from tallyrule.candidates.level_sets import frequent_levels, level_sets
from tallyrule.errors import InputError
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import Category, Condition, Cut, Missing, YesNo
from tallyrule.solver.matrices.binned import BinnedMatrix
from tallyrule.solver.matrices.canonical import merge_rows
from tallyrule.solver.problem import sample_size

# "signed": points can be negative, so an item's opposite is offered only where gaps make it differ.
# "for": every item and its opposite. "against": the same, but with each matrix column holding
# the item's negation, for a rule that speaks of the class coded -1.
Sense = Literal["signed", "for", "against"]


@dataclass(frozen=True, eq=False)
class _Splits:
    """A column's bins, and ways to split those that are not gaps into a side and its opposite."""

    codes: np.ndarray
    sides: np.ndarray  # splits × bins
    direction: int  # +1 if each side holds the higher values; 0 if there is no order
    condition: Callable[[int, bool, int], Condition]  # from the split, opposite or not, and points
    ranks: np.ndarray  # each row's position among the column's distinct values
    unsettled: np.ndarray | None = None  # like `sides`: where censored values are as gaps


class _Labels(NamedTuple):
    share: np.ndarray
    positive_share: np.ndarray
    size: float

    def masses(self, codes: np.ndarray, n_codes: int) -> tuple[np.ndarray, np.ndarray]:
        """The share of all samples, and of positive ones, at each code. Gaps are coded -1."""
        mass, positive_mass = masses_by_code(codes, n_codes, self.share, self.positive_share)
        return mass, positive_mass


def conditions(
    samples: Samples,
    types: Mapping[str, ColumnType],
    y: np.ndarray,
    weight: np.ndarray,
    cuts: Mapping[str, Any],
    sense: Sense,
    size: float | None = None,
    named: Collection[str] = (),
) -> Candidates:
    """`named` are the columns that a constraint names, which are never dropped as copies."""
    share = weight / weight.sum()
    labels = _Labels(share, share * (y > 0), size or sample_size(weight))
    splits = {
        name: _number_splits(samples, name, labels, cuts.get(name))
        if column_type == "number"
        else _category_splits(samples, name, labels)
        for name, column_type in types.items()
    }
    kept = uncopied({n: (s.ranks, s.direction) for n, s in splits.items()}, {*named, *cuts})
    splits = {name: splits[name] for name in kept}
    offers = {name: _offers(split, labels, sense) for name, split in splits.items()}
    names = [name for name in splits if len(offers[name][0])]
    check_usable(names, samples)
    source = np.repeat(np.arange(len(names)), [len(offers[name][0]) for name in names])
    starts = np.searchsorted(source, np.arange(len(names) + 1))
    members = np.zeros((len(source), max(offers[name][0].shape[1] for name in names)), np.uint8)
    for name, start in zip(names, starts, strict=False):
        bins = offers[name][0]
        members[start : start + len(bins), : bins.shape[1]] = bins
    split_of, opposite = (np.concatenate([offers[n][part] for n in names]) for part in (1, 2))
    ordered = np.array([splits[name].direction for name in names])[source] * (split_of >= 0)

    def term(j: int, points: int) -> Condition:
        name = names[source[j]]
        if split_of[j] < 0:
            return Missing(name, points, had_gaps=True)
        return splits[name].condition(split_of[j], opposite[j] != (sense == "against"), points)

    codes = [splits[name].codes for name in names]
    rows, merged_weight = merge_rows(row_keys(y, codes), weight)
    return Candidates(
        BinnedMatrix(np.array([column[rows] for column in codes]), source, members),
        y[rows],
        merged_weight,
        names,
        source,
        direction=np.where(opposite, -ordered, ordered),
        term=term,
        offsets=np.zeros(len(source)),
        points=np.ones(len(source), dtype=int),
        row_keys=lambda: nameless_row_keys(y, weight, [splits[name].ranks + 1 for name in names]),
    )


def _offers(
    splits: _Splits, labels: _Labels, sense: Sense
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One column's items: their bins, their split (-1 for "is missing"), and if opposite."""
    mass = labels.masses(splits.codes, splits.sides.shape[1] + 1)[0]
    # Two splits are one if they part the samples alike, whichever side is which.
    patterns = splits.sides[:, mass[1:] > 0]
    patterns = patterns == patterns[:, :1]
    parting = (~patterns.all(axis=1)).nonzero()[0].tolist()
    unsettled = splits.unsettled
    if unsettled is not None:
        patterns = np.hstack([patterns, unsettled])
    distinct: dict[bytes, int] = {}
    for split in parting:
        distinct.setdefault(patterns[split].tobytes(), split)
    both = sense != "signed" or mass[0] > 0 or (unsettled is not None and unsettled.any())
    split_of = np.array([*distinct.values()] * (2 if both else 1), dtype=int)
    opposite = np.arange(len(split_of)) >= len(distinct)
    gaps_count = sense == "against"
    bins = np.full((len(split_of), len(mass)), gaps_count)
    bins[:, 1:] = splits.sides[split_of] != opposite[:, None]
    if unsettled is not None:
        bins[:, 1:][unsettled[split_of]] = gaps_count
    if min(mass[0], 1 - mass[0]) * labels.size >= 10:
        bins = np.vstack([bins, (np.arange(len(mass)) == 0) != gaps_count])
        split_of, opposite = np.append(split_of, -1), np.append(opposite, False)
    return bins, split_of, opposite


def _number_splits(samples: Samples, name: str, labels: _Labels, cuts: Any) -> _Splits:
    values, ranks = ranked(samples.numbers(name, as_written=True))
    had_gaps = bool(ranks.min() < 0)
    censored = bool(samples.censored(name).any())
    if cuts is None and values[:3].tolist() == [0, 1] and not censored:
        return _yes_no_splits(name, ranks, had_gaps, coded=True)
    if cuts is not None:
        edges = own_edges(name, cuts)
    else:
        edges = natural_edges(values, *labels.masses(ranks, len(values)), labels.size)
    if censored:
        edges = [edge.shortest() for edge in edges]
    # Each value's bin, followed by that of a gap.
    bin_of = np.zeros(len(values) + 1, dtype=np.uint8)
    bin_of[:-1] = 1 + np.array([edge.last_below for edge in edges]).searchsorted(values)

    def condition(split: int, opposite: bool, points: int) -> Condition:
        value, inclusive = edges[split]
        if opposite:
            return Cut(name, points, had_gaps, "<" if inclusive else "<=", value)
        return Cut(name, points, had_gaps, ">=" if inclusive else ">", value)

    sides = np.arange(len(edges) + 1) > np.arange(len(edges))[:, None]
    splits = _Splits(bin_of.take(ranks), sides, 1, condition, ranks)
    return _with_censored(splits, samples, name, edges) if censored else splits


def _with_censored(splits: _Splits, samples: Samples, name: str, edges: list[Edge]) -> _Splits:
    """Censored values that span several bins get one of their own, and settle only some cuts."""
    borders = [edge.last_below for edge in edges]
    spans = np.column_stack([np.searchsorted(borders, bound) for bound in samples.bounds(name)])
    wide = spans[:, 0] < spans[:, 1]
    spans, span_of = np.unique(spans[wide], axis=0, return_inverse=True)
    if len(edges) + 1 + len(spans) > np.iinfo(splits.codes.dtype).max:
        raise InputError(f"{name!r} has too many cuts for its censored values. Give fewer.")
    codes = splits.codes.copy()
    codes[wide] = len(edges) + 2 + span_of.ravel()
    surely, perhaps = (splits.sides[:, bins] for bins in spans.T)
    return replace(
        splits,
        codes=codes,
        sides=np.hstack([splits.sides, surely]),
        unsettled=np.hstack([np.zeros_like(splits.sides), perhaps & ~surely]),
    )


def _yes_no_splits(name: str, answers: np.ndarray, had_gaps: bool, coded: bool) -> _Splits:
    def condition(split: int, opposite: bool, points: int) -> Condition:
        return YesNo(name, points, had_gaps, not opposite, coded)

    return _Splits((answers + 1).astype(np.uint8), np.array([[False, True]]), 1, condition, answers)


def _ordered_splits(name: str, ranks: np.ndarray, levels: tuple[str, ...]) -> _Splits:
    def condition(split: int, opposite: bool, points: int) -> Condition:
        side = levels[: split + 1] if opposite else levels[split + 1 :]
        return Category(name, points, bool(ranks.min() < 0), side, False, levels)

    sides = np.arange(len(levels)) > np.arange(len(levels) - 1)[:, None]
    return _Splits((ranks + 1).astype(np.uint8), sides, 1, condition, ranks)


def _category_splits(samples: Samples, name: str, labels: _Labels) -> _Splits:
    codes, levels = samples.levels(name)
    had_gaps = bool(codes.min() < 0)
    if (answers := answers_in(codes, levels)) is not None:
        return _yes_no_splits(name, answers, had_gaps, coded=set(levels) <= {"0", "1"})
    if (order := order_of(samples, name)) is not None:
        ranks = np.append(np.argsort(order), -1)[codes]
        return _ordered_splits(name, ranks, tuple(levels[level] for level in order))
    mass, positive_mass = labels.masses(codes, len(levels))
    named = frequent_levels(mass * labels.size, labels.size)
    sets = level_sets(mass[named], positive_mass[named], labels.size)
    bin_of = np.full(len(levels) + 1, len(named) + 1, dtype=np.uint8)  # the last bin: rare levels
    bin_of[named], bin_of[-1] = 1 + np.arange(len(named)), 0

    def condition(split: int, opposite: bool, points: int) -> Condition:
        inside = tuple(levels[level] for level in named[sets[split]])
        outside = tuple(sorted(set(levels) - set(inside)))
        # A list of what counts reads better than a negation, unless it is much the longer.
        if opposite and len(outside) <= max(len(inside) + 1, 3):
            return Category(name, points, had_gaps, outside, False, tuple(levels))
        return Category(name, points, had_gaps, inside, bool(opposite), tuple(levels))

    sides = np.column_stack([sets, np.zeros(len(sets), dtype=bool)])
    return _Splits(bin_of.take(codes), sides, 0, condition, codes)
