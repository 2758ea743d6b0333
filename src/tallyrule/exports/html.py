"""The card and a calculator as HTML: one page that works offline, or fragments for another page."""

from html import escape
from itertools import count
from typing import Any

from jinja2.utils import htmlsafe_json_dumps as as_json

from tallyrule.exports.abundances import (
    input_note,
    is_divided,
    on_proportions,
    read_features,
    summed_features,
)
from tallyrule.exports.card import (
    Card,
    card_of,
    display_names,
    notation_of,
    printed_sign,
    score_name,
)
from tallyrule.exports.card.layout import START
from tallyrule.exports.card.notation import clades_on, level_names_on
from tallyrule.exports.card.risks import leads_with_risk
from tallyrule.exports.literals import ANSWER_WORDS
from tallyrule.exports.needs import Needs
from tallyrule.exports.ranges import changes_of
from tallyrule.exports.stamp import stamp
from tallyrule.exports.templating import render_template
from tallyrule.exports.walker import Dialect, log_odds, points_of
from tallyrule.rule.explanation import expected_range
from tallyrule.rule.model import Rule
from tallyrule.rule.names import latin_in, quoted
from tallyrule.rule.terms import Notation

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
    return render_template("card.html", card=card_of(rule), notation=_notation(rule), start=START)


def calculator_html(rule: Rule) -> str:
    """A form that scores one sample, as one element that carries its own styles and script."""
    names, script = display_names(rule), _JavaScript(rule)
    fields = [_field(rule, needs, names[column]) for column, needs in script.needs.items()]
    # A term on one column shows its points beside that field. Any other has a row of its own.
    joint = [term for term in rule.terms if len(term.columns) > 1]
    next_row = count(len(fields))
    rows = [
        script.index[t.columns[0]] if len(t.columns) == 1 else next(next_row) for t in rule.terms
    ]
    return render_template(
        "calculator.html",
        rule=rule,
        fields=fields,
        joint=joint,
        leads_with_risk=leads_with_risk(rule),
        notation=_notation(rule),
        score_name=score_name(rule),
        positive=quoted(str(rule.positive)),
        input_note=input_note(rule),
        has_features=bool(read_features(rule)),
        divides=on_proportions(rule),
        n_summed=len(summed_features(rule)),
        terms=[(row, points_of(term, script)) for row, term in zip(rows, rule.terms, strict=True)],
        changes=[([script.index[name] for name in x.gaps], x) for x in changes_of(script)],
        log_odds=rule.calibration and log_odds(rule.calibration, "score"),
        data={
            "fields": fields,
            "decimals": 0 if rule.style.whole else 2,
            "threshold": rule.threshold,
            "groups": [vars(group) for group in rule.outcome.groups],
            "leadsWithRisk": leads_with_risk(rule),
            "classes": [quoted(str(label)) for label in (rule.negative, rule.positive)],
        },
    )


def _notation(rule: Rule) -> Notation:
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


def _field(rule: Rule, needs: Needs, label: str) -> dict[str, Any]:
    column = needs.column
    return {
        "column": column.name,
        "label": label,
        "unit": quoted(column.unit) if column.unit else "",
        "range": expected_range(column),
        "legend": "; ".join(map(" = ".join, column.level_names)) if needs.number else "",
        "choices": _choices(needs),
        "codes": [*column.missing_numbers, *column.missing_words],
        "divided": is_divided(rule, column.name),
        "required": needs.no_gap,
        "notNegative": needs.not_negative,
    }


class _JavaScript(Dialect):
    """`x[i]` is field i: a number, a level's text or, for a gap, null. Text is written as JSON."""

    log = "Math.log({})"
    never = "false"
    least, greatest = "Math.min", "Math.max"

    def number(self, column: str) -> str:
        return f"(x[{self.index[column]}] ?? NaN)"

    def has_level(self, column: str, levels: tuple[str, ...], negated: bool) -> str:
        value = f"x[{self.index[column]}]"
        return f"{value} !== null && {'!' * negated}{as_json(levels)}.includes(String({value}))"

    def has_answer(self, column: str, answer: bool) -> str:
        word = f"String(x[{self.index[column]}]).toLowerCase()"
        return f"{as_json(ANSWER_WORDS[answer])}.includes({word})"

    def is_missing(self, column: str) -> str:
        return f"x[{self.index[column]}] === null"


def _choices(needs: Needs) -> list[tuple[str, str]]:
    """Each value to choose from, and how it is shown. Without any, a number is typed in."""
    if needs.number:
        return []
    answers = () if not needs.yes_no else ("1", "0") if needs.coded else ("yes", "no")
    names = level_names_on(needs.column)
    choices = {x: quoted(names.get(x, x)) for x in (*needs.column.levels, *answers)}
    if needs.column.levels or not choices:
        unlike_any_level = "?" * (1 + max(map(len, choices), default=0))
        choices[unlike_any_level] = "(another value)" if choices else "(recorded)"
    return [("", "(missing)"), *choices.items()]
