"""The parts of a card, and their layout as plain text."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tallyrule.rule.terms import Term

WIDTH = 88
START = "Starting points"


@dataclass(frozen=True)
class Line:
    term: Term
    mark: str  # "+", "-", "+3" or a tick box
    text: str
    tick_box: bool
    aside: str = ""  # what is known of the term, which plays no part in the score
    by_class: tuple[str, ...] = ()  # its points for each of several classes, in place of a mark

    @property
    def printed_mark(self) -> str:
        return self.mark.replace("-", "−")


@dataclass(frozen=True)
class Remark:
    text: str
    detail: bool = False  # of the remark above, so it is indented

    def as_text(self) -> str:
        return f"  {self.text}" if self.detail else self.text


@dataclass(frozen=True)
class Section:
    heading: str
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[str, ...], ...]  # the first is the header
    caption: str = ""

    def as_text(self) -> str:
        return f"{self.caption}\n{aligned(self.rows)}".lstrip("\n")


def in_parts(
    columns: Sequence[Sequence[str]], caption: str = "", fixed: int = 1
) -> Iterator[Table]:
    """A table, cut into as many as fit the card's width. Each has the first `fixed` columns."""
    part: list[Sequence[str]] = []
    for column in columns[fixed:]:
        if part and sum(2 + max(map(len, x)) for x in (*columns[:fixed], *part, column)) > WIDTH:
            yield Table(tuple(zip(*columns[:fixed], *part, strict=True)), caption)
            part, caption = [], ""
        part.append(column)
    if part:
        yield Table(tuple(zip(*columns[:fixed], *part, strict=True)), caption)


@dataclass(frozen=True)
class Card:
    """A card's content as plain text in parts, for any medium to lay out."""

    title: str
    decision: str
    sections: tuple[Section, ...]
    notes: tuple[str, ...]
    tables: tuple[Table, ...]
    fit: tuple[Remark, ...]
    actions: tuple[str, ...] = ()  # what to do in each risk group
    leads_with_risk: bool = False  # then `decision` speaks of risk, and the classes are a note
    meaning: str = ""  # how to get from the total to the prediction, if `decision` does not say
    classes: tuple[str, ...] = ()  # the headings of the columns of points, if there are several
    starts: tuple[str, ...] = ()  # and the points at which each of those starts

    def as_text(self) -> str:
        blocks = [f"{self.title}\n{'=' * min(len(self.title), WIDTH)}", self.decision]
        blocks += self._points_by_class() if self.classes else self._points()
        blocks += [_wrapped((self.meaning,)), _wrapped(self.notes)]
        blocks += [table.as_text() for table in self.tables]
        fit = tuple(remark.as_text() for remark in self.fit)
        blocks += map(_wrapped, (self.actions, fit))
        return "\n\n".join(block for block in blocks if block)

    def _points(self) -> Iterator[str]:
        lengths = (len(line.text) for section in self.sections for line in section.lines)
        longest = min(max(lengths, default=0), WIDTH - 20)
        for section in self.sections:
            width = max(len(line.mark) for line in section.lines)
            lines = [
                f"  {line.mark:>{width}} {line.text:<{longest}}  {line.aside}"
                if line.aside
                else f"  {line.mark:>{width}} {line.text}"
                for line in section.lines
            ]
            yield "\n".join([section.heading, *lines])

    def _points_by_class(self) -> Iterator[str]:
        rows = [("", *self.classes), (START, *self.starts)]
        rows += [(f"  {x.text}", *x.by_class) for section in self.sections for x in section.lines]
        width = max(len(row[0]) for row in rows)
        lines = iter(aligned(tuple((text.ljust(width), *rest) for text, *rest in rows)).split("\n"))
        yield f"{next(lines)[2:]}\n{next(lines)[2:]}"
        for section in self.sections:
            yield "\n".join([section.heading, *(next(lines)[2:] for _ in section.lines)])


def _wrapped(paragraphs: tuple[str, ...]) -> str:
    return "\n".join(
        textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)
        for text in paragraphs
    )


def aligned(rows: tuple[tuple[str, ...], ...]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "".join(f"  {cell:>{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )
