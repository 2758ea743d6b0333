"""An outcome's answers as formulas of the totals, in any dialect."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from tallyrule.decimals import written
from tallyrule.exports.walker import Dialect, log_odds, points_of, scaled
from tallyrule.rule.explanation import TIE
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import (
    Label,
    Number,
    OrderedClasses,
    SeveralClasses,
    Survival,
    TwoClasses,
)
from tallyrule.rule.outcome.base import as_array

Form = Literal["score", "share", "label", "value"]


@dataclass(frozen=True)
class Answer:
    heading: str  # as in `Outcome.answers`
    form: Form
    formula: str


def answers_of(dialect: Dialect) -> list[Answer]:
    """The columns of `predict`, as formulas of `dialect.totals`."""
    numbers = {"score": iter(dialect.totals), "share": iter(_shares(dialect))}

    def formula(form: Form) -> str:
        return next(numbers[form], dialect.nothing) if form in numbers else _prediction(dialect)

    return [Answer(name, form, formula(form)) for name, form in forms_of(dialect.rule).items()]


def forms_of(rule: Rule) -> dict[str, Form]:
    """What each of the outcome's columns holds, by its heading."""
    forms: dict[str, Form] = {"score": "score", "probability": "share", "risk": "share"}
    predicted: Form = "value" if isinstance(rule.outcome, Number) else "label"
    no_samples = np.zeros((0, len(rule.sums)) if len(rule.sums) > 1 else 0)
    headings = rule.outcome.answers(no_samples)
    return {name: forms.get(name.partition("_")[0], predicted) for name in headings}


def group_and_action(dialect: Dialect) -> dict[str, str]:
    if not (groups := dialect.rule.outcome.groups):
        return {}
    starts = [group.start for group in groups[1:]]
    return {
        "group": _by_total(dialect, starts, [group.name for group in groups]),
        "action": _by_total(dialect, starts, [group.action or "" for group in groups]),
    }


def starts_of(rule: Rule) -> Sequence[float]:
    """What each total starts at."""
    return rule.outcome.starts if isinstance(rule.outcome, SeveralClasses) else (0,)


def points_by_total(dialect: Dialect) -> list[list[str]]:
    return [[points_of(term, dialect) for term in terms] for terms in dialect.rule.sums]


def _shares(dialect: Dialect) -> list[str]:
    """The probabilities or risks, given that the rule has them."""
    outcome, totals = dialect.rule.outcome, list(map(dialect.real.format, dialect.totals))

    def logistic(x: str) -> str:
        return f"1 / (1 + {dialect.exp.format(f'-{x}')})"

    match outcome:
        case TwoClasses() if outcome.calibration:
            return [logistic(log_odds(outcome.calibration, totals[0]))]
        case Survival() if outcome.slope:
            log_ratio = scaled(outcome.slope, totals[0], outcome.centre)
            return [dialect.risk(share, log_ratio) for share in outcome.baseline]
        case OrderedClasses() if outcome.slope:
            above = [logistic(scaled(outcome.slope, totals[0], at)) for at in outcome.midpoints]
            return [*map(" - ".join, pairwise(["1", *above])), above[-1]]
        case SeveralClasses() if outcome.slope:
            # Each class's odds are taken against its own, so that no sum can overflow.
            slope = written(outcome.slope)
            leads = ([f"{slope} * ({x} - {own})" for x in totals if x != own] for own in totals)
            return [f"1 / (1 + {' + '.join(map(dialect.exp.format, each))})" for each in leads]
    return []


def _prediction(dialect: Dialect) -> str:
    outcome, totals = dialect.rule.outcome, dialect.totals
    match outcome:
        case Number():
            rise = f"{written(outcome.slope)} * {dialect.real.format(totals[0])}"
            return f"{written(outcome.intercept)} + {rise}"
        case SeveralClasses():
            # The winner is the first class that no later one is ahead of.
            tests = [
                dialect.all_of([f"{later} - {own} <= {written(TIE)}" for later in totals[k + 1 :]])
                for k, own in enumerate(totals[:-1])
            ]
            return dialect.pick(tests, as_array(outcome.classes).tolist())
        case OrderedClasses():
            return _by_total(dialect, outcome.borders, as_array(outcome.classes).tolist())
        case TwoClasses():
            return _by_total(dialect, outcome.borders, outcome.classes.tolist())
    return group_and_action(dialect)["group"]


def _by_total(dialect: Dialect, borders: Sequence[float], labels: Sequence[Label]) -> str:
    tests = [f"{dialect.totals[0]} >= {dialect.constant(border)}" for border in borders]
    return dialect.pick(tests[::-1], labels[::-1])
