"""The pieces of work that an evaluation hands out: a fold, or a run on shuffled labels."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from tallyrule.errors import InputError, silenced
from tallyrule.estimators.base import RuleEstimator, recipe_of
from tallyrule.evaluation.baselines import baselines
from tallyrule.evaluation.cohorts import confounder_models
from tallyrule.evaluation.splits import (
    Splitter,
    codes_among,
    is_informative,
    most_folds,
    shuffled,
    shuffled_within,
)
from tallyrule.evaluation.study import Study, learn, variant
from tallyrule.learning.thresholds import UnmetFloors
from tallyrule.measures.scored import Scored
from tallyrule.measures.summary import lead_of
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import as_samples
from tallyrule.rule.terms import Term
from tallyrule.validation.cohort import predictions_of

# What a seed is for.
DEALING, SHUFFLING, DEALING_SHUFFLED, DEALING_COHORT = range(4)
COHORT_FOLDS = 5
NO_FLOORS = dict.fromkeys(["min_sensitivity", "min_specificity", "floor_confidence"])


@dataclass(frozen=True, eq=False)
class Outcome:
    terms: tuple[Term, ...]
    meaning: Any  # the rule's outcome
    answers: dict[str, Scored]  # of the "rule" and of each baseline
    scores_by_size: list[np.ndarray]
    met_floors: bool
    apparent: Any  # how the rule did on its own samples


@dataclass(frozen=True, eq=False)
class Fold:
    """Learn from all rows but these, and answer for these."""

    repeat: int
    number: int
    rows: np.ndarray

    def __call__(self, study: Study) -> Outcome:
        train, target = study.rest(self.rows), study.target
        seen, new = study.truth.take(train), study.truth.take(self.rows)
        y, model = target.labels(seen), variant(study.model, **target.settings(seen))
        with _as_worker(f"With fold {self.number} of repeat {self.repeat} held out"):
            X, X_test = study.parts(train, self.rows, y)
            adjust = study.confounders_of(train)
            rule, met_floors = _nearest_rule(model, X, y, study.groups(train), adjust)
            answers = {"rule": answers_of(rule, X_test, new, target.rule)}
            answers |= baselines(study, train, self.rows, rule)
            if adjust and adjust.adjusted:
                both = answers_of(rule, X, seen, target.rule), answers["rule"]
                answers |= confounder_models(study, train, self.rows, rule, *both)
            data = target.data(model, as_samples(X), y, adjust)
            by_size = list(recipe_of(model).scores_by_size(data, as_samples(X_test), study.sizes))
        return Outcome(
            rule.terms, rule.outcome, answers, by_size, met_floors, target.apparent(rule)
        )


@dataclass(frozen=True)
class Shuffle:
    """The leading measure, such as the AUC, of one round of cross-validation on shuffled labels."""

    number: int

    def __call__(self, study: Study) -> float:
        seed = study.seed_for(SHUFFLING, self.number)
        if study.cohorts is None:
            truth = shuffled(study.truth, study.group_codes, seed)
        else:
            truth = shuffled_within(study.cohorts, study.truth, study.group_codes, seed)
        folds = study.splitter.held_out(truth, study.seed_for(DEALING_SHUFFLED, self.number))
        with _as_worker("In the permutation test"):
            return _mean_lead(study, truth, [(study.rest(rows), rows) for rows in folds])


@dataclass(frozen=True)
class Transfer:
    """The leading measure in each cohort of a rule from this one. Its own is cross-validated."""

    cohort: int

    def __call__(self, study: Study) -> np.ndarray:
        cohorts, truth = study.cohorts, study.truth
        assert cohorts is not None
        own, leads = np.flatnonzero(cohorts == self.cohort), np.full(cohorts.max() + 1, np.nan)
        # A cohort may be too small for a rule, or of one class. Its cells then stay empty.
        with _as_worker("In one cohort"), suppress(InputError):
            others = study.rest(own)
            answers = _ranked(study, truth, own, others)
            for code in np.unique(cohorts[others]):
                leads[code] = lead_of(answers.take(cohorts[others] == code))
            groups = codes_among(study.group_codes, own)
            if (n_folds := min(COHORT_FOLDS, most_folds(truth.take(own), groups))) > 1:
                seed = study.seed_for(DEALING_COHORT, self.cohort)
                folds = Splitter(n_folds, groups).held_out(truth.take(own), seed)
                splits = [(np.delete(own, rows), own[rows]) for rows in folds]
                leads[self.cohort] = _mean_lead(study, truth, splits)
        return leads


def _mean_lead(study: Study, truth: Any, splits: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """Over the training and test rows that give one. It is NaN if none do."""
    usable = (split for split in splits if is_informative(truth.take(split[1])))
    leads = [lead_of(_ranked(study, truth, *split)) for split in usable]
    leads = [lead for lead in leads if not math.isnan(lead)]
    return math.fsum(leads) / len(leads) if leads else math.nan


def _ranked(study: Study, truth: Any, train: np.ndarray, test: np.ndarray) -> Scored:
    """Held-out scores for the leading measure, which needs neither calibration nor floors."""
    seen, target = truth.take(train), study.target
    model = variant(study.model, calibration="train", **NO_FLOORS, **target.settings(seen))
    y = target.labels(seen)
    X, X_test = study.parts(train, test, y)
    rule = learn(model, X, y, study.groups(train), study.confounders_of(train))
    return answers_of(rule, X_test, truth.take(test), target.rule)


def folds_of(study: Study, repeats: int) -> list[Fold]:
    folds = []
    for repeat in range(1, repeats + 1):
        held_out = study.splitter.held_out(study.truth, study.seed_for(DEALING, repeat))
        folds += [Fold(repeat, number, rows) for number, rows in enumerate(held_out, 1)]
    return folds


def answers_of(rule: Rule, X: Any, truth: Any, like: Rule | None = None) -> Scored:
    """Empty samples are scored too, since the baselines must answer for them."""
    answers = predictions_of(rule, rule.inputs.read(as_samples(X)), truth, like)
    return answers.at(getattr((like or rule).outcome, "horizons", ()))


def _nearest_rule(model: RuleEstimator, *data: Any) -> tuple[Rule, bool]:
    """A fold's rule, and whether it meets the floors. One hard fold must not end the run."""
    with suppress(UnmetFloors):
        return learn(variant(model), *data), True
    if model.get_params()["min_specificity"] and model.get_params()["min_sensitivity"]:
        with suppress(UnmetFloors):
            return learn(variant(model, min_specificity=None), *data), False
    return learn(variant(model, **NO_FLOORS), *data), False


@contextmanager
def _as_worker(place: str) -> Iterator[None]:
    """Use one thread, so that sums come out alike everywhere, and say where an error arose.

    Warnings are dropped: those about the data come from the fit on all samples too, and the
    others, such as of a category that a fold has not seen, are part of being held out.
    """
    with _thread_pools().limit(limits=1), silenced():
        try:
            yield
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


_thread_pools = cache(ThreadpoolController)
