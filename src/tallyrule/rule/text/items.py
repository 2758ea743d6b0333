"""Read the lines that give points, such as `+2 65 <= age < 75`."""

import re
from dataclasses import dataclass
from typing import NamedTuple, cast

from tallyrule.rule.terms import Band, Cut, Log, Measure, Missing, Presence, Raw, Standard, YesNo
from tallyrule.rule.terms.conditions import Comparison
from tallyrule.rule.text import values
from tallyrule.rule.text.limits import MAX_CONDITIONS
from tallyrule.rule.text.tokens import NUMBER, Token, Tokens

ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
TIMES = ("×", "*")  # may stand between the points and the term
_MIRRORED: dict[str, Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_RELATIONS = (*_MIRRORED, "=", "!=", "in", "not", "is")
_NUMBER_OR_SPAN = re.compile(rf"{NUMBER.pattern}(?:[-–]{NUMBER.pattern})?")
_POINTS_FIRST = "A term starts with its points and a space: `+1 age >= 65`."
_ONE_JOINER = (
    "A term joins its conditions by `and` alone or by `or` alone, so that it stays one line "
    "of a card. Split it into several terms, or use a band or `in {a, b}`."
)


@dataclass(frozen=True)
class Match:
    """A column compared with levels. What that means depends on the other lines."""

    levels: list[Token]
    negated: bool
    braced: bool


class Part(NamedTuple):
    """A measure or a simple condition, with the place of its column's name."""

    column: Token
    term: Measure | Cut | Band | Missing | YesNo | Match


class Item(NamedTuple):
    place: Token
    points: int
    parts: list[Part]
    joiner: str | None  # "and" or "or"
    row: tuple[int, ...] = ()  # the points for each of several classes; `points` is then 1


def read_item(tokens: Tokens) -> Item:
    place = tokens.peek()
    points, row, sign_alone = 1, tuple[int, ...](), False
    if place.key == "{":
        row = tuple(map(_whole, values.braced(tokens, values.numeral)))
        if not row:
            raise place.mistake(_POINTS_FIRST)
    else:
        # A signature's card gives 1 point as its sign alone, as in `- log(x + 0.01)`.
        sign_alone = not values.at_number(tokens) and tokens.peek(1).start > place.stop
        points = int(f"{tokens.take().key}1") if sign_alone else _points(tokens)
    tokens.accept(*TIMES)
    parts, joiner = [_part(tokens)], None
    if sign_alone and not isinstance(parts[0].term, Measure):
        raise place.mistake(_POINTS_FIRST)  # the dash of a list must not count as -1
    while word := tokens.accept("and", "or"):
        if joiner not in (None, word.key):
            raise word.mistake(f"`and` and `or` cannot be mixed. {_ONE_JOINER}")
        if len(parts) == MAX_CONDITIONS:
            raise word.mistake(f"The term is over the limit of {MAX_CONDITIONS:,} conditions.")
        joiner = word.key
        parts.append(_part(tokens))
    for column, term in parts:
        if joiner and isinstance(term, Measure):
            raise column.mistake(
                f"`{joiner}` joins conditions, and {column} is compared with nothing. Give each "
                "side a column and a comparison, as in `sbp < 90 or dbp <= 60`. " + values.QUOTE_IT
            )
    if tokens.peek().key in _RELATIONS and isinstance(parts[0].term, Measure):
        raise tokens.peek().mistake(
            "Only a single column can be compared, and not a sum or a function. Work it out as a "
            f"column of the table. {values.QUOTE_IT}"
        )
    return Item(place, points, parts, joiner, row)


def _points(tokens: Tokens) -> int:
    if not values.at_number(tokens):
        raise tokens.peek().mistake(_POINTS_FIRST)
    token = values.numeral(tokens)
    values.refuse_decimal_comma(tokens, token)
    if tokens.peek().key in _MIRRORED:
        raise token.mistake("The term has no points. Put them first: `+1 65 <= age < 75`.")
    return _whole(token)


def _whole(token: Token) -> int:
    if not (points := values.value_of(token)).is_integer():
        raise token.mistake(
            "Points are whole numbers. Multiply all points and the threshold by one factor."
        )
    return int(points)


def _part(tokens: Tokens) -> Part:
    if tokens.peek().key == "(":
        return _bracketed(tokens)
    if tokens.peek().kind == "word" and tokens.peek(1).key == "(":
        return _function(tokens)
    if (length := values.at_number(tokens)) and tokens.peek(length).key in (*_MIRRORED, ","):
        return _number_first(tokens)
    column = values.name(tokens)
    if (
        column.key == "not"
        and tokens.peek().kind == "word"
        and tokens.peek().key not in values.KEYWORDS
    ):
        raise column.mistake("A condition cannot start with `not`. Write `x = no` or `x != a`.")
    if sign := tokens.accept(*_MIRRORED):
        comparison = cast(Comparison, sign.key)
        return Part(column, Cut(column.text, 1, False, comparison, values.number(tokens)))
    if sign := tokens.accept("=", "!="):
        return Part(column, Match([_one_level(tokens)], sign.key == "!=", braced=False))
    if word := tokens.accept("in", "not"):
        if word.key == "not":
            tokens.expect("in", f"Write `not in {{a, b}}` or `!= a`. {values.QUOTE_IT}")
        return Part(column, Match(values.braced(tokens, values.level), word.key == "not", True))
    if tokens.accept("is"):
        return Part(column, _after_is(tokens, column.text))
    if column.kind == "word" and _NUMBER_OR_SPAN.fullmatch(column.text.split()[-1]):
        raise column.mistake(
            f"{column} has no comparison. Add one, as in `age >= 65` or `65 <= age < 75`, or "
            "put the name in quotes."
        )
    names, _ = _sum(tokens, column)
    return _measure(Raw, names)


def _one_level(tokens: Tokens) -> Token:
    after = tokens.peek(length := values.at_number(tokens))
    if length and after.kind == "word" and after.key not in values.KEYWORDS:
        raise after.mistake(
            "A number cannot be followed by a unit or other words. Write the number alone, "
            'or put the whole level in quotes, as in "5 mg".'
        )
    level = values.level(tokens)
    values.refuse_decimal_comma(tokens, level)
    if tokens.peek().key == ",":
        raise tokens.peek().mistake("Several levels are written `in {a, b}`.")
    return level


def _after_is(tokens: Tokens, column: str) -> Missing | YesNo:
    if tokens.accept("missing"):
        return Missing(column, 1, True)
    if answer := tokens.accept(*ANSWERS):
        return YesNo(column, 1, False, ANSWERS[answer.key], coded=answer.kind == "number")
    raise tokens.unexpected("`missing`, `yes` or `no`", "For a level, write = or !=.")


def _number_first(tokens: Tokens) -> Part:
    """A cut such as `7 < urea`, or a band in either direction."""
    place, first, sign = tokens.peek(), values.number(tokens), tokens.take()
    if sign.key not in _MIRRORED:
        raise sign.mistake("Expected a comparison after the number, as in `65 <= age < 75`.")
    column = values.name(tokens)
    if not (second_sign := tokens.accept(*_MIRRORED)):
        return Part(column, Cut(column.text, 1, False, _MIRRORED[sign.key], first))
    if sign.key[0] != second_sign.key[0]:
        raise second_sign.mistake("Both signs of a band point the same way: `65 <= age < 75`.")
    ends = [(first, "=" in sign.key), (values.number(tokens), "=" in second_sign.key)]
    (low, includes_low), (high, includes_high) = ends if sign.key[0] == "<" else ends[::-1]
    with place.blamed("Check its ends, and the direction of its signs."):
        return Part(column, Band(column.text, 1, False, low, high, includes_low, includes_high))


def _function(tokens: Tokens) -> Part:
    function, _ = tokens.take(), tokens.take()
    if function.key not in ("log", "present"):
        raise function.mistake(
            f"There is no function {function}, only `log` (the natural logarithm) and `present`. "
            + values.QUOTE_IT
        )
    names, has_constant = _sum(tokens, values.name(tokens), constant=function.key == "log")
    if function.key == "present":
        part = _measure(Presence, names)
    elif has_constant:
        part = _measure(Log, names, values.positive_number(tokens, "pseudocount"))
    else:
        raise tokens.peek().mistake(
            "A logarithm needs a pseudocount, since log(0) has no value. Add a small number, "
            "as in `log(x + 0.01)`."
        )
    tokens.expect(")", values.QUOTE_IT)
    return part


def _bracketed(tokens: Tokens) -> Part:
    """A sum `(a + b)`, or a standard score `(x - mean) / spread`."""
    opening = tokens.take()
    no_brackets = f"Conditions take no brackets. {_ONE_JOINER}"
    if tokens.peek().key == "(" or tokens.peek(values.at_number(tokens)).key in _MIRRORED:
        raise opening.mistake(no_brackets)
    names, added = _sum(tokens, values.name(tokens), constant=True)
    if tokens.peek().key in _RELATIONS:
        raise opening.mistake(no_brackets)
    form = "Write a standard score as `(x - 5) / 2`, with spaces around the minus."
    if not (added or tokens.accept("-")):
        tokens.expect(")", values.QUOTE_IT)
        if tokens.peek().key == "/":
            raise tokens.peek().mistake(f"No mean is subtracted. {form}")
        return _measure(Raw, names)
    mean = -values.number(tokens) if added else values.number(tokens)
    tokens.expect(")", form)
    tokens.expect("/", form)
    return _measure(Standard, names, mean, values.positive_number(tokens, "spread"))


def _sum(tokens: Tokens, first: Token, *, constant: bool = False) -> tuple[list[Token], bool]:
    """The names in `a + b`, and whether a last `+` leads to a constant, where one may come."""
    names = [first]
    while tokens.accept("+"):
        if constant and values.at_number(tokens):
            return names, True
        names.append(values.name(tokens))
    return names, False


def _measure(kind: type[Measure], names: list[Token], *constants: float) -> Part:
    members = tuple(name.text for name in names)
    with names[0].blamed("Name each column once."):
        term = kind(" + ".join(members), 1, *constants, members=members if names[1:] else ())
    return Part(names[0], term)
