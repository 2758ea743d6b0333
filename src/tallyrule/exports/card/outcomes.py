"""What a card says of each outcome other than two classes."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tallyrule.decimals import written
from tallyrule.errors import counted
from tallyrule.exports.card.layout import Table, in_parts
from tallyrule.exports.card.rows import round_scores, span, spoken
from tallyrule.exports.card.totals import reachable_totals
from tallyrule.exports.card.wording import Wording
from tallyrule.exports.walker import scaled
from tallyrule.measures.percent import percent
from tallyrule.rule.evidence import Figures
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.rule.outcome import Number, OrderedClasses, SeveralClasses, Survival


class _Survival(Wording):
    outcome: Survival
    fitted, rising = "Risks were", "risk"

    @property
    def subject(self) -> str:
        event = self.outcome.event
        return f"the risk of {'the event' if event == Survival.event else quoted(event)}"

    def decision(self) -> str:
        if self.outcome.has_probabilities:
            how = "table" if self.rule.style.whole else "table or the formula"
            return f"{self.work}, and read the risk from the {how}."
        if self.outcome.groups:
            return f"{self.work}, and find the risk group."
        return f"{self.work}. The higher the {self.score}, the higher the risk."

    def meaning(self) -> str:
        if len(groups := self.outcome.groups) < 2:
            return ""
        steps = _steps([group.name for group in groups], self.outcome.borders, self.score)
        return f"The risk group is {steps}."

    def formula(self) -> str:
        outcome = self.outcome
        assert outcome.slope
        exponent = scaled(outcome.slope, self.score, outcome.centre)
        pairs = zip(outcome.baseline, self._times(), strict=True)
        baseline = spoken([f"{written(share)} at {time}" for share, time in pairs])
        return f"Risk = 1 - S ^ exp({exponent}), where the baseline survival S is {baseline}."

    def columns(self, runs: Sequence[np.ndarray]) -> list[list[str]]:
        groups = [self._labels("Group", runs)] if self.outcome.groups else []
        return groups + self._shares(runs)

    def headings(self) -> list[str]:
        return [f"Risk by {time}" for time in self._times()]

    def without_terms(self) -> str:
        return "every sample has the same risk"

    def scores_shown(self) -> list[float]:
        centre, slope = self.outcome.centre, self.outcome.slope
        if slope is None:
            return []
        return round_scores(centre - 1.5 / slope, centre + 1.5 / slope, self.outcome.borders)

    def tables(self) -> Iterator[Table]:
        yield from super().tables()
        if not (figures := self.rule.figures) or not figures.groups:
            return
        rows = [["Group", "Samples", "Events", *(f"By {time}" for time in self._times())]]
        for group, seen in zip(self.outcome.groups, figures.groups, strict=False):
            lacking = "past follow-up" if seen.samples else ""
            risks = [percent(risk[0], risk[1:]) if risk else lacking for risk in seen.risks]
            rows.append([quoted(group.name), f"{seen.samples:,.0f}", f"{seen.events:,.0f}", *risks])
        where = "the cohort" if figures.recalibration else "training"
        caption = f"Risk observed in {where} (Kaplan-Meier, with 95% intervals):"
        yield from in_parts(list(zip(*rows, strict=False)), caption)

    def counts(self, figures: Figures) -> str:
        return counted(sum(figures.counts), "event")

    def variance_by_chance(self, figures: Figures) -> float:
        return 1 / (9 * max(sum(figures.counts), 1))  # Kendall's, with the events as the sample

    def _times(self) -> list[str]:
        return [quoted(self.outcome.when(horizon)) for horizon in self.outcome.horizons]


class _Ordered(Wording):
    outcome: OrderedClasses

    def decision(self) -> str:
        return f"{self.work}, and find the grade by the cuts below."

    def meaning(self) -> str:
        classes, cuts = self.outcome.classes, self.outcome.cuts
        scores = reachable_totals(self.rule) if self.rule.style.whole else [-np.inf, *cuts]
        places = np.unique(self.outcome.places(np.array(scores))).tolist()
        steps = _steps([classes[k] for k in places], [cuts[k - 1] for k in places[1:]], self.score)
        never = [quoted(str(name)) for k, name in enumerate(classes) if k not in places]
        return f"Predict {steps}." + f" The rule never predicts {spoken(never, 'or')}." * any(never)

    def formula(self) -> str:
        outcome = self.outcome
        assert outcome.slope
        pairs = zip(outcome.midpoints, outcome.classes[1:], strict=True)
        midpoints = spoken([f"{written(at)} for {quoted(str(name))}" for at, name in pairs])
        return (
            f"Probability of a grade or a higher one = 1 / (1 + exp(-{written(outcome.slope)} * "
            f"({self.score} - M))), where M is {midpoints}."
        )

    def columns(self, runs: Sequence[np.ndarray]) -> list[list[str]]:
        shares = self._shares(runs)
        return [self._labels("Grade", runs), *shares] if shares else []

    def scores_shown(self) -> list[float]:
        midpoints, slope = self.outcome.midpoints, self.outcome.slope
        if slope is None:
            return []
        return round_scores(midpoints[0] - 2 / slope, midpoints[-1] + 2 / slope, self.outcome.cuts)

    def variance_by_chance(self, figures: Figures) -> float:
        """Jonckheere and Terpstra's."""
        n, counts = figures.samples, np.array(figures.counts)
        of_count = (n**2 * (2 * n + 3) - counts**2 @ (2 * counts + 3)) / 72
        return of_count / max((n**2 - counts @ counts) / 2, 1) ** 2


