"""What was measured of a rule, and on whom."""

import hashlib
import json
from dataclasses import dataclass, field

import msgspec

from tallyrule.errors import InputError
from tallyrule.rule import schema
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.terms import Measure, Term


@dataclass(frozen=True)
class Tally:
    """The training samples that reached one total."""

    total: int
    samples: float
    positives: float


@dataclass(frozen=True)
class Certificate:
    """The training risk of the rule's terms, and a floor under that of any allowed rule."""

    risk: float
    lower_bound: float
    margin: float | None  # of the hinge loss; None for any other
    optimal: bool
    of_calls: bool = False  # the risk is the errors at the threshold, among rules within the floors


@dataclass(frozen=True)
class Floor:
    """A floor that the rule was learned under. Without a confidence, it is for training only."""

    measure: str  # "sensitivity" or "specificity"
    least: float
    confidence: float | None = None  # that all of the rule's floors hold for new samples
    right: int = 0  # how many were classed rightly,
    set_aside: int = 0  # of so many samples of the class that had no part in choosing the terms


@dataclass(frozen=True)
class Recalibration:
    """What was fitted anew on a cohort from which the terms were not learned."""

    cohort: str | None
    kept_slope: bool
    moved_threshold: bool


@dataclass(frozen=True, order=True)
class Support:
    """How many of a consensus's members were offered a term, and how many gave it its sign."""

    column: str  # or the name of the clade
    is_sum: bool  # a clade can share its name with the column of reads that got no further
    chosen: int
    offered: int

    def __post_init__(self) -> None:
        if not 0 <= self.chosen <= self.offered:
            raise InputError("a term's support does not add up")

    @classmethod
    def of(cls, term: Term, chosen: int, offered: int) -> "Support":
        return cls(*_subject(term), chosen, offered)


def _subject(term: Term) -> tuple[str, bool]:
    if isinstance(term, Measure):
        return term.column, bool(term.members)
    return term.columns[0], False


@dataclass(frozen=True)
class Training:
    """How the rule did on the samples that it was last fitted to. Counts follow sample weights."""

    samples: float
    positives: float
    auc: float
    sensitivity: float
    specificity: float
    certificate: Certificate | None  # None if the terms were not learned from these samples
    held_out_auc: float | None = None  # from the folds that calibrated the rule, if any
    tallies: tuple[Tally, ...] = ()  # for rules whose scores are whole numbers
    recalibration: Recalibration | None = None
    adjusted_for: tuple[str, ...] = ()  # the cohort's column and the confounders
    support: tuple[Support, ...] = ()  # for a consensus
    floors: tuple[Floor, ...] = ()

    def __post_init__(self) -> None:
        if self.positives > self.samples or any(
            not 0 <= tally.positives <= tally.samples for tally in self.tallies
        ):
            raise InputError("the training counts do not add up")

    def support_of(self, term: Term) -> Support | None:
        subject = _subject(term)
        return next((each for each in self.support if (each.column, each.is_sum) == subject), None)

    @property
    def accuracy(self) -> float:
        share = self.positives / self.samples
        return share * self.sensitivity + (1 - share) * self.specificity

    @property
    def one_sided(self) -> bool:
        """Whether every sample was put in the same class."""
        return {self.sensitivity, self.specificity} == {0, 1}


@dataclass(frozen=True)
class GroupFigures:
    """The samples in one risk group."""

    samples: float
    events: float
    # Kaplan and Meier's risk by each horizon, with its 95% interval. None is past the follow-up.
    risks: tuple[tuple[float, float, float] | None, ...]


@dataclass(frozen=True)
class Figures:
    """What `Training` is for two classes, for any other outcome."""

    samples: float
    counts: tuple[float, ...]  # of the events, or of each class
    measures: dict[str, float]  # named as `validate` names them
    held_out: dict[str, float] = field(default_factory=dict)  # in the folds that calibrated it
    groups: tuple[GroupFigures, ...] = ()
    recalibration: Recalibration | None = None
    adjusted_for: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    """Figures that hold for the rule with this fingerprint. None binds them to the next Rule."""

    training: Training | Figures
    fingerprint: str | None = None


def fingerprint_of(document: schema.Document | schema.OutcomeDocument, inputs: Inputs) -> str:
    """A short hash of whatever affects predictions. Saved files hold it, so it must not change."""
    abundances = document.abundances
    essence: list[object] = [
        *_arithmetic(document),
        abundances and [abundances.unit, abundances.proportions, sorted(abundances.features)],
        sorted(
            [column.name, column.type == "abundance", column.case_matters, sorted(column.missing)]
            for column in inputs.columns
        ),
    ]
    if abundances and abundances.excluded:
        essence.append(sorted(abundances.excluded))
    if isinstance(document, schema.Document) and document.groups:
        essence.append({"groups": [group.start for group in document.groups[1:]]})
    return hashlib.sha256(json.dumps(essence).encode()).hexdigest()[:12]


def _arithmetic(document: schema.Document | schema.OutcomeDocument) -> list[object]:
    """The terms, and what their total means. Words that only the card shows are left out."""
    terms = list(map(_essence, msgspec.to_builtins(document.terms)))
    if isinstance(document, schema.Document):
        calibration = document.calibration
        classes = [document.positive, document.negative, document.threshold]
        return [sorted(terms), classes, calibration and [calibration.slope, calibration.midpoint]]
    outcome = msgspec.to_builtins(document.outcome)
    rows = outcome.pop("points", [()] * len(terms))
    starts = [group["start"] for group in outcome.pop("groups", ())[1:]]
    words = "name", "unit", "event", "time_unit"
    numbers = sorted((name, value) for name, value in outcome.items() if name not in words)
    return [sorted(zip(terms, rows, strict=True)), numbers, starts]


def _essence(term: dict) -> str:
    """A term without the fields that only decide which warnings are given."""
    kept = {name: value for name, value in term.items() if name not in ("had_gaps", "known")}
    if "conditions" in kept:
        kept["conditions"] = sorted(map(_essence, kept["conditions"]))
    return json.dumps(kept, sort_keys=True)
