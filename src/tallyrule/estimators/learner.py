"""The steps from a table to a Rule that signatures, checklists and point scores share."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from tallyrule.abundance import UNITS, Unit, detect_unit
from tallyrule.decimals import significant
from tallyrule.errors import InputError, check_choice, check_positive, check_whole, warn
from tallyrule.estimators.base import Labelled, RuleClassifier, seed_of
from tallyrule.estimators.constraints import ColumnNames, Constraints
from tallyrule.estimators.folds import held_out_weights
from tallyrule.estimators.scored import Scored
from tallyrule.estimators.thresholds import Aims
from tallyrule.rule.model import Kind, Rule
from tallyrule.rule.terms import Term, total_of
from tallyrule.rule.units import Abundances
from tallyrule.solver.api import check_jobs, class_factors
from tallyrule.solver.limits import Limits
from tallyrule.solver.problem import Problem, Solution, sample_size
from tallyrule.solver.runtime import Deadline, threads
from tallyrule.terms.candidates import Candidates

# Extra weights on one class, tried when a floor on sensitivity or specificity is in the way.
TILTS = (2, 4, 8, 16, 64)


@dataclass(frozen=True, eq=False)
class Task:
    """Everything that is settled before learning starts."""

    data: Labelled
    propose: Callable[[Labelled], Candidates]
    abundances: Abundances | None
    constraints: Constraints
    class_weights: np.ndarray
    aims: Aims
    deadline: Deadline


@dataclass(frozen=True, eq=False)
class Draft:
    """Terms that have no threshold or probabilities yet."""

    problem: Problem
    solution: Solution
    terms: tuple[Term, ...]
    scored: Scored


class RuleLearner(RuleClassifier, ABC):
    """The base of the three table classifiers.

    Parameters
    ----------
    positive : the class that the card speaks of; by default `classes_[1]`
    require, exclude : columns that the rule must use, or must not
    signs : `{column: +1}` if higher values may only count toward the positive class; -1 for against
    at_most : groups of columns. `["a", "b"]` allows one term on them; `(2, ["a", "b", "c"])` two.
    min_sensitivity, min_specificity : floors that the rule must reach on the training samples
    class_weight : None, "balanced", or a dict from class to weight. It moves the terms and the
        threshold; probabilities stay those of the samples as they are.
    calibration : fit probabilities on the "train" scores, or by "cv" on held-out folds. "auto"
        takes folds when the samples are few for the number of candidate terms.
    unit : of an abundance table: "counts", "fraction", "percent" or, for any other scale,
        "abundance". None says that it is not one; "auto" tells from the values.
    time_limit : seconds after which searches stop and keep their best
    random_state : seeds the inner folds and any randomized rounding
    n_jobs : threads for large problems; the result does not depend on it

    Attributes
    ----------
    rule_ : the `Rule`
    max_terms_ : the limit on terms that was used
    risk_, lower_bound_, optimal_, margin_ : the terms' training risk, a floor under that of any
        allowed rule, whether the two are proven to meet, and the hinge loss's margin
    """

    _kind: ClassVar[Kind]
    _sizes: ClassVar[tuple[int, ...]]  # what max_terms="auto" chooses from

    max_terms: Any
    positive: Any
    require: Any
    exclude: Any
    signs: Any
    at_most: Any
    min_sensitivity: float | None
    min_specificity: float | None
    class_weight: Any
    calibration: str
    unit: Any
    time_limit: float | None
    random_state: Any
    n_jobs: int | None

    @abstractmethod
    def _prepare(
        self, data: Labelled, names: list[str]
    ) -> tuple[Labelled, Callable[[Labelled], Candidates], Abundances | None]:
        """Check this kind's settings, and say how any part of the data gives candidates."""

    @abstractmethod
    def _limits(self, candidates: Candidates, size: int) -> Limits: ...

    @abstractmethod
    def _solve(self, problem: Problem, deadline: Deadline, final: bool) -> Solution:
        """`final` is False in the inner folds, where nothing needs proving."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Learn `rule_`. Samples with the same `groups` value stay together in the inner folds."""
        task = self._task(X, y, sample_weight, groups)
        with threads(self.n_jobs):
            candidates = task.propose(task.data)
            size = (
                self._chosen_size(task, candidates) if self.max_terms == "auto" else self.max_terms
            )
            draft, task = self._within_floors(task, candidates, size)
            held_out = None
            if draft.terms and self._needs_folds(candidates, len(draft.terms)):
                held_out = self._held_out(task, candidates, size)
            rule = self._finished(task, candidates, draft, held_out)
        task.constraints.verify(rule.terms, size)
        self.max_terms_ = int(size)
        self._adopt(rule)
        return self

    def _scores_by_size(self, X: Any, y: Any, X_test: Any, sizes: Sequence[int]) -> np.ndarray:
        """Sizes × test samples: the scores of a rule of each size, all from one set of candidates."""
        task = self._task(X, y, None, None)
        samples = self._new_samples(X_test)
        with threads(self.n_jobs):
            drafts = self._drafts(task, task.data, sizes)
        scores = np.zeros((len(sizes), len(samples)))
        for row, draft in zip(scores, drafts, strict=True):
            if draft and draft.terms:
                columns = list(dict.fromkeys(term.column for term in draft.terms))
                ready = task.abundances.as_trained(samples, columns) if task.abundances else samples
                row += total_of(draft.terms, ready)
        return scores

    def _task(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Task:
        check_whole("max_terms", self.max_terms, also=["auto"])
        check_choice("calibration", self.calibration, ["auto", "cv", "train"])
        check_choice("unit", self.unit, ["auto", None, *UNITS])
        check_positive("time_limit", self.time_limit, also=[None])
        check_jobs(self.n_jobs)
        seed_of(self.random_state)
        deadline = Deadline(self.time_limit)
        data = self._labelled(X, y, sample_weight, groups, self.positive)
        constraints = Constraints.checked(
            ColumnNames(self._names), self.require, self.exclude, self.signs, self.at_most
        )
        excluded = set(constraints.excluded)
        if not (names := [name for name in self._names if name not in excluded]):
            raise InputError("No usable column: every one is excluded.")
        weights = class_factors(self.class_weight, self.classes_.tolist(), data.y, data.weight)
        odds = float(weights[1] / weights[0]) ** self._orientation
        aims = Aims(odds, self.min_sensitivity, self.min_specificity)
        return Task(*self._prepare(data, names), constraints, weights, aims, deadline)

    def _abundances(self, X: Any, names: list[str], assume: bool = False) -> Abundances | None:
        """What the rule should remember of `X`, if it holds abundances or we `assume` so."""
        unit: Unit | None = self.unit
        if self.unit == "auto":
            unit = detect_unit(X, known_abundances=assume)
        if assume:
            unit = unit or "abundance"
        if unit is None:
            return None
        totals = np.ravel(X.sum(axis=1, dtype=np.float64))
        typical = significant(np.median(totals[totals > 0]), 3) if (totals > 0).any() else 1.0
        return Abundances(unit, False, typical, tuple(sorted(names)))

    def _draft(self, task: Task, candidates: Candidates, size: int, final: bool) -> Draft:
        limits = self._limits(candidates, size)
        limits = task.constraints.imposed(limits, candidates, self._orientation)
        problem = Problem(candidates.matrix, candidates.y, candidates.weight, limits)
        if self._kind != "points" and self.class_weight is None:
            problem = problem.with_classes_evened()
        problem = problem.with_class_weights(task.class_weights)
        return self._drafted(candidates, problem, self._solve(problem, task.deadline, final))

    def _drafted(self, candidates: Candidates, problem: Problem, solution: Solution) -> Draft:
        points = solution.coef * self._orientation
        scores = candidates.scores(points)
        if self._kind == "checklist" and self._orientation < 0:
            # Its columns are the items' negations, so each item is true where its column is 0.
            points, scores = -points, scores - points.sum()
        used = np.flatnonzero(points)
        terms = [candidates.term(j, int(points[j])) for j in used]
        terms.sort(key=lambda term: (-term.points, term.column, term.describe("")))
        scored = Scored.of(scores, candidates.y == self._orientation, candidates.weight)
        return Draft(problem, solution, tuple(terms), scored)

    def _drafts(self, task: Task, data: Labelled, sizes: Sequence[int]) -> list[Draft | None]:
        """A draft of each size on part of the data; None where that part allows no such rule."""
        drafts: list[Draft | None] = [None] * len(sizes)
        try:
            candidates = task.propose(data)
            for index, size in reversed(list(enumerate(sizes))):
                drafts[index] = self._draft(task, candidates, size, final=False)
        except InputError:
            pass
        return drafts

    def _n_items(self, draft: Draft) -> int | None:
        return len(draft.terms) if self._kind == "checklist" else None

    def _within_floors(self, task: Task, candidates: Candidates, size: int) -> tuple[Draft, Task]:
        """The draft with the fewest errors that meets the floors, and the task that gave it."""
        aims, first = task.aims, self._draft(task, candidates, size, final=True)
        if not (aims.min_sensitivity or aims.min_specificity):
            return first, task
        if aims.permitted(first.scored, self._n_items(first))[aims.costs(first.scored).argmin()]:
            return first, task

        def cost(option: tuple[Draft, Task]) -> float:
            draft = option[0]
            permitted = aims.permitted(draft.scored, self._n_items(draft))
            return float(aims.costs(draft.scored)[permitted].min(initial=np.inf).round(9))

        options = [(first, task)]
        for floor, label in ((aims.min_sensitivity, 1), (aims.min_specificity, -1)):
            for tilt in TILTS if floor else ():
                extra = np.array([1, tilt])[:: label * self._orientation]
                tilted = replace(task, class_weights=task.class_weights * extra)
                options.append((self._draft(tilted, candidates, size, final=True), tilted))
        if math.isinf(cost(best := min(options, key=cost))):
            raise aims.shortfall(first.scored, self._n_items(first), size)
        return best

    def _needs_folds(self, candidates: Candidates, n_terms: int) -> bool:
        """Whether choosing among so many candidates has made the training scores too optimistic."""
        if self.calibration != "auto":
            return self.calibration == "cv"
        rarer = np.bincount(candidates.y > 0, candidates.weight).min() / candidates.weight.sum()
        needed = 5 * n_terms * math.log(2 * len(candidates.source))
        return bool(rarer * sample_size(candidates.weight) < needed)

    def _fold_scores(
        self, task: Task, candidates: Candidates, sizes: Sequence[int]
    ) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each inner fold: sizes × held-out scores, which are positive, and their weights.

        Scores are standardised on the fold's training part, so that folds can be pooled.
        """
        data, folds = task.data, []
        for weight in held_out_weights(data, candidates.row_keys(), seed_of(self.random_state)):
            test = data.reweighted(weight)
            scores = np.zeros((len(sizes), len(test.y)))
            with warnings.catch_warnings(action="ignore"):
                drafts = self._drafts(task, data.reweighted(data.weight - weight), sizes)
                for row, draft in zip(scores, drafts, strict=True):
                    if draft:
                        row += total_of(draft.terms, test.samples) - draft.scored.mean
                        row /= draft.scored.spread
            folds.append((scores, test.y == self._orientation, test.weight))
        return folds

    def _held_out(self, task: Task, candidates: Candidates, size: int) -> Scored | None:
        if folds := self._fold_scores(task, candidates, [size]):
            scores, positive, weight = (np.hstack(parts) for parts in zip(*folds, strict=True))
            return Scored.of(scores[0], positive, weight)
        warn("Too few samples for held-out folds: the probabilities come from the training fit.")
        return None

    def _chosen_size(self, task: Task, candidates: Candidates) -> int:
        """The smallest size whose held-out AUC is within one standard error of the best."""
        least = max(len(task.constraints.required), 1)
        sizes = [size for size in self._sizes if size >= least] or [least]
        aucs = np.array(
            [
                [Scored.of(row, positive, weight).auc for row in scores]
                for scores, positive, weight in self._fold_scores(task, candidates, sizes)
                if positive.any() and not positive.all()
            ]
        )
        if len(aucs) < 2:
            raise InputError("There are too few samples to choose max_terms. Give a number.")
        means = aucs.mean(axis=0)
        error = aucs[:, means.argmax()].std(ddof=1) / math.sqrt(len(aucs))
        return sizes[int(np.argmax(means >= means.max() - error - 1e-12))]

    def _finished(
        self, task: Task, candidates: Candidates, draft: Draft, held_out: Scored | None
    ) -> Rule:
        whole = self._kind != "signature"
        calibration = draft.scored.calibration(held_out and held_out.slope())
        # With no terms every score is 0, and the threshold only says which class that means.
        threshold = task.aims.threshold(
            draft.scored, calibration, whole or not draft.terms, self._n_items(draft)
        )
        return Rule(
            self._kind,
            *self._class_names(),
            draft.terms,
            threshold,
            calibration,
            draft.scored.training(threshold, draft.solution, whole, held_out and held_out.auc),
            task.abundances,
        )
