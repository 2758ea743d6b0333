"""The card as GitHub-flavoured Markdown."""

import re

from tallyrule.exports.card import Card, Line, card_of
from tallyrule.exports.card.layout import START
from tallyrule.exports.stamp import stamp
from tallyrule.rule.model import Rule

# What could start markup or mathematics inside a line, or turn an address into a link.
_MARKUP = re.compile(r"[\\`*_\[\]<|$&~#@]|:(?=\S)|(?<=www)\.")


def render(rule: Rule) -> str:
    card = card_of(rule)
    blocks = [f"## {_text(card.title)}", _text(card.decision)]
    if card.classes:
        blocks.append(_points_by_class(card))
    else:
        for section in card.sections:
            blocks += [_text(section.heading), "\n".join(map(_item, section.lines))]
    blocks += map(_text, filter(None, [card.meaning, *card.notes]))
    for table in card.tables:
        blocks += [_text(table.caption)] * bool(table.caption)
        blocks.append(_table([list(map(_text, row)) for row in table.rows]))
    blocks += map(_text, card.actions)
    blocks += [("- " if remark.detail else "") + _text(remark.text) for remark in card.fit]
    return "\n\n".join([*blocks, _text(stamp(rule))]) + "\n"


def _table(cells: list[list[str]], first: str = "---:") -> str:
    header, *rows = cells
    alignment = [first, *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, alignment, *rows))


def _points_by_class(card: Card) -> str:
    rows = [["", *map(_text, card.classes)], [START, *card.starts]]
    for section in card.sections:
        rows.append([f"**{_text(section.heading)}**", *[""] * len(card.classes)])
        rows += [[_text(line.text), *line.by_class] for line in section.lines]
    return _table(rows, first=":---")


def _item(line: Line) -> str:
    mark = "[ ]" if line.tick_box else f"**{line.printed_mark.strip()}**"
    return f"- {mark} {_code(line.text)} {line.aside}".rstrip()


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _code(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{padding}{text}{padding}{fence}"
