"""Paste samples into an exported workbook, and have LibreOffice work it out."""

import io
import subprocess

import openpyxl
from programs import program
from python_calamine import CalamineWorkbook

from tallyrule.exports.xlsx.samples_sheet import HEADER_ROW


def workbook_of(rule):
    return openpyxl.load_workbook(io.BytesIO(rule.export("xlsx")))


def paste(path, rule, header, rows):
    """Put a table over the prepared headers, as the sheet tells its user to."""
    book = workbook_of(rule)
    sheet = book["Samples"]
    first = next(cell.column for cell in sheet[HEADER_ROW] if cell.value == "sample")
    for cell in sheet[HEADER_ROW][first - 1 :]:
        cell.value = None
    for row, values in enumerate([("id", *header), *(("=id", *r) for r in rows)], HEADER_ROW):
        for column, value in enumerate(values, first):
            cell = sheet.cell(row, column, value)
            if isinstance(value, str) and value != "#N/A":
                cell.data_type = "s"
    book.save(path)


def calculate(folder):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "xlsx", "--outdir", "out"]
    books = list(folder.glob("*.xlsx"))
    subprocess.run([*command, *books], cwd=folder, check=True, capture_output=True, timeout=300)


def rows_of(folder, name):
    """The header and the samples' rows of a workbook that was calculated."""
    book = CalamineWorkbook.from_path(folder / "out" / f"{name}.xlsx")
    return book.get_sheet_by_name("Samples").to_python()[HEADER_ROW - 1 :]
