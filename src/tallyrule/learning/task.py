"""A recipe applied to one table, and the step from candidates to a score."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from tallyrule.candidates.candidates import Candidates
from tallyrule.errors import InputError
from tallyrule.learning.data import Labelled
from tallyrule.learning.distribution import Distribution
from tallyrule.learning.form import Scope
from tallyrule.learning.thresholds import Criterion
from tallyrule.rule.terms import Notation, Term, total_of
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.problem import Problem, Solution, sample_size
from tallyrule.solver.runtime import Deadline

if TYPE_CHECKING:
    from tallyrule.learning.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Task(Scope[Labelled]):
    """A recipe, with its settings checked against the table that it learns from."""

    recipe: "Recipe"
    criterion: Criterion
    even_classes: bool
    class_weights: np.ndarray
    seed: int
    deadline: Deadline
    # The samples as they are, where the candidates' weights are overlap weights.
    unadjusted: Labelled | None = None
    # How many samples the candidates stand for, which the weights of merged rows need not tell.
    effective_size: float | None = None

    def on(self, part: Labelled) -> "tuple[Task, Candidates]":
        """The candidates from part of the data, and the task that makes scores of them."""
        adjusted = part.adjusted()
        found = self.recipe.candidates(self, adjusted)
        if (confounders := part.confounders) is None:
            return replace(self, effective_size=sample_size(part.weight)), found
        keyed = replace(found, row_keys=lambda: found.row_keys() + confounders.row_keys())
        return replace(self, unadjusted=part, effective_size=adjusted.size), keyed

    def score(self, candidates: Candidates, size: int, final: bool) -> "Score":
        limits = self.recipe.limits(candidates, size)
        limits = self.constraints.imposed(limits, candidates, self.data.orientation)
        problem = Problem(candidates.matrix, candidates.y, candidates.weight, limits)
        problem = replace(problem, n_samples=self.effective_size)
        if self.even_classes:
            problem = problem.with_classes_evened()
        problem = problem.with_class_weights(self.class_weights)
        found = self.recipe.solve(self, problem, final)
        return self.recipe.scored(self, candidates, problem, found)

    def scores(self, part: Labelled, sizes: Sequence[int]) -> "list[Score | None]":
        """A score of each of the rising `sizes`, from one set of candidates on part of the data.

        None stands where that part allows no such rule, as when a required column is constant.
        """
        scores: list[Score | None] = [None] * len(sizes)
        with suppress(InputError):
            task, candidates = self.on(part)
            for index in reversed(range(len(sizes))):
                scores[index] = task.score(candidates, sizes[index], final=False)
        return scores

    def distribution(
        self, terms: Sequence[Term], candidates: Candidates, totals: np.ndarray
    ) -> Distribution:
        """Of the terms' training totals, given those in the candidates' rows."""
        orientation = self.data.orientation
        if rows := self.unadjusted:
            totals = total_of(terms, rows.samples)
            return Distribution.of(totals, rows.y == orientation, rows.weight)
        positive = candidates.y == orientation
        return Distribution.of(totals, positive, candidates.weight, self.effective_size)


@dataclass(frozen=True, eq=False)
class Score:
    """Terms that have no threshold or probabilities yet, and where they came from."""

    task: Task
    candidates: Candidates
    problem: Problem
    solution: Solution
    terms: tuple[Term, ...]
    distribution: Distribution  # of the training totals

    @classmethod
    def of(cls, task: Task, candidates: Candidates, problem: Problem, found: Solution) -> "Score":
        """The one place where a solution is turned toward the positive class."""
        orientation = task.data.orientation
        points = found.coef * orientation
        totals = candidates.scores(points)
        if task.recipe.style.ticked and orientation < 0:
            # The columns are the items' negations, so each item is true where its column is 0.
            points, totals = -points, totals - points.sum()
        terms = [candidates.term(j, int(points[j])) for j in np.flatnonzero(points).tolist()]
        terms.sort(key=lambda term: (-term.points, term.columns, term.describe(Notation())))
        distribution = task.distribution(terms, candidates, totals)
        return cls(task, candidates, problem, found, tuple(terms), distribution)

    @property
    def n_items(self) -> int | None:
        """The length of a checklist, whose threshold must lie from 1 to this."""
        return len(self.terms) if self.task.recipe.style.ticked else None

    def with_items(self, coef: np.ndarray) -> "Score":
        """A checklist with other items, and the hinge risk that they have."""
        assert self.solution.margin
        fit = HingeFit.of(self.problem, self.solution.margin, coef)
        solution = replace(self.solution, coef=coef, intercept=fit.intercept, risk=fit.risk)
        return Score.of(self.task, self.candidates, self.problem, solution)
