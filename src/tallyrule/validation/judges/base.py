"""What the judge of each outcome offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from tallyrule.errors import InputError
from tallyrule.measures.estimates import Estimate, Reason
from tallyrule.measures.scored import Scored
from tallyrule.rule.model import Rule
from tallyrule.validation.cells import METRICS

if TYPE_CHECKING:
    from tallyrule.validation.measured import Measured

# With fewer samples than this in a class, an AUC's interval is some 0.25 wide.
FEW_SAMPLES = 20
# A finding must be beyond chance, by its interval, and also large enough to matter.
RATIO_OFF = 1.1
SLOPE_OFF = 1.25


@dataclass(frozen=True, eq=False)
class Judge(ABC):
    """It reads the truth for one rule, and knows that outcome's tables and words."""

    tables: ClassVar[tuple[str, ...]]  # its methods that make a table of a `Measured`
    lead: ClassVar[str]  # the leading measure, within a sentence
    # The customary words for that measure, each with where it starts.
    grades: ClassVar = ((0.9, "very well"), (0.8, "well"), (0.7, "moderately well"))
    forecasts: ClassVar[str] = "probabilities"
    scarce: ClassVar[str] = "samples in a class"  # what a small subgroup has few of
    unfit: ClassVar[str] = "all of one class"  # samples that cannot give the leading measure
    lacks: ClassVar[str] = "holds one class only"  # the same, of a cohort
    likeness: ClassVar[str] = "there are as many of each class"  # as it was fitted on
    backwards: ClassVar[str] = ""  # what to ask if the score points the wrong way
    by_subgroup: ClassVar[tuple[tuple[str, ...], ...]]  # the measures of each printed table
    without_risks: ClassVar[dict[str, str]] = {}  # what stands in there for one that needs them
    of_calls: ClassVar[tuple[str, ...]] = ()  # the measures given for each cohort left out
    written_as: ClassVar[dict[str, str]] = {}  # measures that are written as another is

    rule: Rule

    @property
    def outcome(self) -> Any:
        return self.rule.outcome

    # Reading a cohort.

    @abstractmethod
    def truth(self, y: Any) -> tuple[Any, np.ndarray]:
        """What happened to each sample, and whether that is known."""

    @abstractmethod
    def predictions(self, outcome: Any, scores: np.ndarray, truth: Any) -> Scored:
        """What this rule's outcome, a rival's or a fold's makes of scores, in this rule's terms."""

    def check_rival(self, rival: Rule, name: str) -> None:
        if type(rival.outcome) is not type(self.outcome):
            raise InputError(
                f"{name} is a rule for {rival.outcome.noun}, so it cannot be compared with one "
                f"for {self.outcome.noun}."
            )

    def horizons(self, truth: Any, asked: Any) -> tuple[float, ...]:
        self.refuse("horizons (--horizon)", asked)
        return ()

    def check_prevalence(self, prevalence: float | None) -> None:
        self.refuse("prevalence (--prevalence)", prevalence)

    def refuse(self, setting: str, value: Any) -> None:
        if value is not None:
            raise InputError(f"{setting} does not apply to {self.outcome.noun}.")

    def seems_fitted_on(self, rule: Rule, answers: Scored) -> bool:
        """A rule keeps no identifiers, but the same counts are telling."""
        figures, counts = rule.figures, sorted(answers.counts)
        return bool(figures and (figures.samples, sorted(figures.counts)) == (len(answers), counts))

    @abstractmethod
    def sides(self, truth: Any) -> dict[str, np.ndarray]:
        """A mask for each column of the table of participants, after that of all."""

    def headings(self, sides: Iterable[str]) -> list[str]:
        return list(sides)

    def observed(self, answers: Any) -> dict[str, np.ndarray]:
        """The truth, as columns of the table of single samples."""
        return {"label": np.array(answers.truth.classes, object)[answers.truth.codes]}

    def sample_table(self, ids: pd.Index, answers: Scored, outcome: Any) -> pd.DataFrame:
        """Each sample's truth, and what the `outcome` of the rule that scored it says."""
        columns = self.observed(answers) | outcome.answers(answers.score)
        return pd.DataFrame({"sample": ids.to_flat_index(), **columns})

    # Measuring.

    def size(self, counts: tuple[int, ...]) -> dict[str, int]:
        """The count that goes beside that of the samples, by its name, if there is one."""
        return {}

    def paired(self, answers: Any) -> Estimate:
        return Estimate.undefined(Reason.OTHER_OUTCOME)

    @abstractmethod
    def about(self) -> dict[str, Any]:
        """What JSON says of the outcome."""

    # Words.

    def label(self, metric: str, answers: Any) -> str:
        return METRICS[metric]

    @property
    def counted(self) -> str:
        """The heading over the sizes of subgroups."""
        return "Samples"

    @property
    @abstractmethod
    def claim(self) -> str:
        """Completes "the rule ... well"."""

    @abstractmethod
    def summary(self, measured: "Measured") -> str:
        """The sentence that follows the one on the leading measure."""

    @abstractmethod
    def scarcity(self, count: int, only: str = "") -> str:
        """Starts a sentence on the count that limits what the samples can show."""

    def doubts(self, measured: "Measured") -> list[str]:
        """What may be wrong with the cohort itself."""
        return []

    def weaknesses(self, measured: "Measured") -> list[str]:
        """Of a rule that is better than chance."""
        return []

    def faults(self, measured: "Measured") -> list[str]:
        """Each completes "its probabilities were ..."."""
        ratio, slope = measured["observed_over_expected"], measured["calibration_slope"]
        faults = []
        if is_off(ratio, 1, RATIO_OFF):
            how = too(ratio.estimate > 1)
            faults.append(f"{how} on average (observed over expected {ratio.estimate:.2f})")
        if is_off(slope, 1, SLOPE_OFF):
            direction = "extreme" if slope.estimate < 1 else "timid"
            faults.append(f"too {direction} (calibration slope {slope.estimate:.2f})")
        return faults

    def how_off(self, measured: "Measured") -> str:
        """Completes "its probabilities are ..." in a headline, if they have faults."""
        ratio = measured["observed_over_expected"]
        return too(ratio.estimate > 1) if is_off(ratio, 1, RATIO_OFF) else "off"

    def blocks(self, measured: "Measured") -> list[str]:
        """Its own tables, as the terminal shows them."""
        return []

    def closing_blocks(self, measured: "Measured") -> list[str]:
        """Those that only a finished rule's results end with."""
        return []


def is_off(measure: Estimate, reference: float, factor: float) -> bool:
    if measure.reason or measure.low <= reference <= measure.high:
        return False
    return not reference / factor < measure.estimate < reference * factor


def too(low: bool) -> str:
    return "too low" if low else "too high"


def flat(metrics: pd.DataFrame) -> dict[str, float]:
    """A table of measures as one row, with `NAME`, `NAME_low` and `NAME_high` for each."""
    return {
        metric + suffix: value
        for metric, *ends in metrics[["estimate", "low", "high"]].itertuples()
        for suffix, value in zip(("", "_low", "_high"), ends, strict=True)
    }


def estimate_in(row: pd.Series, metric: str) -> Estimate:
    """One measure of such a row."""
    return Estimate(row[metric], row[f"{metric}_low"], row[f"{metric}_high"])
