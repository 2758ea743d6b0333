"""Judging a rule for several classes, or for ordered ones."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from tallyrule.errors import InputError, counted, listing
from tallyrule.measures.agreement import confusion
from tallyrule.measures.calibration import calibration_curve
from tallyrule.measures.estimates import Estimate
from tallyrule.measures.intervals import Z
from tallyrule.measures.outcomes.classes import ClassPredictions, GradePredictions
from tallyrule.measures.percent import percent
from tallyrule.measures.predictions import Predictions
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.rule.outcome.base import labels_at
from tallyrule.truth import Classes, Grades
from tallyrule.validation.cells import METRICS, Rows, block, cell, figure, joined
from tallyrule.validation.judges.base import RATIO_OFF, Judge, estimate_in, flat, is_off

if TYPE_CHECKING:
    from tallyrule.validation.measured import Measured

OF_A_CLASS = "sensitivity", "specificity", "ppv", "observed_over_expected"
SELDOM = 0.1  # the sensitivity below which a class is named


class SeveralJudge(Judge):
    tables = "classes", "confusion", "calibration_curve"
    lead = "mean AUC"
    backwards = "Are the classes swapped?"
    by_subgroup = (("auc", "balanced_accuracy"),)
    of_calls = ("balanced_accuracy",)

    _truth: Any = Classes
    _auc = "AUC"

    def truth(self, y: Any) -> tuple[Classes, np.ndarray]:
        if isinstance(y, Classes):  # whose order may be another
            y = pd.Series(labels_at(y.classes, y.codes), name=y.name)
        truth = self._truth.of(y, self.outcome.classes, "the rule")
        return truth, truth.known

    def predictions(self, outcome: Any, scores: np.ndarray, truth: Any) -> ClassPredictions:
        places = self._places_of(outcome)
        if not self._alike(places):
            raise InputError("The samples to learn from lack one of the classes.")
        ours = np.argsort(places)
        risks = outcome.probability(scores)[:, ours] if outcome.has_probabilities else None
        return ClassPredictions(truth, scores[:, ours], risks, places[outcome.places(scores)])

    def check_rival(self, rival: Rule, name: str) -> None:
        super().check_rival(rival, name)
        theirs: Any = rival.outcome
        try:
            alike = self._alike(self._places_of(theirs))
        except InputError:
            alike = False
        if not alike:
            raise InputError(
                f"{name} has the classes {listing(theirs.classes, 10)}, but the rule has "
                f"{listing(self.outcome.classes, 10)}. Give both the same."
            )

    def sides(self, truth: Classes) -> dict[str, np.ndarray]:
        return {name: truth.codes == k for k, name in enumerate(self.names)}

    def about(self) -> dict[str, Any]:
        return {"outcome": self.outcome.type}

    @property
    def names(self) -> list[str]:
        return [str(label) for label in self.outcome.classes]

    def classes(self, measured: "Measured") -> pd.DataFrame:
        answers, recast, rows = measured.predictions, measured.answers.recast, []
        for k, samples in enumerate(measured.counts):
            own = answers.against_the_rest(k)
            shares = {
                "predicted": np.nan if own.probability is None else own.probability.mean(),
                "observed": own.positive.mean(),
            }
            auc = recast(self._ranked(answers, k)).measures(["auc"])
            rows.append(
                {"samples": samples, **shares} | flat(auc) | flat(recast(own).measures(OF_A_CLASS))
            )
        return pd.DataFrame(rows, pd.Index(self.names, name="class"))

    def confusion(self, measured: "Measured") -> pd.DataFrame:
        answers = measured.predictions
        counts = confusion(answers.truth.codes, answers.called, classes=len(self.names))
        counts = counts / answers.repeats if answers.repeats > 1 else counts
        axes = pd.Index(self.names, name="observed"), pd.Index(self.names, name="predicted")
        return pd.DataFrame(counts, *axes)

    def calibration_curve(self, measured: "Measured") -> pd.DataFrame:
        each = map(measured.predictions.against_the_rest, range(len(self.names)))
        curves = pd.concat(map(calibration_curve, each), keys=self.names, names=["class"])
        return curves.droplevel(1)

    def label(self, metric: str, answers: Any) -> str:
        return "Mean AUC" if metric == "auc" else METRICS[metric]

    @property
    def claim(self) -> str:
        return f"tells the {len(self.names)} classes apart"

    def summary(self, measured: "Measured") -> str:
        right = f"It was right for {percent(measured['accuracy'].estimate)} of the samples"
        if not measured.rarer:
            return f"{right}."
        commonest = percent(max(measured.counts) / measured.samples)
        return f"{right}, where always naming the commonest class would be for {commonest}."

    def scarcity(self, count: int, only: str = "") -> str:
        return f"The smallest class has {only}{counted(count, 'sample')}"

    def doubts(self, measured: "Measured") -> list[str]:
        absent = [quoted(c) for c, n in zip(self.names, measured.counts, strict=True) if not n]
        if not (absent and measured.rarer):
            return []
        return [f"The cohort has no sample of {joined(absent)}, so the figures leave that out."]

    def weaknesses(self, measured: "Measured") -> list[str]:
        shares = measured.table("classes")["sensitivity"]
        missed = [f"{quoted(c)} ({percent(share)})" for c, share in shares[shares < SELDOM].items()]
        return [f"It finds few or none of the samples of {joined(missed)}."] if missed else []

    def faults(self, measured: "Measured") -> list[str]:
        faults = super().faults(measured)
        # With Bonferroni's correction, or among many classes one would be named by chance.
        stretch = special.ndtri(1 - 0.025 / len(self.names)) / Z
        for name, row in measured.table("classes").query("samples > 0").iterrows():
            ratio, low, high, _ = estimate_in(row, "observed_over_expected")
            low, high = (ratio + stretch * (end - ratio) for end in (low, high))
            if ratio == ratio and is_off(Estimate(ratio, low, high), 1, RATIO_OFF):
                faults.append(
                    f"too {'low' if ratio > 1 else 'high'} for {quoted(name)} (observed over "
                    f"expected {ratio:.2f})"
                )
        return faults

    def blocks(self, measured: "Measured") -> list[str]:
        return [
            block("By class:", self.class_rows(measured)),
            block("Each observed class, by the predicted one:", self.confusion_rows(measured)),
        ]

    def class_rows(self, measured: "Measured") -> Rows:
        rows = [
            (
                quoted(name),
                f"{row['samples']:,.0f}",
                figure("auc", row["auc"]),
                *(figure(share, row[share]) for share in ("sensitivity", "ppv")),
                cell("observed_over_expected", estimate_in(row, "observed_over_expected")),
            )
            for name, row in measured.table("classes").iterrows()
        ]
        return [("Class", "Samples", self._auc, "Sens.", "PPV", "Observed over expected"), *rows]

    def confusion_rows(self, measured: "Measured") -> Rows:
        rows = [
            (quoted(name), *(f"{count:,.0f}" for count in counts))
            for name, *counts in measured.table("confusion").itertuples()
        ]
        return [("Observed", *map(quoted, self.names)), *rows]

    def _ranked(self, answers: Any, k: int) -> Predictions:
        return answers.against_the_rest(k)

    def _places_of(self, other: Any) -> np.ndarray:
        return Classes.of(list(other.classes), self.outcome.classes).codes

    def _alike(self, places: np.ndarray) -> bool:
        return sorted(places) == list(range(len(self.names)))


class OrderedJudge(SeveralJudge):
    lead = "concordance"
    scarce = "samples outside the commonest class"
    backwards = "Is the order reversed?"
    by_subgroup = (("concordance", "weighted_kappa"),)
    of_calls = ("weighted_kappa",)

    _truth = Grades
    _auc = "AUC, this or above"

    def predictions(self, outcome: Any, scores: np.ndarray, truth: Any) -> GradePredictions:
        risks = outcome.probability(scores) if outcome.has_probabilities else None
        return GradePredictions(truth, scores, risks, outcome.places(scores))

    @property
    def claim(self) -> str:
        return "tells higher classes from lower ones"

    def summary(self, measured: "Measured") -> str:
        answers, right = measured.predictions, percent(measured["accuracy"].estimate)
        near = percent(np.mean(np.abs(answers.called - answers.truth.codes) <= 1))
        return f"It gave {right} of the samples their class, and {near} one at most a step away."

    def scarcity(self, count: int, only: str = "") -> str:
        return f"The classes other than the commonest have {only}{counted(count, 'sample')}"

    def _ranked(self, answers: GradePredictions, k: int) -> Predictions:
        return answers.at_least(k)

    def _alike(self, places: np.ndarray) -> bool:
        return list(places) == list(range(len(self.names)))
