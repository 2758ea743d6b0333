"""Build a Rule from its text."""

import re
from collections.abc import Sequence

from tallyrule.errors import InputError
from tallyrule.rule.abundances import Abundances
from tallyrule.rule.blocks import overlapping
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.kinds import MAX_TERMS, STYLES
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Outcome, TwoClasses
from tallyrule.rule.terms import Measure, Term
from tallyrule.rule.text.declarations import Declarations
from tallyrule.rule.text.items import Item, read_item
from tallyrule.rule.text.limits import MAX_BYTES
from tallyrule.rule.text.meaning import Meaning
from tallyrule.rule.text.outcomes import check_fit, outcome_of
from tallyrule.rule.text.tokens import Tokens
from tallyrule.rule.text.values import QUOTE_IT

_TELLING_LINE = re.compile(
    r"(?<![^\r\n])[ \t]*+(?:positive|negative|threshold|outcome)[ \t]*+[:=]", re.I
)
_NEED_A_UNIT = dict.fromkeys(["proportions", "typical total", "features", "excluded"], ("unit",))


def is_rule_text(text: str) -> bool:
    """Whether the text was meant as a rule, mistakes or not. A table has no such line."""
    return _TELLING_LINE.search(text, 0, MAX_BYTES) is not None


def parse(text: str, source: str = "The rule's text") -> Rule:
    """The rule in `text`. A mistake raises `InputError`, which starts with `source`."""
    if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
        raise InputError(f"{source} is over the limit of {MAX_BYTES >> 20} MiB for text rules.")
    try:
        return _rule(Tokens(text.removeprefix("\ufeff")))
    except InputError as error:
        raise InputError(f"{source}, {error}") from None


def usual_kind(terms: Sequence[Term], outcome: Outcome) -> str:
    """The kind of a rule whose text names none."""
    if any(isinstance(term, Measure) for term in terms):
        return "signature"
    is_count = isinstance(outcome, TwoClasses) and outcome.threshold in range(1, len(terms) + 1)
    return "checklist" if is_count and all(term.points == 1 for term in terms) else "points"


def _rule(tokens: Tokens) -> Rule:
    top = tokens.peek()
    items, said = _lines(tokens)
    outcome, abundances = outcome_of(said, items, top), None
    said.check_companions(_NEED_A_UNIT)
    if not items and "kind" not in said.settings:
        raise top.mistake("The rule has no terms. Add lines such as `+1 age >= 65`.")
    if unit := said.get("unit"):
        proportions, features = said.get("proportions", False), said.get("features", ())
        abundances = Abundances(
            unit,
            proportions,
            said.get("typical total"),
            features,
            excluded=said.get("excluded", ()),
        )
    meaning = Meaning(items, said, abundances)
    kind = said.get("kind") or usual_kind(meaning.terms, outcome)
    _check_terms(kind, items, meaning.terms)
    check_fit(outcome, STYLES[kind], said, items)
    inputs = Inputs(meaning.columns, abundances, array_width=said.get("array width"))
    return Rule(kind, inputs, meaning.terms, outcome)


def _lines(tokens: Tokens) -> tuple[list[Item], Declarations]:
    items: list[Item] = []
    said = Declarations()
    while tokens.skip_line_ends():
        first = tokens.peek()
        if first.kind == "number" or first.key in ("+", "-", "{"):
            if len(items) == MAX_TERMS:
                raise first.mistake(f"The rule is over the limit of {MAX_TERMS:,} terms.")
            items.append(read_item(tokens))
        else:
            said.read_line(tokens)
        if tokens.peek().kind != "end":
            raise tokens.unexpected("the end of the line", QUOTE_IT)
    return items, said


def _check_terms(kind: str, items: list[Item], terms: list[Term]) -> None:
    """The Rule would find the same faults, but not their lines."""
    style = STYLES[kind]
    if len(items) > style.max_terms:
        raise items[style.max_terms].place.mistake(
            f"A {style.title.lower()} is over its limit of {style.max_terms:,} terms here. "
            "Use fewer, or write `kind: signature`."
        )
    for item, term in zip(items, terms, strict=True):
        if fault := style.objection(term):
            any_kind = STYLES["signature"].objection(term)
            remedy = "Change its points." if any_kind else "Change it, or the line `kind:`."
            raise item.place.mistake(f"This term does not fit: {any_kind or fault}. {remedy}")
    if style.banded and (pair := overlapping(terms)):
        first, second = (next(i for i, t in zip(items, terms, strict=True) if t is x) for x in pair)
        raise second.place.mistake(
            f"A sample could meet both this line and line {first.place.line_number}, but a "
            "scorecard takes one line for each column. Change one, or write `kind: points`."
        )
