"""The one place that translates terms. A language only spells the primitives of a `Dialect`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from tallyrule.decimals import written
from tallyrule.errors import InputError
from tallyrule.exports.abundances import is_divided
from tallyrule.exports.needs import needs_by_column
from tallyrule.rule import terms
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Calibration, Label

# Languages limit how deeply an expression nests, and each + or AND in a row adds a level.
_CHAIN_LENGTH = 100


class Dialect(ABC):
    """How a language spells each primitive. A gap must meet no condition but `is_missing`."""

    log = "LN({})"
    exp: str  # which must neither fail nor warn, however large the number
    real = "{}"  # a whole number, made fit for floating-point arithmetic
    nothing: str  # in place of a probability that the rule does not have
    comparison = "{number} {sign} {value}"
    indicator = "({})"  # 1 if the condition is met, else 0
    # These two must work out both sides, so that a fault in either column is noticed.
    both, either = " & ", " | "
    never = "FALSE"
    least, greatest = "MIN", "MAX"

    def __init__(self, rule: Rule) -> None:
        self.rule, self.needs = rule, needs_by_column(rule)
        self.index = {column: i for i, column in enumerate(rule.columns)}
        for name, needs in self.needs.items():
            if is_divided(rule, name) and (needs.yes_no or needs.column.levels):
                raise InputError(
                    f"{name!r} is a proportion, which no export reads as a category or an answer. "
                    "Compare it with > or < instead."
                )

    @property
    def totals(self) -> list[str]:
        """What formulas call the total, or that of each class."""
        size = len(self.rule.sums)
        return [f"total_{k + 1}" for k in range(size)] if size > 1 else ["total"]

    def constant(self, value: float) -> str:
        return written(value)

    def risk(self, baseline: float, log_ratio: str) -> str:
        """Cox's `1 - baseline ^ exp(log_ratio)`."""
        hazard = f"{self.log.format(written(baseline))} * {self.exp.format(log_ratio)}"
        return f"1 - {self.exp.format(hazard)}"

    def all_of(self, tests: Sequence[str]) -> str:
        return tests[0] if len(tests) == 1 else self.both.join(f"({test})" for test in tests)

    def compare(self, number: str, sign: str, value: float) -> str:
        return self.comparison.format(number=number, sign=sign, value=written(value))

    def furthest(self, numbers: Sequence[str], way: int) -> str:
        """The least (-1) or the greatest (+1) of several numbers."""
        return f"{self.least if way < 0 else self.greatest}({', '.join(map(self.step, numbers))})"

    def step(self, expression: str) -> str:
        """A part of a longer calculation, which a language with short formulas can set aside."""
        return expression

    @abstractmethod
    def pick(self, tests: Sequence[str], labels: Sequence[Label]) -> str:
        """The label of the first test that holds. There is one more label, for when none does."""

    @abstractmethod
    def number(self, column: str) -> str: ...

    @abstractmethod
    def has_level(self, column: str, levels: tuple[str, ...], negated: bool) -> str: ...

    @abstractmethod
    def has_answer(self, column: str, answer: bool) -> str: ...

    @abstractmethod
    def is_missing(self, column: str) -> str: ...


def points_of(term: terms.Term, dialect: Dialect) -> str:
    """The expression for what the term adds to the score."""
    value = _value(term, dialect)
    return value if term.points == 1 else f"{term.points} * {value}"


def chained(operator: str, operands: Sequence[str]) -> str:
    """The operands joined, with brackets around runs that would nest too deeply."""
    if len(operands) > _CHAIN_LENGTH:
        starts = range(0, len(operands), _CHAIN_LENGTH)
        runs = [f"({chained(operator, operands[i : i + _CHAIN_LENGTH])})" for i in starts]
        return chained(operator, runs)
    return operator.join(operands)


def _value(term: terms.Term, dialect: Dialect) -> str:
    match term:
        case terms.Raw():
            return _number(term, dialect)
        case terms.Log():
            return dialect.log.format(f"{_number(term, dialect)} + {written(term.pseudocount)}")
        case terms.Standard():
            return f"(({_number(term, dialect)} {_minus(term.mean)}) / {written(term.spread)})"
    return dialect.indicator.format(truth_of(term, dialect))


def _number(term: terms.Term, dialect: Dialect) -> str:
    """The term's column, or the sum of its columns."""
    numbers = [dialect.number(column) for column in term.columns]
    return numbers[0] if len(numbers) == 1 else f"({chained(' + ', numbers)})"


def truth_of(term: terms.Term, dialect: Dialect) -> str:
    """The test of whether a sample meets a condition."""

    def compare(sign: str, value: float) -> str:
        return dialect.compare(_number(term, dialect), sign, value)

    def join(operator: str, parts: Sequence[terms.Term]) -> str:
        return chained(operator, [f"({truth_of(part, dialect)})" for part in parts])

    match term:
        case terms.Presence():
            return compare(">", 0)
        case terms.Cut():
            return compare(term.comparison, term.value)
        case terms.Band():
            return join(dialect.both, term.cuts)
        case terms.And():
            return join(dialect.both, term.parts)
        case terms.Or():
            return join(dialect.either, term.parts)
        case terms.Category():
            levels = dialect.rule.inputs[term.column].spellings(term.levels)
            return dialect.has_level(term.column, levels, term.negated)
        case terms.YesNo():
            return dialect.has_answer(term.column, term.answer)
        case terms.Missing():
            return dialect.is_missing(term.column)
    raise NotImplementedError(term)


def log_odds(calibration: Calibration, score: str) -> str:
    """The log odds at `score`, as a formula that reads the same in every language."""
    return scaled(calibration.slope, score, calibration.midpoint)


def scaled(slope: float, score: str, centre: float) -> str:
    return f"{written(slope)} * ({score} {_minus(centre)})"


def _minus(value: float) -> str:
    return f"{'+' if value < 0 else '-'} {written(abs(value))}"
