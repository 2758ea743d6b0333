"""The card and a calculator as HTML: one page that works offline, or fragments for another page."""

from tallyrule.exports.calculator import calculator_html
from tallyrule.exports.card import (
    Card,
    card_of,
)
from tallyrule.exports.card.layout import START
from tallyrule.exports.markup import html_notation
from tallyrule.exports.stamp import stamp
from tallyrule.exports.templating import render_template
from tallyrule.rule.model import Rule

# A column of a sheet holds about so many lines of the plain card, times their size in points.
_COLUMN_HEIGHT = 430
_LEGIBLE, _SMALLEST = 7.5, 6  # points


def render(rule: Rule) -> str:
    card, calculator = card_html(rule), calculator_html(rule)
    size, halved = _print_layout(card_of(rule))
    return render_template(
        "page.html",
        title=card_of(rule).title,
        card=card,
        stamp=stamp(rule),
        calculator=calculator,
        print_size=size,
        halved=halved,
    )


def _print_layout(card: Card) -> tuple[float, str]:
    """The type size, and the part to set in two columns, that fit a sheet of A4 or Letter."""
    lines = len(card.as_text().splitlines())
    items = sum(len(section.lines) + 2 for section in card.sections)
    # In half the width more lines wrap, so two columns save less than half.
    for halved, height in (("", lines), (".sections", lines - 0.4 * items)):
        if height * _LEGIBLE <= _COLUMN_HEIGHT:
            return round(min(9, _COLUMN_HEIGHT / height), 1), halved
    return round(min(8, max(_SMALLEST, 1.6 * _COLUMN_HEIGHT / lines)), 1), ".tallyrule-card"


def card_html(rule: Rule) -> str:
    """The card as one element that carries its own styles and no script."""
    return render_template(
        "card.html", card=card_of(rule), notation=html_notation(rule), start=START
    )
