"""Checklists: positive if at least M of these N items are true."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tallyrule.candidates.candidates import Candidates
from tallyrule.errors import InputError, check_whole, counted
from tallyrule.learning.calls import best_calls
from tallyrule.learning.distribution import Distribution
from tallyrule.learning.hinge import HingeRecipe
from tallyrule.learning.items import ItemRecipe, column_quotas
from tallyrule.learning.task import Score, Task
from tallyrule.learning.thresholds import Criterion
from tallyrule.rule.model import Rule
from tallyrule.solver.limits import Limits, Quota
from tallyrule.solver.losses.logistic import LogisticFit
from tallyrule.solver.problem import Problem, Solution
from tallyrule.solver.smoothing import without_idle_term

# The widest margin, in items, per square root of their number. The total of N loosely related
# items has about that standard deviation.
WIDE = 0.8


@dataclass(frozen=True, kw_only=True)
class ChecklistRecipe(ItemRecipe, HingeRecipe):
    kind = "checklist"

    threshold: int | None = None
    items_per_column: int = 1
    max_terms: Any = 8

    def criterion(self, cost_ratio: float) -> Criterion:
        check_whole("threshold", self.threshold, also=[None])
        if self.threshold and self.risk_threshold:
            raise InputError("Give threshold or risk_threshold, but not both.")
        return replace(super().criterion(cost_ratio), fixed=self.threshold)

    def limits(self, candidates: Candidates, size: int) -> Limits:
        check_whole("items_per_column", self.items_per_column)
        quotas = column_quotas(candidates, self.items_per_column, unordered_only=False)
        if self.threshold:
            most = min(size, np.bincount(candidates.source).clip(0, self.items_per_column).sum())
            if self.threshold > most:
                raise InputError(
                    f"The threshold is {self.threshold}, but the checklist can have only "
                    f"{counted(most, 'item')}. Lower it, or allow more items."
                )
            quotas += (Quota(np.arange(len(candidates.source)), self.threshold, size),)
        return replace(Limits.uniform(len(candidates.source), 0, 1, size), quotas=quotas)

    def widest_margin(self, limits: Limits) -> float:
        return WIDE * math.sqrt(limits.room)

    def solve(self, task: Task, problem: Problem, final: bool) -> Solution:
        if task.criterion.aims and self.floors_move_terms:
            start = super().solve(task, problem, final=False)
            return best_calls(task, problem, start, final, exact=self.method == "exact")
        return super().solve(task, problem, final)

    def finish(self, score: Score, held_out: Distribution | None) -> Rule:
        """Strike out, one by one, items that decide no sample's class and add nothing on risk."""
        rule = super().finish(score, held_out)
        if score.task.criterion.aims or self.risk_threshold or rule.outcome.groups:
            return rule
        problem, coef, rising = score.problem, score.solution.coef, score.task.data.orientation > 0
        assert rule.calibration
        overruled = score.task.criterion.overrules(rule.calibration, len(rule.terms))
        if rule.terms and overruled and problem.limits.allows(0 * coef):
            return super().finish(score.with_items(0 * coef), None)
        counts = problem.matrix.scores(coef)
        totals = counts if rising else len(rule.terms) - counts
        upper = (totals >= rule.threshold) == rising
        if upper.all() or not upper.any():
            return rule
        shorter = []
        for rest in without_idle_term(LogisticFit.of(problem.without_evening(), coef)):
            if rest.scores[upper].min() > rest.scores[~upper].max():
                shorter.append(score.with_items(rest.coef))
        if not shorter:
            return rule
        return self.finish(min(shorter, key=lambda s: round(s.solution.risk, 11)), held_out)
