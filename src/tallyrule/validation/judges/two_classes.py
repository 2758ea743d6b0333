"""Judging a rule for two classes."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from tallyrule.decimals import significant, written
from tallyrule.errors import InputError, check_share, counted, listing
from tallyrule.measures.calibration import calibration_curve
from tallyrule.measures.discrimination import within_groups
from tallyrule.measures.estimates import Estimate
from tallyrule.measures.net_benefit import decision_curve, risk_thresholds
from tallyrule.measures.percent import percent
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.scored import Scored
from tallyrule.measures.thresholds import threshold_table
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.rule.samples import Samples, level_text
from tallyrule.validation.cells import Rows, block, cell, figure
from tallyrule.validation.judges.base import Judge

if TYPE_CHECKING:
    from tallyrule.validation.measured import Measured


class TwoClassesJudge(Judge):
    tables = "thresholds", "calibration_curve", "decision_curve"
    lead = "AUC"
    backwards = "Are the classes swapped?"
    by_subgroup = ("auc", "observed_over_expected"), ("sensitivity", "specificity")
    without_risks: ClassVar = {"observed_over_expected": "ppv"}
    of_calls = "sensitivity", "specificity"

    def truth(self, y: Any) -> tuple[np.ndarray, np.ndarray]:
        labels = y if isinstance(y, pd.Series) else pd.Series(np.ravel(np.asarray(y, dtype=object)))
        codes, found = Samples({"label": labels.array}).levels("label")
        sides = [self._side(label) for label in found]
        if unknown := [label for label, side in zip(found, sides, strict=True) if side is None]:
            raise InputError(
                f"The labels include {listing(unknown)}, but the rule's classes are "
                f"{str(self.rule.positive)!r} and {str(self.rule.negative)!r}."
            )
        return np.array([*sides, -1])[codes] == 1, codes >= 0

    def predictions(self, outcome: Any, scores: np.ndarray, truth: Any) -> Predictions:
        risks = outcome.probability(scores) if outcome.has_probabilities else None
        called = scores >= outcome.threshold
        if self._side(outcome.positive):
            return Predictions(truth, scores, risks, called)
        return Predictions(truth, -scores, None if risks is None else 1 - risks, ~called)

    def check_rival(self, rival: Rule, name: str) -> None:
        super().check_rival(rival, name)
        if {self._side(rival.positive), self._side(rival.negative)} != {0, 1}:
            raise InputError(
                f"{name} tells {rival.positive!r} from {rival.negative!r}, but the rule tells "
                f"{self.rule.positive!r} from {self.rule.negative!r}. Give both the same classes."
            )

    def check_prevalence(self, prevalence: float | None) -> None:
        check_share("prevalence", prevalence)

    def how_off(self, measured: "Measured") -> str:
        return "off"

    def seems_fitted_on(self, rule: Rule, answers: Scored) -> bool:
        n, (positives,), training = len(answers), answers.counts, rule.training
        positives = positives if self._side(rule.positive) else n - positives
        return training is not None and (training.samples, training.positives) == (n, positives)

    def sides(self, truth: np.ndarray) -> dict[str, np.ndarray]:
        return {"positive": truth, "negative": ~truth}

    def headings(self, sides: Iterable[str]) -> list[str]:
        return [str(self.rule.positive), str(self.rule.negative)]

    def sample_table(self, ids: pd.Index, answers: Scored, outcome: Any) -> pd.DataFrame:
        classes = self.outcome.classes
        return pd.DataFrame(
            {
                "sample": ids.to_flat_index(),
                "label": classes[answers.strata],
                "score": answers.score,
                "threshold": outcome.threshold,
                "probability": np.nan if answers.probability is None else answers.probability,
                "prediction": classes[answers.called.astype(int)],
            }
        )

    def size(self, counts: tuple[int, ...]) -> dict[str, int]:
        return {"positives": counts[0]}

    def paired(self, answers: Predictions) -> Estimate:
        return within_groups(answers)

    def about(self) -> dict[str, Any]:
        return {"positive": self.rule.positive, "negative": self.rule.negative}

    def thresholds(self, measured: "Measured") -> pd.DataFrame:
        answers = measured.predictions
        if answers.folds is not None:
            answers = replace(answers, score=self._on_the_cards_scale(answers), folds=None)
        table = threshold_table(answers)
        counts = ["true_positives", "false_positives", "false_negatives", "true_negatives"]
        return table.assign(**table[counts] / answers.repeats) if answers.repeats > 1 else table

    def calibration_curve(self, measured: "Measured") -> pd.DataFrame:
        return calibration_curve(measured.predictions)

    def decision_curve(self, measured: "Measured") -> pd.DataFrame:
        risks = risk_thresholds(measured.positives / measured.samples)
        return decision_curve(measured.predictions, risks)

    @property
    def counted(self) -> str:
        return class_names(self.rule)[0]

    @property
    def claim(self) -> str:
        return "tells {} from {}".format(*class_names(self.rule))

    def summary(self, measured: "Measured") -> str:
        shares = (measured[metric].estimate for metric in self.of_calls)
        pairs = zip(shares, class_names(self.rule), strict=True)
        known = [f"{percent(share)} of {name}" for share, name in pairs if share == share]
        return f"It was right for {' and '.join(known)} samples."

    def scarcity(self, count: int, only: str = "") -> str:
        return f"The smaller class has {only}{counted(count, 'sample')}"

    def weaknesses(self, measured: "Measured") -> list[str]:
        if (sensitivity := measured["sensitivity"].estimate) >= 0.5:
            return []
        table = measured.thresholds
        best = table["balanced_accuracy"].idxmax()
        found, cleared = table.loc[best, ["sensitivity", "specificity"]]
        sentence = f"Its threshold finds few of the {self.counted} samples."
        if found > sensitivity:
            sentence += (
                f" A threshold of {written(significant(best, 3))} would have had sensitivity "
                f"{percent(found)} and specificity {percent(cleared)} here."
            )
        return [sentence]

    def closing_blocks(self, measured: "Measured") -> list[str]:
        whole = self.rule.style.whole
        return [block("At every total:", threshold_rows(measured), 0)] if whole else []

    def _side(self, label: object) -> int | None:
        """1 if the label names the rule's positive class, 0 if its negative one, and else None."""
        text = level_text(label)
        sides = {level_text(self.rule.negative): 0, level_text(self.rule.positive): 1}
        return sides.get(text, {_key(name): side for name, side in sides.items()}.get(_key(text)))

    def _on_the_cards_scale(self, answers: Predictions) -> np.ndarray:
        """Each fold's rule has totals of its own, so they are matched to the card's by risk."""
        calibration, training = self.rule.calibration, self.rule.training
        assert calibration and training
        scores = calibration.midpoint + answers.log_odds / calibration.slope
        if totals := [tally.total for tally in training.tallies]:
            return np.rint(scores).clip(min(totals), max(totals)) + 0.0
        return scores


