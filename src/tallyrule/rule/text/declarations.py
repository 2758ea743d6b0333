"""Read the lines with a colon: settings such as `threshold: 2`, columns, risk groups and sums."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from tallyrule.abundance import UNITS
from tallyrule.names import repeated
from tallyrule.rule.columns import Column, Type
from tallyrule.rule.kinds import STYLES
from tallyrule.rule.outcome import Label, RiskGroup
from tallyrule.rule.text import values
from tallyrule.rule.text.facts import FACTS
from tallyrule.rule.text.tokens import Token, Tokens

TYPE_WORDS: dict[Type, str] = {
    "abundance": "abundance",
    "number": "number",
    "category": "category",
    "yes_no": "yes/no",
    "any": "any",
}
_TYPES = {word: type for type, word in TYPE_WORDS.items()}
_OUTCOMES = "binary", "survival", "ordinal", "multiclass", "continuous"


class Setting(NamedTuple):
    place: Token
    value: Any


class DeclaredColumn(NamedTuple):
    place: Token
    column: Column
    has_type: bool  # else the terms decide it


class DeclaredGroup(NamedTuple):
    place: Token
    group: RiskGroup


class Sum(NamedTuple):
    place: Token
    name: str  # on the card
    members: tuple[str, ...]


@dataclass
class Declarations:
    settings: dict[str, Setting] = field(default_factory=dict)
    columns: dict[str, DeclaredColumn] = field(default_factory=dict)
    sums: dict[str, Sum] = field(default_factory=dict)
    groups: dict[str, DeclaredGroup] = field(default_factory=dict)
    horizons: dict[float, Setting] = field(default_factory=dict)  # with the baseline survival

    def get(self, key: str, default: Any = None) -> Any:
        return self.settings[key].value if key in self.settings else default

    def check_companions(self, companions: Mapping[str, tuple[str, ...]]) -> None:
        """Some keys mean nothing without one of some others."""
        for key, (place, _) in self.settings.items():
            if companions.get(key) and self.settings.keys().isdisjoint(companions[key]):
                needed = " or ".join(f"`{other}:`" for other in companions[key])
                raise place.mistake(f"`{key}:` means nothing by itself. Add a line with {needed}.")

    def read_line(self, tokens: Tokens) -> None:
        if tokens.accept("horizon"):
            if not values.at_number(tokens):
                raise tokens.unexpected("a time", "Write it as `horizon 5: survival 0.82`.")
            time = values.numeral(tokens)
            _add(self.horizons, values.value_of(time), Setting(time, _baseline(tokens)))
            return
        if word := tokens.accept("column", "sum", "group"):
            name = values.name(tokens, colons=False)
            tokens.expect(":", values.QUOTE_IT)
            if word.key == "column":
                _add(self.columns, name.text, _column(tokens, name))
            elif word.key == "group":
                _add(self.groups, name.text, _group(tokens, name))
            else:
                _add(self.sums, name.text, _sum(tokens, name))
            return
        place = tokens.peek()
        if place.kind == "word":
            place = values.name(tokens, colons=False)
        key = " ".join(place.key.replace("_", " ").split())
        if key not in _SETTINGS:
            if tokens.peek().key == ":":
                lines = "horizon TIME, column NAME, group NAME and sum NAME"
                known = f" The keys are {', '.join(_SETTINGS)}, {lines}."
                raise place.mistake(
                    f"There is no key {place}.{place.suggestion([*_SETTINGS, 'horizon']) or known}"
                )
            raise place.mistake(
                "A line is a term with its points first (`+1 age >= 65`), a key with a colon "
                "(`threshold: 2`), or a comment that starts with #."
            )
        tokens.expect(":", f"Write `{key}:` and then its value.")
        _add(self.settings, key, Setting(place, _SETTINGS[key](tokens)))


def _add(
    found: dict[Any, Any], key: object, entry: Setting | DeclaredColumn | DeclaredGroup | Sum
) -> None:
    if key in found:
        first = found[key].place.line_number
        raise entry.place.mistake(f"{entry.place} is already given in line {first}. Keep one.")
    found[key] = entry


def _class(tokens: Tokens) -> Label:
    return values.label(values.free_text(tokens, "the name of a class"))


def _words(tokens: Tokens) -> str:
    return values.free_text(tokens, "a word or two").text


def _baseline(tokens: Tokens) -> float | None:
    """What follows a horizon's time, if the rule has risks."""
    if tokens.peek().kind == "end":
        return None
    form = "Write it as `horizon 5: survival 0.82`, and the unit as `time unit: years`."
    tokens.expect(":", form)
    tokens.expect("survival", form)
    place, share = tokens.peek(), values.number(tokens)
    if not 0 < share < 1:
        raise place.mistake("The baseline survival is a share between 0 and 1, such as 0.82.")
    return share


