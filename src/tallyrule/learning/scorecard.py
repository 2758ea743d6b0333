"""Scorecards: a block for each of a few columns, in which a sample meets one line."""

from dataclasses import dataclass, replace
from typing import Any

from tallyrule.candidates.blocks import Blocks, blocks
from tallyrule.candidates.candidates import Candidates
from tallyrule.errors import InputError, check_whole
from tallyrule.learning.constraints import ColumnNames
from tallyrule.learning.data import Rows
from tallyrule.learning.form import Scope
from tallyrule.learning.items import ItemForm, ItemRecipe
from tallyrule.learning.task import Score, Task
from tallyrule.rule.kinds import MAX_POINTS
from tallyrule.rule.terms import total_of
from tallyrule.solver.limits import Limits
from tallyrule.solver.problem import Problem, Solution
from tallyrule.solver.scorecard.search import Scorecard, solve_scorecard

MAX_COLUMNS, MAX_BANDS = 40, 20


@dataclass(frozen=True, kw_only=True)
class BlockForm(ItemForm):
    """Its `max_terms`, and the groups in its constraints, count columns."""

    kind = "scorecard"

    max_bands: int = 5
    max_points: int = 10

    def __post_init__(self) -> None:
        check_whole("max_columns", self.max_terms, also=["auto"])
        check_whole("max_bands", self.max_bands, least=2)
        check_whole("max_points", self.max_points)
        for name, value, most in (
            ("max_columns", self.max_terms, MAX_COLUMNS),
            ("max_bands", self.max_bands, MAX_BANDS),
            ("max_points", self.max_points, MAX_POINTS),
        ):
            if value != "auto" and value > most:
                raise InputError(f"{name} can be at most {most}; got {value:,}.")
        super().__post_init__()

    def candidates(self, scope: Scope, part: Rows) -> Candidates:
        cuts = ColumnNames(part.samples.names).keyed("cuts", self.cuts)
        named = scope.constraints.named
        return blocks(part.samples, scope.types, part.y, part.weight, cuts, part.size, named)

    def limits(self, candidates: Candidates, size: int) -> Limits:
        return Limits.uniform(len(candidates.source), -1, 1, size)


@dataclass(frozen=True, kw_only=True)
class ScorecardRecipe(BlockForm, ItemRecipe):
    floors_move_terms = False

    max_terms: Any = 6

    def solve(self, task: Task, problem: Problem, final: bool) -> Solution:
        # Risk may rise at both ends of a number but not fall there, so the classes are not alike.
        if task.data.orientation < 0:
            limits = problem.limits
            limits = replace(limits, lower=-limits.upper, upper=-limits.lower)
            problem = replace(problem, y=-problem.y, limits=limits)
        return solve_scorecard(problem, self.max_bands, self.max_points, task.deadline)

    def scored(
        self, task: Task, candidates: Candidates, problem: Problem, found: Solution
    ) -> Score:
        assert isinstance(candidates, Blocks) and isinstance(found, Scorecard)
        order = candidates.strongest_first(found.points)
        terms = tuple(term for j in order for term in candidates.terms(j, found.points[j]))
        totals = total_of(terms, candidates.samples)[candidates.rows]
        distribution = task.distribution(terms, candidates, totals)
        return Score(task, candidates, problem, found, terms, distribution)
