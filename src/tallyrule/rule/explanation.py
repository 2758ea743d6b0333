"""A rule's answers for some samples, with each term's points and what gaps could change."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.errors import counted, listing, warn
from tallyrule.notes import Note
from tallyrule.rule.columns import Column
from tallyrule.rule.gaps import Reach, lead_of, totals_of
from tallyrule.rule.inputs import Reading
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import SeveralClasses, Survival, TwoClasses
from tallyrule.rule.outcome.several import TIE_DECIMALS
from tallyrule.rule.samples import Samples, as_samples
from tallyrule.rule.terms import Notation

SEPARATOR = "; "  # between the names of columns in one cell
TIE = 0.5 / 10**TIE_DECIMALS  # a class that is no further behind is level

Ends = tuple[float | None, float | None]


@dataclass(frozen=True, eq=False)
class Explanation:
    rule: Rule
    samples: Samples  # as the terms read them
    scores: np.ndarray  # NaN for a sample in which nothing was counted
    reaches: tuple[Reach, ...]  # one for each total

    @classmethod
    def of(cls, rule: Rule, reading: Reading, totals: np.ndarray) -> "Explanation":
        scores = np.where(reading.empty, np.nan, totals.T).T
        reaches = tuple(Reach.of(rule, reading.samples, terms) for terms in totals_of(rule))
        return cls(rule, reading.samples, scores, reaches)

    @property
    def low(self) -> np.ndarray:
        return self._moved([reach.fall for reach in self.reaches])

    @property
    def high(self) -> np.ndarray:
        return self._moved([reach.rise for reach in self.reaches])

    def _moved(self, changes: list[np.ndarray]) -> np.ndarray:
        return self.scores + np.column_stack(changes).reshape(self.scores.shape)

    @cached_property
    def scored(self) -> np.ndarray:
        return ~np.isnan(self.scores if self.scores.ndim == 1 else self.scores[:, 0])

    @cached_property
    def gaps(self) -> dict[str, np.ndarray]:
        """By column: where it is a gap that can move a total."""
        gaps: dict[str, np.ndarray] = {}
        for reach in self.reaches:
            gaps |= {name: gap | gaps.get(name, False) for name, gap in reach.gaps.items()}
        return gaps

    @property
    def exact(self) -> bool:
        return all(reach.exact for reach in (*self.reaches, *self._leads.values()))

    @cached_property
    def undecided(self) -> np.ndarray:
        """Where gaps could change the class, grade or risk group, or else the total."""
        outcome, low, high = self.rule.outcome, self.low, self.high
        if isinstance(outcome, SeveralClasses):
            return self._contested(outcome.places(self.scores))
        if not outcome.borders:
            return low < high
        return np.any([(low < border) & (high >= border) for border in outcome.borders], axis=0)

    @cached_property
    def _leads(self) -> dict[tuple[int, int], Reach]:
        """How gaps could move one class's lead over a later one, where either is now the winner."""
        if not isinstance(outcome := self.rule.outcome, SeveralClasses):
            return {}
        winners = set(outcome.places(self.scores)[(self.low < self.high).any(axis=1)].tolist())
        pairs = (pair for pair in combinations(range(len(self.reaches)), 2) if winners & {*pair})
        return {
            pair: Reach.of(self.rule, self.samples, lead_of(self.rule, *pair)) for pair in pairs
        }

    def _contested(self, winners: np.ndarray) -> np.ndarray:
        contested = np.zeros(len(winners), dtype=bool)
        for (first, second), reach in self._leads.items():
            lead = self.scores[:, first] - self.scores[:, second]
            contested |= (winners == first) & (lead + reach.fall < -TIE)
            contested |= (winners == second) & (lead + reach.rise >= -TIE)
        return contested

    @cached_property
    def between_groups(self) -> np.ndarray:
        """Where gaps could change a risk group that stands beside the prediction."""
        if not has_groups_apart(self.rule):
            return np.zeros(len(self.samples), dtype=bool)
        return self.rule.outcome.group_of(self.low) != self.rule.outcome.group_of(self.high)

    def answers(self) -> pd.DataFrame:
        return pd.DataFrame(self.rule.outcome.answers(self.scores), index=self.samples.ids)

    def summary(self) -> pd.DataFrame:
        """The answers, what gaps could change, and which values to check."""
        in_doubt, groups = self.undecided | self.between_groups, self.rule.outcome.groups
        outside = {
            name: _outside(self.samples.numbers(name, as_written=True), *ends)
            for name, ends in expected_ranges(self.rule).items()
        }
        columns = self.rule.outcome.answers(self.scores)
        if groups:
            places = self.rule.outcome.group_of(self.scores)
            columns.setdefault("group", np.array([*(group.name for group in groups), ""])[places])
            columns["action"] = np.array([*(group.action or "" for group in groups), ""])[places]
        ends = np.column_stack([self.low, self.high]).T
        columns |= zip(chain(*range_headings(self.rule)), ends, strict=True)
        columns["settled"] = self.scored & ~self.undecided
        if has_groups_apart(self.rule):
            columns["group_settled"] = self.scored & ~self.between_groups
        columns["to_measure"] = self._names_where({n: x & in_doubt for n, x in self.gaps.items()})
        columns["out_of_range"] = self._names_where(outside)
        return pd.DataFrame(columns, index=self.samples.ids)

    def in_full(self) -> pd.DataFrame:
        """The summary, and each term's points."""
        points = np.zeros((len(self.samples), sum(map(len, self.rule.sums))))
        for position, term in enumerate(chain(*self.rule.sums)):
            points[:, position] += term.points * term.values(self.samples)
        points[~self.scored] = np.nan
        terms = pd.DataFrame(points, self.samples.ids, points_headings(self.rule))
        return pd.concat([self.summary(), terms], axis=1)

    def _names_where(self, flags: Mapping[str, np.ndarray]) -> np.ndarray:
        names = np.full(len(self.samples), "", dtype=object)
        for name, flagged in flags.items():
            names[flagged] += SEPARATOR + name
        return np.array([text.removeprefix(SEPARATOR) for text in names], dtype=object)

    def notes(self) -> Iterator[Note]:
        rule, samples, undecided = self.rule, self.samples, self.undecided
        if not self.gaps:
            return
        blank = np.all([samples.gaps(name) for name in rule.columns], axis=0)
        if blank.any():
            text = (
                f"Every value that the rule reads is missing in {counted(blank.sum(), 'sample')} "
                f"({listing(samples.ids[blank], 3)})."
            )
            yield Note(text, "blank", rule.columns)
        if not self.exact:
            text = (
                'So many columns are linked by "and" and "or" that what gaps could change is only '
                "bounded: a range may be too wide, but never too narrow."
            )
            yield Note(text, "bounded")
        if (between := self.between_groups).any():
            yield Note(f"Gaps could change the risk group for {self._share(between)}.", "groups")
        if not undecided.any():
            return
        counts = Counter({name: gaps[undecided].sum() for name, gaps in self.gaps.items()})
        columns = tuple(name for name, _ in (+counts).most_common())
        now = ""
        if isinstance(rule.outcome, TwoClasses):
            cleared = np.count_nonzero(self.scores[undecided] < rule.threshold)
            now = f", {cleared:,} of them now {str(rule.negative)!r}"
        text = (
            f"Gaps could change the {what_is_settled(rule)} for {self._share(undecided)}{now}. "
            f"The gaps are in {listing(columns)}."
        )
        yield Note(text, "undecided", columns)

    def _share(self, rows: np.ndarray) -> str:
        count = f"{'' if self.exact else 'at most '}{rows.sum():,}"
        return f"{count} of {counted(len(rows), 'sample')} ({listing(self.samples.ids[rows], 3)})"


