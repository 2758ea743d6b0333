"""How far a sample's total could move if its gaps were filled.

A gap could hold any valid value, or stay a gap. Terms that share no column move apart from each
other, so each set of linked terms is worked out once, as the few ways to fill its columns that can
give the lowest or the highest total. Every export spells out these same fillings.

A censored value such as `>89` is a gap with limits. A measure refuses both, so only conditions
move a total.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import SeveralClasses
from tallyrule.rule.possibilities import conditions_by_column, linked_sets, possible_values
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import And, Compound, Condition, Measure, Term, total_of

# The most fillings of one set, times the conditions that it joins. Beyond that, some columns are
# taken to suit all of their items at once. The range may then be too wide, but never too narrow.
MAX_WORK = 512

DOWN, UP = -1, 1


@dataclass(frozen=True)
class Filling:
    """A value for each of some columns, known by what it does where the column is a gap."""

    shifts: dict[str, int]  # what it adds through the terms that read just that column
    joint: list[tuple[Compound, list[bool]]]  # and which parts of the other terms it meets

    def change(self, samples: Samples, gaps: Mapping[str, np.ndarray]) -> np.ndarray:
        change = np.zeros(len(samples))
        for column, shift in self.shifts.items():
            change += shift * gaps[column]
        for term, meets in self.joint:
            filled = [
                np.where(gaps.get(part.column, False), met, part.met(samples))
                for part, met in zip(term.parts, meets, strict=True)
            ]
            change += term.points * (_joined(term, filled) - term.values(samples))
        return change


@dataclass(frozen=True)
class Leeway:
    """What gaps in one set of linked columns can do to the total."""

    columns: tuple[str, ...]
    fillings: dict[int, list[Filling]]  # DOWN and UP; one of them goes furthest that way
    exact: bool

    def change(self, samples: Samples, gaps: Mapping[str, np.ndarray], way: int) -> np.ndarray:
        return way * np.max([way * each.change(samples, gaps) for each in self.fillings[way]], 0)


@dataclass(eq=False)
class Reach:
    """How far the gaps of some samples could move each one's total."""

    fall: np.ndarray  # 0 or less
    rise: np.ndarray
    gaps: dict[str, np.ndarray]  # by column: where it is a gap, in a set that can move the total
    exact: bool = True

    @classmethod
    def of(cls, rule: Rule, samples: Samples, terms: Sequence[Term]) -> "Reach":
        """`terms` are the rule's, with the points of the total in question."""
        reach = cls(np.zeros(len(samples)), np.zeros(len(samples)), {})
        for linked in _linked_conditions(terms):
            for censored, rows in _by_censored_values(linked, samples):
                leeway = _leeway(rule, linked, censored)
                some = samples if len(rows) == len(samples) else samples.take(rows)
                gaps = {name: some.gaps(name) | (name in censored) for name in leeway.columns}
                fall, rise = leeway.change(some, gaps, DOWN), leeway.change(some, gaps, UP)
                reach.fall[rows] += fall
                reach.rise[rows] += rise
                reach.exact &= leeway.exact or not (fall < rise).any()
                for name, gap in gaps.items():
                    known = reach.gaps.setdefault(name, np.zeros(len(samples), dtype=bool))
                    known[rows] = gap & (fall < rise)
        return reach


def totals_of(rule: Rule) -> list[Sequence[Term]]:
    """The terms of each total. Those worth 0 stay, since they tell what a column can hold."""
    if not isinstance(rule.outcome, SeveralClasses):
        return [rule.terms]
    by_class = ([row[k] for row in rule.outcome.points] for k in range(len(rule.sums)))
    return [_with_points(rule.terms, points) for points in by_class]


def lead_of(rule: Rule, first: int, second: int) -> list[Term]:
    """Of several classes: the terms by which one's total is ahead of another's."""
    assert isinstance(rule.outcome, SeveralClasses)
    return _with_points(rule.terms, [row[first] - row[second] for row in rule.outcome.points])


def _with_points(terms: Sequence[Any], points: Sequence[int]) -> list[Term]:
    return [replace(term, points=each) for term, each in zip(terms, points, strict=True)]


def leeways_of(rule: Rule, terms: Sequence[Term]) -> list[Leeway]:
    """One for each set of linked conditions in which a gap can change the total."""
    leeways = (_leeway(rule, linked, {}) for linked in _linked_conditions(terms))
    return [leeway for leeway in leeways if leeway.columns]


def _linked_conditions(terms: Sequence[Term]) -> list[list[Term]]:
    return linked_sets(term for term in terms if isinstance(term, Condition))


