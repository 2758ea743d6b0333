"""Validate the learned rule on a cohort that played no part in learning it."""

from typing import Any

import pandas as pd

from tallyrule.errors import InputError, counted, listing, warn
from tallyrule.evaluation.steps import transformed
from tallyrule.rule.model import Rule
from tallyrule.validation import Validation, validate


def on_external(
    rule: Rule, cohort: Any, training_ids: pd.Index, prevalence: float | None, steps: Any
) -> Validation:
    cohort = cohort(rule) if callable(cohort) else cohort
    if not isinstance(cohort, tuple | list) or len(cohort) != 2:
        raise InputError("test must be a pair: the cohort's samples, and their labels.")
    try:
        result = validate(rule, transformed(steps, cohort[0]), cohort[1], prevalence=prevalence)
    except InputError as error:
        raise InputError(f"In the test cohort: {error}") from None
    if result.overall.lead.reason:
        warn(f"The test cohort {result.judge.lacks}, so it has no {result.judge.lead}.")
    # Row numbers coincide between any two tables, so only names are evidence.
    names = {name for name in training_ids if isinstance(name, str) and not name.isdecimal()}
    if seen := [name for name in result.sample_ids if name in names]:
        warn(
            f"The test cohort shares {counted(len(seen), 'identifier')} with the training samples "
            f"({listing(seen, 3)}). If those are the same samples, its figures flatter the rule."
        )
    return result