def class_names(rule: Rule) -> tuple[str, str]:
    return quoted(str(rule.positive)), quoted(str(rule.negative))


def _key(label: str) -> str:
    """Case does not matter, and true and false are 1 and 0, as in Python."""
    return {"true": "1", "false": "0"}.get(label.lower(), label.lower())


def threshold_rows(measured: "Measured", intervals: bool = False) -> Rows:
    """What calling each total or more positive would give, and the risk that was seen there."""
    table, whole = measured.thresholds, measured.rule.style.whole
    if not whole:  # a row for every score would list the single samples
        table = table.iloc[:: math.ceil(len(table) / 10)]
    shown = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
    shown |= {"positive_likelihood_ratio": "LR+", "negative_likelihood_ratio": "LR−"}
    # The counts are of this total or more, so those at a total are the step to the next one.
    at_least = table[["true_positives", "false_positives"]]
    here = (at_least - at_least.shift(-1, fill_value=0)).to_numpy()
    rows = []
    for (threshold, row), (positives, negatives) in zip(table.iterrows(), here, strict=True):
        ends = {m: Estimate(*(row[m + s] for s in ("", "_low", "_high", "_reason"))) for m in shown}
        cells = (cell(m, e) if intervals else figure(m, e.estimate) for m, e in ends.items())
        seen = f"{positives:,.0f} of {positives + negatives:,.0f}"
        rows.append((written(significant(threshold, 4)), seen, *cells))
    place = "at this total" if whole else "up to the next"
    seen = f"{quoted(str(measured.rule.positive))} {place}"
    return [("At least", seen, *shown.values()), *rows]
