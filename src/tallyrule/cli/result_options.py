"""The flags that say what to measure and where to write it, shared by `validate` and `evaluate`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from tallyrule.cli.flags import (
    COLUMN,
    FILE,
    PLAIN,
    RESULTS,
)
from tallyrule.cli.messages import note
from tallyrule.errors import InputError, counted
from tallyrule.files import check_folder, check_writable, same_file

if TYPE_CHECKING:
    from tallyrule.rule import Rule
    from tallyrule.tables import Table
    from tallyrule.validation.performance import Performance


@Parameter(name="*")
@dataclass(kw_only=True)
class ResultOptions:
    compare: Annotated[list[Path], RESULTS, PLAIN, Parameter(metavar="RULE")] = field(
        default_factory=list
    )
    """Another rule to score on the same samples. Repeat for more."""
    by: Annotated[list[str], RESULTS, PLAIN, COLUMN] = field(default_factory=list)
    """A column of subgroups, such as sex or site, to measure apart. Repeat for more."""
    prevalence: Annotated[float | None, RESULTS] = None
    """Also give predictive values where this share is positive, such as 0.02."""
    report: Annotated[Path | None, RESULTS, FILE] = None
    """Write an HTML page with the verdict, the card, tables and figures."""
    figures: Annotated[Path | None, RESULTS, Parameter(metavar="DIR")] = None
    """Write each figure here, as PDF and PNG."""
    tables: Annotated[Path | None, RESULTS, Parameter(metavar="DIR")] = None
    """Write each table here, as CSV."""
    json: Annotated[bool, RESULTS, PLAIN] = False
    """Print the results as JSON."""

    def check(self, inputs: Iterable[Path | None], output: Path | None = None) -> None:
        """Refuse hopeless destinations before the work is done."""
        inputs = [*inputs, *self.compare]
        if self.report and output and same_file(self.report, output):
            raise InputError(f"--report and --output both name {output}. Give each its own file.")
        for path in filter(None, [self.report, output]):
            check_writable(path, inputs)
        # The tables have names such as folds.csv and participants.csv, as an input may.
        for folder, suffixes in ((self.figures, [".pdf", ".png"]), (self.tables, [".csv"])):
            if folder:
                check_folder(folder, suffixes, [*inputs, self.report, output])

    def rivals(self) -> dict[str, "Rule"]:
        """The rules to compare with, each called by its file."""
        from tallyrule.rule import load

        stems = [path.stem for path in self.compare]
        return {
            path.stem if stems.count(path.stem) == 1 else str(path): load(path)
            for path in self.compare
        }

    def publish(self, result: "Performance", data: "Table", **sources: Any) -> None:
        """Write what was asked for, and print the result. `sources` says what was read, and how."""
        result = replace(result, notes=(*data.notes, *result.notes))
        if self.report or self.figures or self.tables:
            from tallyrule import report

            sources |= {"compare": self.compare, "by": self.by}
            reading = {name: _without_folders(value) for name, value in sources.items() if value}
            described = replace(result, settings=result.settings | {"reading": reading})
            if self.report:
                report.write_report(described, self.report)
                note(f"Wrote the report to {self.report}.")
            for folder, write in (
                (self.figures, report.write_figures),
                (self.tables, report.write_tables),
            ):
                if folder:
                    note(f"Wrote {counted(len(write(described, folder)), 'file')} to {folder}.")
        print(result.to_json() if self.json else result)


def _without_folders(value: Any) -> Any:
    """A report is passed around, so it names no folders."""
    if isinstance(value, list):
        names = list(map(_without_folders, value))
        return names[0] if len(value) == 1 and isinstance(value[0], Path) else names
    return value.name if isinstance(value, Path) else value
