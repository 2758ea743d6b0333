"""The formulas that score one row of pasted samples.

In each, `{row}` stands for the row's number, and `{pasted}` for its pasted cells.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from xlsxwriter.utility import xl_col_to_name

from tallyrule.decimals import written
from tallyrule.exports.abundances import (
    on_proportions,
    read_features,
    summed_features,
    takes_total_column,
)
from tallyrule.exports.answers import answers_of, forms_of, group_and_action, starts_of
from tallyrule.exports.card import display_names, notation_of
from tallyrule.exports.needs import Needs, needs_by_column
from tallyrule.exports.walker import points_of
from tallyrule.exports.xlsx.dialect import Excel, gap_test, restored
from tallyrule.exports.xlsx.doubts import Doubts
from tallyrule.exports.xlsx.lookup_sheet import Found, Lookup
from tallyrule.exports.xlsx.renaming import namesakes, renaming_message
from tallyrule.rule.abundances import TOTAL_COLUMN
from tallyrule.rule.explanation import range_headings
from tallyrule.rule.gaps import leeways_of, totals_of
from tallyrule.rule.model import Rule

_PASTED = "{pasted}"
# Finding the features among the headers takes time in the square of their number.
MAX_SUMMED = 5_000
SPARE_COLUMNS = 1_000  # for what a table holds besides the features


class Formulas:
    """The columns of results and of working, from left to right.

    The working is: each column's value, the sample's total, the fault flags (three for the table
    and two for each column), the first fault, each term's points, and what gaps could change.
    """

    def __init__(self, rule: Rule, lookup: Lookup) -> None:
        self.rule, self.lookup = rule, lookup
        self.forms = forms_of(rule)
        self.results = [*self.forms, "problem"]
        self.results += [
            x for x in ("group", "action") if rule.outcome.groups and x not in self.forms
        ]
        self.ends = list(chain(*range_headings(rule)))
        self.results += self.ends * any(leeways_of(rule, terms) for terms in totals_of(rule))
        self.found = {column: lookup.find(column) for column in rule.columns}
        self.working: list[tuple[str, str]] = []
        features = summed_features(rule)
        self.summed = features if len(features) <= MAX_SUMMED else ()
        # How many of the pasted headers are looked through for features.
        self.width = min(len(rule.inputs.features), MAX_SUMMED) + SPARE_COLUMNS
        self.in_sum = lookup.flag_headers(self.summed, self.width) if self.summed else None
        self.given_total = lookup.find(TOTAL_COLUMN) if takes_total_column(rule) else None
        self._fill()

    def _fill(self) -> None:
        rule, names = self.rule, display_names(self.rule)
        cells = {
            column: self._add(
                f"value of {names[column]}", self._value_of(self.found[column], needs)
            )
            for column, needs in needs_by_column(rule).items()
        }
        total = self._add("total", self._total(cells))
        excel = Excel(rule, self.lookup, cells, total, self._add_step)
        self.fault = self._add("why there is no score", self._first_fault(total, excel))
        totals = dict(zip(excel.totals, self._sums(excel), strict=True))
        doubts = Doubts.of(excel)
        scored = self._group_and_action(excel, doubts) | dict(
            zip(self.ends, doubts.ends, strict=True)
        )
        scored |= {x.heading: totals.get(x.formula, x.formula) for x in answers_of(excel)}
        results = {name: self._if_scored(formula) for name, formula in scored.items()}
        results["problem"] = f'IF({self.fault}="",{doubts.message},{self.fault})'
        either = f"{doubts.undecided}+{doubts.between_groups}"
        # For each result, what is above 0 where gaps leave it open.
        self.in_doubt = {
            name: doubts.undecided if form == "label" else either
            for name, form in self.forms.items()
        }
        # Each column's heading and formula.
        self.columns = [(name, self._if_filled(results[name])) for name in self.results]
        self.columns += self.working

    def _sums(self, excel: Excel) -> Iterator[str]:
        """The formula of each total, which adds up a column of working for each of its terms."""
        notation = notation_of(self.rule)
        for terms, start in zip(self.rule.sums, starts_of(self.rule), strict=True):
            points = [
                self._add_step(points_of(term, excel), f"points for {term.describe(notation)}")
                for term in terms
            ]
            total = f"SUM({points[0]}:{points[-1]})" if points else "0"
            yield f"{total}+{written(start)}" if start else total

    def _group_and_action(self, excel: Excel, doubts: Doubts) -> dict[str, str]:
        in_doubt = doubts.undecided if "group" in self.forms else doubts.between_groups
        instead = {"group": '"cannot be decided"', "action": '""'}
        formulas = group_and_action(excel).items()
        return {name: f"IF({in_doubt}=1,{instead[name]},{formula})" for name, formula in formulas}

    def _first_fault(self, total: str, excel: Excel) -> str:
        faults, renaming = self._faults(total, excel), self._renaming()
        flags = [self._add(f"1 if: {text}", f"IF({test},1,0)") for text, test in faults]
        flagged, messages = f"{flags[0]}:{flags[-1]}", self.lookup.constants([t for t, _ in faults])
        fault = f'IF(SUM({flagged})=0,"",INDEX({messages},MATCH(1,{flagged},0)))'
        return f'IF({renaming}="",{fault},{renaming})'

    def _add_step(self, formula: str, heading: str = "working for gaps and ranges") -> str:
        return self._add(heading, self._if_scored(formula))

    def _if_scored(self, formula: str) -> str:
        return f'IF({self.fault}="",{formula},"")'

    def _add(self, heading: str, formula: str) -> str:
        cell = f"${xl_col_to_name(len(self.results) + len(self.working))}{{row}}"
        self.working.append((heading, self._if_filled(formula)))
        return cell

    def _if_filled(self, formula: str) -> str:
        return f'IF(COUNTA({_PASTED})=0,"",{formula})'

    def _value_of(self, found: Found, needs: Needs | None = None) -> str:
        """The column's value: empty text for a gap, and 0 if the table lacks the column."""
        cell = f"INDEX({_PASTED},1,{found.position})"
        gap = gap_test(cell, needs, self.lookup) if needs else f'TRIM({cell})=""'
        if needs and needs.is_category:
            cell = restored(cell, needs, self.lookup)
        return f'IF({found.count}=0,0,IF({gap},"",{cell}))'

    def _total(self, cells: dict[str, str]) -> str:
        """The sample's total, or empty text if it cannot be taken."""
        if not on_proportions(self.rule):
            return "1"
        total, given = self._sum(cells) if self.summed else '""', self.given_total
        if given is None:
            return total
        return f'IF({given.count}=0,{total},IF({given.count}=1,{self._value_of(given)},""))'

    def _sum(self, cells: dict[str, str]) -> str:
        read = read_features(self.rule)
        listed = self.lookup.formula(f"SUM({self.in_sum})")
        # The rule's own few columns say nothing about a sample's total.
        whole = f"OR({listed}>{self._count_found(read)},2*{listed}>{len(self.summed)})"
        usable = self.lookup.formula(f"AND({whole},{self.lookup.fits(self.width)})")
        row = f"INDEX({_PASTED},1,1):INDEX({_PASTED},1,{self.width})"
        no_gaps = [f"SUMPRODUCT({self.in_sum}*ISNUMBER({row}))={listed}"]
        no_gaps += [f"ISNUMBER({cells[name]})" for name in read if self.rule.inputs[name].missing]
        return f'IF({usable},IF(AND({",".join(no_gaps)}),SUMPRODUCT({self.in_sum},{row}),""),"")'

    def _count_found(self, columns: Sequence[str]) -> str:
        return self.lookup.formula(f"SUM({','.join(self.found[name].count for name in columns)})")

    def _renaming(self) -> str:
        """A message if some header could be a feature that the table lacks, else empty text."""
        read = read_features(self.rule)
        if not read:
            return '""'
        adds_up = f"{self.given_total.count}=0" if self.given_total else "TRUE"
        needed = dict.fromkeys(self.summed, adds_up) | dict.fromkeys(read, "TRUE")
        known = self.in_sum or self.lookup.flag_headers(namesakes(self.rule), self.width)
        return renaming_message(self.lookup, needed, known, self.width)

    def _faults(self, total: str, excel: Excel) -> list[tuple[str, str]]:
        """Each reason not to score a sample, as a message and a test."""
        rule, names, features = self.rule, display_names(self.rule), read_features(self.rule)
        none_found = f"{self._count_found(features or rule.columns)}=0" if rule.terms else "FALSE"
        what = "features" if features and rule.inputs.ordinary else "columns"
        either = "all features without gaps, or " if self.summed else ""
        faults = [
            (f"The header row has none of the rule's {what}.", none_found),
            (f"Needs {either}{TOTAL_COLUMN}.", f"IF(ISNUMBER({total}),{total}<0,TRUE)"),
            ("Nothing was counted in this sample.", f"IFERROR({total}=0,FALSE)"),
        ]
        for column in rule.columns:
            needs, fine = excel.requirement(column)
            headers = f"{self.found[column].count}{'>' if column in features else '<>'}1"
            faults += [
                (f"Needs exactly one column named {names[column]}.", headers),
                (f"{names[column]} must be {needs}.", f"IFERROR(NOT({fine}),TRUE)"),
            ]
        return faults
