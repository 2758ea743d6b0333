"""Write a Rule as text that reads back as the same rule, without its evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from tallyrule.rule import terms
from tallyrule.rule.abundances import UNIT_NAMES
from tallyrule.rule.columns import Column
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.model import Rule, document_of
from tallyrule.rule.outcome import SeveralClasses
from tallyrule.rule.text import spelling
from tallyrule.rule.text.declarations import TYPE_WORDS
from tallyrule.rule.text.items import ANSWERS
from tallyrule.rule.text.outcome_lines import formula_of, what_is_predicted
from tallyrule.rule.text.parser import parse, usual_kind

# For each sum that needs a line of its own, by its name and members: what the terms call it.
Sums = dict[tuple[str, tuple[str, ...]], str]
_WIDTH = 100


def write(rule: Rule) -> str:
    sums = _sums(rule)
    paragraphs = [
        _heading(rule),
        _terms(rule, sums),
        _groups(rule),
        formula_of(rule.outcome),
        _columns(rule),
        [_sum(name, members, handle) for (name, members), handle in sums.items()],
        _abundances(rule),
    ]
    text = "\n\n".join(filter(None, map("\n".join, paragraphs))) + "\n"
    # The parser holds the limits, so a rule that is past one is refused now and not on loading.
    parse(text, "This rule can be saved only as JSON. Its text")
    return text


def _heading(rule: Rule) -> Iterator[str]:
    yield from what_is_predicted(document_of(rule))
    if not rule.terms or rule.kind != usual_kind(rule.terms, rule.outcome):
        yield f"kind: {rule.kind}"
    if rule.inputs.array_width:
        yield f"array width: {rule.inputs.array_width}"


def _groups(rule: Rule) -> Iterator[str]:
    for group in rule.outcome.groups:
        action = "" if group.action is None else f", action {spelling.quoted(group.action)}"
        yield f"group {spelling.name(group.name)}: from {spelling.number(group.start)}{action}"


def _terms(rule: Rule, sums: Sums) -> Iterator[str]:
    if rule.abundances and rule.abundances.proportions:
        yield "# Each abundance is first divided by its sample's total."
    elif rule.unit:
        yield f"# Abundances are in {UNIT_NAMES[rule.unit]}."
    points = [f"{term.points:+}" for term in rule.terms]
    if isinstance(rule.outcome, SeveralClasses):
        rows = (", ".join(f"{x:+}" if x else " 0" for x in row) for row in rule.outcome.points)
        points = [f"{{{row}}}" for row in rows]
    for text, term in zip(points, rule.terms, strict=True):
        yield f"{text} {_term(term, rule, sums)}"


def _term(term: terms.Term, rule: Rule, sums: Sums) -> str:
    if isinstance(term, terms.Measure):
        handle = sums.get((term.column, term.members))
        return _measure(
            term, " + ".join(map(spelling.name, term.columns if handle is None else [handle]))
        )
    return f" {term.type} ".join(_condition(x, rule.inputs[x.columns[0]]) for x in term.parts)


def _measure(term: terms.Measure, x: str) -> str:
    if isinstance(term, terms.Standard) and spelling.is_minus_zero(term.mean):
        return f"({x} + 0) / {spelling.number(term.spread)}"
    return term.formula(x)


def _condition(term: terms.Term, column: Column) -> str:
    name = spelling.name(column.name)
    match term:
        case terms.Cut():
            return f"{name} {term.comparison} {spelling.number(term.value)}"
        case terms.Band():
            upper = _condition(term.cuts[1], column)
            return f"{spelling.number(term.low)} {'<=' if term.includes_low else '<'} {upper}"
        case terms.Category(levels=[level]) if level.lower() in ANSWERS:
            return f"{name} {'!=' if term.negated else '='} {spelling.quoted(level)}"
        case terms.YesNo() if column.type != "yes_no" or column.levels:
            # Here `= 1` would be read as a level.
            answer = int(term.answer) if term.coded else "yes" if term.answer else "no"
            return f"{name} is {answer}"
    return term.describe(terms.Notation(name=spelling.name, level=spelling.level))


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
            yield f"column {spelling.name(column.name)}: {', '.join(_facts(column))}"


def _facts(column: Column) -> Iterator[str]:
    yield TYPE_WORDS[column.type]
    if column.label is not None:
        yield f"label {spelling.name(column.label)}"
    if column.unit is not None:
        yield f"unit {spelling.name(column.unit)}"
    if column.range:
        yield f"range {spelling.number(column.range[0])} to {spelling.number(column.range[1])}"
    for word, end in (("minimum", column.valid_min), ("maximum", column.valid_max)):
        if end is not None:
            yield f"{word} {spelling.number(end)}"
    if column.levels:
        yield f"levels {_braced(map(spelling.level, column.levels))}"
    for word, pairs in (("names", column.level_names), ("codes", column.level_codes)):
        if pairs:
            named = (f"{spelling.level(code)} = {spelling.name(name)}" for code, name in pairs)
            yield f"{word} {_braced(named)}"
    if column.other_levels:
        yield "others"
    if column.missing:
        yield f"missing {_braced(map(spelling.level, column.missing))}"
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
    names = list(map(spelling.name, members))
    total = (" + " if _fit_a_line(names) else " +\n    ").join(names)
    return f"sum {spelling.name(handle)}: {total}" + (
        f", called {spelling.name(name)}" if handle != name else ""
    )


def _abundances(rule: Rule) -> Iterator[str]:
    if abundances := rule.abundances:
        yield f"unit: {abundances.unit}"
        if abundances.proportions:
            yield "proportions: yes"
        if abundances.typical_total:
            yield f"typical total: {spelling.number(abundances.typical_total)}"
        if abundances.features:
            yield f"features: {_braced(map(spelling.name, abundances.features))}"
        if abundances.excluded:
            yield f"excluded: {_braced(map(spelling.name, abundances.excluded))}"


def _braced(texts: Iterable[str]) -> str:
    texts = list(texts)
    if _fit_a_line(texts):
        return "{" + ", ".join(texts) + "}"
    return "{\n" + "".join(f"    {text},\n" for text in texts) + "}"


def _fit_a_line(texts: list[str]) -> bool:
    return len(", ".join(texts)) <= _WIDTH
