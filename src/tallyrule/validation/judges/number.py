"""Judging a score for a number."""

import math
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from tallyrule.errors import counted
from tallyrule.measures.estimates import Estimate
from tallyrule.measures.outcomes.number import NumberPredictions, observed_by_predicted, rmse
from tallyrule.measures.percent import percent
from tallyrule.measures.scored import Scored
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.truth import Values
from tallyrule.validation.cells import METRICS, Rows, amount, block, cell
from tallyrule.validation.judges.base import Judge, too

if TYPE_CHECKING:
    from tallyrule.validation.measured import Measured

BIAS_OFF = 0.2  # as a share of the root mean squared error
OTHER_UNIT = 5  # values that are so many times the predictions, or so small a part of them


class NumberJudge(Judge):
    tables = ("calibration_curve",)
    lead = "rank correlation"
    grades = (0.85, "very well"), (0.7, "well"), (0.5, "moderately well")
    forecasts = "predictions"
    scarce = "samples"
    unfit = "all of one value"
    lacks = "holds one value only"
    likeness = "there are as many, with the same error"
    by_subgroup = (("spearman", "mae"),)
    of_calls = ("mae",)
    written_as: ClassVar = {"calibration_intercept": "mae"}

    def truth(self, y: Any) -> tuple[Values, np.ndarray]:
        truth = Values.of(y)
        return truth, truth.known

    def predictions(self, outcome: Any, scores: np.ndarray, truth: Any) -> NumberPredictions:
        rising = scores if outcome.slope >= 0 else -scores
        return NumberPredictions(truth, rising, None, outcome.classify(scores))

    def seems_fitted_on(self, rule: Rule, answers: Scored) -> bool:
        """There are no classes to count, so the error must be the same too."""
        if not (rule.figures and super().seems_fitted_on(rule, answers)):
            return False
        own = rule.figures.measures.get("rmse", math.nan)
        return math.isclose(own, answers.estimate(rmse).estimate, rel_tol=1e-4)

    def sides(self, truth: Any) -> dict[str, np.ndarray]:
        return {}

    def observed(self, answers: NumberPredictions) -> dict[str, np.ndarray]:
        return {"observed": answers.truth.values}

    def sample_table(self, ids: pd.Index, answers: Scored, outcome: Any) -> pd.DataFrame:
        totals = answers.score if outcome.slope >= 0 else -answers.score
        return super().sample_table(ids, answers.rescored(totals), outcome)

    def about(self) -> dict[str, Any]:
        return {"outcome": self.outcome.type, "unit": self.outcome.unit}

    def calibration_curve(self, measured: "Measured") -> pd.DataFrame:
        return observed_by_predicted(measured.predictions)

    def label(self, metric: str, answers: Any) -> str:
        return "Observed less predicted" if metric == "calibration_intercept" else METRICS[metric]

    @property
    def claim(self) -> str:
        return f"ranks the samples by {quoted(self.outcome.name)}"

    def summary(self, measured: "Measured") -> str:
        sentence = (
            f"Its predictions were off by {self._amount(measured['mae'].estimate)} on average"
        )
        if (r2 := measured["r2"]).reason:
            return f"{sentence}."
        if r2.estimate < 0:
            return f"{sentence}, and did worse than giving every sample the mean."
        return f"{sentence}, and accounted for {percent(r2.estimate)} of the variance."

    def scarcity(self, count: int, only: str = "") -> str:
        return f"There are {only}{counted(count, 'sample')}"

    def doubts(self, measured: "Measured") -> list[str]:
        answers = measured.predictions
        seen, said = (np.abs(values).mean() for values in (answers.truth.values, answers.called))
        if not measured["r2"].estimate < -0.1 or said / OTHER_UNIT <= seen <= said * OTHER_UNIT:
            return []
        return [
            f"The values are about {amount(seen)} in size, and the predictions {amount(said)}. "
            "Are the values in the rule's unit?"
        ]

    def faults(self, measured: "Measured") -> list[str]:
        faults = super().faults(measured)
        if bias := _clear_bias(measured):
            faults.insert(0, f"{too(bias > 0)} by {self._amount(abs(bias))} on average")
        return faults

    def how_off(self, measured: "Measured") -> str:
        return too(bias > 0) if (bias := _clear_bias(measured)) else "off"

    def blocks(self, measured: "Measured") -> list[str]:
        return [block("Means, from the lowest predictions up:", self.curve_rows(measured), 0)]

    def curve_rows(self, measured: "Measured") -> Rows:
        table = measured.table("calibration_curve")
        rows = [(amount(said), cell("mae", Estimate(*seen))) for said, *seen in table.to_numpy()]
        return [("Predicted", "Observed (95% interval)"), *rows]

    def _amount(self, value: float) -> str:
        return f"{amount(value)} {self.outcome.unit or ''}".strip()


def _clear_bias(measured: "Measured") -> float:
    """Observed less predicted, or 0 if that is small or may be chance."""
    bias = measured["calibration_intercept"]
    large = abs(bias.estimate) > BIAS_OFF * measured["rmse"].estimate
    return bias.estimate if large and not bias.low <= 0 <= bias.high else 0
