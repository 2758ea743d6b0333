"""Deal training samples into inner folds, in a way that their order cannot change."""

import math

import numpy as np

from tallyrule.learning.data import Rows
from tallyrule.solver.matrices.canonical import scrambled

N_FOLDS = 5


def held_out_weights(data: Rows, row_keys: np.ndarray, seed: int) -> list[np.ndarray]:
    """For each fold, the weight that each row has in it. Empty if a class is too small.

    Rows are dealt out in the order of their hashes, so their order in the table does not matter.
    A row of weight 3 is dealt three times, just as three copies of it would be.
    """
    whole = (data.weight == np.rint(data.weight)).all()
    copies = data.weight if whole else np.ones(len(data.y))
    n_folds = int(min(N_FOLDS, np.bincount(data.strata, copies).min()))
    if data.groups is not None:
        n_folds = min(n_folds, len(np.unique(data.groups)))
    if n_folds < 2:
        return []
    if data.groups is not None:
        return _by_group(data, data.groups, n_folds)
    order = np.lexsort([data.weight, scrambled(row_keys + np.uint64(seed)), data.strata])
    last = np.empty(len(order))
    last[order] = np.cumsum(copies[order])
    return [
        ((last + fold) // n_folds - (last - copies + fold) // n_folds) * (data.weight / copies)
        for fold in range(n_folds)
    ]


def _by_group(data: Rows, groups: np.ndarray, n_folds: int) -> list[np.ndarray]:
    strata, held_out = data.strata, []
    fold_of = deal_groups(strata, groups, n_folds)
    for fold in range(n_folds):
        weight = data.weight * (fold_of == fold)
        if weight.any() and np.isin(strata, strata[fold_of != fold]).all():
            held_out.append(weight)
    return held_out if np.isin(strata, strata[sum(held_out, 0 * data.y) > 0]).all() else []


def deal_groups(strata: np.ndarray, groups: np.ndarray, n_folds: int) -> np.ndarray:
    """Each row's fold. The most lopsided groups go first, each where it evens the classes most."""
    members = np.unique(groups, return_inverse=True)[1]
    counts = np.column_stack([np.bincount(members, strata == k) for k in np.unique(strata)])
    dealt, fold_of = np.zeros((n_folds, counts.shape[1])), np.empty(len(counts), dtype=int)
    class_sizes, one_fold = counts.sum(axis=0), np.eye(n_folds)[:, :, None]
    for group in np.argsort(-counts.std(axis=1), kind="stable"):
        unevenness = ((dealt + one_fold * counts[group]) / class_sizes).std(axis=1).mean(axis=1)
        sizes, best = dealt.sum(axis=1), 0
        for fold in range(1, n_folds):
            tied = math.isclose(unevenness[fold], unevenness[best], rel_tol=1e-5, abs_tol=1e-8)
            if unevenness[fold] < unevenness[best] or (tied and sizes[fold] < sizes[best]):
                best = fold
        fold_of[group] = best
        dealt[best] += counts[group]
    return fold_of[members]