def _by_censored_values(
    linked: Sequence[Term], samples: Samples
) -> list[tuple[dict[str, str], np.ndarray]]:
    """The rows, in groups that have the same censored values, of those that settle too little."""
    texts = {}
    for name, conditions in conditions_by_column(linked).items():
        if (unsettled := np.any([part.unsettled(samples) for part in conditions], 0)).any():
            texts[name] = np.where(unsettled, samples.column(name).astype(str), "")
    if not texts:
        return [({}, np.arange(len(samples)))]
    groups = pd.DataFrame(texts).groupby(list(texts)).indices.values()
    return [
        ({name: x[rows[0]] for name, x in texts.items() if x[rows[0]]}, rows) for rows in groups
    ]


def _leeway(rule: Rule, linked: Sequence[Term], censored: Mapping[str, str]) -> Leeway:
    measured = {name for term in rule.terms if isinstance(term, Measure) for name in term.columns}
    joint = [term for term in linked if isinstance(term, Compound) and len(term.columns) > 1]
    effects = []
    for name, conditions in conditions_by_column(linked).items():
        values = possible_values(rule.inputs[name], conditions, censored.get(name, ""))
        each = _Effects.of(name, values, linked, joint)
        if name not in measured and (each.meets or each.shifts.any()):
            effects.append(each)
    (down, low_exact), (up, high_exact) = (_fillings(effects, joint, way) for way in (DOWN, UP))
    columns = tuple(each.column for each in effects)
    return Leeway(columns, {DOWN: down, UP: up}, low_exact and high_exact)


@dataclass(frozen=True)
class _Effects:
    """What each possible value of a column does, in arrays with an entry for each value."""

    column: str
    shifts: np.ndarray
    meets: dict[int, dict[int, np.ndarray]]  # by joint term, and then by its part on this column

    @classmethod
    def of(
        cls, column: str, values: Samples, linked: Sequence[Term], joint: Sequence[Compound]
    ) -> "_Effects":
        alone = total_of((term for term in linked if term.columns == (column,)), values)
        meets = {
            t: {p: part.met(values) for p, part in enumerate(term.parts) if part.column == column}
            for t, term in enumerate(joint)
            if column in term.columns
        }
        return cls(column, (alone - alone[0]).astype(int), meets)

    def gains(self, joint: Sequence[Compound], direction: int) -> np.ndarray:
        """How well each value (a row) serves the direction: alone, and in each joint term."""
        in_terms = (
            joint[t].points * _joined(joint[t], list(parts.values()))
            for t, parts in self.meets.items()
        )
        return direction * np.column_stack([self.shifts, *in_terms])


def _fillings(
    effects: Sequence[_Effects], joint: Sequence[Compound], direction: int
) -> tuple[list[Filling], bool]:
    """The fillings that can go furthest in a direction, and whether they are all real ones."""
    gains = [each.gains(joint, direction) for each in effects]
    # A choice names the value to take for the shift and for each joint term. A real one is one
    # value throughout.
    choices = [[[value] * table.shape[1] for value in _unbeaten(table)] for table in gains]
    most, exact = max(1, MAX_WORK // max(1, sum(len(term.parts) for term in joint))), True
    for i in sorted(range(len(effects)), key=lambda i: -len(choices[i])):
        if math.prod(map(len, choices)) <= most:
            break
        choices[i], exact = [gains[i].argmax(axis=0).tolist()], False
    return [_filling(effects, joint, choice) for choice in itertools.product(*choices)], exact


def _unbeaten(gains: np.ndarray) -> list[int]:
    """The rows that no other equals or beats throughout. Of equal rows, the first."""
    kept: list[int] = []
    for row in np.argsort(-gains.sum(axis=1), kind="stable").tolist():
        if not (gains[kept] >= gains[row]).all(axis=1).any():
            kept.append(row)
    return kept


def _filling(
    effects: Sequence[_Effects], joint: Sequence[Compound], choices: Sequence[list[int]]
) -> Filling:
    shifts, meets = {}, [[False] * len(term.parts) for term in joint]
    for each, (alone, *in_terms) in zip(effects, choices, strict=True):
        if each.shifts[alone]:
            shifts[each.column] = int(each.shifts[alone])
        for (t, parts), value in zip(each.meets.items(), in_terms, strict=True):
            for p, met in parts.items():
                meets[t][p] = bool(met[value])
    return Filling(shifts, list(zip(joint, meets, strict=True)))


def _joined(term: Compound, parts: Sequence[np.ndarray]) -> np.ndarray:
    return (np.all if isinstance(term, And) else np.any)(parts, axis=0)
