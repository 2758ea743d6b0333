"""What a card needs to say of an outcome. `outcomes` has the words for each."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tallyrule.decimals import written
from tallyrule.exports.card.layout import Table, in_parts
from tallyrule.exports.card.notation import score_name
from tallyrule.exports.card.rows import range_of_shares, runs_of_totals, span
from tallyrule.rule.evidence import Figures
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted


class Wording(ABC):
    outcome: Any
    fitted = "Probabilities were"
    chance = 0.5  # of the measure in held-out folds

    def __init__(self, rule: Rule) -> None:
        self.rule, self.outcome, self.score = rule, rule.outcome, score_name(rule)
        whole = "Count the ticks" if rule.style.ticked else "Add up the points"
        self.work = whole if rule.style.whole else "Work out the score"

    @property
    def subject(self) -> str:
        """What the rule is for."""
        return quoted(self.outcome.name)

    @property
    def with_unit(self) -> str:
        unit = getattr(self.outcome, "unit", None)
        return f"{self.subject} ({quoted(unit)})" if unit else self.subject

    @property
    def rising(self) -> str:
        """What rises with the total."""
        return self.subject

    @abstractmethod
    def decision(self) -> str: ...

    def without_terms(self) -> str:
        totals = np.array([getattr(self.outcome, "starts", 0.0)])
        return f"it always predicts {quoted(str(self.outcome.classify(totals)[0]))}"

    def meaning(self) -> str:
        """How to get from the total to the prediction."""
        return ""

    def formula(self) -> str:
        """Of the probabilities, given that the rule has them."""
        return ""

    def columns(self, runs: Sequence[np.ndarray]) -> list[list[str]]:
        """For the table by total: each column's heading, and its cell for each run of totals."""
        return []

    def scores_shown(self) -> list[float]:
        """The rows of that table for a signature, whose scores have no bounds."""
        return []

    def tables(self) -> Iterator[Table]:
        if not self.rule.terms:
            totals = np.array([getattr(self.outcome, "starts", 0.0)])
            yield from in_parts(self._shares([totals]), fixed=0)
            return
        whole = self.rule.style.whole
        runs = runs_of_totals(self.rule) if whole else [np.array([x]) for x in self.scores_shown()]
        if runs and (columns := self.columns(runs)):
            cells = [span(written(run[0]), written(run[-1])) for run in runs]
            yield from in_parts([[self.score.capitalize(), *cells], *columns])

    def counts(self, figures: Figures) -> str:
        pairs = zip(figures.counts, getattr(self.outcome, "classes", ()), strict=False)
        return ", ".join(f"{quoted(str(name))}: {count:,.0f}" for count, name in pairs)

    @abstractmethod
    def variance_by_chance(self, figures: Figures) -> float:
        """Of the measure in held-out folds, if scores had nothing to do with the outcome."""

    def _labels(self, heading: str, runs: Sequence[np.ndarray]) -> list[str]:
        labels = self.outcome.classify(np.array([run[0] for run in runs])).tolist()
        return [heading, *(quoted(str(label)) for label in labels)]

    def headings(self) -> list[str]:
        """What each probability is called."""
        return [f"P({quoted(str(name))})" for name in self.outcome.classes]

    def _shares(self, runs: Sequence[np.ndarray]) -> list[list[str]]:
        if not self.outcome.has_probabilities:
            return []
        shares = [self.outcome.probability(run) for run in runs]
        return [
            [heading, *(range_of_shares(each[:, k]) for each in shares)]
            for k, heading in enumerate(self.headings())
        ]
