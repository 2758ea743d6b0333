"""LEfSe's input, whose first row holds each sample's class where others hold its name."""

import numpy as np

from tallyrule.tables.cells import WORD
from tallyrule.tables.grid import Grid
from tallyrule.tables.names import names_identifiers, repeated
from tallyrule.tables.sheet import Sheet
from tallyrule.tables.source import Source

SAMPLES_IN = "columns"


def from_grid(grid: Grid, source: Source) -> Sheet | None:
    heading, *classes = grid.names
    if len(classes) < 4 or not all(grid.names) or len(set(classes)) > len(classes) / 2:
        return None
    if len(set(classes)) < 2 or not grid.mostly_words[0]:
        return None
    if names_identifiers(heading) or len(grid) < 4 or (grid.kinds[3:, 1:] == WORD).mean() > 0.2:
        return None
    names = grid.text(0)
    values = grid.without_columns([0]).transposed(names)
    # A subclass and a subject may follow the class.
    described = [j for j in (0, 1) if values.word_counts[j] or names_identifiers(names[j])]
    described = list(range(max(described, default=-1) + 1))
    columns = [classes, *map(values.text, described)]
    facts = Grid.from_columns([heading, *names[: len(described)]], columns, np.ones(len(classes)))
    numbered = [str(number + 1) for number in range(len(classes))]
    ids = next((column for column in columns if not repeated(column)), numbered)
    source.note(f"Read as LEfSe input, with samples in columns and classes in the row {heading!r}.")
    return Sheet(values.without_columns(described), ids, facts)
