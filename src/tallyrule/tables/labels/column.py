"""A column that holds the outcome, read as text or as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tallyrule.decimals import written
from tallyrule.entries import Entry
from tallyrule.errors import InputError
from tallyrule.names import folded
from tallyrule.tables.columns.oddities import note_oddities
from tallyrule.tables.columns.values import categories, column_numbers, number_of, stray_cells
from tallyrule.tables.layout.cells import AMBIGUOUS, DASH, DECIMAL_COMMA, WORD
from tallyrule.tables.layout.grid import Grid
from tallyrule.tables.renaming import Renaming
from tallyrule.tables.sources.source import Source


class Labels(NamedTuple):
    """Every sample's outcome, with gaps, and what stands in the way of learning from them."""

    values: pd.Series | pd.DataFrame
    obstacle: str | None = None


@dataclass(frozen=True)
class OutcomeColumn:
    grid: Grid
    position: int
    ids: Sequence[str]
    entry: Entry
    renaming: Renaming
    source: Source  # of the file that holds it

    @property
    def name(self) -> str:
        return self.grid.names[self.position]

    @property
    def is_recoded(self) -> bool:
        """Whether the user has mapped its values to a rule's."""
        return bool(self.renaming.levels_of(self.name))

    @property
    def has_words(self) -> bool:
        return bool(self.grid.word_counts[self.position])

    def texts(self) -> list[str | None]:
        """Among numbers, a cell such as `unknown` is a gap, and `1,0` is 1."""
        texts = categories(self.grid, self.position, self.source)
        kinds = self.grid.kinds[:, self.position]
        if not self.has_words and (kinds < WORD).any():
            if np.isin(kinds, (DECIMAL_COMMA, AMBIGUOUS)).any():
                numbers = column_numbers(self.grid, self.position, self.source)
                texts = [None if np.isnan(number) else written(number) for number in numbers]
            texts = [None if kind == DASH else t for t, kind in zip(texts, kinds, strict=True)]
        return self.renaming.recoded(self.name, texts)

    def numbers(self, advice: str = "") -> np.ndarray:
        """`advice` follows the complaint about a column of words."""
        if self.is_recoded or self.entry.by_name:
            numbers = self._decoded()
        elif self.has_words:
            advice *= bool(self.grid.mostly_words[self.position])
            raise self.source.error(f"{stray_cells(self.grid, self.position, self.ids)}.{advice}")
        else:
            numbers = column_numbers(self.grid, self.position, self.source)
        if complaint := self.entry.valid.complaint(self.name, numbers, self.ids):
            self.source.note(complaint, "invalid", (self.name,))
        note_oddities(numbers[:, None], [self.name], self.ids, self.source)
        return numbers

    def _decoded(self) -> np.ndarray:
        """The numbers behind a file's value labels, or those that the user mapped cells to."""
        texts = self.texts()
        codes = {} if self.is_recoded else {folded(k): v for k, v in self.entry.spellings.items()}
        values = {text: number_of(codes.get(folded(text), text)) for text in set(texts) if text}
        for row, text in enumerate(texts):
            if text and np.isnan(values[text]):
                raise self.error(f"should hold numbers, but has {self.place(row)}. Correct it.")
        return np.array([values.get(text or "", np.nan) for text in texts])

    def series(self, values: object) -> pd.Series:
        return pd.Series(values, pd.Index(self.ids, name="sample"), name=self.name)

    def place(self, row: int) -> str:
        cell, line = self.grid.cell(row, self.position), self.grid.line(row, self.position)
        return f"{cell!r} (row {line}, sample {self.ids[row]!r})"

    def as_missing(self, code: str) -> str:
        """The flag that makes a gap of `code`."""
        return f"--missing {f'{self.name}={code}'!r}"

    def note(self, text: str) -> None:
        replace(self.source, is_labels=False).note(text)

    def error(self, complaint: str) -> InputError:
        return self.source.error(f"column {self.name!r} {complaint}")

    def __str__(self) -> str:
        return f"{self.name!r} of {self.source.name}"
