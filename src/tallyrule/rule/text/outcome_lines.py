"""Write the lines that say what a rule's total means."""

from collections.abc import Iterable, Iterator

from tallyrule.rule import schema
from tallyrule.rule.outcome import (
    Number,
    OrderedClasses,
    Outcome,
    SeveralClasses,
    Survival,
    TwoClasses,
)
from tallyrule.rule.text.spelling import label, name, number


def what_is_predicted(document: schema.Document | schema.OutcomeDocument) -> Iterator[str]:
    """The lines above the terms. A document's classes are Python's own types, never NumPy's."""
    if isinstance(document, schema.Document):
        yield f"positive: {label(document.positive)}"
        yield f"negative: {label(document.negative)}"
        yield f"threshold: {number(document.threshold)}"
        return
    outcome = document.outcome
    yield f"outcome: {outcome.__struct_config__.tag}"
    for key, field in _WORDS.items():
        if (text := getattr(outcome, field, None)) is not None:
            yield f"{key}: {name(text)}"
    if isinstance(outcome, schema.OrderedClasses | schema.SeveralClasses):
        yield f"classes: {', '.join(map(label, outcome.classes))}"
    if isinstance(outcome, schema.OrderedClasses):
        yield f"cuts: {_numbers(outcome.cuts)}"
    if isinstance(outcome, schema.SeveralClasses):
        yield f"start: {_numbers(outcome.starts)}"


def formula_of(outcome: Outcome) -> Iterator[str]:
    """The lines below the terms, which turn a total into probabilities or a number."""
    match outcome:
        case TwoClasses() if outcome.calibration:
            yield "# probability = 1 / (1 + exp(-slope * (score - midpoint)))"
            yield f"slope: {number(outcome.calibration.slope)}"
            yield f"midpoint: {number(outcome.calibration.midpoint)}"
        case Survival() if outcome.slope:
            yield "# risk = 1 - survival ^ exp(slope * (score - centre))"
            yield f"slope: {number(outcome.slope)}"
            yield f"centre: {number(outcome.centre)}"
            for time, share in zip(outcome.horizons, outcome.baseline, strict=True):
                yield f"horizon {number(time)}: survival {number(share)}"
        case Survival():
            if (centre := number(outcome.centre)) != "0":  # it is part of the fingerprint
                yield f"centre: {centre}"
            yield from (f"horizon {number(time)}" for time in outcome.horizons)
        case OrderedClasses() if outcome.slope:
            yield "# P(above a class) = 1 / (1 + exp(-slope * (score - midpoint)))"
            yield f"slope: {number(outcome.slope)}"
            yield f"midpoints: {_numbers(outcome.midpoints)}"
        case SeveralClasses() if outcome.slope:
            yield "# probabilities are in proportion to exp(slope * score)"
            yield f"slope: {number(outcome.slope)}"
        case Number():
            yield "# prediction = intercept + slope * score"
            yield f"intercept: {number(outcome.intercept)}"
            yield f"slope: {number(outcome.slope)}"


_WORDS = {"name": "name", "value unit": "unit", "event": "event", "time unit": "time_unit"}


def _numbers(values: Iterable[float]) -> str:
    return ", ".join(map(number, values))
