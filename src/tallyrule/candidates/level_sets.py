"""Which sets of a categorical column's levels are worth offering."""

import math

import numpy as np

MAX_LEVELS = 64  # the most frequent ones; any others are never named
MAX_SET_SIZE = 8  # what still fits on a card


def frequent_levels(counts: np.ndarray, size: float) -> np.ndarray:
    """The levels with enough samples to be named. Rare ones would only memorise labels."""
    enough = np.flatnonzero(counts >= min(max(size / 20, 2), 5) - 1e-9)
    return np.sort(enough[np.argsort(-counts[enough].round(9), kind="stable")[:MAX_LEVELS]])


def level_sets(mass: np.ndarray, positive_mass: np.ndarray, size: float) -> np.ndarray:
    """Sets × levels, as booleans: all of them if the samples allow, else the likeliest."""
    n_levels = len(mass)
    if n_levels <= min(max(math.log2(size / 8), 2), 7):
        sets = (np.arange(1, 2**n_levels)[:, None] >> np.arange(n_levels)) & 1 == 1
    else:
        # The best split of one column alone lies along the order of its levels' rates.
        order = np.argsort(np.round(positive_mass / mass, 12), kind="stable")
        lowest = np.argsort(order) < np.arange(1, n_levels + 1)[:, None]
        sets = np.vstack([np.eye(n_levels, dtype=bool), lowest, ~lowest])
    sizes = sets.sum(axis=1)
    order = np.argsort(sizes, kind="stable")
    return sets[order[(sizes[order] > 0) & (sizes[order] <= MAX_SET_SIZE)]]