def explained(rule: Rule, samples: Any) -> Explanation:
    """Score the samples, and warn of whatever was noticed on the way."""
    reading = rule.inputs.read(as_samples(samples))
    explanation = Explanation.of(rule, reading, rule.totals(reading))
    for note in explanation.notes():
        warn(note.text)
    return explanation


def has_groups_apart(rule: Rule) -> bool:
    """Whether there are risk groups beside the prediction. Survival predicts the group itself."""
    return isinstance(rule.outcome, TwoClasses) and bool(rule.outcome.groups)


def what_is_settled(rule: Rule) -> str:
    if isinstance(rule.outcome, Survival):
        return "risk group" if rule.outcome.borders else "risk"
    return "prediction"


def range_headings(rule: Rule) -> tuple[list[str], list[str]]:
    """What the lowest and the highest that each total could be are called."""
    if not isinstance(rule.outcome, SeveralClasses):
        return ["score_low"], ["score_high"]
    # `score_low` could be the score of a class named low.
    classes = rule.outcome.classes
    return [f"lowest_{name}" for name in classes], [f"highest_{name}" for name in classes]


def points_headings(rule: Rule) -> list[str]:
    """What the column of each term's points is called. A repeated term is numbered."""
    seen: Counter[str] = Counter()
    headings = []
    owners = [""]
    if isinstance(rule.outcome, SeveralClasses):
        owners = [f" to {name}" for name in rule.outcome.classes]
    for owner, terms in zip(owners, rule.sums, strict=True):
        for term in terms:
            text = f"points{owner} for {term.describe(Notation())}"
            seen[text] += 1
            headings.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return headings


def expected_range(column: Column) -> Ends | None:
    """The range outside which a number should be checked. Either end may be unknown.

    An end of the valid range outranks what training happened to hold.
    """
    low, high = column.range or (None, None)
    low = low if column.valid_min is None else column.valid_min
    high = high if column.valid_max is None else column.valid_max
    return (low, high) if column.type == "number" and (low, high) != (None, None) else None


def expected_ranges(rule: Rule) -> dict[str, Ends]:
    return {c.name: ends for c in rule.inputs.columns if (ends := expected_range(c))}


def _outside(numbers: np.ndarray, low: float | None, high: float | None) -> np.ndarray:
    below = numbers < (-np.inf if low is None else low)
    return below | (numbers > (np.inf if high is None else high))
