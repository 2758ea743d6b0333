"""Fills the templates of pages, queries and scripts."""

from collections.abc import Callable
from itertools import accumulate, chain, pairwise
from operator import attrgetter
from typing import Any

import jinja2

from tallyrule.decimals import written
from tallyrule.exports.abundances import (
    input_note,
    on_proportions,
    read_features,
    takes_total_column,
)
from tallyrule.exports.answers import answers_of, group_and_action, points_by_total, starts_of
from tallyrule.exports.literals import ANSWER_WORDS
from tallyrule.exports.lookalikes import key, keys_of_feature
from tallyrule.exports.ranges import Ranges, Working, range_checks
from tallyrule.exports.stamp import stamp
from tallyrule.exports.walker import Dialect
from tallyrule.rule.abundances import TOTAL_COLUMN
from tallyrule.rule.explanation import SEPARATOR, points_headings, range_headings, what_is_settled
from tallyrule.rule.model import Rule, document_of
from tallyrule.rule.outcome import TwoClasses

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("tallyrule.exports"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["written"] = written


def render_template(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def commented_card(rule: Rule, marker: str) -> str:
    """The card and the unit as line comments, which nothing inside a line can end."""
    lines = f"{stamp(rule)}\n\n{rule}\n\n{input_note(rule)}".splitlines()
    return "\n".join(f"{marker} {line}".rstrip() for line in lines)


def render_script(template: str, dialect: Dialect, **writers: Callable[[Any], str]) -> str:
    """A Python or R script. It defines only the helpers that some column `needs`."""
    rule, columns, used = dialect.rule, dialect.needs.values(), read_features(dialect.rule)
    features = rule.inputs.features if used else []
    working, ends = Working(), [0, *accumulate(map(len, rule.sums))]  # of each total's points
    return render_template(
        template,
        rule=rule,
        card=commented_card(rule, "#"),
        headings=points_headings(rule),
        points=list(chain(*points_by_total(dialect))),
        totals=list(zip(dialect.totals, starts_of(rule), pairwise(ends), strict=True)),
        answers=answers_of(dialect),
        group=group_and_action(dialect),
        ranges=Ranges.of(dialect, working.keep),
        working=working,
        range_headings=list(chain(*range_headings(rule))),
        range_checks=range_checks(dialect),
        separator=SEPARATOR,
        needs=lambda name: [needs for needs in columns if attrgetter(name)(needs)],
        two_classes=isinstance(rule.outcome, TwoClasses),
        keys=_keys(rule),
        what_is_settled=what_is_settled(rule),
        used=used,
        # The script works out the plainest key of each feature by itself.
        features={name: sorted(keys_of_feature(name) - {key(name)}) for name in features},
        lists_features=bool(rule.abundances and rule.abundances.features),
        divides=on_proportions(rule),
        total_column=TOTAL_COLUMN if takes_total_column(rule) else None,
        words=ANSWER_WORDS,
        **writers,
    )


def _keys(rule: Rule) -> tuple:
    """The classes or horizons, as Python's own types, by which a script gives its answers."""
    outcome = getattr(document_of(rule), "outcome", None)
    return getattr(outcome, "classes", getattr(outcome, "horizons", ()))
