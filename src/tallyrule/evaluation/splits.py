"""Which samples are held out together, and how labels are shuffled.

A `truth` is a mask of the positive samples, or any other outcome's `Truth`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from tallyrule.errors import silenced
from tallyrule.truth import Classes, FollowUp, Values

# From this many samples on, how the folds happen to be dealt hardly matters.
MANY_SAMPLES = 2_000


@dataclass(frozen=True, eq=False)
class Splitter:
    """Stratified folds that keep each group whole. With no `n_folds`, each group is a fold."""

    n_folds: int | None
    groups: np.ndarray | None  # codes from 0 up

    def held_out(self, truth: Any, seed: int) -> list[np.ndarray]:
        """The rows of each fold. One that leaves no events, or none of a class, is dropped."""
        if self.n_folds is None:
            assert self.groups is not None
            folds = [np.flatnonzero(self.groups == code) for code in range(self.groups.max() + 1)]
        else:
            method = StratifiedKFold if self.groups is None else StratifiedGroupKFold
            dealer = method(self.n_folds, shuffle=True, random_state=seed)
            strata = truth if isinstance(truth, np.ndarray) else truth.strata
            with silenced():
                folds = [rows for _, rows in dealer.split(strata, strata, self.groups)]
        needed = [np.ones(len(truth))] if isinstance(truth, Values) else essentials(truth)
        return [
            rows
            for rows in folds
            if len(rows) and all(np.delete(side, rows).any() for side in needed)
        ]


def essentials(truth: Any) -> list[np.ndarray]:
    """A mask for each kind of sample that a rule cannot be learned without."""
    if isinstance(truth, FollowUp):
        return [truth.event > 0]
    if isinstance(truth, Classes):
        return [truth.codes == code for code in np.unique(truth.codes)]
    if isinstance(truth, Values):
        above = truth.values > np.median(np.unique(truth.values))
        return [above, ~above]
    return [truth, ~truth]


def is_informative(truth: Any) -> bool:
    """Whether these samples can show how well a score ranks them."""
    if isinstance(truth, FollowUp):
        return len(truth) > 1 and bool(truth.event.any())
    return sum(bool(side.any()) for side in essentials(truth)) > 1


def most_folds(truth: Any, groups: np.ndarray | None) -> int:
    """How many folds can each hold every kind of sample: the rarest one's count, or its groups."""
    units = np.arange(len(truth)) if groups is None else groups
    return min(len(np.unique(units[side])) for side in essentials(truth))


def informative_groups(truth: Any, groups: np.ndarray) -> int:
    parts = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    return sum(is_informative(truth.take(rows)) for rows in parts if len(rows))


def shuffled(truth: Any, groups: np.ndarray | None, seed: int) -> Any:
    """Labels that say nothing about the features, but are tied to the groups as the real ones are.

    Groups of one outcome trade it with each other. The others are shuffled within themselves and,
    unless there are two classes, also trade with groups of their size.
    """
    return truth.take(_sources(truth, groups, seed))


def shuffled_within(cohorts: np.ndarray, truth: Any, groups: np.ndarray | None, seed: int) -> Any:
    """Like `shuffled`, but each cohort keeps its own labels."""
    sources = np.arange(len(truth))
    for code in np.unique(cohorts).tolist():
        rows = np.flatnonzero(cohorts == code)
        sources[rows] = rows[_sources(truth.take(rows), codes_among(groups, rows), seed + code)]
    return truth.take(sources)


def codes_among(groups: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    """The groups of some rows, numbered from 0 up again."""
    return None if groups is None else np.unique(groups[rows], return_inverse=True)[1]


def _sources(truth: Any, groups: np.ndarray | None, seed: int) -> np.ndarray:
    """Whose outcome each sample gets."""
    random = np.random.default_rng(seed)
    if groups is None:
        return random.permutation(len(truth))
    _, first, groups, sizes = np.unique(groups, True, True, True)
    columns, within = np.atleast_2d(getattr(truth, "columns", truth)), random.random(len(groups))
    pure = np.bincount(groups, (columns != columns[:, first[groups]]).any(axis=0)) == 0
    first[pure] = random.permutation(first[pure])
    partner = np.arange(len(sizes))
    for size in () if isinstance(truth, np.ndarray) else np.unique(sizes[~pure]):
        alike = ~pure & (sizes == size)
        partner[alike] = random.permutation(partner[alike])
    sources = np.empty_like(groups)
    sources[np.argsort(groups, kind="stable")] = np.lexsort([within, partner[groups]])
    return np.where(pure[groups], first[groups], sources)
