"""What gaps could change, and which values to check, as expressions in any dialect."""

from dataclasses import dataclass

from tallyrule.decimals import written
from tallyrule.exports.walker import Dialect, chained, points_of, truth_of
from tallyrule.rule.explanation import expected_ranges
from tallyrule.rule.gaps import DOWN, UP, Filling, Leeway, leeways_of
from tallyrule.rule.terms import And, Compound, Missing, SimpleCondition


@dataclass(frozen=True)
class Changes:
    """A set of linked columns, in one dialect."""

    gaps: dict[str, str]  # each column's test for a gap
    fall: str  # what their gaps could add to the total at the least, which is 0 or less
    rise: str  # and at the most


def changes_of(dialect: Dialect) -> list[Changes]:
    def furthest(leeway: Leeway, way: int) -> str:
        changes = [_change(filling, dialect) for filling in leeway.fillings[way]]
        return changes[0] if len(changes) == 1 else dialect.furthest(changes, way)

    return [
        Changes(
            {column: dialect.is_missing(column) for column in leeway.columns},
            furthest(leeway, DOWN),
            furthest(leeway, UP),
        )
        for leeway in leeways_of(dialect.rule, dialect.rule.terms)
    ]


def range_checks(dialect: Dialect) -> dict[str, str]:
    """For each number that has a range, a test of whether it lies outside."""
    return {
        column: dialect.either.join(
            f"({dialect.compare(dialect.number(column), sign, end)})"
            for sign, end in zip("<>", ends, strict=True)
            if end is not None
        )
        for column, ends in expected_ranges(dialect.rule).items()
    }


def _change(filling: Filling, dialect: Dialect) -> str:
    changes = [
        f"{shift} * {dialect.indicator.format(dialect.is_missing(column))}"
        for column, shift in filling.shifts.items()
    ]
    changes += [
        dialect.step(f"({_points_if_filled(term, meets, dialect)} - ({points_of(term, dialect)}))")
        for term, meets in filling.joint
        # A gap fails a condition already, so a filling that fails them all changes nothing.
        if meets != [isinstance(part, Missing) for part in term.parts]
    ]
    return chained(" + ", changes) or "0"


def _points_if_filled(term: Compound, meets: list[bool], dialect: Dialect) -> str:
    def truth(part: SimpleCondition, met: bool) -> str:
        if isinstance(part, Missing):
            return truth_of(part, dialect) if met else dialect.never
        tests = [truth_of(part, dialect), dialect.is_missing(part.column)]
        return dialect.either.join(f"({test})" for test in tests) if met else tests[0]

    parts = [f"({truth(part, met)})" for part, met in zip(term.parts, meets, strict=True)]
    joined = chained(dialect.both if isinstance(term, And) else dialect.either, parts)
    return f"{written(term.points)} * {dialect.indicator.format(joined)}"
