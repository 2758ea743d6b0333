"""Search for terms that can meet the floors on sensitivity and specificity."""

import math
from dataclasses import replace

import numpy as np

from tallyrule.estimators.task import Draft, Task
from tallyrule.solver.hinge import HingeFit
from tallyrule.solver.misses import Floors, MissesFit
from tallyrule.solver.polishing import polish
from tallyrule.terms.candidates import Candidates

# Extra weights on the class whose floor is in the way.
TILTS = (2, 4, 8, 16, 64)


def draft_within_floors(task: Task, candidates: Candidates, size: int) -> tuple[Draft, Task]:
    """The draft with the fewest errors that meets the floors, and the task that gave it."""
    aims, first = task.aims, task.draft(candidates, size, final=True)
    if not (aims.min_sensitivity or aims.min_specificity):
        return first, task
    if aims.permitted(first.scored, first.n_items)[aims.costs(first.scored).argmin()]:
        return first, task

    options = [(first, task)]
    for floor, label in ((aims.min_sensitivity, 1), (aims.min_specificity, -1)):
        for tilt in TILTS if floor else ():
            extra = np.array([1, tilt])[:: label * task.orientation]
            tilted = replace(task, class_weights=task.class_weights * extra)
            options.append((tilted.draft(candidates, size, final=False), tilted))
    if task.kind == "checklist":
        # A checklist has too few thresholds to land on a floor, so its items must be moved.
        options += [(_refitted(task, candidates, draft), task) for draft, task in options]

    def cost(option: tuple[Draft, Task]) -> float:
        draft = option[0]
        permitted = aims.permitted(draft.scored, draft.n_items)
        return float(aims.costs(draft.scored)[permitted].min(initial=np.inf).round(9))

    if math.isinf(cost(best := min(options, key=cost))):
        raise aims.shortfall(first.scored, first.n_items, size)
    return best


def _refitted(task: Task, candidates: Candidates, draft: Draft) -> Draft:
    aims, scored = task.aims, draft.scored
    recalls = np.array([aims.min_specificity or 0, aims.min_sensitivity or 0])
    costs = np.array([scored.negatives.sum(), aims.odds * scored.positives.sum()])
    floors = Floors(recalls[:: task.orientation], (costs / costs.sum())[:: task.orientation])
    polished = polish(MissesFit(draft.problem, floors, draft.solution.coef), task.deadline)
    return with_items(task, candidates, draft, polished.coef)


def with_items(task: Task, candidates: Candidates, draft: Draft, coef: np.ndarray) -> Draft:
    """A checklist's draft with other items, and the hinge risk that they have."""
    fit = HingeFit.of(draft.problem, draft.solution.margin or 1, coef)
    solution = replace(draft.solution, coef=coef, intercept=fit.intercept, risk=fit.risk)
    return task.drafted(candidates, draft.problem, solution)
