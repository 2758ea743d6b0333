"""The flags that say how to read a table, shared by every command that reads one."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from tallyrule.cli.flags import (
    COLUMN,
    COLUMNS,
    FILE,
    OUTCOME,
    PLAIN,
    READING,
    VALUE,
)
from tallyrule.errors import InputError

if TYPE_CHECKING:
    from tallyrule.tables import Table

Tables = Annotated[list[Path], Parameter(negative=(), metavar="TABLE...")]
Outcome = Literal["binary", "survival", "ordinal", "multiclass", "continuous"]


def named(paths: Sequence[Path]) -> str:
    """Several tables, as a message names them."""
    return " + ".join(map(str, paths))


@Parameter(name="*")
@dataclass(kw_only=True)
class FileOptions:
    sheet: Annotated[str | None, READING] = None
    """The Excel sheet, by name or number."""
    header_row: Annotated[int | None, READING] = None
    """The row that holds the column names, counting from 1."""
    id_column: Annotated[str | None, READING, COLUMN] = None
    """The column that names the samples, or "none" to number them."""
    samples_in: Annotated[Literal["rows", "columns"] | None, READING] = None
    """Which way round the table is."""
    delimiter: Annotated[str | None, READING] = None
    """What separates the cells: a character, "tab" or "space"."""
    decimal: Annotated[Literal["point", "comma"] | None, READING] = None
    """The decimal mark."""
    encoding: Annotated[str | None, READING] = None
    """The text encoding, such as cp1251."""
    missing: Annotated[list[str], READING, VALUE, PLAIN, Parameter(metavar="CODE")] = field(
        default_factory=list
    )
    """A further code for a missing value, or COLUMN=CODE for one column. Repeat for more."""
    measure: Annotated[str | None, READING, Parameter(metavar="NAME")] = None
    """Which of several values for each sample to use; in a long table, their column."""
    rank: Annotated[str | None, READING] = None
    """The rank to sum to, or to keep from stacked taxa (species by default); or a mothur cutoff."""
    taxonomy: Annotated[list[Path], COLUMNS, PLAIN, FILE] = field(default_factory=list)
    """The features' lineages, from mothur, QIIME 2 or DADA2. One for all tables, or one each."""
    dictionary: Annotated[Path | None, COLUMNS, FILE] = None
    """A table, or REDCap's, of the columns' labels, units, names of levels and valid ranges."""

    labels: Annotated[list[Path], OUTCOME, PLAIN, FILE] = field(default_factory=list)
    """A second file, with the outcome or covariates. One for all tables, or one each."""
    labels_sheet: Annotated[str | None, READING] = None
    """The Excel sheet of the labels file."""
    labels_id_column: Annotated[str | None, READING, COLUMN] = None
    """The column of the labels file that names the samples."""

    @property
    def files(self) -> list[Path]:
        """The files that are read beside the table."""
        return [*self.labels, *self.taxonomy, *filter(None, [self.dictionary])]


@Parameter(name="*")
@dataclass(kw_only=True)
class OutcomeOptions(FileOptions):
    target: Annotated[str | None, OUTCOME, COLUMN] = None
    """The column that holds the classes, or the number to predict."""
    time: Annotated[str | None, OUTCOME, COLUMN] = None
    """For survival, in place of --target: how long each sample was followed."""
    event: Annotated[str | None, OUTCOME, COLUMN] = None
    """For survival: whether that ended with the event, or was censored."""
    time_unit: Annotated[str | None, READING, Parameter(metavar="UNIT")] = None
    """The unit of --time, such as days."""

    @property
    def names_outcome(self) -> bool:
        return bool(self.labels) or (self.target, self.time, self.event) != (None, None, None)


@Parameter(name="*")
@dataclass(kw_only=True)
class TableOptions(OutcomeOptions):
    outcome: Annotated[Outcome | None, OUTCOME] = None
    """What the target is, if not two classes: ordered classes, several, or a number."""
    order: Annotated[str | None, OUTCOME, VALUE, Parameter(metavar="A,B,C")] = None
    """Ordered classes, from the lowest. Not needed if they are numbered."""
    positive: Annotated[str | None, OUTCOME, VALUE, Parameter(metavar="CLASS")] = None
    """The class to detect, against all the others; or the value of --event that is the event."""
    negative: Annotated[str | None, OUTCOME, VALUE, Parameter(metavar="CLASS")] = None
    """The class to set against it. Samples of any other class are left out."""
    categorical: Annotated[list[str], COLUMNS, COLUMN, PLAIN] = field(default_factory=list)
    """A column whose numbers are codes for categories. Repeat for more."""
    keep: Annotated[list[str], COLUMNS, COLUMN, PLAIN] = field(default_factory=list)
    """A column to use although it does not look like a predictor. Repeat for more."""
    ignore: Annotated[list[str], COLUMNS, COLUMN, PLAIN] = field(default_factory=list)
    """A column not to read at all. Repeat for more."""
    covariates: Annotated[list[str], COLUMNS, COLUMN, PLAIN, Parameter(name="--covariate")] = field(
        default_factory=list
    )
    """An ordinary column, such as age, to use beside the features. Repeat for more."""
    unit: Annotated[
        Literal["counts", "fraction", "percent", "abundance", "none"] | None, READING
    ] = None
    """The unit of the abundances, or none if the values are not abundances."""

    def read(
        self,
        paths: Sequence[Path],
        *,
        group: str | None = None,
        by: Sequence[str] = (),
        require: Sequence[str] = (),
        need_labels: bool = True,
        **more: Any,
    ) -> "Table":
        """Read a table to learn from. The columns in `require` are never left out."""
        from tallyrule.tables import read_table

        if need_labels and not self.names_outcome:
            raise InputError(
                f"Say where the classes of {paths[0]} are: give --target COLUMN, or --labels FILE "
                "if they are in a second file. For survival, give --time and --event. "
                "`tallyrule inspect` lists the columns."
            )
        table = read_table(paths, **asdict(self), group=group, by=by, require=require, **more)
        if need_labels and table.obstacle:
            raise InputError(table.obstacle)
        return table