class _Several(Wording):
    outcome: SeveralClasses

    def decision(self) -> str:
        return (
            f"Add up each column. The highest {self.score} wins; in a tie, the class listed first."
        )

    def formula(self) -> str:
        assert self.outcome.slope
        odds = f"exp({written(self.outcome.slope)} * its {self.score})"
        return f"Probability of a class = {odds}, divided by the sum of that over all the classes."

    def variance_by_chance(self, figures: Figures) -> float:
        """Mann and Whitney's for each class, whose AUCs move together in pairs."""
        n, counts = figures.samples, np.array(figures.counts)
        each = (n + 1) / (12 * np.maximum(counts * (n - counts), 1))
        return 2 * each.sum() / max(len(counts), 1) ** 2


class _Number(Wording):
    outcome: Number
    fitted, chance = "The line was", 0

    def decision(self) -> str:
        return f"{self.work}, and put the result into the formula below."

    def without_terms(self) -> str:
        unit = f" {quoted(self.outcome.unit)}" if self.outcome.unit else ""
        return f"it always predicts {written(self.outcome.intercept)}{unit}"

    def meaning(self) -> str:
        line = f"{written(self.outcome.intercept)} + {written(self.outcome.slope)} * {self.score}"
        return f"Predicted {self.with_unit} = {line}"

    def columns(self, runs: Sequence[np.ndarray]) -> list[list[str]]:
        values = (self.outcome.classify(run[[0, -1]]) for run in runs)
        form = f"{{:z.{decimals_of(self.outcome)}f}}"
        return [[self.with_unit, *(span(*map(form.format, ends)) for ends in values)]]

    def variance_by_chance(self, figures: Figures) -> float:
        return 1 / max(figures.samples - 1, 1)  # of Spearman's correlation


_WORDINGS: dict[type, Any] = {
    Survival: _Survival,
    OrderedClasses: _Ordered,
    SeveralClasses: _Several,
    Number: _Number,
}


def wording_of(rule: Rule) -> Wording:
    return _WORDINGS[type(rule.outcome)](rule)


def decimals_of(outcome: Number) -> int:
    """Enough to show what one point adds to the number, to two digits."""
    return max(0, 1 - math.floor(math.log10(outcome.slope)))


def _steps(labels: Sequence[object], cuts: Sequence[float], score: str) -> str:
    """`a if the total is below 3; b from 3 to under 6; c from 6`."""
    first, *others = (quoted(str(label), ";") for label in labels)
    if not others:
        return f"{first} at every {score}"
    ends = list(map(written, cuts))
    spans = [*(f"from {low} to under {high}" for low, high in pairwise(ends)), f"from {ends[-1]}"]
    later = map(" ".join, zip(others, spans, strict=True))
    return "; ".join([f"{first} if the {score} is below {ends[0]}", *later])
