"""Standard SQL, which cannot ask for a column's type. The named databases build on it."""

import math
from collections.abc import Iterator, Sequence

from tallyrule.decimals import written
from tallyrule.exports.abundances import is_divided, on_proportions, summed_features
from tallyrule.exports.literals import spellings
from tallyrule.exports.needs import Needs
from tallyrule.exports.sql.spelling import cell, in_any_case, lines, listed, literal
from tallyrule.exports.walker import Dialect
from tallyrule.rule.abundances import TOTAL_COLUMN
from tallyrule.rule.outcome import Label
from tallyrule.rule.samples import number_in


class StandardSQL(Dialect):
    """Column i is read as `text_i` and `number_i`. Each is NULL if the cell holds no such thing."""

    name = "standard SQL"
    indicator = "CASE WHEN {} THEN 1 ELSE 0 END"
    both, either = " AND ", " OR "
    # PostgreSQL fails on a result that is too large or too small.
    exp = (
        "CASE\n    WHEN {0} > 700 THEN 1e304\n    WHEN {0} < -700 THEN 0\n    ELSE EXP({0})\n  END"
    )
    nothing = "CAST(NULL AS DOUBLE PRECISION)"
    fence = ""  # ends a subquery whose expressions must not be copied to each place that uses them
    # SQLite allows 2,000 columns. A table with more features is not whole, so it must bring totals.
    max_summed: float = 1_990

    @property
    def totals(self) -> list[str]:
        size = len(self.rule.sums)
        return [f"sum_{k + 1}" for k in range(size)] if size > 1 else ["score"]

    @property
    def scored(self) -> str:
        return f"{self.totals[0]} IS NOT NULL"

    def risk(self, baseline: float, log_ratio: str) -> str:
        # Nesting `exp` would repeat the ratio nine times. Past these ends, the risk is 1 or 0.
        certain = math.ceil(math.log(-40 / math.log(baseline)))
        return (
            f"CASE\n    WHEN {log_ratio} > {certain} THEN 1\n    WHEN {log_ratio} < -700 THEN 0\n"
            f"    ELSE 1 - POWER({written(baseline)}, EXP({log_ratio}))\n  END"
        )

    def pick(self, tests: Sequence[str], labels: Sequence[Label]) -> str:
        pairs = zip([*tests, self.scored], map(literal, labels), strict=True)
        return "CASE" + "".join(f"\n    WHEN {x} THEN {label}" for x, label in pairs) + "\n  END"

    def number(self, column: str) -> str:
        divisor = " / total" if is_divided(self.rule, column) else ""
        return f"number_{self.index[column]}{divisor}"

    def has_level(self, column: str, levels: tuple[str, ...], negated: bool) -> str:
        text, exact = f"text_{self.index[column]}", self.rule.inputs[column].case_matters
        forms = self.forms_of(levels)
        test = f"{text} IN {listed(spellings(forms))}" if exact else in_any_case(text, forms)
        return f"NOT {test}" if negated else test

    def has_answer(self, column: str, answer: bool) -> str:
        return in_any_case(f"text_{self.index[column]}", self.needs[column].words_for(answer))

    def is_missing(self, column: str) -> str:
        return f"text_{self.index[column]} IS NULL"

    def furthest(self, numbers: Sequence[str], way: int) -> str:
        # Databases do not agree on a function for this.
        rows = "\n        UNION ALL ".join(f"SELECT {number} AS points" for number in numbers)
        return f"(SELECT {'MIN' if way < 0 else 'MAX'}(points) FROM ({rows}) AS fillings)"

    def forms_of(self, levels: Sequence[str]) -> list[str]:
        """The levels, and what databases print for codes that take an exponent, such as 1e-05."""
        forms = list(levels)
        for number in filter(None, map(number_in, levels)):
            digits, _, exponent = f"{number:.15g}".partition("e")
            if exponent and float(f"{digits}e{exponent}") == number:
                forms += [f"{digits}e{exponent}", f"{float(digits)}e{exponent}"]
        return list(dict.fromkeys(forms))

    def check_names(self, id_column: str) -> None:
        """Refuse names that the database would take for one. The standard tells all apart."""

    def cells(self) -> Iterator[str]:
        """What the innermost query takes from the table."""
        # Only those that are used, since most databases refuse to cast a word to a number.
        for column, needs in self.needs.items():
            if needs.in_condition:
                yield f"{_text(needs)} AS text_{self.index[column]}"
            if needs.number or needs.coded:
                yield f"{self._number_in(column)} AS number_{self.index[column]}"

    def readings(self) -> list[str]:
        """What a second query makes of the `cells`, if they are not yet what the terms read."""
        return []

    @property
    def summed(self) -> Sequence[str]:
        """The columns that add up to a sample's total, if the rule divides by one."""
        if not on_proportions(self.rule):
            return ()
        features = summed_features(self.rule)
        return features if 0 < len(features) <= self.max_summed else (TOTAL_COLUMN,)

    def total(self) -> str:
        return lines("+", [self._number_in(column) for column in self.summed])

    def checks(self) -> Iterator[str]:
        """What must hold for a sample to be scored."""
        if self.summed:
            yield "total > 0 AND total <= 1e308"
        for needs in self.needs.values():
            yield from self.checks_of(needs)

    def checks_of(self, needs: Needs) -> Iterator[str]:
        column, least = needs.column.name, "0" if needs.not_negative else "-1e308"
        finite = f"number_{self.index[column]} BETWEEN {least} AND 1e308"
        if needs.no_gap or is_divided(self.rule, column):
            yield finite
        elif needs.number:
            yield f"({self.is_missing(column)} OR {finite})"
        elif needs.coded:
            yes, no = self.has_answer(column, True), self.has_answer(column, False)
            yield f"({self.is_missing(column)} OR {finite} OR {yes} OR {no})"

    def _number_in(self, column: str) -> str:
        needs = self.needs.get(column)
        return _number(column, needs.column.missing_numbers if needs else ())


def _number(column: str, codes: Sequence[float] = ()) -> str:
    # SQLite casts any text to 0, but such text does not equal its own cast.
    cast = f"CAST({cell(column)} AS DOUBLE PRECISION)"
    no_code = f" AND {cast} NOT IN {listed(codes)}" if codes else ""
    return f"CASE WHEN {cell(column)} = {cast}{no_code} THEN {cast} END"


def _text(needs: Needs) -> str:
    """The cell as text, or NULL if it is blank or a code for a missing value."""
    name, numbers = needs.column.name, needs.column.missing_numbers
    text, is_code = f"NULLIF(TRIM(CAST({cell(name)} AS VARCHAR)), '')", []
    if needs.missing_words:
        is_code.append(in_any_case(text, needs.missing_words))
    if numbers:
        number = f"CASE WHEN LTRIM({text}, '0123456789.+-eE') = '' THEN {_number(name)} END"
        is_code.append(f"{number} IN {listed(numbers)}")
    return f"CASE WHEN {' OR '.join(is_code)} THEN NULL ELSE {text} END" if is_code else text
