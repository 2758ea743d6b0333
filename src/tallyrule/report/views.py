"""All that the report does differently for each outcome. Captions are in templates/outcomes/.

ROC, calibration and decision curves each ask whether a sample is something or not: positive, dead
by a horizon, of some class. A view lists those questions by their keys in the result's tables.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tallyrule.decimals import written
from tallyrule.errors import InputError, listing
from tallyrule.measures import discrimination
from tallyrule.measures.outcomes import survival
from tallyrule.measures.predictions import Predictions
from tallyrule.report.axes import literal
from tallyrule.report.curves import mean_roc
from tallyrule.report.results import check_result, is_evaluation
from tallyrule.rule.names import quoted
from tallyrule.rule.outcome import Number, OrderedClasses, SeveralClasses, Survival, TwoClasses
from tallyrule.validation.measured import Measured
from tallyrule.validation.performance import Performance
from tallyrule.validation.verdict import class_names

_OF_RISKS = "observed_over_expected", "calibration_slope", "calibration_intercept", "brier"


@dataclass(frozen=True, eq=False)
class View:
    """That of two classes, whose one question has no key and no name."""

    template: ClassVar = "two_classes"
    plots: ClassVar[tuple[str, ...]] = "scores", "roc", "decision_curve", "calibration"
    tiles: ClassVar[tuple[str, ...]] = "auc", "sensitivity", "specificity"
    # The measures in each table of subgroups: discrimination, and then calibration.
    by_subgroup: ClassVar[tuple[tuple[str, ...], ...]] = (*tiles, "ppv", "npv"), _OF_RISKS
    overlaid: ClassVar = True  # an external cohort shares the figures, or else has its own
    wide_card: ClassVar = False  # whether its tables may need more than half of the page
    forecast: ClassVar = "probability"

    result: Performance

    @property
    def outcome(self) -> Any:
        return self.result.rule.outcome

    @property
    def cohorts(self) -> dict[str, Measured]:
        """What the rule itself was measured on, by the name that a legend gives it."""
        if not is_evaluation(result := self.result):
            return {"This rule": result.overall}
        external = result.external if self.overlaid else None
        others = {"External cohort": external.overall} if external else {}
        return {"Cross-validated": result.overall, **others}

    @property
    def without_a_lead(self) -> str:
        """A measure that samples which are all alike still have."""
        return "sensitivity" if self.result.overall.positives else "specificity"

    @property
    def favoured(self) -> str:
        """What a higher total speaks for."""
        return class_names(self.result.rule)[0]

    @property
    def in_forests(self) -> list[str]:
        overall = self.result.overall
        if not overall.rarer:
            return [self.without_a_lead]
        lead, second = overall.judge.by_subgroup[0]
        return [lead] if overall[second].reason else [lead, second]

    @property
    def questions(self) -> list[Any]:
        return [None]

    def asked(self, horizon: float | None = None, classes: Any = None) -> list[Any]:
        """The questions that were asked for, or else all."""
        self._refuse(horizon=horizon, classes=classes)
        return self.questions

    def figure(self, plot: str, key: Any) -> str:
        """The name of a figure that shows one question. The last horizon's is the plain one."""
        return plot if key == self.questions[-1] else f"{plot}_at_{written(key)}"

    def name(self, key: Any) -> str:
        return ""

    def ranked_name(self, key: Any) -> str:
        """What a ROC curve finds."""
        return self.name(key)

    def observed(self, key: Any) -> str:
        return f"Observed share of {literal(self.favoured)}"

    def prevalence(self, key: Any) -> float:
        return self.result.overall.positives / self.result.overall.samples

    def roc(self, part: Measured, key: Any) -> tuple[float, np.ndarray] | None:
        """The AUC and the curve, if some samples are on each side."""
        sides = self._sides(part.predictions, key)
        auc = sides.estimate(discrimination.auc)
        return None if auc.reason else (auc.estimate, mean_roc(sides))

    def rows(self, part: Measured, table: str, key: Any) -> pd.DataFrame:
        """Those of one question, which may be none."""
        whole = part.table(table)
        if key is None or whole.empty:
            return whole
        rows = whole[whole.index.get_level_values(0) == key]
        return rows.droplevel(0) if rows.index.nlevels > 1 else rows

    def _sides(self, answers: Any, key: Any) -> Predictions:
        return answers

    def _refuse(self, **options: Any) -> None:
        for name in (name for name, value in options.items() if value is not None):
            raise InputError(f"{name}= does not apply to {self.outcome.noun}.")


