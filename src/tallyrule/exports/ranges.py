"""What gaps could change, and which values to check, as expressions in any dialect."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from tallyrule.decimals import written
from tallyrule.exports.walker import Dialect, chained, points_of, truth_of
from tallyrule.rule.explanation import TIE, expected_ranges, has_groups_apart
from tallyrule.rule.gaps import DOWN, UP, Filling, Leeway, lead_of, leeways_of, totals_of
from tallyrule.rule.terms import And, Compound, Missing, SimpleCondition

# Takes a word for an expression, and the expression. It gives what later ones can call it.
Keep = Callable[[str, str], str]


class Working(dict[str, str]):
    """The expressions that a script or a query works out first, by their names."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()

    def keep(self, word: str, expression: str) -> str:
        self._used[word] += 1
        self[name := f"{word}_{self._used[word]}"] = expression
        return name


@dataclass(frozen=True)
class Ranges:
    low: list[str]  # for each total
    high: list[str]
    settled: str
    group_settled: str  # empty unless there are risk groups beside the prediction
    telling: dict[str, str]  # each column's test for a gap that can move a total

    @classmethod
    def of(cls, dialect: Dialect, keep: Keep) -> "Ranges":
        rule, low, high, moving = dialect.rule, [], [], defaultdict(list)
        for total, terms in zip(dialect.totals, totals_of(rule), strict=True):
            falls, rises = [], []
            for leeway in leeways_of(rule, terms):
                fall, rise = (_furthest(leeway, way, dialect) for way in (DOWN, UP))
                falls.append(fall if fall == "0" else keep("fall", fall))
                rises.append(rise if rise == "0" else keep("rise", rise))
                for column in leeway.columns:
                    moving[column].append(f"({falls[-1]} < {rises[-1]})")
            low.append(dialect.step(_moved(total, falls)))
            high.append(dialect.step(_moved(total, rises)))

        def none_between(borders: Sequence[float]) -> str:
            sides = [
                f"({low[0]} >= {border}){dialect.either}({high[0]} < {border})"
                for border in map(dialect.constant, borders)
            ]
            return dialect.all_of(sides or [f"{low[0]} <= {high[0]}"])  # which always holds

        if len(low) > 1:
            settled = _one_class_wins(dialect, keep)
        elif rule.outcome.borders:
            settled = none_between(rule.outcome.borders)
        else:
            settled = f"{low[0]} >= {high[0]}"
        starts = [group.start for group in rule.outcome.groups[1:]]
        telling = {
            column: dialect.all_of([dialect.either.join(tests), dialect.is_missing(column)])
            for column, tests in moving.items()
        }
        return cls(low, high, settled, none_between(starts) * has_groups_apart(rule), telling)

    def all_settled(self, dialect: Dialect) -> str:
        return dialect.all_of([test for test in (self.settled, self.group_settled) if test])


def _one_class_wins(dialect: Dialect, keep: Keep) -> str:
    """Whether one of several classes beats each of the others, whatever the gaps hold."""
    rule, totals = dialect.rule, dialect.totals
    beats: list[list[str]] = [[] for _ in totals]
    for first, second in combinations(range(len(totals)), 2):
        leeways = leeways_of(rule, lead_of(rule, first, second))
        lead = f"{totals[first]} - {totals[second]}"
        for winner, way, word, sign in ((first, DOWN, "loss", ">="), (second, UP, "gain", "<")):
            changes = [x for each in leeways if (x := _furthest(each, way, dialect)) != "0"]
            kept = [keep(word, chained(" + ", changes))] if changes else []
            beats[winner].append(f"{_moved(lead, kept)} {sign} {written(-TIE)}")
    return dialect.either.join(f"({dialect.step(dialect.all_of(tests))})" for tests in beats)


def _moved(total: str, changes: Sequence[str]) -> str:
    changes = [change for change in changes if change != "0"]
    if len(changes) > 1:
        return f"{total} + ({chained(' + ', changes)})"
    return " + ".join([total, *changes])


def _furthest(leeway: Leeway, way: int, dialect: Dialect) -> str:
    """What the gaps of one set of linked columns could add: at the least, or at the most."""
    changes = [_change(filling, dialect) for filling in leeway.fillings[way]]
    return changes[0] if len(changes) == 1 else dialect.furthest(changes, way)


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
