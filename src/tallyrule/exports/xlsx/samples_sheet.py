"""The sheet where samples are pasted: results on the left, then hidden working, then the table."""

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from tallyrule.errors import InputError
from tallyrule.exports.abundances import input_note, summed_features, takes_total_column
from tallyrule.exports.card import card_of
from tallyrule.exports.card.outcomes import decimals_of
from tallyrule.exports.xlsx.cells import HEADER, LINE, NOTE, Style, write_text
from tallyrule.exports.xlsx.formulas import MAX_SUMMED, Formulas
from tallyrule.exports.xlsx.lookup_sheet import Lookup
from tallyrule.rule.abundances import TOTAL_COLUMN
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Number, TwoClasses

PREPARED_ROWS = 500
MAX_FORMULA = 8_192  # characters, in Excel
HEADER_ROW = 6  # as the spreadsheet counts, from 1
LAST_COLUMN = "XFD"

_RESULT: Style = LINE | {"bg_color": "#EAF1F8", "valign": "top"}
_TWO_LINES = 27  # points
_HEADERS = "PastedHeaders"


def write_samples(book: Workbook, rule: Rule) -> None:
    sheet = book.add_worksheet("Samples")
    formulas = Formulas(rule, Lookup(book, _HEADERS))
    first = len(formulas.columns)
    corner = xl_col_to_name(first)
    book.define_name(_HEADERS, f"=Samples!${corner}${HEADER_ROW}:${LAST_COLUMN}${HEADER_ROW}")

    card = card_of(rule)
    by_threshold = isinstance(rule.outcome, TwoClasses) and not card.leads_with_risk
    headline = card.decision if by_threshold else card.title
    write_text(sheet, 0, 0, headline, book.add_format({"bold": True}))
    for row, text in enumerate(_instructions(rule, f"{corner}{HEADER_ROW}"), 1):
        write_text(sheet, row, 0, text, book.add_format(NOTE))
    _write_formulas(book, sheet, formulas, f"${corner}{{row}}:${LAST_COLUMN}{{row}}")

    names = _headers(rule)
    cell_format = book.add_format(HEADER | {"bg_color": "#FFF4CC", "align": "center"})
    entered = book.add_format({"align": "center", "valign": "top"})
    for position, name in enumerate(names, first):
        write_text(sheet, HEADER_ROW - 1, position, name, cell_format)
        sheet.set_column(position, position, min(max(len(name) + 3, 11), 30), entered)
    sheet.set_row(HEADER_ROW - 1, 15 * min(1 + max(map(len, names)) // 26, 8) + 4)

    sheet.set_column(len(formulas.results), first - 1, 14, None, {"level": 1, "hidden": True})
    sheet.freeze_panes(HEADER_ROW, 0)
    sheet.set_selection(HEADER_ROW - 1, first, HEADER_ROW - 1, first)
    sheet.set_landscape()
    sheet.repeat_rows(HEADER_ROW - 1)


def _write_formulas(book: Workbook, sheet: Worksheet, formulas: Formulas, pasted: str) -> None:
    looks, rows = _looks(formulas), range(HEADER_ROW, HEADER_ROW + PREPARED_ROWS)
    for position, (name, formula) in enumerate(formulas.columns):
        style: Style = {}
        if position < len(formulas.results):
            width, style = looks[name][0], _RESULT | looks[name][1]
            sheet.set_column(position, position, width)
        heading = book.add_format(style | HEADER | {"font_color": "black", "font_size": 11})
        write_text(sheet, HEADER_ROW - 1, position, name, heading)
        cell_format = book.add_format(style)
        for row in rows:
            text = formula.format(row=row + 1, pasted=pasted.format(row=row + 1))
            if len(text) > MAX_FORMULA:
                raise InputError(
                    "A term is too long for a formula. Export the rule to python, r or sql."
                )
            # With no stored result, a viewer that cannot calculate shows nothing instead of 0.
            sheet.write_formula(row, position, text, cell_format, "")
    for row in rows:  # a row does not grow to fit the result of a formula
        sheet.set_row(row, _TWO_LINES)
    # These cells keep the rule's answer for other formulas to read, but must not reassure the eye.
    struck_out = book.add_format({"font_color": "#9AA1AC", "font_strikeout": True})
    for name, doubt in formulas.in_doubt.items():
        position, test = formulas.results.index(name), f"={doubt.format(row=rows[0] + 1)}>0"
        options = {"type": "formula", "criteria": test, "format": struck_out}
        sheet.conditional_format(rows[0], position, rows[-1], position, options)


def _looks(formulas: Formulas) -> dict[str, tuple[int, Style]]:
    """The width and the style of each column of results."""
    rule = formulas.rule
    decimals = decimals_of(rule.outcome) if isinstance(rule.outcome, Number) else 0
    score = {"align": "right", "num_format": "0" if rule.style.whole else "0.000"}
    by_form: dict[str, tuple[int, Style]] = {
        "score": (9, score),
        "share": (12, {"align": "right", "num_format": "0.0%"}),
        "label": (18, {"align": "left", "indent": 1, "bold": True}),
        "value": (12, {"align": "right", "num_format": f"{0:.{decimals}f}", "bold": True}),
    }
    looks: dict[str, tuple[int, Style]] = {
        "problem": (46, {"font_color": "#C0281F", "font_size": 10, "text_wrap": True}),
        "group": (18, {"bold": True, "text_wrap": True}),
        "action": (32, {"font_size": 10, "text_wrap": True}),
        **dict.fromkeys(formulas.ends, (11, score)),
        **{name: by_form[form] for name, form in formulas.forms.items()},
    }
    return {name: (max(width, min(len(name) + 1, 30)), x) for name, (width, x) in looks.items()}


def _headers(rule: Rule) -> list[str]:
    total = [TOTAL_COLUMN] if takes_total_column(rule) else []
    return list(dict.fromkeys(["sample", *rule.columns, *total]))


def _instructions(rule: Rule, corner: str) -> tuple[str, ...]:
    can_sum = 0 < len(summed_features(rule)) <= MAX_SUMMED
    total = f" {'Paste all the features, or give' if can_sum else 'Give'} {TOTAL_COLUMN}."
    return (
        "Type under the yellow headers, or paste a table with its own header row over them, at "
        f"{corner}. Columns are found by name, in any order.",
        input_note(rule) + (total if takes_total_column(rule) else ""),
        f"The blue cells are ready for {PREPARED_ROWS} samples. For more, first copy an empty row "
        "further down.",
    )
