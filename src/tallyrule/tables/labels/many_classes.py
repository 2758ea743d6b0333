"""Read a column of several classes, which may have an order."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from tallyrule.errors import did_you_mean, listing
from tallyrule.names import folded, repeated, split_among
from tallyrule.tables.dictionary.spellings import as_names, classes_as_asked
from tallyrule.tables.labels.classes import find_class, looks_measured, one_class, tallied
from tallyrule.tables.labels.column import Labels, OutcomeColumn
from tallyrule.tables.labels.labelling import Labelling

_LEADING_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def several_classes(column: OutcomeColumn, labelling: Labelling) -> Labels:
    cells, counts = _spelled(column, labelling.rules_classes)
    if labelling.rules_classes:
        return Labels(column.series(_as_the_rule_has_them(column, cells, labelling.rules_classes)))
    return Labels(column.series(cells), _obstacle(column, counts))


def ordered_classes(column: OutcomeColumn, labelling: Labelling) -> Labels:
    order, obstacle = labelling.rules_classes, None
    if order:
        cells = _as_the_rule_has_them(column, _spelled(column, order)[0], order)
    else:
        given = _listed(labelling.order, column)
        cells, counts = _spelled(column, given)
        obstacle = _obstacle(column, counts)
        if given:
            order = _checked(column, given, counts)
        elif not (order := _natural_order(column, counts)):
            example = ",".join(sorted(counts)[:10])
            obstacle = obstacle or (
                f"The column {column} has the classes {tallied(counts)}. List them from the "
                f"lowest to the highest, in the form --order {example!r}."
            )
    values = pd.Categorical(cells, order, ordered=True) if order else cells
    return Labels(column.series(values), obstacle)


def _spelled(column: OutcomeColumn, asked: Sequence[str]) -> tuple[list[str | None], Counter[str]]:
    """The classes by their names, unless they are asked for by their codes."""
    cells, entry = column.texts(), column.entry
    if not column.is_recoded:
        cells = (
            classes_as_asked(cells, entry, asked, column.source)
            if asked
            else as_names(cells, entry)
        )
    if not any(cells):
        raise column.error("is empty, so no sample has a class.")
    return cells, Counter(filter(None, cells))


def _as_the_rule_has_them(
    column: OutcomeColumn, cells: list[str | None], classes: Sequence[str]
) -> list[str | None]:
    found = {cell: find_class(cell, classes) for cell in filter(None, set(cells))}
    if unknown := sorted(cell for cell, ours in found.items() if ours is None):
        raise column.error(
            f"has {listing(unknown)}, but the rule's classes are {listing(classes, 10)}. Map them "
            f"with --rename, or leave their samples out with {column.as_missing(unknown[0])}."
        )
    return [found.get(cell or "") for cell in cells]


def _obstacle(column: OutcomeColumn, counts: Counter[str]) -> str | None:
    if len(counts) == 1:
        return one_class(str(column), counts)
    if looks_measured(counts):
        return (
            f"The column {column} has {len(counts):,} classes: {tallied(counts)}. Choose a column "
            "of classes or, for a measurement, give --outcome continuous."
        )
    if alone := sorted(name for name, count in counts.items() if count == 1):
        return (
            f"The column {column} has only one sample of {listing(alone)}, too few to learn from. "
            f"Merge it with another class, or leave it out with {column.as_missing(alone[0])}."
        )
    return None


def _listed(order: str | Sequence[object] | None, column: OutcomeColumn) -> list[str]:
    if not isinstance(order, str):
        return [] if order is None else [str(name) for name in order]
    cells = column.grid.levels(column.position)[1] if column.has_words else []
    return split_among(order, {*cells, *(name for _, name in column.entry.levels)})


def _checked(column: OutcomeColumn, given: list[str], counts: Counter[str]) -> list[str]:
    order = [find_class(name, counts) or "" for name in given]
    if "" in order:
        name = given[order.index("")]
        raise column.error(
            f"has no class {name!r}, which --order lists. It has {listing(sorted(counts), 10)}."
            f"{did_you_mean(name, counts.keys() - order)}"
        )
    if twice := repeated(order):
        raise column.error(f"needs each class once in --order, which repeats {listing(twice)}.")
    if missed := sorted(counts.keys() - order):
        raise column.error(
            f"also has {listing(missed, 10)}, which --order misses. List every class, or leave "
            f"its samples out with {column.as_missing(missed[0])}."
        )
    return order


def _natural_order(column: OutcomeColumn, counts: Counter[str]) -> list[str]:
    """The file's or the dictionary's order, or that of the classes' numbers. Else nothing."""
    levels = column.entry.levels
    declared = {folded(text): k for k, pair in enumerate(levels) for text in pair}
    declared |= {folded(name): k for k, (_, name) in enumerate(levels)}
    codes = {folded(name): code for code, name in levels}
    starts = {name: _LEADING_NUMBER.match(codes.get(folded(name), name)) for name in counts}
    numbers = {name: float(start[0]) for name, start in starts.items() if start}
    if column.entry.scale == "ordered" and all(folded(name) in declared for name in counts):
        order, basis = sorted(counts, key=lambda name: declared[folded(name)]), "declared order"
    elif len(set(numbers.values())) == len(counts):
        order, basis = sorted(counts, key=numbers.__getitem__), "numbers"
    else:
        return []
    column.note(
        f"Ordered the classes by their {basis}, from the lowest: {listing(order, 10)}. "
        "Choose another order with --order."
    )
    return order
