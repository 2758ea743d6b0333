"""The folds inside a fit, which choose the size and calibrate the probabilities."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from tallyrule.estimators.base import Labelled
from tallyrule.solver.canonical import scrambled

N_FOLDS = 5


def held_out_weights(data: Labelled, row_keys: np.ndarray, seed: int) -> list[np.ndarray]:
    """For each fold, the weight that each row has in it. Empty if a class is too small.

    Rows are dealt out in the order of their hashes, so their order in the table does not matter.
    A row of weight 3 is dealt three times, just as three copies of it would be.
    """
    whole = (data.weight == np.rint(data.weight)).all()
    copies = data.weight if whole else np.ones(len(data.y))
    n_folds = int(min(N_FOLDS, np.bincount(data.y > 0, copies).min()))
    if data.groups is not None:
        n_folds = min(n_folds, len(np.unique(data.groups)))
    if n_folds < 2:
        return []
    if data.groups is not None:
        return _by_group(data, n_folds)
    order = np.lexsort([data.weight, scrambled(row_keys + np.uint64(seed)), data.y])
    last = np.empty(len(order))
    last[order] = np.cumsum(copies[order])
    return [
        ((last + fold) // n_folds - (last - copies + fold) // n_folds) * (data.weight / copies)
        for fold in range(n_folds)
    ]


def _by_group(data: Labelled, n_folds: int) -> list[np.ndarray]:
    held_out = []
    with warnings.catch_warnings(action="ignore"):
        splits = list(StratifiedGroupKFold(n_folds).split(data.y, data.y, data.groups))
    for train, _ in splits:
        weight = data.weight.copy()
        weight[train] = 0
        if weight.any() and len(np.unique(data.y[train])) == 2:
            held_out.append(weight)
    return held_out if len(np.unique(data.y[sum(held_out, 0 * data.y) > 0])) == 2 else []
