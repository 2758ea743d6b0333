"""The further columns of a query that explains its answers."""

from dataclasses import dataclass
from itertools import chain

from tallyrule.exports.answers import forms_of, group_and_action, points_by_total
from tallyrule.exports.ranges import Ranges, Working, range_checks
from tallyrule.exports.sql.spelling import lines, literal
from tallyrule.exports.sql.standard import StandardSQL
from tallyrule.rule.explanation import SEPARATOR, points_headings, range_headings


@dataclass(frozen=True)
class Explanation:
    """Expressions by the names of their columns. The `results` can read the `working`."""

    working: dict[str, str]
    results: dict[str, str]

    @classmethod
    def of(cls, sql: StandardSQL) -> "Explanation":
        def if_scored(value: str) -> str:
            return f"CASE WHEN {sql.scored} THEN {value} END"

        rule, working = sql.rule, Working()
        ranges = Ranges.of(sql, lambda word, value: working.keep(word, if_scored(value)))
        results = {x: text for x, text in group_and_action(sql).items() if x not in forms_of(rule)}
        results |= zip(chain(*range_headings(rule)), ranges.low + ranges.high, strict=True)
        results["settled"] = f"({ranges.settled})"
        if ranges.group_settled:
            results["group_settled"] = f"({ranges.group_settled})"
        wanted = f"CASE WHEN {ranges.all_settled(sql)} THEN '' ELSE {_names(ranges.telling)} END"
        results["to_measure"] = if_scored(wanted)
        results["out_of_range"] = if_scored(_names(range_checks(sql)))
        points = map(if_scored, chain(*points_by_total(sql)))
        results |= zip(points_headings(rule), points, strict=True)
        return cls(working, results)


def _names(tests: dict[str, str]) -> str:
    """A list of the columns whose test holds."""
    names = [f"CASE WHEN {t} THEN {literal(SEPARATOR + x)} ELSE '' END" for x, t in tests.items()]
    return f"SUBSTR({lines('||', names)}, {len(SEPARATOR) + 1})" if names else "''"
