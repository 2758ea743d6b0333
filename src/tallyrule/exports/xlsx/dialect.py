"""How a spreadsheet spells the parts of a term."""

from collections.abc import Callable, Sequence
from functools import cache

from xlsxwriter.utility import xl_col_to_name

from tallyrule.exports.abundances import is_divided
from tallyrule.exports.literals import ANSWER_WORDS, in_both_cases, spellings
from tallyrule.exports.needs import Needs
from tallyrule.exports.walker import Dialect
from tallyrule.exports.xlsx.lookup_sheet import Lookup
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Label

_ROUNDED_FROM = 10**15  # a spreadsheet keeps 15 digits of a number


class Excel(Dialect):
    """`cells` hold each column's value, which is empty text for a gap."""

    comparison = "IF(ISNUMBER({number}),{number}{sign}{value},0)"
    indicator = "IF({},1,0)"
    both, either = "*", "+"
    never, nothing = "0", '""'
    exp = "EXP(MAX(-700,MIN(700,{})))"

    def __init__(
        self,
        rule: Rule,
        lookup: Lookup,
        cells: dict[str, str],
        total: str,
        set_aside: Callable[[str], str],
    ) -> None:
        super().__init__(rule)
        self.lookup, self.cells, self.total, self.set_aside = lookup, cells, total, cache(set_aside)

    @property
    def totals(self) -> list[str]:
        """They are the first columns of the sheet."""
        return [f"${xl_col_to_name(k)}{{row}}" for k in range(len(self.rule.sums))]

    def pick(self, tests: Sequence[str], labels: Sequence[Label]) -> str:
        # An empty cell would read as 0.
        *choices, last = ('""' if x == "" else self.lookup.constants([x]) for x in labels)
        opened = (f"IF({test},{label}," for test, label in zip(tests, choices, strict=True))
        return f"{''.join(opened)}{last}{')' * len(tests)}"

    def step(self, expression: str) -> str:
        return self.set_aside(expression)

    def number(self, column: str) -> str:
        return self.cells[column] + (f"/{self.total}" if is_divided(self.rule, column) else "")

    def has_level(self, column: str, levels: tuple[str, ...], negated: bool) -> str:
        cell, any_case = self.cells[column], not self.rule.inputs[column].case_matters
        matches = _matches(cell, levels, self.lookup, any_case=any_case)
        return f'IF({cell}="",0,{matches}{"=" if negated else ">"}0)'

    def has_answer(self, column: str, answer: bool) -> str:
        cell = self.cells[column]
        # A logical value reads as a word of the spreadsheet's language, unless it is made a number.
        value = f"IF(ISLOGICAL({cell}),1*{cell},{cell})"
        if (words := self.needs[column].words_for(answer)) != ANSWER_WORDS[answer]:
            return f"{_matches(value, words, self.lookup, any_case=True)}>0"
        # Doubled, since formulas pass through str.format.
        listed = "{{" + ",".join(f'"{word}"' for word in spellings(words)) + "}}"
        return f"SUMPRODUCT(--EXACT(LOWER(TRIM({value})),{listed}))>0"

    def is_missing(self, column: str) -> str:
        return f'{self.cells[column]}=""'

    def requirement(self, column: str) -> tuple[str, str]:
        """What the column's value must be, in words and as a test."""
        needs, cell = self.needs[column], self.cells[column]
        if needs.not_negative:
            return "a number of 0 or more", f"AND(ISNUMBER({cell}),{cell}>=0)"
        if needs.no_gap:
            return "a number", f"ISNUMBER({cell})"
        if needs.number:
            return "a number or blank", f'OR(ISNUMBER({cell}),{cell}="")'
        if needs.coded:
            yes, no = self.has_answer(column, True), self.has_answer(column, False)
            return "1, 0 or blank", f'OR(ISNUMBER({cell}),{cell}="",{yes},{no})'
        if needs.levels_by_number:
            # `restored` leaves a number that fits several levels, or that has lost digits.
            numbers = self.lookup.constants(list(needs.levels_by_number))
            unclear = f"OR(ISNUMBER(MATCH({cell},{numbers},0)),ABS({cell})>={_ROUNDED_FROM})"
            return "pasted as text", f"IF(ISNUMBER({cell}),NOT({unclear}),NOT(ISERROR({cell})))"
        return "a value or blank", f"NOT(ISERROR({cell}))"


def restored(cell: str, needs: Needs, lookup: Lookup) -> str:
    """The category that a cell was, before pasting made `TRUE` a logical value or `02` a number."""
    value = f'IF(ISLOGICAL({cell}),IF({cell},"True","False"),{cell})'
    sole = {
        number: levels[0]
        for number, levels in needs.levels_by_number.items()
        if len(levels) == 1 and abs(number) < _ROUNDED_FROM
    }
    if not sole:
        return value
    numbers, levels = lookup.constants(list(sole)), lookup.constants(list(sole.values()))
    level = f"IFERROR(INDEX({levels},MATCH({cell},{numbers},0)),{cell})"
    return f"IF(ISNUMBER({cell}),{level},{value})"


def gap_test(cell: str, needs: Needs, lookup: Lookup) -> str:
    """Whether a pasted cell is blank, or holds a code for a missing value."""
    tests = [f'TRIM({cell})=""']
    if needs.missing_words:
        tests.append(f"{_matches(cell, needs.missing_words, lookup, any_case=True)}>0")
    if numbers := needs.column.missing_numbers:
        number = f'IF(ISTEXT({cell}),IFERROR(_xlfn.NUMBERVALUE({cell},".","_"),""),{cell})'
        tests.append(f"ISNUMBER(MATCH({number},{lookup.constants(numbers)},0))")
    return f"OR({','.join(tests)})"


def _matches(cell: str, words: Sequence[str], lookup: Lookup, *, any_case: bool) -> str:
    """How many of the words the cell spells."""
    if any_case:
        # Spreadsheets differ in how they lower a few letters, so both sides are left to them.
        words = list(dict.fromkeys(form for word in words for form in in_both_cases(word)))
    listed = lookup.constants(spellings(words))
    if any_case:
        cell, listed = f"LOWER({cell})", f"LOWER({listed})"
    # = would ignore case. TRIM also squeezes inner spaces, which FIND makes up for.
    return f"SUMPRODUCT(EXACT(TRIM({cell}),TRIM({listed}))*ISNUMBER(FIND({listed},{cell})))"
