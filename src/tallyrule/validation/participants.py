"""Who was studied: the table with which a paper's results begin."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tallyrule.decimals import significant, written
from tallyrule.exports.card import display_names
from tallyrule.exports.card.notation import level_names_on
from tallyrule.measures.percent import percent
from tallyrule.rule.columns import NO_WORDS, YES_WORDS, Column
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import Samples
from tallyrule.validation.subgroups import Subgroups

MAX_COLUMNS = 30
MAX_LEVELS = 12

Row = list[str]


def participants(
    rule: Rule,
    samples: Samples,
    rows: np.ndarray,
    by_outcome: dict[str, np.ndarray],
    subgroups: Subgroups,
) -> pd.DataFrame:
    """The rule's columns, its clades and the subgroups by outcome, as text, for those `rows`."""
    sides, names = (np.ones(len(rows), dtype=bool), *by_outcome.values()), display_names(rule)
    table = [["Samples", "", *(f"{side.sum():,}" for side in sides)]]
    for column in [c for c in rule.inputs.columns if c.name in rule.inputs.alone][:MAX_COLUMNS]:
        name = names[column.name] + f" ({column.unit})" * bool(column.unit)
        table += [[name, *row] for row in _rows_for(column, samples, rows, sides)]
    for clade, members in list(rule.inputs.clades.items())[:MAX_COLUMNS]:
        sums = Samples({clade: sum(map(samples.numbers, members))})
        described = _rows_for(Column(clade, "abundance"), sums, rows, sides)
        table += [[names[clade], *row] for row in described]
    for (by, value), chosen in subgroups.items():
        if by not in rule.columns:
            table.append([by, *_counts(value, chosen, sides)])
    index = pd.MultiIndex.from_tuples(
        [(row[0], row[1]) for row in table], names=["characteristic", "value"]
    )
    return pd.DataFrame([row[2:] for row in table], index, ["all", *by_outcome])


def _rows_for(
    column: Column, samples: Samples, rows: np.ndarray, sides: tuple[np.ndarray, ...]
) -> Iterator[Row]:
    gaps = samples.gaps(column.name)[rows]
    if column.holds_numbers:
        numbers = samples.numbers(column.name)[rows]
        if column.type == "abundance":
            yield _counts("present", numbers > 0, sides)
        yield ["median (IQR)", *(_quartiles(numbers[side & ~gaps]) for side in sides)]
    elif column.type != "any":
        codes, levels = samples.levels(column.name)
        codes, names = codes[rows], level_names_on(column)
        if column.type == "yes_no":
            for answer, words in (("yes", YES_WORDS), ("no", NO_WORDS)):
                said = [code for code, level in enumerate(levels) if level.lower() in words]
                name = next((names[code] for code in names if code.lower() in words), answer)
                yield _counts(name, np.isin(codes, said), sides)
        else:
            sizes = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
            shown = np.sort(np.argsort(-sizes, kind="stable")[:MAX_LEVELS])
            for code in shown:
                yield _counts(names.get(levels[code], levels[code]), codes == code, sides)
            if len(levels) > MAX_LEVELS:
                yield _counts("(other)", ~gaps & ~np.isin(codes, shown), sides)
    if gaps.any():
        yield _counts("(missing)", gaps, sides)


def _counts(value: str, chosen: np.ndarray, sides: tuple[np.ndarray, ...]) -> Row:
    pairs = ((np.count_nonzero(chosen & side), np.count_nonzero(side)) for side in sides)
    return [value, *(f"{k:,} ({percent(k / n)})" if n else "" for k, n in pairs)]


def _quartiles(numbers: np.ndarray) -> str:
    if not len(numbers):
        return ""
    median, low, high = (
        written(significant(q, 3)) for q in np.quantile(numbers, [0.5, 0.25, 0.75])
    )
    return f"{median} ({low} to {high})"
