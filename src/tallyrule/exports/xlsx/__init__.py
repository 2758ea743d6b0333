"""An Excel workbook: the card on one sheet, and live formulas beside pasted samples on another."""

import io

import xlsxwriter

from tallyrule.errors import InputError
from tallyrule.exports.xlsx.card_sheet import write_card
from tallyrule.exports.xlsx.samples_sheet import write_samples
from tallyrule.rule.model import Rule

# Each term costs a formula in every prepared row, and each column three.
MAX_TERMS = 200


def render(rule: Rule) -> bytes:
    terms = "terms" if len(rule.sums) == 1 else "terms over all its classes"
    for what, size in ((terms, sum(map(len, rule.sums))), ("columns", len(rule.columns))):
        if size > MAX_TERMS:
            raise InputError(
                f"A workbook holds a rule of up to {MAX_TERMS} {what}, and this one has "
                f"{size:,}. Export it to python, r or sql."
            )
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        write_card(book, rule)
        write_samples(book, rule)
    return content.getvalue()
