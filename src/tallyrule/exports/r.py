"""One function in base R."""

from collections.abc import Sequence

from tallyrule.decimals import written
from tallyrule.exports.literals import check_no_nul, in_both_cases
from tallyrule.exports.templating import render_script
from tallyrule.exports.walker import Dialect
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Label


def render(rule: Rule) -> str:
    return render_script("r.jinja", _R(rule), literal=_literal, both_cases=_both_cases)


class _R(Dialect):
    log = "log({})"
    comparison = "({number} {sign} {value}) %in% TRUE"
    exp, nothing = "exp({})", "rep(NA_real_, nrow(samples))"
    least, greatest = "pmin", "pmax"

    def pick(self, tests: Sequence[str], labels: Sequence[Label]) -> str:
        *choices, last = map(_literal, labels)
        if not tests:
            return f"rep({last}, nrow(samples))"
        opened = (f"ifelse({test}, {label}, " for test, label in zip(tests, choices, strict=True))
        return f"{''.join(opened)}{last}{')' * len(tests)}"

    def number(self, column: str) -> str:
        sign = ", signed = FALSE" if self.needs[column].not_negative else ""
        return f"{'measure' if self.needs[column].no_gap else 'number'}({_literal(column)}{sign})"

    def has_level(self, column: str, levels: tuple[str, ...], negated: bool) -> str:
        listed = ("", *levels) if negated else levels
        if self.rule.inputs[column].case_matters:
            test = f"level({_literal(column)}) %in% {_literal(listed)}"
        else:
            test = f"spells(level({_literal(column)}), {_both_cases(listed)})"
        return f"!{test}" if negated else test

    def has_answer(self, column: str, answer: bool) -> str:
        needs = self.needs[column]
        options = f"coded = {_literal(needs.coded)}"
        if needs.column.aliases:
            yes, no = (self.has_level(column, needs.words_for(x), False) for x in (True, False))
            options += f", yes = {yes}, no = {no}"
        return f"answer({_literal(column)}, {options}) %in% {_literal(answer)}"

    def is_missing(self, column: str) -> str:
        return f'level({_literal(column)}) == ""'


def _both_cases(words: tuple[str, ...]) -> str:
    """The words as the script's `spells` takes them."""
    pairs = [in_both_cases(word) for word in words]
    return ", ".join(_literal([pair[case] for pair in pairs]) for case in (0, 1))


def _literal(value: Label | tuple | list) -> str:
    if isinstance(value, tuple | list):
        return f"c({', '.join(map(_literal, value))})"
    if isinstance(value, str):
        check_no_nul(value, "R")
        return f'"{"".join(map(_escaped, value))}"'
    return str(value).upper() if isinstance(value, bool) else written(value)


def _escaped(character: str) -> str:
    """Plain ASCII, so that the file means the same in every locale."""
    if character in '"\\':
        return "\\" + character
    return character if " " <= character <= "~" else f"\\U{{{ord(character):x}}}"
