"""Names, constants and tests of text, as every database reads them."""

import re
from collections.abc import Sequence

from tallyrule.errors import InputError
from tallyrule.exports.literals import check_no_nul, in_both_cases, spellings
from tallyrule.exports.walker import chained
from tallyrule.rule.outcome import Label


def lines(operator: str, operands: Sequence[str]) -> str:
    return chained(f"\n      {operator} ", operands)


def in_any_case(text: str, words: Sequence[str]) -> str:
    """SQLite lowers only ASCII, so other words are compared letter by letter."""
    plain = [word.lower() for word in words if word.isascii()]
    tests = [f"LOWER({text}) IN {listed(spellings(plain))}"] if plain else []
    for word in (word for word in words if not word.isascii()):
        letters = enumerate(zip(*in_both_cases(word), strict=True), 1)
        same = [f"SUBSTR({text}, {i}, 1) IN {listed(sorted(set(forms)))}" for i, forms in letters]
        tests.append(f"({chained(' AND ', [f'LENGTH({text}) = {len(word)}', *same])})")
    return tests[0] if len(tests) == 1 else f"({lines('OR', tests)})"


def cell(column: str) -> str:
    # Without its table, SQLite would take the name of an absent column for a string.
    return f"s.{identifier(column)}"


def identifier(name: str) -> str:
    if not name:
        raise InputError("SQL cannot read a table or column with an empty name.")
    return _in_quotes(name, '"')


def alias(heading: str) -> str:
    """A plain heading goes without quotes, so that it can be asked for in any case."""
    is_plain = re.fullmatch("[a-z_0-9]+", heading) and heading not in ("group", "action")
    return heading if is_plain else identifier(heading)


def listed(values: Sequence[Label]) -> str:
    return f"({', '.join(map(literal, values))})"


def literal(value: Label) -> str:
    return _in_quotes(value, "'") if isinstance(value, str) else str(value).upper()


def _in_quotes(text: str, quote: str) -> str:
    check_no_nul(text, "SQL")
    return f"{quote}{text.replace(quote, 2 * quote)}{quote}"
