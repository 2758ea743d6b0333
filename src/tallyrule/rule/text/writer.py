"""Write a Rule as text that reads back as the same rule, without its evidence."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from tallyrule.decimals import written
from tallyrule.rule import schema, terms
from tallyrule.rule.abundances import UNIT_NAMES
from tallyrule.rule.columns import Column
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.model import Rule, document_of
from tallyrule.rule.outcome import Label
from tallyrule.rule.samples import level_text
from tallyrule.rule.text.declarations import TYPE_WORDS
from tallyrule.rule.text.items import ANSWERS, TIMES
from tallyrule.rule.text.parser import parse, usual_kind
from tallyrule.rule.text.tokens import NUMBER, WORD
from tallyrule.rule.text.values import KEYWORDS

# For each sum that needs a line of its own, by its name and members: what the terms call it.
Sums = dict[tuple[str, tuple[str, ...]], str]
_WIDTH = 100


def write(rule: Rule) -> str:
    sums = _sums(rule)
    paragraphs = [
        _outcome(rule),
        _terms(rule, sums),
        _groups(rule),
        _probabilities(rule),
        _columns(rule),
        [_sum(name, members, handle) for (name, members), handle in sums.items()],
        _abundances(rule),
    ]
    text = "\n\n".join(filter(None, map("\n".join, paragraphs))) + "\n"
    # The parser holds the limits, so a rule that is past one is refused now and not on loading.
    parse(text, "This rule can be saved only as JSON. Its text")
    return text


def _outcome(rule: Rule) -> Iterator[str]:
    document = document_of(rule)  # whose classes are Python's own types, never NumPy's
    assert isinstance(document, schema.Document)
    yield f"positive: {_class(document.positive)}"
    yield f"negative: {_class(document.negative)}"
    yield f"threshold: {_number(rule.threshold)}"
    if not rule.terms or rule.kind != usual_kind(rule.terms, rule.threshold):
        yield f"kind: {rule.kind}"
    if rule.inputs.array_width:
        yield f"array width: {rule.inputs.array_width}"


def _groups(rule: Rule) -> Iterator[str]:
    for group in rule.outcome.groups:
        action = "" if group.action is None else f", action {_quoted(group.action)}"
        yield f"group {_name(group.name)}: from {_number(group.start)}{action}"


def _probabilities(rule: Rule) -> Iterator[str]:
    if rule.calibration:
        yield "# probability = 1 / (1 + exp(-slope * (score - midpoint)))"
        yield f"slope: {_number(rule.calibration.slope)}"
        yield f"midpoint: {_number(rule.calibration.midpoint)}"


def _terms(rule: Rule, sums: Sums) -> Iterator[str]:
    if rule.abundances and rule.abundances.proportions:
        yield "# Each abundance is first divided by its sample's total."
    elif rule.unit:
        yield f"# Abundances are in {UNIT_NAMES[rule.unit]}."
    for term in rule.terms:
        yield f"{term.points:+} {_term(term, rule, sums)}"


def _term(term: terms.Term, rule: Rule, sums: Sums) -> str:
    if isinstance(term, terms.Measure):
        handle = sums.get((term.column, term.members))
        return _measure(term, " + ".join(map(_name, term.columns if handle is None else [handle])))
    return f" {term.type} ".join(_condition(x, rule.inputs[x.columns[0]]) for x in term.parts)


def _measure(term: terms.Measure, x: str) -> str:
    if isinstance(term, terms.Standard) and _is_minus_zero(term.mean):
        return f"({x} + 0) / {_number(term.spread)}"
    return term.formula(x)


def _condition(term: terms.Term, column: Column) -> str:
    name = _name(column.name)
    match term:
        case terms.Cut():
            return f"{name} {term.comparison} {_number(term.value)}"
        case terms.Band():
            upper = _condition(term.cuts[1], column)
            return f"{_number(term.low)} {'<=' if term.includes_low else '<'} {upper}"
        case terms.Category(levels=[level]) if level.lower() in ANSWERS:
            return f"{name} {'!=' if term.negated else '='} {_quoted(level)}"
        case terms.YesNo() if column.type != "yes_no" or column.levels:
            # Here `= 1` would be read as a level.
            answer = int(term.answer) if term.coded else "yes" if term.answer else "no"
            return f"{name} is {answer}"
    return term.describe(terms.Notation(name=_name, level=_level))


def _columns(rule: Rule) -> Iterator[str]:
    """A line for each column of which there is more to say than the terms show."""
    shown = Inputs((), rule.abundances).for_terms(rule.terms)
    parts = (part for term in rule.terms for part in term.parts)
    with_levels = {part.column for part in parts if isinstance(part, terms.Category)}
    measured = set()
    if rule.abundances and not rule.abundances.features:
        measured = {name for t in rule.terms if isinstance(t, terms.Measure) for name in t.columns}
    for column in rule.inputs.columns:
        implied = Column(column.name, shown[column.name].type)
        if column.name in measured:
            implied = replace(implied, type="abundance")
        if column != implied or column.name in with_levels:
            yield f"column {_name(column.name)}: {', '.join(_facts(column))}"


def _facts(column: Column) -> Iterator[str]:
    yield TYPE_WORDS[column.type]
    if column.label is not None:
        yield f"label {_name(column.label)}"
    if column.unit is not None:
        yield f"unit {_name(column.unit)}"
    if column.range:
        yield f"range {_number(column.range[0])} to {_number(column.range[1])}"
    for word, end in (("minimum", column.valid_min), ("maximum", column.valid_max)):
        if end is not None:
            yield f"{word} {_number(end)}"
    if column.levels:
        yield f"levels {_braced(map(_level, column.levels))}"
    for word, pairs in (("names", column.level_names), ("codes", column.level_codes)):
        if pairs:
            yield f"{word} {_braced(f'{_level(code)} = {_name(name)}' for code, name in pairs)}"
    if column.other_levels:
        yield "others"
    if column.missing:
        yield f"missing {_braced(map(_level, column.missing))}"
    if column.had_gaps:
        yield "gaps"


def _sums(rule: Rule) -> Sums:
    """A sum goes by its own name, unless a column or another sum has that."""
    sums: Sums = {}
    taken, serial = set(rule.columns), count(2)
    for term in rule.terms:
        if isinstance(term, terms.Measure) and (term.is_named_sum or len(term.members) == 1):
            if (key := (term.column, term.members)) in sums:
                continue
            handle = term.column
            while handle in taken:
                handle = f"{term.column}_{next(serial)}"
            taken.add(handle)
            sums[key] = handle
    return sums


def _sum(name: str, members: tuple[str, ...], handle: str) -> str:
    names = list(map(_name, members))
    total = (" + " if _fit_a_line(names) else " +\n    ").join(names)
    return f"sum {_name(handle)}: {total}" + (f", called {_name(name)}" if handle != name else "")


def _abundances(rule: Rule) -> Iterator[str]:
    if abundances := rule.abundances:
        yield f"unit: {abundances.unit}"
        if abundances.proportions:
            yield "proportions: yes"
        if abundances.typical_total:
            yield f"typical total: {_number(abundances.typical_total)}"
        if abundances.features:
            yield f"features: {_braced(map(_name, abundances.features))}"
        if abundances.excluded:
            yield f"excluded: {_braced(map(_name, abundances.excluded))}"


def _braced(texts: Iterable[str]) -> str:
    texts = list(texts)
    if _fit_a_line(texts):
        return "{" + ", ".join(texts) + "}"
    return "{\n" + "".join(f"    {text},\n" for text in texts) + "}"


def _fit_a_line(texts: list[str]) -> bool:
    return len(", ".join(texts)) <= _WIDTH


def _class(label: Label) -> str:
    if isinstance(label, str):
        return _quoted(label) if label.lower() in ("true", "false") else _name(label)
    return repr(label).lower()


def _level(text: str) -> str:
    if text.isascii() and text.removeprefix("-").isdigit() and text == str(float(text))[:-2]:
        return text
    return _name(text) if text == level_text(text) else _quoted(text)


def _name(text: str) -> str:
    is_word = text.isprintable() and WORD.fullmatch(text) and not NUMBER.fullmatch(text)
    return text if is_word and text.lower() not in (*KEYWORDS, *TIMES) else _quoted(text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _number(value: float) -> str:
    return "-0" if _is_minus_zero(value) else written(value)


def _is_minus_zero(value: float) -> bool:
    """Rounding can leave -0.0, which a card prints as 0 but the fingerprint tells from it."""
    return value == 0 and math.copysign(1, value) < 0
