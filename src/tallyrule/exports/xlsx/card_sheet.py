"""The sheet that shows the card."""

import math
from dataclasses import replace

from xlsxwriter import Workbook

from tallyrule.exports.card import Card, card_of, notation_of, printed_sign
from tallyrule.exports.card.layout import START
from tallyrule.exports.stamp import stamp
from tallyrule.exports.xlsx.cells import (
    ACCENT,
    DECISION,
    HEADER,
    LINE,
    NOTE,
    TITLE,
    Style,
    write_text,
)
from tallyrule.rule.model import Rule

_WIDTHS = (10, 16, 20, 18, 14, 16)  # in characters, for the columns of the widest risk table
_MOST_ON_A_PAGE = 1_500  # points of height, which print at half their size
_WRAPPED = {"text_wrap": True, "valign": "vcenter"}


def write_card(book: Workbook, rule: Rule) -> None:
    card = card_of(rule)
    page = _Page(book, _widths(card))
    notation = replace(notation_of(rule), sign=printed_sign)
    page.paragraph(card.title, TITLE)
    page.paragraph(card.decision, DECISION)
    if card.classes:
        page.table_row(("", *card.classes), HEADER)
        page.table_row((START, *card.starts), LINE, first="left")
    for section in card.sections:
        page.skip()
        page.paragraph(section.heading, LINE | {"bold": True})
        for line in section.lines:
            text = f"{line.term.describe(notation)}  {line.aside}".rstrip()
            if card.classes:
                page.table_row((text, *line.by_class), LINE, first="left")
            else:
                page.item("☐" if line.tick_box else line.printed_mark, text)
    page.skip()
    if card.meaning:
        page.paragraph(card.meaning, DECISION)
    for note in card.notes:
        page.paragraph(note, NOTE)
    for table in card.tables:
        page.skip()
        if table.caption:
            page.paragraph(table.caption, NOTE)
        for position, cells in enumerate(table.rows):
            page.table_row(cells, LINE if position else HEADER)
    for action in card.actions:
        page.paragraph(action, LINE)
    page.skip()
    for remark in card.fit:
        page.paragraph(remark.as_text(), NOTE)
    page.paragraph(stamp(rule), NOTE)
    page.print_so_far()
    page.skip()
    page.paragraph("To score samples, paste them into the sheet Samples.", {"bold": True})


def _widths(card: Card) -> tuple[int, ...]:
    if card.classes:
        return (46, *[max(12, 48 // len(card.classes))] * len(card.classes))
    most = max((len(table.rows[0]) for table in card.tables), default=0)
    return (*_WIDTHS, *[_WIDTHS[-1]] * (most - len(_WIDTHS)))


class _Page:
    """Writes rows from the top down."""

    def __init__(self, book: Workbook, widths: tuple[int, ...]) -> None:
        self.book, self.sheet, self.row = book, book.add_worksheet("Rule"), 0
        self.widths, self.height = widths, 0.0
        self.sheet.set_margins(0.5, 0.5, 0.4, 0.4)
        self.sheet.hide_gridlines(2)
        for column, width in enumerate(self.widths):
            self.sheet.set_column(column, column, width)

    def print_so_far(self) -> None:
        """Print the rows that are written on one page, unless that would make them unreadable."""
        self.sheet.print_area(0, 0, self.row - 1, len(self.widths) - 1)
        self.sheet.fit_to_pages(1, 1 if self.height <= _MOST_ON_A_PAGE else 0)

    def skip(self) -> None:
        self._finish(0, font_size=5)

    def paragraph(self, text: str, style: Style, first_column: int = 0) -> None:
        cell_format = self.book.add_format(_WRAPPED | style)
        self.sheet.merge_range(
            self.row, first_column, self.row, len(self.widths) - 1, "", cell_format
        )
        write_text(self.sheet, self.row, first_column, text, cell_format)
        self._finish(len(text) / sum(self.widths[first_column:]), style.get("font_size", 11))

    def item(self, mark: str, text: str) -> None:
        style = LINE | {"align": "center", "bold": True, "font_color": ACCENT}
        write_text(self.sheet, self.row, 0, mark, self.book.add_format(_WRAPPED | style))
        self.paragraph(text, LINE, first_column=1)

    def table_row(self, cells: tuple[str, ...], style: Style, first: str = "right") -> None:
        for column, text in enumerate(cells):
            side = {"align": "right" if column else first}
            cell_format = self.book.add_format(_WRAPPED | style | side)
            write_text(self.sheet, self.row, column, text, cell_format)
        self.sheet.ignore_errors({"number_stored_as_text": "A:Z"})
        self._finish(max(len(text) / self.widths[i] for i, text in enumerate(cells)), 11)

    def _finish(self, fullness: float, font_size: int) -> None:
        # A spreadsheet does not fit a row's height to merged cells.
        lines = max(1, math.ceil(fullness * font_size / 11))
        height = 1.3 * font_size * lines + 2
        self.sheet.set_row(self.row, height)
        self.row, self.height = self.row + 1, self.height + height
