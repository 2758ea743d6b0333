"""The flags that say how to read samples for a finished rule."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from cyclopts import Parameter

from tallyrule.cli import rule_values
from tallyrule.cli.flags import (
    COLUMNS,
    FILE,
    OUTCOME,
    VALUE,
)
from tallyrule.cli.table_options import FileOptions, OutcomeOptions
from tallyrule.errors import InputError

if TYPE_CHECKING:
    from tallyrule.rule import Rule
    from tallyrule.rule.outcome import Outcome
    from tallyrule.tables import Needs, Table


@Parameter(name="*")
@dataclass(kw_only=True)
class SampleOptions(FileOptions):
    rename: Annotated[Path | None, COLUMNS, FILE] = None
    """A table headed column, from and to. It maps columns, levels and ranges to the rule's."""

    @classmethod
    def like(cls, reading: FileOptions, **others: Any) -> Self:
        """Read as another file is read."""
        shared = fields(OutcomeOptions if issubclass(cls, OutcomeOptions) else FileOptions)
        return cls(**{f.name: getattr(reading, f.name) for f in shared} | others)

    def read_samples(self, path: Path, rules: Sequence["Rule"]) -> "Table":
        from tallyrule.tables import read_samples

        return read_samples(path, _needs_of(rules), **asdict(self))


@Parameter(name="*")
@dataclass(kw_only=True)
class CohortOptions(SampleOptions, OutcomeOptions):
    positive: Annotated[str | None, OUTCOME, VALUE, Parameter(metavar="CLASS")] = None
    """The class that stands for the rule's positive one, or the value that is the event."""
    negative: Annotated[str | None, OUTCOME, VALUE, Parameter(metavar="CLASS")] = None
    """The class that stands for its negative one. Samples of any other class are left out."""

    def read_cohort(self, path: Path, rules: Sequence["Rule"], **columns: Any) -> "Table":
        """Samples with the outcome that the first of the rules predicts, in that rule's terms."""
        from tallyrule.rule.outcome import Survival, TwoClasses
        from tallyrule.tables import read_samples

        outcome = rules[0].outcome
        if isinstance(outcome, Survival) and None in (self.time, self.event):
            raise InputError("This rule is for survival: give --time COLUMN and --event COLUMN.")
        if not self.names_outcome:
            raise InputError(
                f"Say where the outcome of {path} is: give --target COLUMN, or --labels FILE."
            )
        how = asdict(self) | _in_terms_of(outcome) | columns
        table = read_samples(path, _needs_of(rules), outcome=outcome.type, **how)
        if table.obstacle or table.labels is None:
            raise InputError(table.obstacle)
        if isinstance(outcome, TwoClasses):
            sides = {True: outcome.positive, False: outcome.negative}
            return replace(table, labels=(table.labels == table.positive).map(sides))
        return table


def _in_terms_of(outcome: "Outcome") -> dict[str, Any]:
    """What reading must know of a rule's outcome."""
    from tallyrule.rule.outcome import Number, OrderedClasses, SeveralClasses, Survival, TwoClasses

    match outcome:
        case TwoClasses():
            return {"classes": [str(outcome.positive), str(outcome.negative)]}
        case OrderedClasses() | SeveralClasses():
            return {"classes": list(map(str, outcome.classes))}
        case Survival(time_unit=unit) | Number(unit=unit):
            return {"rules_unit": unit}
    return {}


def _needs_of(rules: Sequence["Rule"]) -> "Needs":
    from tallyrule.tables import Needs

    features = dict.fromkeys(name for rule in rules for name in rule.inputs.features)
    columns = [column for rule in rules for column in rule.inputs.columns]
    numeric = {c.name for c in columns if c.type == "number"} - features.keys()
    missing: dict[str, list[str]] = defaultdict(list)
    for column in columns:
        # Each rule applies its own codes. Only those that would upset reading the file go first.
        early = {"abundance": column.missing, "number": column.missing_words}
        for code in early.get(column.type, ()):
            missing[code] += features if column.type == "abundance" else [column.name]
    return Needs(
        numeric=sorted(numeric),
        text=sorted({column.name for column in columns} - numeric - features.keys()),
        features=list(features),
        case_matters={column.name for column in columns if column.case_matters},
        missing=missing,
        levels={column.name: column.known_levels for column in reversed(columns)},
        gap_codes={column.name: column.missing for column in reversed(columns)},
    )


def horizons_for(rule: "Rule", texts: list[str] | None) -> list[float] | None:
    if texts and not hasattr(rule.outcome, "horizons"):
        raise InputError(f"--horizon does not apply to {rule.outcome.noun}.")
    return rule_values.horizons(texts or [])


def worded(rule: "Rule", dictionary: Path | None) -> "Rule":
    """The rule with the words of the dictionary, if one is given."""
    if dictionary is None:
        return rule
    from tallyrule.rule.words import with_words
    from tallyrule.tables.dictionary.files import read_dictionary

    return with_words(rule, read_dictionary(dictionary))
