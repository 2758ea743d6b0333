"""A form that scores one sample in the browser."""

from collections.abc import Sequence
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
from tallyrule.exports.answers import answers_of, starts_of
from tallyrule.exports.card import (
    display_names,
    score_name,
)
from tallyrule.exports.card.notation import level_names_on
from tallyrule.exports.card.outcomes import decimals_of, wording_of
from tallyrule.exports.card.risks import leads_with_risk
from tallyrule.exports.literals import ANSWER_WORDS
from tallyrule.exports.markup import html_notation
from tallyrule.exports.needs import Needs
from tallyrule.exports.ranges import Ranges, Working
from tallyrule.exports.templating import render_template
from tallyrule.exports.walker import Dialect, points_of
from tallyrule.rule.explanation import expected_range
from tallyrule.rule.gaps import totals_of
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.rule.outcome import Label, Number, SeveralClasses, TwoClasses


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
    working = Working()
    ranges, outputs = Ranges.of(script, working.keep), _outputs(script)
    risk_first = isinstance(rule.outcome, TwoClasses) and leads_with_risk(rule)
    return render_template(
        "calculator.html",
        rule=rule,
        fields=fields,
        joint=joint,
        leads_with_risk=risk_first,
        notation=html_notation(rule),
        input_note=input_note(rule),
        has_features=bool(read_features(rule)),
        divides=on_proportions(rule),
        n_summed=len(summed_features(rule)),
        terms=[
            (row, k, points_of(term, script))
            for k, terms in enumerate(totals_of(rule))
            for row, term in zip(rows, terms, strict=True)
            if term.points
        ],
        totals=", ".join(script.totals),
        outputs=outputs,
        working=working,
        ranges=ranges,
        telling=[ranges.telling.get(column, "false") for column in rule.columns],
        data={
            "fields": fields,
            "decimals": 0 if rule.style.whole else 2,
            "valueDecimals": decimals_of(rule.outcome) if isinstance(rule.outcome, Number) else 0,
            "borders": rule.outcome.borders,
            "groups": [vars(group) for group in rule.outcome.groups],
            "leadsWithRisk": risk_first,
            "starts": list(map(float, starts_of(rule))),
            "owners": _owners(rule),
            "outputs": [{key: each[key] for key in ("name", "form", "steady")} for each in outputs],
        },
    )


def _owners(rule: Rule) -> list[str]:
    """Whose each total is, if there are several."""
    classes = rule.outcome.classes if isinstance(rule.outcome, SeveralClasses) else ()
    return [quoted(str(name)) for name in classes]


def _outputs(script: Dialect) -> list[dict[str, Any]]:
    """The results but the risk group. A `steady` one never turns back as its total rises."""
    rule, score = script.rule, score_name(script.rule).capitalize()
    titles = {"score": [score], "label": ["Prediction"]}
    if isinstance(rule.outcome, TwoClasses):
        titles["share"] = [f"Probability of {quoted(str(rule.positive))}"]
    else:
        wording = wording_of(rule)
        titles["score"] = [f"{score} for {name}" for name in _owners(rule)] or [score]
        titles["share"] = wording.headings() if rule.outcome.has_probabilities else []
        titles["value"] = [f"Predicted {wording.with_unit}"]
    return [
        {
            "name": each.heading if each.heading.isalpha() else f"answer{position}",
            "form": each.form,
            "title": titles[each.form].pop(0),
            "formula": each.formula,
            "steady": not each.heading.startswith("probability_"),
        }
        for position, each in enumerate(answers_of(script))
        if each.heading != "group" and each.formula != script.nothing
    ]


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
    exp = "Math.exp({})"
    never, nothing = "false", "null"
    least, greatest = "Math.min", "Math.max"

    def pick(self, tests: Sequence[str], labels: Sequence[Label]) -> str:
        *choices, last = (str(as_json(quoted(str(label)))) for label in labels)
        opened = (f"{test} ? {label} : " for test, label in zip(tests, choices, strict=True))
        return "".join(opened) + last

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
