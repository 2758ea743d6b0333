"""`validate`: score a finished rule on labelled samples, and say how it did."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tallyrule.errors import noting
from tallyrule.frames import group_codes, warn_if_reordered
from tallyrule.rule.model import Rule
from tallyrule.validation.cohort import Cohort, fit_to_inputs, warn_if_measured_on
from tallyrule.validation.judges import judge_of
from tallyrule.validation.measured import Fixed, Measured
from tallyrule.validation.participants import participants
from tallyrule.validation.performance import versions_of
from tallyrule.validation.result import Validation
from tallyrule.validation.subgroups import subgroups_of

# The kinds of note which mean that a rule may not have been given what it was made for.
_MISMATCHES = ("absent", "unseen", "far", "invalid", "totals", "serial")


def validate(
    rule: Rule,
    X: Any,
    y: Any,
    *,
    compare: Any = None,
    by: Any = None,
    groups: Any = None,
    prevalence: float | None = None,
    horizons: float | Sequence[float] | None = None,
) -> Validation:
    """Measure how a rule, learned or typed, does on labelled samples. Nothing is learned.

    Parameters
    ----------
    rule : from `load`, `Rule.from_text` or an estimator's `rule_`
    X, y : the samples, and their outcomes as for `fit`, with classes as the rule names them
    compare : other rules to score on the same samples, as a list or as a dict from their names
    by : each sample's subgroup, a DataFrame of several such columns, or names of columns of `X`
    groups : samples with the same value, such as a patient, are not taken as independent
    prevalence : for two classes, also give the predictive values where this share is positive
    horizons : for survival, the times at which to measure; by default the rule's
    """
    with noting() as notes:
        cohort = Cohort.of(rule, X, y, compare)
        judge, kept = judge_of(rule), cohort.rows
        judge.check_prevalence(prevalence)
        times = judge.horizons(cohort.truth, horizons)
        answers = cohort.predictions.at(times)
        rivals = {name: rival.at(times) for name, rival in cohort.rivals.items()}
        warn_if_measured_on(rule, answers, "the rule")
        subgroups = subgroups_of(by, cohort.table, kept, rule)
        warn_if_reordered(groups, cohort.table.ids, "groups")
    if groups is not None:
        codes = group_codes(groups, len(cohort.table))[0][kept]
        answers = replace(answers, groups=codes)
        rivals = {name: replace(rival, groups=codes) for name, rival in rivals.items()}
    overall = Measured(rule, Fixed(answers, np.arange(len(kept))), rivals, prevalence)
    return Validation(
        rule=rule,
        overall=overall,
        by_subgroup={name: overall.among(chosen) for name, chosen in subgroups.items()},
        participants=participants(
            rule, cohort.reading.samples, kept, judge.sides(answers.truth), subgroups
        ),
        left_out=cohort.left_out,
        inputs=fit_to_inputs(rule, cohort.reading),
        surprises=tuple(note.text for note in cohort.reading.notes),
        mismatched=any(note.kind in _MISMATCHES for note in cohort.reading.notes),
        sample_ids=cohort.table.ids[kept],
        notes=tuple(notes),
        settings={
            **overall.size,
            "groups": None if groups is None else len(np.unique(codes)),
            "prevalence": prevalence,
            **({"horizons": list(times)} if times else {}),
            "fingerprint": rule.fingerprint,
        },
        versions=versions_of(),
    )
