"""A rule applied to labelled samples, and how well those samples fit its inputs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tallyrule.errors import InputError, counted, listing, warn
from tallyrule.frames import warn_if_reordered
from tallyrule.measures.scored import Scored
from tallyrule.rule.inputs import Reading
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import Samples, as_samples
from tallyrule.validation.judges import judge_of


@dataclass(frozen=True, eq=False)
class Cohort:
    """The samples of a table that have both a label and a score."""

    table: Samples
    reading: Reading
    rows: np.ndarray  # their positions in the table
    predictions: Any  # a `Scored` of the rule's outcome
    rivals: dict[str, Scored]  # of the rules that it is compared with
    left_out: dict[str, int]  # the other samples, by reason

    @classmethod
    def of(cls, rule: Rule, X: Any, y: Any, compare: Any = None) -> "Cohort":
        if not isinstance(rule, Rule):
            raise InputError(
                f"This takes a Rule, such as model.rule_ or load(FILE); got {type(rule).__name__}."
            )
        table = as_samples(X)
        warn_if_reordered(y, table.ids)
        truth, known = judge_of(rule).truth(y)
        if not len(table) or len(truth) != len(table):
            raise InputError(f"There are {len(table):,} samples and {len(truth):,} labels.")
        reading = _read(rule, table)
        answers = predictions_of(rule, reading, truth)
        rivals, empty = rival_predictions(rule, compare, table, truth, known)
        reasons = {"without a label": ~known}
        reasons["in which nothing was counted"] = (reading.empty | empty) & known
        left_out = Counter(table.declared.left_out)
        for reason, samples in reasons.items():
            if samples.any():
                left_out[reason] += int(samples.sum())
                names = listing(table.ids[samples], 3)
                warn(f"Left out {counted(samples.sum(), 'sample')} {reason}: {names}.")
        rows = np.flatnonzero(~np.logical_or(*reasons.values()))
        if not len(rows):
            raise InputError("No sample has both a label and a score.")
        if len(rows) < len(table):
            answers = answers.take(rows)
            rivals = {name: rival.take(rows) for name, rival in rivals.items()}
        return cls(table, reading, rows, answers, rivals, dict(left_out))

    @property
    def truth(self) -> Any:
        """Whether each sample is positive or, for the other outcomes, a `Truth` without gaps."""
        return self.predictions.truth


def predictions_of(rule: Rule, reading: Reading, truth: Any, like: Rule | None = None) -> Scored:
    """The card's arithmetic for every sample, beside the truth, in the terms of the rule `like`."""
    return judge_of(like or rule).predictions(rule.outcome, rule.totals(reading), truth)


def rival_predictions(
    rule: Rule, compare: Any, table: Samples, truth: Any, known: Any = slice(None)
) -> tuple[dict[str, Scored], np.ndarray]:
    """What each rule to compare with says in `rule`'s terms, and the empty samples."""
    rivals, empty = {}, np.zeros(len(table), dtype=bool)
    for name, entry in _named(compare).items():
        rival, own = entry if isinstance(entry, tuple) and len(entry) == 2 else (entry, table)
        if not isinstance(rival, Rule):
            raise InputError(f"compare takes rules; {name} is a {type(rival).__name__}.")
        judge_of(rule).check_rival(rival, name)
        try:
            reading = _read(rival, as_samples(own))
            notes = [replace(note, text=f"For {name}: {note.text}") for note in reading.notes]
            answers = predictions_of(rival, replace(reading, notes=notes), truth, rule)
        except InputError as error:
            raise InputError(f"For {name}: {error}") from None
        warn_if_measured_on(rival, answers.take(known), name, rule)
        rivals[name], empty = answers, empty | reading.empty
    return rivals, empty


def warn_if_measured_on(rule: Rule, answers: Any, name: str, like: Rule | None = None) -> None:
    judge = judge_of(like or rule)
    if judge.seems_fitted_on(rule, answers):
        warn(
            f"These may be the samples that {name} was fitted on, since {judge.likeness}. If so, "
            "its figures flatter it."
        )


def fit_to_inputs(rule: Rule, reading: Reading) -> pd.DataFrame:
    """For each of the rule's columns, how many samples hold what the rule was not made for."""
    samples, rows = reading.samples, {}
    absent = {name for note in reading.notes if note.kind == "absent" for name in note.columns}
    for column in rule.inputs.columns:
        unseen = outside = 0
        if strange := set(column.unseen(samples)):
            codes, levels = samples.levels(column.name)
            unseen = int(np.isin(codes, [i for i, x in enumerate(levels) if x in strange]).sum())
        if column.holds_numbers and (column.range or column.valid_range):
            low, high = column.range or (-np.inf, np.inf)
            numbers = samples.numbers(column.name)
            outside = int(np.sum((numbers < low) | (numbers > high) | column.invalid(numbers)))
        rows[column.name] = column.name in absent, samples.gaps(column.name).sum(), unseen, outside
    names = ["absent", "gaps", "unseen", "out_of_range"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="column"), names)


def _read(rule: Rule, table: Samples) -> Reading:
    reading = rule.inputs.read(table)
    for column in rule.inputs.columns:
        unseen = column.unseen(reading.samples)
        if unseen and len(unseen) == len(reading.samples.levels(column.name)[1]):
            expected = listing(column.levels or ("yes", "no"))
            raise InputError(
                f"The rule knows none of the values in column {column.name!r}: it holds "
                f"{listing(unseen)}, and the rule expects {expected}. "
                "Map them to the rule's with --rename FILE, or list them among its levels."
            )
    return reading


def _named(compare: Any) -> Mapping[str, Any]:
    if compare is None or isinstance(compare, Mapping):
        return {str(name): entry for name, entry in (compare or {}).items()}
    entries = compare if isinstance(compare, list | tuple) else [compare]
    return {f"rule {number}": entry for number, entry in enumerate(entries, 2)}
