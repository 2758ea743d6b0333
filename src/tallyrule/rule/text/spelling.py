"""Spell classes, levels, names and numbers so that `values` reads them back exactly."""

import json
import math

from tallyrule.decimals import written
from tallyrule.rule.outcome import Label
from tallyrule.rule.samples import level_text
from tallyrule.rule.text.items import TIMES
from tallyrule.rule.text.tokens import NUMBER, WORD
from tallyrule.rule.text.values import KEYWORDS


def label(value: Label) -> str:
    if isinstance(value, str):
        return quoted(value) if value.lower() in ("true", "false") else name(value)
    return repr(value).lower()


def level(text: str) -> str:
    if text.isascii() and text.removeprefix("-").isdigit() and text == str(float(text))[:-2]:
        return text
    return name(text) if text == level_text(text) else quoted(text)


def name(text: str) -> str:
    is_word = text.isprintable() and WORD.fullmatch(text) and not NUMBER.fullmatch(text)
    return text if is_word and text.lower() not in (*KEYWORDS, *TIMES) else quoted(text)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def number(value: float) -> str:
    return "-0" if is_minus_zero(value) else written(value)


def is_minus_zero(value: float) -> bool:
    """Rounding can leave -0.0, which a card prints as 0 but the fingerprint tells from it."""
    return value == 0 and math.copysign(1, value) < 0
