"""Read the small parts of a line: numbers, names, levels, free text and lists."""

from collections.abc import Callable

from tallyrule.decimals import LARGEST
from tallyrule.rule.outcome import Label
from tallyrule.rule.text.tokens import NUMBER, Token, Tokens

# These end a name or a level that has no quotes.
KEYWORDS = ("and", "or", "in", "not", "is")
QUOTE_IT = 'A name or level with signs or keywords in it needs quotes, as in "weight (kg)".'
_NO_UNIT = "Write the number alone. A unit is declared apart, as in `column urea: unit mmol/L`."


def at_number(tokens: Tokens) -> int:
    """How many tokens the number that comes next has, with its sign; 0 if none comes."""
    signed = tokens.peek().key in ("+", "-")
    return signed + 1 if tokens.peek(signed).kind == "number" else 0


def numeral(tokens: Tokens) -> Token:
    """A number as it was typed, with its sign."""
    sign = tokens.accept("+", "-")
    if (digits := tokens.peek()).kind != "number":
        if digits.kind == "word" and (start := NUMBER.match(digits.text)):
            has_unit = digits.text[start.end()] not in ".-–−"
            remedy = _NO_UNIT if has_unit else "Write a single number, such as 7 or -0.5."
            raise digits.mistake(f"{digits} is not a number. {remedy}")
        raise tokens.unexpected("a number", "Write one such as 7, -0.5 or 1e-6.")
    tokens.take()
    if sign is None:
        return digits
    return digits._replace(text=sign.text.strip("+") + digits.text, start=sign.start)


def number(tokens: Tokens, *, before: str = "") -> float:
    """A number that no unit follows. The word `before` may."""
    token = numeral(tokens)
    refuse_decimal_comma(tokens, token)
    after = tokens.peek()
    is_word = after.kind == "word" and after.key not in (*KEYWORDS, before)
    if is_word or (after.key == "/" and tokens.peek(1).kind == "word"):
        raise after.mistake(f"A number cannot be followed by a unit or other words. {_NO_UNIT}")
    return value_of(token)


def positive_number(tokens: Tokens, what: str) -> float:
    place = tokens.peek()
    if (value := number(tokens)) <= 0:
        raise place.mistake(f"The {what} must be above 0.")
    return value


def value_of(token: Token) -> float:
    if not abs(value := float(token.text)) < LARGEST:
        raise token.mistake(f"This number is too large. Keep it under {LARGEST:g}.")
    return value


def refuse_decimal_comma(tokens: Tokens, digits: Token) -> None:
    comma, after = tokens.peek(), tokens.peek(1)
    touching = comma.key == "," and digits.stop + 1 == after.start
    if touching and digits.kind == "number" and NUMBER.match(after.key):
        raise comma.mistake(
            "A number cannot hold a comma. Write a decimal comma as a point (7.5), and "
            "thousands without a separator (1000)."
        )


def name(tokens: Tokens, *, colons: bool = True) -> Token:
    """A column's name: quoted text, or the words up to the next sign or keyword."""
    token = _phrase(tokens, "a column's name", colons)
    if token.kind == "number":
        raise token.mistake(
            f"Expected a column's name, but found the number {token}. If that is its name, "
            "put it in quotes."
        )
    return token


def level(tokens: Tokens) -> Token:
    if tokens.peek().kind == "sign" and at_number(tokens):
        return numeral(tokens)
    return _phrase(tokens, "a level", colons=True)


def free_text(tokens: Tokens, what: str) -> Token:
    """Quoted text, or else everything up to a comma or the end of the line."""
    first = tokens.peek()
    if first.kind == "end" or first.key == ",":
        raise tokens.unexpected(what, "Write it here.")
    last = numeral(tokens) if at_number(tokens) else tokens.take()
    if first.kind == "quoted" or _ends_text(tokens.peek()):
        refuse_decimal_comma(tokens, last)
        return last
    while not _ends_text(tokens.peek()):
        last = tokens.take()
    return _spanning(first, last)


def braced(tokens: Tokens, read: Callable[[Tokens], Token]) -> list[Token]:
    """A list such as `{a, b}`, which may run over several lines."""
    opening = tokens.peek()
    found: list[Token] = []
    tokens.expect("{", "Write a list as {a, b}.")
    while tokens.skip_line_ends():
        if tokens.accept("}"):
            return found
        found.append(read(tokens))
        line_ended = tokens.peek().kind == "end"
        if tokens.skip_line_ends() and not tokens.accept(",") and tokens.peek().key != "}":
            if line_ended:
                raise found[-1].mistake("The list breaks off after this. Add a comma or a }.")
            raise tokens.unexpected("',' or '}'", QUOTE_IT)
    raise opening.mistake("This list is not closed. End it with }.")


def listed(tokens: Tokens, read: Callable[[Tokens], Token]) -> list[Token]:
    """A list with commas, which needs braces only to run over several lines."""
    if tokens.peek().key == "{":
        return braced(tokens, read)
    found = [read(tokens)]
    while tokens.accept(","):
        found.append(read(tokens))
    return found


def numbers(tokens: Tokens) -> tuple[float, ...]:
    return tuple(map(value_of, listed(tokens, numeral)))


def label(token: Token) -> Label:
    """A class. Numbers, `true` and `false` keep their type, unless they are in quotes."""
    if token.key in ("true", "false"):
        return token.key == "true"
    if token.kind != "number":
        return token.text
    if not token.text.lstrip("-").isdigit():
        return value_of(token)
    if len(token.text) > 20 or not -(2**63) <= int(token.text) < 2**63:
        raise token.mistake("This number is too long for a class. Put it in quotes, as text.")
    return int(token.text)


def _phrase(tokens: Tokens, what: str, colons: bool) -> Token:
    if tokens.peek().kind in ("sign", "end"):
        raise tokens.unexpected(what, QUOTE_IT)
    first = last = tokens.take()
    # A keyword can be a whole name, since the grammar has no other use for one in this place.
    if first.kind == "quoted" or first.key in KEYWORDS:
        return first
    while True:
        token = tokens.peek()
        is_word = token.kind in ("word", "number") and token.key not in KEYWORDS
        inner_colon = token.key == ":" and last.stop + 1 == tokens.peek(1).start
        if not (is_word or (colons and inner_colon)):
            return first if last is first else _spanning(first, last)
        last = tokens.take()


def _ends_text(token: Token) -> bool:
    return token.kind == "end" or token.key == ","


def _spanning(first: Token, last: Token) -> Token:
    return first._replace(kind="word", text=first.line[first.start : last.stop], stop=last.stop)
