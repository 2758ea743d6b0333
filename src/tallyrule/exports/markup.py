"""How HTML writes a term."""

from html import escape

from tallyrule.exports.card import (
    notation_of,
    printed_sign,
)
from tallyrule.exports.card.notation import clades_on
from tallyrule.rule.model import Rule
from tallyrule.rule.names import latin_in
from tallyrule.rule.terms import Notation


def html_notation(rule: Rule) -> Notation:
    plain, clades = notation_of(rule), clades_on(rule)
    return Notation(
        name=lambda column: _marked_up(column, plain.name(column)),
        clade=lambda clade: _marked_up(clade, clades[clade]),
        level=lambda level: escape(plain.level(level)),
        sign=lambda sign: escape(printed_sign(sign)),
        unit=lambda column: escape(plain.unit(column)),
        level_name=plain.level_name,
    )


def _marked_up(column: str, name: str) -> str:
    before, latin, after = name.partition(latin_in(column) or "\0")
    return f"<b>{escape(before)}{f'<i>{escape(latin)}</i>' * bool(latin)}{escape(after)}</b>"