class SurvivalView(View):
    template = "survival"
    plots = "survival", "roc", "decision_curve", "calibration"
    tiles = "concordance", "auc", "observed_over_expected"
    by_subgroup = ("concordance", "auc"), _OF_RISKS
    overlaid = False
    wide_card = True
    forecast = "risk"
    without_a_lead = "concordance"
    favoured = "an earlier event"

    @property
    def questions(self) -> list[Any]:
        return list(self.result.overall.predictions.horizons)

    def asked(self, horizon: float | None = None, classes: Any = None) -> list[Any]:
        self._refuse(classes=classes)
        if not (known := self.questions):
            raise InputError("This plot needs a horizon. Pass horizons= to validate.")
        if horizon is not None and horizon not in known:
            offer = ", ".join(map(written, known))
            raise InputError(f"Nothing was measured at the horizon {horizon!r}, only at {offer}.")
        return known if horizon is None else [horizon]

    def name(self, key: float) -> str:
        return f"by {self.outcome.when(key)}"

    def ranked_name(self, key: float) -> str:
        return f"By {self.outcome.when(key)}"

    def observed(self, key: float) -> str:
        return f"Observed risk {literal(self.name(key))}"

    def prevalence(self, key: float) -> float:
        return self.result.by_horizon["observed"][key]

    def roc(self, part: Measured, key: float) -> tuple[float, np.ndarray] | None:
        answers = part.predictions.at([key])
        if (auc := answers.estimate(survival.auc)).reason:
            return None
        happened = answers.horizon.happened
        sides = Predictions(happened, answers.score, None, happened, folds=answers.folds)
        return auc.estimate, mean_roc(sides, answers.horizon.weights)


class SeveralView(View):
    template = "classes"
    plots: ClassVar[tuple[str, ...]] = "roc", "confusion", "calibration"
    tiles = "auc", "balanced_accuracy", "accuracy"
    by_subgroup = tiles, ("calibration_slope", "brier")
    overlaid = False
    wide_card = True
    without_a_lead = "accuracy"
    favoured = ""  # each class has a total of its own

    @property
    def questions(self) -> list[Any]:
        return [str(label) for label in self.outcome.classes]

    def asked(self, horizon: float | None = None, classes: Any = None) -> list[Any]:
        self._refuse(horizon=horizon)
        if classes is None:
            return self.questions
        asked = [str(label) for label in np.ravel(np.array(classes, object))]
        if not asked or set(asked) - set(self.questions):
            raise InputError(
                f"classes must be among {listing(self.questions, 10)}; got {classes!r}."
            )
        return asked

    def name(self, key: str) -> str:
        return quoted(key)

    def observed(self, key: str) -> str:
        return "Observed share"

    def prevalence(self, key: str) -> float:
        overall = self.result.overall
        return overall.counts[self.questions.index(key)] / overall.samples

    def _sides(self, answers: Any, key: str) -> Predictions:
        return answers.against_the_rest(self.questions.index(key))


class OrderedView(SeveralView):
    plots = "scores", *SeveralView.plots
    tiles = "concordance", "weighted_kappa", "accuracy"
    by_subgroup = tiles, ("calibration_slope", "brier")
    favoured = "a higher class"

    def ranked_name(self, key: str) -> str:
        return f"≥ {quoted(key)}"

    def _sides(self, answers: Any, key: str) -> Predictions:
        return answers.at_least(self.questions.index(key))


class NumberView(View):
    template = "number"
    plots = ("calibration",)
    tiles = "spearman", "r2", "mae"
    by_subgroup = ("spearman", "r2", "mae", "rmse"), ("calibration_slope", "calibration_intercept")
    overlaid = False
    without_a_lead = "mae"
    favoured = "a higher value"


_VIEWS: dict[type, type[View]] = {
    TwoClasses: View,
    Survival: SurvivalView,
    OrderedClasses: OrderedView,
    SeveralClasses: SeveralView,
    Number: NumberView,
}


def view_of(result: Performance) -> View:
    return _VIEWS[type(result.rule.outcome)](result)


def view_for(plot: str, result: Performance) -> View:
    """The result's view, if that plot has a meaning for its outcome."""
    check_result(result, f"plot_{plot}")
    if plot not in (view := view_of(result)).plots:
        others = ", ".join(f"plot_{name}" for name in view.plots)
        raise InputError(f"plot_{plot} does not apply to {view.outcome.noun}. These do: {others}.")
    return view
