"""What a card says was measured of its rule."""

import math

import numpy as np

from tallyrule.errors import counted
from tallyrule.exports.card.floors import best_possible, floors_met
from tallyrule.exports.card.layout import Remark
from tallyrule.exports.card.rows import spoken
from tallyrule.measures.discrimination import beats_chance
from tallyrule.rule.evidence import Recalibration, Training
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.rule.outcome import Calibration

NO_BETTER = " That is no better than chance, as far as these samples can show."


def fit_remarks(rule: Rule, positive: str) -> tuple[Remark, ...]:
    training, calibration = rule.training, rule.calibration
    if training is None:
        given = " Its probabilities are as given." if calibration else ""
        return (Remark(f"No measured figures come with this rule.{given}"),)
    samples = (
        f"{counted(training.samples, 'sample')} ({training.positives:,.0f} of them {positive})"
    )
    measures = (
        f"AUC {training.auc:.3f}, accuracy {training.accuracy:.1%}, "
        f"sensitivity {training.sensitivity:.1%}, specificity {training.specificity:.1%}"
    )
    support = (
        "Support, in brackets: in how many of the resampled fits that were offered the term "
        "it was chosen. It plays no part in the score."
    )
    remarks = (
        Remark(support if training.support else ""),
        adjustment(training.adjusted_for),
        heading_of(samples, training.recalibration),
        Remark(measures, detail=True),
        Remark(_training_loss(training, calibration), detail=True),
        Remark(floors_met(training, positive, quoted(str(rule.negative)))),
        Remark(best_possible(training)),
        Remark(_source_of_probabilities(training) if calibration else ""),
    )
    return tuple(remark for remark in remarks if remark.text)


def adjustment(columns: tuple[str, ...]) -> Remark:
    adjusted = ", ".join(map(quoted, columns))
    return Remark(adjusted and f"The choice of terms was adjusted for {adjusted}.")


def heading_of(samples: str, origin: Recalibration | None) -> Remark:
    if origin is None:
        return Remark(f"Training fit on {samples}, which flatters the rule:")
    cohort = f" from {quoted(origin.cohort)}" if origin.cohort else ""
    return Remark(f"Recalibrated on {samples}{cohort}, where it had:")


def _source_of_probabilities(training: Training) -> str:
    if training.recalibration:
        return _what_was_refitted(training.recalibration)
    if (auc := training.held_out_auc) is None:
        return "Probabilities were fitted on the training samples."
    useless = not beats_chance(auc, training.positives, training.samples)
    return (
        f"Probabilities were fitted on held-out folds, where rules learned this way had AUC "
        f"{auc:.2f}.{NO_BETTER * useless}"
    )


def _what_was_refitted(origin: Recalibration) -> str:
    fitted = "The midpoint of the probabilities was" if origin.kept_slope else "Probabilities were"
    kept = ["terms", *["slope"] * origin.kept_slope, *["threshold"] * (not origin.moved_threshold)]
    moved = ", and the threshold was moved" * origin.moved_threshold
    return f"{fitted} fitted on those samples{moved}. The {spoken(kept)} are from before."


def _training_loss(training: Training, calibration: Calibration | None) -> str:
    certificate = training.certificate
    if certificate is None or certificate.margin is None:
        return (
            f"Log loss {_log_loss(training, calibration):.3f}"
            if calibration and training.tallies
            else ""
        )
    risk = f"Hinge risk {certificate.risk:.3f} at margin {certificate.margin:.3g}"
    if certificate.optimal:
        return f"{risk}, proven optimal"
    floor = math.floor(certificate.lower_bound * 1000) / 1000
    return f"{risk}; no allowed rule is below {floor:.3f}" if floor else risk


def _log_loss(training: Training, calibration: Calibration) -> float:
    """Of the card's own probabilities. The certificate's risk may be under class weights."""
    loss = 0.0
    for tally in training.tallies:
        logit = calibration.slope * (tally.total - calibration.midpoint)
        loss += tally.samples * np.logaddexp(0, logit) - tally.positives * logit
    return loss / training.samples
