"""A consensus: many quick signatures vote, and their votes are distilled into one card."""

import math
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tallyrule.candidates.candidates import Candidates
from tallyrule.errors import InputError, check_whole
from tallyrule.learning.distribution import Distribution
from tallyrule.learning.recipe import Recipe
from tallyrule.learning.signature import MeasureForm
from tallyrule.learning.task import Score, Task
from tallyrule.rule.evidence import Evidence, Support
from tallyrule.rule.kinds import MAX_POINTS
from tallyrule.rule.model import Rule
from tallyrule.solver.distilling import at_own_margin, distilled, every_vote
from tallyrule.solver.limits import Limits
from tallyrule.solver.problem import Problem, Solution
from tallyrule.solver.voting import Votes, vote


@dataclass(frozen=True, eq=False)
class Voted(Solution):
    votes: Votes


@dataclass(frozen=True, kw_only=True)
class ConsensusRecipe(MeasureForm, Recipe):
    evens_classes = True
    named_sizes = ("auto", None)

    members: int = 40
    max_terms: Any = 10
    max_points: int = 3
    clades: Any = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("members", self.members)
        if self.balanced and self.max_terms is None:
            raise InputError("Votes need not balance, so a balanced consensus needs max_terms.")

    def limits(self, candidates: Candidates, size: int) -> Limits:
        # Even where every vote is kept, the size curve asks for cards of the usual sizes.
        keeps_all = self.max_terms is None and size not in self.sizes
        most_points = MAX_POINTS if keeps_all else self.most_points
        times = np.maximum(most_points // candidates.points, 1)
        limits = super().limits(candidates, size)
        return replace(limits, lower=-times, upper=times, max_terms=None if keeps_all else size)

    def solve(self, task: Task, problem: Problem, final: bool) -> Solution:
        votes = self._votes(task, problem)
        merge = every_vote if problem.limits.max_terms is None else distilled
        fit = at_own_margin(problem, merge(problem, votes.net))
        # Nothing was relaxed, so the only known floor under the risk is zero.
        return Voted(fit.coef, fit.central_intercept(), fit.risk, 0.0, fit.margin, votes)

    def finish(self, score: Score, held_out: Distribution | None) -> Rule:
        rule, solution = super().finish(_in_lowest_terms(score), held_out), score.solution
        assert rule.training and isinstance(solution, Voted)
        offered, plus, minus, _ = solution.votes
        chosen = np.where(solution.coef > 0, plus, minus)
        support = sorted(
            Support.of(score.candidates.term(j, 1), int(chosen[j]), int(offered[j]))
            for j in np.flatnonzero(solution.coef).tolist()
        )
        return replace(rule, evidence=Evidence(replace(rule.training, support=tuple(support))))

    def _votes(self, task: Task, problem: Problem) -> Votes:
        """Rules of every size are distilled from one vote. Other weights call for a new one."""
        held = _VOTES.setdefault(problem.matrix, {})
        if (key := problem.weight.tobytes()) not in held:
            held[key] = vote(problem, self.members, task.seed, task.deadline)
        return held[key]


def _in_lowest_terms(score: Score) -> Score:
    """Evened points can all be 2, where 1 would say the same."""
    factor = math.gcd(*(term.points for term in score.terms)) or 1
    terms: tuple[Any, ...] = score.terms  # each type of term is a dataclass, but their base is none
    assert score.solution.margin
    return replace(
        score,
        terms=tuple(replace(term, points=term.points // factor) for term in terms),
        distribution=replace(score.distribution, scores=score.distribution.scores / factor),
        solution=replace(score.solution, margin=score.solution.margin / factor),
    )


# The votes on each set of candidates, for as long as those are in use.
_VOTES: WeakKeyDictionary[object, dict[bytes, Votes]] = WeakKeyDictionary()