def _choice(tokens: Tokens, choices: Sequence[str], advice: str = "Write one of these.") -> str:
    if chosen := tokens.accept(*choices):
        return chosen.key
    remedy = tokens.peek().suggestion(choices).strip() or advice
    raise tokens.unexpected(f"{', '.join(choices[:-1])} or {choices[-1]}", remedy)


def _width(tokens: Tokens) -> int:
    place, width = tokens.peek(), values.positive_number(tokens, "array width")
    if not width.is_integer() or width >= 2**63:
        raise place.mistake("The array width is a count of columns, such as 20.")
    return int(width)


def _features(tokens: Tokens) -> tuple[str, ...]:
    return _each_once(values.listed(tokens, values.name))


def _each_once(names: list[Token]) -> tuple[str, ...]:
    texts = tuple(name.text for name in names)
    if twice := repeated(texts):
        second = [name for name in names if name.text == twice[0]][1]
        raise second.mistake(f"{second} is listed twice, and would be added twice. Keep one.")
    return texts


_SETTINGS: dict[str, Callable[[Tokens], Any]] = {
    "outcome": partial(_choice, choices=_OUTCOMES),
    "positive": _class,
    "negative": _class,
    "threshold": values.number,
    "kind": partial(_choice, choices=list(STYLES)),
    "slope": partial(values.positive_number, what="slope"),
    "midpoint": values.number,
    "intercept": values.number,
    "event": _words,
    "time unit": _words,
    "centre": values.number,
    "name": _words,
    "classes": lambda tokens: tuple(map(values.label, values.listed(tokens, values.level))),
    "cuts": values.numbers,
    "midpoints": values.numbers,
    "start": values.numbers,
    "value unit": _words,
    "unit": partial(_choice, choices=UNITS),
    "proportions": lambda tokens: (
        _choice(tokens, ("yes", "true", "no", "false")) in ("yes", "true")
    ),
    "typical total": partial(values.positive_number, what="typical total"),
    "features": _features,
    "excluded": _features,
    "array width": _width,
}


def _sum(tokens: Tokens, name: Token) -> Sum:
    members = [values.name(tokens)]
    while tokens.accept("+"):
        tokens.skip_line_ends()
        members.append(values.name(tokens))
    shown = name
    if tokens.accept(","):
        tokens.expect("called", "Join the columns of a sum with +.")
        shown = values.name(tokens)
    return Sum(name, shown.text, _each_once(members))


def _group(tokens: Tokens, name: Token) -> DeclaredGroup:
    form = 'Write it as `group high: from 3, action "Admit"`.'
    tokens.expect("from", form)
    start, action = values.number(tokens), None
    if tokens.accept(","):
        tokens.expect("action", form)
        action = values.free_text(tokens, "an action").text
    return DeclaredGroup(name, RiskGroup(name.text, start, action))


def _column(tokens: Tokens, name: Token) -> DeclaredColumn:
    facts: dict[str, Any] = {}
    while not facts or tokens.accept(","):
        place = tokens.peek()
        word = _choice(tokens, [*_TYPES, *FACTS], "A label with a comma in it needs quotes.")
        attribute, read = FACTS.get(word, ("type", None))
        if attribute in facts:
            raise place.mistake(f"The column's {attribute} is given twice. Keep one.")
        facts[attribute] = read(tokens) if read else _TYPES[word]
    unless_given: dict[str, Any] = {"type": "category" if "levels" in facts else "any"}
    with name.blamed("Swap the two ends."):
        return DeclaredColumn(name, Column(name.text, **unless_given | facts), "type" in facts)
