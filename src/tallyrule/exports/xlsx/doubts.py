"""The formulas that say what a sample's gaps could change, and which of its values to check."""

from collections.abc import Sequence
from dataclasses import dataclass

from tallyrule.exports.card import display_names
from tallyrule.exports.ranges import Ranges, range_checks
from tallyrule.exports.xlsx.dialect import Excel
from tallyrule.rule.explanation import SEPARATOR

_NAMES_PER_FORMULA = 40


@dataclass(frozen=True)
class Doubts:
    """Formulas for a sample that has a score."""

    ends: list[str]  # the lowest that each total could be, and then the highest
    undecided: str  # a cell that is 1 if gaps could change the prediction
    between_groups: str  # and one that is 1 if they could change a risk group that stands beside it
    message: str

    @classmethod
    def of(cls, excel: Excel) -> "Doubts":
        ranges = Ranges.of(excel, lambda _, formula: excel.step(formula))
        undecided, between_groups = (
            excel.step(f"IF({test},0,1)") if test else "0"
            for test in (ranges.settled, ranges.group_settled)
        )
        gaps, outside = (_names_where(x, excel) for x in (ranges.telling, range_checks(excel)))
        measure = f'IF({undecided}+{between_groups}>0,"cannot be decided: measure "&{gaps}&". ","")'
        check = f'IF({outside}="","","Out of range: "&{outside}&".")'
        return cls(ranges.low + ranges.high, undecided, between_groups, f"TRIM({measure}&{check})")


def _names_where(tests: dict[str, str], excel: Excel) -> str:
    """A cell that lists the columns whose test holds."""
    names = display_names(excel.rule)
    entries = [
        f'IF({test},{excel.lookup.constants([SEPARATOR + names[column]])},"")'
        for column, test in tests.items()
    ]
    return excel.step(f"MID({_joined(entries, excel)},{len(SEPARATOR) + 1},32767)")


def _joined(texts: Sequence[str], excel: Excel) -> str:
    if len(texts) <= _NAMES_PER_FORMULA:
        return "&".join(texts) or '""'
    runs = (texts[i : i + _NAMES_PER_FORMULA] for i in range(0, len(texts), _NAMES_PER_FORMULA))
    return "&".join(excel.step(_joined(run, excel)) for run in runs)
