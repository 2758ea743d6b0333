"""The layout of the rule file. It stands apart from the classes, which are free to change."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tallyrule.abundance import Unit
from tallyrule.decimals import LARGEST

# The bounds keep out NaN and infinity, and numbers too large for NumPy to work with.
Number = Annotated[float, Meta(gt=-LARGEST, lt=LARGEST)]
Positive = Annotated[float, Meta(gt=0, lt=LARGEST)]
Share = Annotated[float, Meta(gt=0, le=1)]
Whole = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Label = str | bool | Whole | Number
# Where the probabilities come from: the training scores, held-out folds, an author, or a cohort.
Source = Literal["train", "cv", "given", "recalibrated"]


class Record(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A field with a default is written only where it differs, so fields can be added."""


class Column(Record):
    name: str
    type: Literal["abundance", "number", "category", "yes_no", "any"]
    levels: tuple[str, ...] = ()
    other_levels: bool = False
    missing: tuple[str, ...] = ()
    had_gaps: bool = False
    range: tuple[Number, Number] | None = None
    label: str | None = None
    unit: str | None = None
    level_names: tuple[tuple[str, str], ...] = ()
    valid_min: Number | None = None
    valid_max: Number | None = None
    level_codes: tuple[tuple[str, str], ...] = ()


class Term(Record, tag_field="type"):
    column: str
    points: Whole


class Measure(Term, kw_only=True):
    members: tuple[str, ...] = ()


class Raw(Measure, tag="raw"):
    pass


class Log(Measure, tag="log"):
    pseudocount: Positive


class Presence(Measure, tag="presence"):
    pass


class Standard(Measure, tag="standard"):
    mean: Number
    spread: Positive


class Condition(Term):
    had_gaps: bool


class Missing(Condition, tag="missing"):
    pass


class Cut(Condition, tag="cut"):
    comparison: Literal[">", "<=", ">=", "<"]
    value: Number


class Band(Condition, tag="band"):
    low: Number
    high: Number
    includes_low: bool
    includes_high: bool


class Category(Condition, tag="category"):
    levels: tuple[str, ...]
    negated: bool
    known: tuple[str, ...]


class YesNo(Condition, tag="yes_no"):
    answer: bool
    coded: bool


SimpleCondition = Cut | Band | Category | YesNo | Missing


class And(Record, tag_field="type", tag="and"):
    points: Whole
    conditions: tuple[SimpleCondition, ...]


class Or(And, tag="or"):
    pass


class Calibration(Record):
    slope: Positive
    midpoint: Number
    source: Source


class RiskGroup(Record):
    name: str
    start: Number
    action: str | None = None


class Certificate(Record):
    risk: Number
    lower_bound: Number
    margin: Number | None
    optimal: bool
    of_calls: bool = False


class Floor(Record):
    measure: Literal["sensitivity", "specificity"]
    least: Share
    confidence: Share | None = None
    right: Whole = 0
    set_aside: Whole = 0


class Tally(Record):
    total: Whole
    samples: Positive
    positives: Number


class Recalibration(Record):
    cohort: str | None
    kept_slope: bool
    moved_threshold: bool


class Support(Record):
    column: str
    is_sum: bool
    chosen: Whole
    offered: Whole


class Training(Record):
    samples: Positive
    positives: Positive
    auc: Number
    sensitivity: Number
    specificity: Number
    certificate: Certificate | None
    held_out_auc: Number | None
    tallies: tuple[Tally, ...]
    recalibration: Recalibration | None = None
    adjusted_for: tuple[str, ...] = ()
    support: tuple[Support, ...] = ()
    floors: tuple[Floor, ...] = ()


class Abundances(Record):
    unit: Unit
    proportions: bool
    typical_total: Positive | None
    features: tuple[str, ...]
    shares: tuple[Number, ...] = ()
    excluded: tuple[str, ...] = ()


Terms = tuple[Raw | Log | Presence | Standard | SimpleCondition | And | Or, ...]
Width = Annotated[int, Meta(ge=1, le=2**63 - 1)]


class Document(Record):
    """A rule for two classes, whose outcome stands at the top level, as it did in version 1."""

    kind: str
    positive: Label
    negative: Label
    terms: Terms
    threshold: Number
    calibration: Calibration | None
    inputs: tuple[Column, ...]
    training: Training | None
    fingerprint: str | None  # of the rule that `training` was measured on
    abundances: Abundances | None
    groups: tuple[RiskGroup, ...] = ()
    array_width: Width | None = None


class Outcome(Record, tag_field="type"):
    pass


class Survival(Outcome, tag="survival"):
    horizons: tuple[Positive, ...]
    slope: Positive | None
    centre: Number
    baseline: tuple[Annotated[float, Meta(gt=0, lt=1)], ...]
    groups: tuple[RiskGroup, ...]
    event: str
    time_unit: str | None


class OrderedClasses(Outcome, tag="ordinal"):
    classes: tuple[Label, ...]
    cuts: tuple[Number, ...]
    slope: Positive | None
    midpoints: tuple[Number, ...]
    name: str


class SeveralClasses(Outcome, tag="multiclass"):
    classes: tuple[Label, ...]
    points: tuple[tuple[Whole, ...], ...]
    starts: tuple[Number, ...]
    slope: Positive | None
    name: str


class Line(Outcome, tag="continuous"):
    intercept: Number
    slope: Positive
    name: str
    unit: str | None


class GroupFigures(Record):
    samples: Number
    events: Number
    risks: tuple[tuple[Number, Number, Number] | None, ...]


class Figures(Record):
    samples: Positive
    counts: tuple[Number, ...]
    measures: dict[str, Number]
    held_out: dict[str, Number] = {}
    groups: tuple[GroupFigures, ...] = ()
    recalibration: Recalibration | None = None
    adjusted_for: tuple[str, ...] = ()


class OutcomeDocument(Record):
    """A rule for any other outcome."""

    kind: str
    outcome: Survival | OrderedClasses | SeveralClasses | Line
    terms: Terms
    inputs: tuple[Column, ...]
    training: Figures | None
    fingerprint: str | None
    abundances: Abundances | None
    array_width: Width | None = None
