"""Read what a line such as `column age: unit years, missing 999` says of its column."""

from collections.abc import Callable
from typing import Any

from tallyrule.rule.samples import level_text
from tallyrule.rule.text import values
from tallyrule.rule.text.tokens import Token, Tokens


def _levels(tokens: Tokens) -> tuple[str, ...]:
    """Quotes here keep a level exactly as it is spelled, so that any rule can be written."""
    return tuple(sorted(set(map(_spelled, values.braced(tokens, values.level)))))


def _spelled(level: Token) -> str:
    return level.text if level.kind == "quoted" else level_text(level.text)


def _level_names(tokens: Tokens) -> tuple[tuple[str, str], ...]:
    names: dict[str, str] = {}

    def pair(tokens: Tokens) -> Token:
        code = values.level(tokens)
        if _spelled(code) in names:
            raise code.mistake(f"{code} is named twice. Keep one.")
        tokens.expect("=", "Write them as `names {1 = mild, 2 = severe}`.")
        names[_spelled(code)] = (name := values.level(tokens)).text
        return name

    values.braced(tokens, pair)
    return tuple(names.items())


def _codes(tokens: Tokens) -> tuple[str, ...]:
    several = tokens.peek().key == "{"
    codes = values.braced(tokens, values.level) if several else [values.level(tokens)]
    return tuple(code.text for code in codes)


def _range(tokens: Tokens) -> tuple[float, float]:
    form = "Write it as `range 0 to 120`."
    if not values.at_number(tokens):
        raise tokens.unexpected("a number", form)
    low = values.number(tokens, before="to")
    tokens.expect("to", form)
    return low, values.number(tokens)


# For each word of a column's line: the attribute of `Column` that it sets, and how to read it.
FACTS: dict[str, tuple[str, Callable[[Tokens], Any]]] = {
    "label": ("label", lambda tokens: values.free_text(tokens, "a label").text),
    "unit": ("unit", lambda tokens: values.free_text(tokens, "a unit").text),
    "levels": ("levels", _levels),
    "others": ("other_levels", lambda tokens: True),
    "missing": ("missing", _codes),
    "range": ("range", _range),
    "names": ("level_names", _level_names),
    "codes": ("level_codes", _level_names),
    "minimum": ("valid_min", values.number),
    "maximum": ("valid_max", values.number),
    "gaps": ("had_gaps", lambda tokens: True),
}
