"""Point scores: a few items with whole points, under the logistic loss."""

from dataclasses import dataclass, replace
from typing import Any

from tallyrule.candidates.candidates import Candidates
from tallyrule.errors import InputError, check_whole
from tallyrule.learning.calls import best_calls
from tallyrule.learning.items import ItemRecipe, column_quotas
from tallyrule.learning.task import Task
from tallyrule.rule.kinds import MAX_POINTS
from tallyrule.solver.limits import Limits, Trends
from tallyrule.solver.points import solve_points
from tallyrule.solver.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class PointsRecipe(ItemRecipe):
    kind = "points"
    most_deals = 10  # its fits are quick, and its many totals put a threshold in doubt

    max_points: int = 5
    max_terms: Any = 5

    def limits(self, candidates: Candidates, size: int) -> Limits:
        check_whole("max_points", self.max_points)
        if self.max_points > MAX_POINTS:
            raise InputError(f"max_points can be at most {MAX_POINTS}; got {self.max_points}.")
        return replace(
            Limits.uniform(len(candidates.source), -self.max_points, self.max_points, size),
            # Neither two cuts of a number nor two sets of levels can then cancel each other.
            quotas=column_quotas(candidates, 1, unordered_only=True),
            trends=Trends(candidates.source, candidates.direction),
        )

    def solve(self, task: Task, problem: Problem, final: bool) -> Solution:
        found = solve_points(problem, task.deadline)
        if task.criterion.aims and self.floors_move_terms:
            return best_calls(task, problem, found, final, exact=False)
        return found
