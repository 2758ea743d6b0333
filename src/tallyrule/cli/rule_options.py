"""The flags that say what rule to learn, shared by `fit` and `evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from tallyrule.cli import rule_values
from tallyrule.cli.flags import (
    CARD,
    COHORTS,
    COLUMN,
    CONSTRAINT,
    HORIZON,
    PLAIN,
    RULE,
    SEARCH,
    SIGNATURE,
)
from tallyrule.cli.messages import note
from tallyrule.cli.table_options import TableOptions, named
from tallyrule.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from tallyrule.tables import Table

Kind = Literal["signature", "consensus", "checklist", "points", "scorecard"]


@Parameter(name="*")
@dataclass(kw_only=True)
class RuleOptions:
    kind: Annotated[Kind | None, RULE] = None
    """By default a signature for abundances and wide numeric tables, else a point score.
    Try a consensus for omics, and a scorecard for a clinical table. Outcomes other than two
    classes have a signature or a scorecard."""
    terms: Annotated[str | None, RULE, Parameter(metavar="K")] = None
    """The most terms, or "auto". By default 10, but 8 for a checklist and 5 for points. A
    consensus also takes "all", which keeps every vote."""
    columns: Annotated[str | None, RULE, Parameter(metavar="N")] = None
    """The most columns on a scorecard, or "auto"; 6 by default. For outcomes other than two
    classes, this and --terms are the same: 6, or 10 for several classes."""
    horizon: Annotated[list[str], RULE, HORIZON] = field(default_factory=list)
    """For survival, a time by which to give the risk. Repeat it, or use commas, for more."""
    max_bands: Annotated[int | None, CARD] = None
    """The most lines for a column's values on a scorecard; 5 by default."""
    members: Annotated[int | None, SIGNATURE] = None
    """How many signatures vote in a consensus; 40 by default."""
    clades: Annotated[bool | None, SIGNATURE] = None
    """Let terms be sums over clades. By default a consensus does, and a signature does not."""
    scale: Annotated[Literal["auto", "log", "raw", "presence", "standard"] | None, SIGNATURE] = None
    """How a signature reads its columns."""
    proportions: Annotated[bool | None, SIGNATURE] = None
    """Divide each sample of a signature by its total. By default, done for read counts."""
    balanced: Annotated[bool | None, SIGNATURE, Parameter(negative=())] = None
    """Give a signature as many terms for as against: a log-ratio."""
    max_points: Annotated[int | None, CONSTRAINT] = None
    """The most points for a term: by default 1 in a signature, 3 in a consensus, 5 for points
    and 10 on a scorecard."""
    pseudocount: Annotated[float | None, SIGNATURE] = None
    """What is added before taking logs, after any division by totals. By default, from the data."""
    min_prevalence: Annotated[float | None, SIGNATURE, Parameter(metavar="SHARE")] = None
    """Offer only taxa that are present in this share of the training samples, such as 0.1."""
    min_depth: Annotated[float | None, SIGNATURE, Parameter(metavar="READS")] = None
    """Leave samples with fewer reads out of training."""
    threshold: Annotated[int | None, CARD, Parameter(metavar="M")] = None
    """How many of a checklist's items must be true: 1 is "any of these". By default, learned."""
    items_per_column: Annotated[int | None, CARD] = None
    """The most items of a checklist on one column; 1 by default."""
    cut: Annotated[list[str], CARD, PLAIN, Parameter(metavar="CUT")] = field(default_factory=list)
    """Your own cuts for a column, as age=50,65 or 'age>=65'. Repeat for more."""
    risk_threshold: Annotated[float | None, CARD, Parameter(metavar="RISK")] = None
    """Predict the positive class from the lowest total with at least this risk, such as 0.1."""
    risk_groups: Annotated[list[str], CARD, PLAIN, Parameter(metavar="GROUPS")] = field(
        default_factory=list
    )
    """A number of groups, or the risks between them, as 0.02,0.1. Or repeat it with each group's
    name, lowest risk and any action, as low=0 and high=0.1:Admit."""
    alternatives: Annotated[int | None, CARD, Parameter(metavar="N")] = None
    """Also learn this many rules on other sets of columns. They are saved beside the rule."""

    require: Annotated[list[str], CONSTRAINT, PLAIN, COLUMN] = field(default_factory=list)
    """A column that the rule must use. Repeat for more."""
    exclude: Annotated[list[str], CONSTRAINT, PLAIN, COLUMN] = field(default_factory=list)
    """A column that the rule must not use. Repeat for more."""
    sign: Annotated[list[str], CONSTRAINT, PLAIN, Parameter(metavar="COLUMN=+|-")] = field(
        default_factory=list
    )
    """Higher values may only count for (+) or against (-) the positive class. Repeat for more."""
    at_most: Annotated[list[str], CONSTRAINT, PLAIN, Parameter(metavar="[J:]A,B")] = field(
        default_factory=list
    )
    """Use at most one (or J) of these columns. Repeat for more groups."""
    at_least: Annotated[list[str], CONSTRAINT, PLAIN, Parameter(metavar="[J:]A,B")] = field(
        default_factory=list
    )
    """Have at least one term (or J) on these columns. Repeat for more groups."""
    min_sensitivity: Annotated[float | None, CONSTRAINT] = None
    """A floor on training sensitivity, such as 0.9."""
    min_specificity: Annotated[float | None, CONSTRAINT] = None
    """A floor on training specificity."""
    floor_confidence: Annotated[float | None, CONSTRAINT, Parameter(metavar="SHARE")] = None
    """Make the floors hold for new samples with this confidence, such as 0.95."""
    class_weight: Annotated[list[str], CONSTRAINT, PLAIN, Parameter(metavar="CLASS=W")] = field(
        default_factory=list
    )
    """The weight of a class's samples, or "balanced"."""

    cohort: Annotated[str | None, COHORTS, COLUMN] = None
    """The study or site, which the terms must not follow. `evaluate` leaves out each in turn."""
    adjust: Annotated[list[str], COHORTS, PLAIN, COLUMN] = field(default_factory=list)
    """A confounder, such as age or a drug, which the terms must not follow. Repeat for more."""

    method: Annotated[Literal["greedy", "randomized", "exact"] | None, SEARCH] = None
    """How to round; "exact" goes on to prove the optimum. Not for point scores."""
    margin: Annotated[float | None, SEARCH] = None
    """The hinge loss's margin; by default chosen from the data. Not for point scores."""
    calibration: Annotated[Literal["auto", "cv", "train"], SEARCH] = "auto"
    """Fit probabilities on held-out folds or on the training scores."""
    time_limit: Annotated[float | None, SEARCH, Parameter(metavar="SECONDS")] = None
    """Stop searching after this long, and keep the best rule so far."""
    seed: Annotated[int, SEARCH] = 0
    """Seeds the folds and any randomized rounding."""

    def read(
        self, paths: list[Path], reading: TableOptions, group: str | None, by: Sequence[str] = ()
    ) -> "Table":
        """The table to learn from, with any required column that reading would leave out."""
        from tallyrule.lineages import clades_above
        from tallyrule.rule.names import spellings

        in_clades = self.kind == "consensus" if self.clades is None else self.clades
        table = reading.read(
            paths,
            group=group,
            by=by,
            require=self.require,
            cohort=self.cohort,
            adjust=self.adjust,
            lineages=in_clades,
        )
        columns = list(table.features.columns) if self.require else []
        clades = {clade for name in columns for clade in clades_above(name)} if in_clades else ()
        known = [*columns, *clades, *spellings(columns, sorted(clades))]
        for name in self.require:
            if name not in known:
                hint = did_you_mean(name, [*known, *table.left_out])
                raise InputError(
                    f"{named(paths)}: there is no column {name!r} for --require.{hint}"
                )
        note(*table.notes)
        return table

    def settings(self, table: "Table") -> dict[str, Any]:
        """What was asked for, by the names of the estimators' parameters."""
        columns = set(table.features.columns)
        alike = (
            "scale proportions balanced max_points items_per_column require min_sensitivity "
            "min_specificity method margin calibration time_limit members clades pseudocount "
            "min_prevalence min_depth threshold floor_confidence max_bands risk_threshold"
        )
        settings = {name: getattr(self, name) for name in alike.split()} | {
            "max_terms": rule_values.size("--terms", self.terms),
            "max_columns": rule_values.size("--columns", self.columns),
            "risk_groups": rule_values.risk_groups(self.risk_groups),
            "horizons": rule_values.horizons(self.horizon),
            "n_alternatives": self.alternatives,
            "cuts": rule_values.cuts(self.cut),
            # Excluding a column that reading has left out already is no mistake.
            "exclude": [name for name in self.exclude if name not in table.left_out],
            "signs": dict(map(rule_values.sign, self.sign)),
            "at_most": [rule_values.group(text, columns) for text in self.at_most],
            "at_least": [rule_values.group(text, columns) for text in self.at_least],
            "class_weight": rule_values.class_weight(self.class_weight),
            "random_state": self.seed,
        }
        return {name: value for name, value in settings.items() if value not in (None, [], {})}
