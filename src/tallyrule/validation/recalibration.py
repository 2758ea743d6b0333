"""`recalibrate`: keep a rule's terms, and fit its probabilities to another cohort."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from tallyrule.decimals import significant, simplest, written
from tallyrule.errors import InputError, check_choice, check_share, warn
from tallyrule.links import SurvivalLink, link_for
from tallyrule.links.base import TOLERANCE, shortened
from tallyrule.measures.discrimination import auc, auc_of
from tallyrule.measures.estimates import Reason, Undefined
from tallyrule.measures.logistic import fit_logistic
from tallyrule.measures.predictions import Predictions
from tallyrule.rule.evidence import Evidence, Recalibration, Tally, Training
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Calibration, Survival, TwoClasses
from tallyrule.validation.cohort import Cohort, warn_if_measured_on
from tallyrule.validation.judges import judge_of
from tallyrule.validation.judges.base import FEW_SAMPLES

_NO_SLOPE = "The rule has no probabilities, so it has no slope to keep. Leave out --intercept-only."
_OBSTACLES = {
    Reason.ONE_CLASS: "the samples are all of one class.",
    Reason.CONSTANT_SCORE: "every sample has the same score.",
    Reason.SEPARATION: "the two classes' scores do not overlap, so the slope would be infinite. "
    "Give more samples, or keep the slope with --intercept-only.",
}


def recalibrate(
    rule: Rule,
    X: Any,
    y: Any,
    *,
    intercept_only: bool = False,
    threshold: float | None = None,
    risk_threshold: float | None = None,
    cohort_name: str | None = None,
    horizons: float | Sequence[float] | None = None,
) -> Rule:
    """A rule with the same terms, whose probabilities and figures are those of these samples.

    Parameters
    ----------
    rule, X, y : as for `validate`
    intercept_only : keep the slope, and only shift the log odds, which needs fewer samples
    threshold : move the threshold to this total. Unless asked, it stays where it is.
    risk_threshold : or to the lowest total whose new probability is at least this
    cohort_name : what the card calls these samples
    horizons : for survival, the times by which to give the risk; by default the rule's

    Thresholds are for two classes. Risk groups and the cuts between grades stay where they are.
    """
    check_choice("intercept_only", intercept_only, [True, False])
    check_share("risk_threshold", risk_threshold)
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise InputError(f"threshold must be a number; got {threshold!r}.")
    if threshold is not None and risk_threshold is not None:
        raise InputError("Give threshold or risk_threshold, but not both.")
    cohort = Cohort.of(rule, X, y)
    answers, horizons = cohort.predictions, judge_of(rule).horizons(cohort.truth, horizons)
    warn_if_measured_on(rule, answers, "the rule")
    if not isinstance(rule.outcome, TwoClasses):
        if threshold is not None or risk_threshold is not None:
            raise InputError(f"A threshold does not apply to {rule.outcome.noun}.")
        origin = Recalibration(cohort_name, kept_slope=intercept_only, moved_threshold=False)
        return _relinked(rule, cohort, horizons, origin)
    kept = rule.calibration if intercept_only else None
    if intercept_only and kept is None:
        raise InputError(_NO_SLOPE)
    calibration = _fitted(answers, kept)
    if risk_threshold is not None:
        threshold = _threshold_at(risk_threshold, calibration, rule.style.whole)
    moved = threshold is not None and threshold != rule.threshold
    outcome = replace(rule.two_classes, calibration=calibration)
    outcome = outcome if threshold is None else replace(outcome, threshold=float(threshold))
    origin = Recalibration(cohort_name, kept_slope=intercept_only, moved_threshold=moved)
    training = _figures(answers, outcome.threshold, rule.style.whole, origin)
    if rule.training:
        training = replace(training, adjusted_for=rule.training.adjusted_for)
    if (rarer := min(training.positives, training.samples - training.positives)) < FEW_SAMPLES:
        warn(f"The smaller class has only {rarer:.0f} samples, so the new probabilities are rough.")
    if moved and training.one_sided:
        warn(f"At the new threshold of {written(outcome.threshold)}, all samples get one class.")
    if answers.estimate(auc).low <= 0.5:
        warn("The score is no better than chance in these samples, so its risks say little.")
    return Rule(rule.kind, rule.inputs, rule.terms, outcome, Evidence(training))


def _relinked(rule: Rule, cohort: Cohort, horizons: Sequence[float], origin: Recalibration) -> Rule:
    """For the outcomes other than two classes, by maximum likelihood."""
    like: Any = rule.outcome
    link, scores = link_for(cohort.truth), cohort.predictions.score - getattr(like, "starts", 0)
    link.check()
    slope = like.slope if origin.kept_slope else significant(link.slope(scores), 4)
    if slope is None:
        raise InputError(_NO_SLOPE)
    if not link.centred(scores)[1] and not origin.kept_slope:
        raise InputError(f"Cannot fit a slope: {_OBSTACLES[Reason.CONSTANT_SCORE]}")
    if slope <= 0:
        raise InputError(
            "The scores run the wrong way in these samples, so the rule cannot be recalibrated. "
            + judge_of(rule).backwards
        )
    if link.information < FEW_SAMPLES:
        warn("There are few events, or samples of a class, so the new figures are rough.")
    if isinstance(link, SurvivalLink):  # the event and the horizons may be others now
        times = link.horizons(horizons or None, unit := like.time_unit or link.truth.unit)
        like = Survival(times, groups=like.groups, event=link.truth.name, time_unit=unit)
    outcome = link.fitted(scores, slope, rule.style.whole, like)
    adjusted_for = rule.figures.adjusted_for if rule.figures else ()
    figures = replace(
        link.figures(outcome, scores), recalibration=origin, adjusted_for=adjusted_for
    )
    return Rule(rule.kind, rule.inputs, rule.terms, outcome, Evidence(figures))


def _fitted(answers: Predictions, kept: Calibration | None) -> Calibration:
    """The logistic regression of the outcome on the score, by maximum likelihood."""
    positive, scores = answers.positive, answers.score
    try:
        slope = kept.slope if kept else significant(fit_logistic(positive, scores).slope, 4)
        if slope <= 0:
            raise InputError(
                "Higher scores do not go with the positive class in these samples, so the rule "
                "can be given no probabilities. Are the classes swapped?"
            )
        midpoint = -fit_logistic(positive, slope * scores, intercept_only=True).intercept / slope
    except Undefined as undefined:
        raise InputError(f"Cannot fit probabilities: {_OBSTACLES[undefined.reason]}") from None
    return Calibration(slope, shortened(midpoint, slope), "recalibrated")


def _threshold_at(risk: float, calibration: Calibration, whole: bool) -> float:
    exact = calibration.score_at(risk)
    if whole:
        return float(math.ceil(exact))
    return simplest(exact, exact + TOLERANCE / calibration.slope)


def _figures(
    answers: Predictions, threshold: float, whole: bool, origin: Recalibration
) -> Training:
    positive, called = answers.positive, answers.score >= threshold
    tallies: tuple[Tally, ...] = ()
    if whole:
        totals, level = answers.levels
        counts = zip(totals, np.bincount(level), np.bincount(level, positive), strict=True)
        tallies = tuple(Tally(int(total), float(n), float(k)) for total, n, k in counts)
    return Training(
        samples=float(len(answers)),
        positives=float(positive.sum()),
        auc=significant(auc_of(positive, answers.score), 10),
        sensitivity=significant(called[positive].mean(), 10),
        specificity=significant((~called[~positive]).mean(), 10),
        certificate=None,
        tallies=tallies,
        recalibration=origin,
    )
