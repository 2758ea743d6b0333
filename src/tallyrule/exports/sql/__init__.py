"""One SELECT, in standard SQL or for one database.

The inner queries read each column as text or as a number, the next adds up the terms, and the
outermost classifies. A query cannot raise, so a sample that the Rule would refuse gets NULL.
"""

from collections.abc import Iterator

from tallyrule.errors import check_choice
from tallyrule.exports.answers import answers_of, points_by_total, starts_of
from tallyrule.exports.sql.databases import DuckDB, PostgreSQL, SQLite
from tallyrule.exports.sql.explanation import Explanation
from tallyrule.exports.sql.spelling import alias, cell, identifier, lines
from tallyrule.exports.sql.standard import StandardSQL
from tallyrule.exports.templating import commented_card, render_template
from tallyrule.rule.model import Rule

DIALECTS: dict[str, type[StandardSQL]] = {
    "sqlite": SQLite,
    "postgres": PostgreSQL,
    "duckdb": DuckDB,
}


def dialect_named(name: str | None) -> type[StandardSQL]:
    if name is None:
        return StandardSQL
    check_choice("dialect", name, tuple(DIALECTS))
    return DIALECTS[name]


def render(
    rule: Rule,
    *,
    table: str = "samples",
    id_column: str = "sample",
    dialect: str | None = None,
    explain: bool = False,
) -> str:
    sql = dialect_named(dialect)(rule)
    sql.check_names(id_column)
    results = {answer.heading: answer.formula for answer in answers_of(sql)}
    if explanation := Explanation.of(sql) if explain else None:
        results |= explanation.results
    return render_template(
        "sql.jinja",
        card=commented_card(rule, "--"),
        sql=sql,
        table=".".join(map(identifier, table.split("."))),
        id_column=cell(id_column),
        checks=lines("AND", list(sql.checks()) or ["1 = 1"]),
        totals=dict(zip(sql.totals, _sums(sql), strict=True)),
        results=[x if x == alias(name) else f"{x} AS {alias(name)}" for name, x in results.items()],
        explanation=explanation,
    )


def _sums(sql: StandardSQL) -> Iterator[str]:
    for points, start in zip(points_by_total(sql), starts_of(sql.rule), strict=True):
        yield lines("+", [*points, *[sql.constant(start)] * bool(start)] or ["0"])
