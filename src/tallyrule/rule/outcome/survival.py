"""The total rises with the hazard of an event."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tallyrule.decimals import written
from tallyrule.errors import InputError
from tallyrule.rule.outcome.base import Outcome, RiskGroup, check_groups, labels_at

MAX_HORIZONS = 10


@dataclass(frozen=True)
class Survival(Outcome):
    """The risk by a horizon is `1 - baseline ^ exp(slope × (score - centre))`, as in Cox's model.

    `baseline` has the share without the event at each horizon, for a score of `centre`.
    """

    type = "survival"
    noun = "survival"

    horizons: tuple[float, ...] = ()
    slope: float | None = None
    centre: float = 0.0
    baseline: tuple[float, ...] = ()
    groups: tuple[RiskGroup, ...] = ()
    event: str = "event"
    time_unit: str | None = None

    def __post_init__(self) -> None:
        check_groups(self.groups)
        if len(self.horizons) > MAX_HORIZONS:
            raise InputError(f"a rule can have at most {MAX_HORIZONS} horizons")
        if any(first >= second for first, second in pairwise((0, *self.horizons))):
            raise InputError("each horizon must be above 0, and later than the one before")
        has_risks = self.slope is not None
        if len(self.baseline) != len(self.horizons) * has_risks or has_risks > len(self.horizons):
            raise InputError("risks need a slope, and a baseline survival at each horizon")
        if any(first < second for first, second in pairwise(self.baseline)):
            raise InputError("the baseline survival cannot rise with time")

    @property
    def has_probabilities(self) -> bool:
        return self.slope is not None

    def classify(self, scores: np.ndarray) -> np.ndarray:
        """The name of each score's risk group."""
        return labels_at([group.name for group in self.groups], self.group_of(scores))

    def probability(self, scores: np.ndarray) -> np.ndarray:
        """Samples × horizons: the risk of the event by then."""
        if self.slope is None:
            return np.full((len(scores), len(self.horizons)), np.nan)
        hazard_ratios = np.exp(np.minimum(self.slope * (np.asarray(scores) - self.centre), 700))
        return 0.0 - np.expm1(np.outer(hazard_ratios, np.log(self.baseline)))

    def score_at(self, risk: float) -> float:
        """The score that has this risk by the last horizon."""
        assert self.slope
        return self.centre + math.log(math.log1p(-risk) / math.log(self.baseline[-1])) / self.slope

    def answers(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        risks = self.probability(scores)
        columns = {f"risk_{written(time)}": risks[:, k] for k, time in enumerate(self.horizons)}
        groups = {"group": self.classify(scores)} if self.groups else {}
        return {"score": scores, **columns, **groups}

    def when(self, horizon: float) -> str:
        """A time in words: `5 years`, or `time 5` if the unit is unknown."""
        if self.time_unit is None:
            return f"time {written(horizon)}"
        unit = self.time_unit.removesuffix("s") if horizon == 1 else ""
        return f"{written(horizon)} {unit if len(unit) > 2 else self.time_unit}"
