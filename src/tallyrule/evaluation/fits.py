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
from tallyrule.estimators.base import RuleClassifier, recipe_of
from tallyrule.evaluation.baselines import baselines
from tallyrule.evaluation.cohorts import confounder_models
from tallyrule.evaluation.splits import (
    Splitter,
    codes_among,
    has_both,
    most_folds,
    shuffled,
    shuffled_within,
)
from tallyrule.evaluation.study import Study, learn, variant
from tallyrule.learning.adjustment import Confounders
from tallyrule.learning.data import Labelled
from tallyrule.learning.thresholds import UnmetFloors
from tallyrule.measures.discrimination import auc_of
from tallyrule.measures.predictions import Predictions
from tallyrule.rule.evidence import Training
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
    threshold: float
    answers: dict[str, Predictions]  # of the "rule" and of each baseline
    scores_by_size: list[np.ndarray]
    met_floors: bool
    training: Training


@dataclass(frozen=True, eq=False)
class Fold:
    """Learn from all rows but these, and answer for these."""

    repeat: int
    number: int
    rows: np.ndarray

    def __call__(self, study: Study) -> Outcome:
        train = study.rest(self.rows)
        y, positive = study.labels(study.positive[train]), study.positive[self.rows]
        with _as_worker(f"With fold {self.number} of repeat {self.repeat} held out"):
            X, X_test = study.parts(train, self.rows, y)
            adjust = study.confounders_of(train)
            rule, met_floors = _nearest_rule(study.model, X, y, study.groups(train), adjust)
            answers = {"rule": answers_of(rule, X_test, positive)}
            answers |= baselines(study, train, self.rows, rule)
            if adjust and adjust.adjusted:
                seen = answers_of(rule, X, study.positive[train])
                answers |= confounder_models(study, train, self.rows, seen, answers["rule"])
            by_size = list(_scores_by_size(study, X, y, X_test, adjust))
        assert rule.training
        return Outcome(rule.terms, rule.threshold, answers, by_size, met_floors, rule.training)


@dataclass(frozen=True)
class Shuffle:
    """The AUC of one round of cross-validation on shuffled labels."""

    number: int

    def __call__(self, study: Study) -> float:
        seed = study.seed_for(SHUFFLING, self.number)
        if study.cohorts is None:
            positive = shuffled(study.positive, study.group_codes, seed)
        else:
            positive = shuffled_within(study.cohorts, study.positive, study.group_codes, seed)
        folds = study.splitter.held_out(positive, study.seed_for(DEALING_SHUFFLED, self.number))
        with _as_worker("In the permutation test"):
            aucs = [
                auc_of(positive[rows], _scores(study, positive, study.rest(rows), rows))
                for rows in folds
                if has_both(positive[rows])
            ]
        return math.fsum(aucs) / len(aucs) if aucs else 0.5


@dataclass(frozen=True)
class Transfer:
    """The AUC in each cohort of a rule from this one. Its own is cross-validated."""

    cohort: int

    def __call__(self, study: Study) -> np.ndarray:
        cohorts, positive = study.cohorts, study.positive
        assert cohorts is not None
        own, aucs = np.flatnonzero(cohorts == self.cohort), np.full(cohorts.max() + 1, np.nan)
        # A cohort may be too small for a rule, or of one class. Its cells then stay empty.
        with _as_worker("In one cohort"), suppress(InputError):
            others = study.rest(own)
            scores = _scores(study, positive, own, others)
            for code in np.unique(cohorts[others]):
                there = cohorts[others] == code
                aucs[code] = auc_of(positive[others][there], scores[there])
            groups = codes_among(study.group_codes, own)
            if (n_folds := min(COHORT_FOLDS, most_folds(positive[own], groups))) > 1:
                seed = study.seed_for(DEALING_COHORT, self.cohort)
                folds = Splitter(n_folds, groups).held_out(positive[own], seed)
                within = [
                    auc_of(positive[own[f]], _scores(study, positive, np.delete(own, f), own[f]))
                    for f in folds
                    if has_both(positive[own[f]])
                ]
                aucs[self.cohort] = np.mean(within) if within else np.nan
        return aucs


def _scores(study: Study, positive: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Held-out scores for an AUC, which needs neither probabilities nor floors."""
    model = variant(study.model, calibration="train", **NO_FLOORS)
    y = study.labels(positive[train])
    X, X_test = study.parts(train, test, y)
    rule = learn(model, X, y, study.groups(train), study.confounders_of(train))
    return answers_of(rule, X_test, positive[test]).score


def folds_of(study: Study, repeats: int) -> list[Fold]:
    folds = []
    for repeat in range(1, repeats + 1):
        held_out = study.splitter.held_out(study.positive, study.seed_for(DEALING, repeat))
        folds += [Fold(repeat, number, rows) for number, rows in enumerate(held_out, 1)]
    return folds


def answers_of(rule: Rule, X: Any, positive: np.ndarray) -> Any:
    """Empty samples are scored too, since the baselines must answer for them."""
    return predictions_of(rule, rule.inputs.read(as_samples(X)), positive)


def _nearest_rule(model: RuleClassifier, *data: Any) -> tuple[Rule, bool]:
    """A fold's rule, and whether it meets the floors. One hard fold must not end the run."""
    with suppress(UnmetFloors):
        return learn(variant(model), *data), True
    if model.get_params()["min_specificity"] and model.get_params()["min_sensitivity"]:
        with suppress(UnmetFloors):
            return learn(variant(model, min_specificity=None), *data), False
    return learn(variant(model, **NO_FLOORS), *data), False


def _scores_by_size(
    study: Study, X: Any, y: np.ndarray, X_test: Any, adjust: Confounders | None
) -> Any:
    data = Labelled.checked(as_samples(X), y, positive=study.classes[1], confounders=adjust)
    return recipe_of(study.model).scores_by_size(data, as_samples(X_test), study.sizes)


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
