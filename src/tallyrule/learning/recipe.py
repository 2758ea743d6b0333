"""A recipe is a way of learning a rule, as a plain value. Folds and floors run its steps again.

table → candidates → problem → relax, round, polish (→ prove) → score → finish → Rule
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from tallyrule.candidates.candidates import Candidates
from tallyrule.errors import check_choice, check_positive
from tallyrule.learning.confidence import shown_within_floors
from tallyrule.learning.data import Labelled, seed_of
from tallyrule.learning.distribution import Distribution
from tallyrule.learning.floors import smallest_within_floors
from tallyrule.learning.folds import chosen_size, few_samples, held_out_scores
from tallyrule.learning.form import Form
from tallyrule.learning.inputs import remembered
from tallyrule.learning.task import Score, Task
from tallyrule.learning.thresholds import Criterion
from tallyrule.rule.evidence import Evidence
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Calibration, TwoClasses
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import total_of
from tallyrule.solver.api import check_jobs, class_factors
from tallyrule.solver.problem import Problem, Solution
from tallyrule.solver.runtime import Deadline, threads


@dataclass(frozen=True, kw_only=True)
class Recipe(Form):
    """What every kind of rule for two classes shares. `estimators` says what each means."""

    # Under the hinge loss a rare class gives the empty rule, unless both classes weigh the same.
    evens_classes: ClassVar[bool] = False
    # If False, the terms stay as `solve` gave them, and floors move only the threshold.
    floors_move_terms: ClassVar[bool] = True
    most_deals: ClassVar[int] = 1  # of the folds that calibrate a rule with whole totals

    min_sensitivity: float | None = None
    min_specificity: float | None = None
    floor_confidence: float | None = None
    class_weight: Any = None
    calibration: Literal["auto", "cv", "train"] = "auto"
    time_limit: float | None = None
    random_state: Any = 0
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("calibration", self.calibration, ["auto", "cv", "train"])
        check_positive("time_limit", self.time_limit, also=[None])
        check_jobs(self.n_jobs)

    # What each kind decides.

    def criterion(self, cost_ratio: float) -> Criterion:
        """What makes a threshold good, if a missed positive costs so many false alarms."""
        floors = self.min_sensitivity, self.min_specificity, self.floor_confidence
        weighted = self.class_weight is not None
        return Criterion(cost_ratio, *floors, whole=self.style.whole, weighted=weighted)

    @abstractmethod
    def solve(self, task: Task, problem: Problem, final: bool) -> Solution:
        """`final` is False in the inner folds, where nothing needs proving."""

    def scored(
        self, task: Task, candidates: Candidates, problem: Problem, found: Solution
    ) -> Score:
        """The solution as terms."""
        return Score.of(task, candidates, problem, found)

    def outcome(self, score: Score, calibration: Calibration, threshold: float) -> TwoClasses:
        positive, negative = score.task.data.class_names
        return TwoClasses(positive, negative, threshold, calibration)

    # What all kinds do with that.

    def learn(self, data: Labelled) -> tuple[Rule, int | None]:
        """The rule, and the limit on terms that it was learned under."""
        task = self._task(data)
        if data.confounders:
            data.confounders.check_overlap(data.y > 0, data.weight)
        with threads(self.n_jobs):
            task, candidates = task.on(task.data)
            if self.floor_confidence:
                size, score = shown_within_floors(task, candidates.row_keys())
            else:
                size, score = self.sized(task, candidates)
            by_folds = self.calibration == "cv" or (
                self.calibration == "auto"
                and few_samples(task.data.rarer, len(candidates.source), len(score.terms))
            )
            held_out = (
                held_out_scores(score, candidates, size) if by_folds and score.terms else None
            )
            rule = self.finish(score, held_out)
        task.constraints.verify(rule, size)
        return rule, self.max_terms and int(size)

    def sized(self, task: Task, candidates: Candidates) -> tuple[int, Score]:
        """The limit on terms, and the best score under it that meets the floors."""
        sizes = [self.max_terms or self.style.max_terms]
        if self.max_terms == "auto":
            least = chosen_size(task, candidates, self.sizes)
            sizes = [least, *(size for size in self.sizes if size > least)]
        return smallest_within_floors(task, candidates, sizes)

    def finish(self, score: Score, held_out: Distribution | None) -> Rule:
        """Give a score its probabilities, its threshold and its training figures."""
        task, totals, whole = score.task, score.distribution, self.style.whole
        calibration = totals.calibration(held_out.slope() if held_out else None)
        # With no terms every score is 0, and the threshold only says which class that means.
        threshold = task.criterion.threshold(
            totals, calibration, whole or not score.terms, score.n_items
        )
        held_out_auc = held_out.auc if held_out else None
        training = totals.training(threshold, score.solution, whole, held_out_auc)
        training = replace(training, floors=task.criterion.asked(threshold))
        if task.data.confounders:
            training = replace(training, adjusted_for=task.data.confounders.names)
        outcome = self.outcome(score, calibration, threshold)
        inputs = remembered(score.terms, task.data.samples, task.declared, task.abundances)
        return Rule(self.kind, inputs, score.terms, outcome, Evidence(training))

    def scores_by_size(self, data: Labelled, new: Samples, sizes: Sequence[int]) -> np.ndarray:
        """Sizes × new samples: the totals under a rule of each size, from the same candidates."""
        task = self._task(data)
        with threads(self.n_jobs):
            rules = [score.terms if score else () for score in task.scores(task.data, sizes)]
        inputs = Inputs((), task.abundances).for_terms(term for terms in rules for term in terms)
        new = inputs.read(new).samples
        return np.array([total_of(terms, new) for terms in rules])

    def _task(self, data: Labelled) -> Task:
        seed, deadline = seed_of(self.random_state), Deadline(self.time_limit)
        scope = self.scope(data)
        data = scope.data
        weights = class_factors(self.class_weight, data.classes.tolist(), data.y, data.weight)
        return Task(
            **vars(scope),
            recipe=self,
            criterion=self.criterion(float(weights[1] / weights[0]) ** data.orientation),
            even_classes=self.evens_classes and self.class_weight is None,
            class_weights=weights,
            seed=seed,
            deadline=deadline,
        )
