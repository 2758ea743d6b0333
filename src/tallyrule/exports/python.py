"""A Python module that needs only the standard library."""

from collections.abc import Sequence

from tallyrule.exports.templating import render_script
from tallyrule.exports.walker import Dialect
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Label


def render(rule: Rule) -> str:
    return render_script("python.jinja", _Python(rule), literal=ascii)


class _Python(Dialect):
    log = "math.log({})"
    exp = "_exp({})"
    never, nothing = "False", "None"
    least, greatest = "min", "max"

    def pick(self, tests: Sequence[str], labels: Sequence[Label]) -> str:
        choices = (f"{label!a} if {test} else " for test, label in zip(tests, labels, strict=False))
        return f"{''.join(choices)}{labels[-1]!a}"

    def number(self, column: str) -> str:
        sign = ", signed=False" if self.needs[column].not_negative else ""
        return f"{'_measure' if self.needs[column].no_gap else '_number'}(sample, {column!a}{sign})"

    def has_level(self, column: str, levels: tuple[str, ...], negated: bool) -> str:
        value = f"_level(sample, {column!a})"
        if not self.rule.inputs[column].case_matters:
            value, levels = f"{value}.lower()", tuple(level.lower() for level in levels)
        test = f"not in {['', *levels]!a}" if negated else f"in {list(levels)!a}"
        return f"{value} {test}"

    def has_answer(self, column: str, answer: bool) -> str:
        needs = self.needs[column]
        named = f", yes={needs.words_for(True)!a}, no={needs.words_for(False)!a}"
        options = f"coded={needs.coded}{named * bool(needs.column.aliases)}"
        return f"_answer(sample, {column!a}, {options}) is {answer}"

    def is_missing(self, column: str) -> str:
        return f"_level(sample, {column!a}) == ''"
