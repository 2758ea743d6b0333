"""The levels and answers that an export writes as constants."""

import re
from collections.abc import Sequence

from tallyrule.errors import InputError
from tallyrule.rule.terms import NO_WORDS, YES_WORDS

ANSWER_WORDS = {True: YES_WORDS, False: NO_WORDS}


def spellings(levels: Sequence[str]) -> list[str]:
    """The levels, and `2.0` beside each code such as `2`, for targets that compare plain text."""
    return [*levels, *(f"{level}.0" for level in levels if re.fullmatch(r"-?\d+", level))]


def check_no_nul(text: str, target: str) -> None:
    if "\0" in text:
        raise InputError(f"{text!r} holds a NUL character, which {target} has no way to write.")


def in_both_cases(text: str) -> tuple[str, str]:
    """The text in small letters and in capitals, letter for letter.

    A value is the same in any case if each of its letters is in one of the two. That can be tested
    where lowering the case works only for ASCII, or depends on the locale.
    """
    small, capital, lowered = "", "", text.lower()
    for i, letter in enumerate(text):
        other = letter
        for form in (letter.swapcase(), "ς"):  # a Greek sigma has two small forms
            respelled = text[:i] + form + text[i + 1 :]
            if form != letter and len(form) == 1 and respelled.lower() == lowered:
                other = form
        small += other if other.islower() else letter
        capital += letter if other.islower() else other
    return small, capital
