"""What signatures and checklists share: the paper's route of relaxing and rounding."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from tallyrule.errors import check_choice, check_positive
from tallyrule.learning.recipe import Recipe
from tallyrule.learning.task import Task
from tallyrule.solver.limits import Limits
from tallyrule.solver.pipeline import METHODS, Method, Settings, solve
from tallyrule.solver.problem import Problem, Solution


@dataclass(frozen=True, kw_only=True)
class HingeRecipe(Recipe):
    evens_classes = True
    prefers_short: ClassVar[bool] = False

    margin: float | Literal["auto"] = "auto"
    method: Method = "greedy"

    def widest_margin(self, limits: Limits) -> float | None:
        """Where the search for a margin starts. None leaves that to the data."""
        return None

    def solve(self, task: Task, problem: Problem, final: bool) -> Solution:
        check_choice("method", self.method, METHODS)
        check_positive("margin", self.margin, also=["auto"])
        settings = Settings(
            margin=None if self.margin == "auto" else float(self.margin),
            widest=self.widest_margin(problem.limits),
            method=self.method,
            shorten=self.prefers_short,
            smooth=self.style.ticked,
            seed=task.seed,
            deadline=task.deadline,
        )
        return solve(problem, settings if final else settings.for_drafts())
