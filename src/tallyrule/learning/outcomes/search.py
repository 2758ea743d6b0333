"""From part of the data to terms and their points, for a scorecard or a signature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tallyrule.candidates.blocks import Blocks
from tallyrule.candidates.candidates import Candidates
from tallyrule.learning.form import Form, Scope
from tallyrule.learning.outcomes.data import Observed, leanings
from tallyrule.learning.scorecard import BlockForm
from tallyrule.links import Link
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import Notation, Term, total_of
from tallyrule.solver.problem import Problem
from tallyrule.solver.runtime import Deadline
from tallyrule.solver.scorecard.search import scorecard_points
from tallyrule.solver.sums.boosting import boosted
from tallyrule.solver.sums.search import whole_points


class Sums(NamedTuple):
    """Terms that have no outcome yet."""

    terms: tuple[Term, ...]
    points: np.ndarray | None  # terms × classes, if each of several classes has a total

    @classmethod
    def of(cls, rows: Sequence[tuple[Any, np.ndarray]], n_totals: int) -> "Sums":
        """From terms, each with its points in every total."""
        if n_totals == 1:
            return cls(tuple(replace(term, points=int(row[0])) for term, row in rows), None)
        points = np.array([row for _, row in rows], dtype=int).reshape(-1, n_totals)
        return cls(tuple(replace(term, points=1) for term, _ in rows), points)

    def totals(self, samples: Samples) -> np.ndarray:
        if self.points is None:
            return total_of(self.terms, samples)
        values = np.array([term.values(samples) for term in self.terms], dtype=float)
        return values.reshape(-1, len(samples)).T @ self.points


@dataclass(frozen=True, eq=False)
class Search:
    """Sums of every size share the candidates and, for a signature, the reference models."""

    form: Form
    scope: Scope[Observed]
    part: Observed
    most_points: int
    may_peak: bool
    seed: int
    deadline: Deadline

    @cached_property
    def candidates(self) -> Candidates:
        return self.form.candidates(self.scope, self.part)

    def sums(self, size: int) -> Sums:
        link, base = self._merged
        link.check()
        problem, likelihoods = self._problem(size), link.likelihoods
        if isinstance(self.form, BlockForm):
            shape = self.form.max_bands, self.most_points
            found = scorecard_points(
                problem, likelihoods, *shape, self.deadline, base, self.may_peak
            )
            return Sums.of(_lines(self.candidates, found), len(likelihoods))
        points = whole_points(problem, likelihoods, self._references, base, self.deadline)
        return Sums.of(_measures(self.candidates, points), len(likelihoods))

    @cached_property
    def _merged(self) -> tuple[Link, np.ndarray]:
        weight = self.candidates.weight
        return self.part.merged(self.candidates.y, weight * self.part.counts.sum() / weight.sum())

    def _problem(self, size: int) -> Problem:
        candidates, link = self.candidates, self._merged[0]
        times = np.maximum(self.most_points // candidates.points, 1)
        limits = self.form.limits(candidates, size)
        if not isinstance(self.form, BlockForm):
            limits = replace(limits, lower=-times, upper=times)
        limits = self.scope.constraints.imposed(limits, candidates, orientation=1)
        size_of_sample = float(link.counts.sum())
        return Problem(candidates.matrix, leanings(link), link.counts, limits, True, size_of_sample)

    @cached_property
    def _references(self) -> np.ndarray:
        (link, base), problem = self._merged, self._problem(self.form.style.max_terms)
        fits = [boosted(problem, each, base, self.seed, self.deadline) for each in link.likelihoods]
        return np.column_stack(fits)


def _lines(blocks: Candidates, points: dict[int, np.ndarray]) -> list[tuple[Term, np.ndarray]]:
    """A line for each run of bins with the same points in every total."""
    assert isinstance(blocks, Blocks)
    lines = []
    for column in blocks.strongest_first(points):
        by_bin = points[column].reshape(len(points[column]), -1)
        # The row of zeros sorts first, and so gets the number that makes no line.
        rows, numbers = np.unique([0 * by_bin[0], *by_bin], axis=0, return_inverse=True)
        lines += [(term, rows[term.points]) for term in blocks.terms(column, numbers[1:].ravel())]
    return lines


def _measures(candidates: Candidates, points: np.ndarray) -> list[tuple[Term, np.ndarray]]:
    terms = {j: candidates.term(j, 1) for j in np.flatnonzero(points.any(axis=1)).tolist()}
    rows = [(term, term.points * points[j]) for j, term in terms.items()]
    return sorted(rows, key=lambda pair: ((-pair[1]).tolist(), pair[0].describe(Notation())))
