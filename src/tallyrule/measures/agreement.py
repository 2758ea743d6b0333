"""How well predicted classes and numbers agree with the true ones, as plain numbers.

Classes are codes from 0 up. A `weight` is how many samples each row stands for.
"""

import math

import numpy as np

from tallyrule.measures.concordance import concordance_of


def confusion(
    label: np.ndarray, called: np.ndarray, weight: np.ndarray | None = None, classes: int = 0
) -> np.ndarray:
    """True classes × predicted ones, for at least so many `classes`."""
    size = max(classes, label.max(initial=0) + 1, called.max(initial=0) + 1)
    return np.bincount(size * label + called, weight, size**2).reshape(size, size)


def weighted_kappa_of(
    label: np.ndarray, called: np.ndarray, weight: np.ndarray | None = None
) -> float:
    """Cohen's kappa, where a miss costs the square of its distance in grades."""
    counts = confusion(label, called, weight)
    cost = np.subtract.outer(*[np.arange(len(counts))] * 2) ** 2
    by_chance = counts.sum(axis=1) @ cost @ counts.sum(axis=0)
    return float(1 - (cost * counts).sum() * counts.sum() / by_chance) if by_chance else math.nan


def balanced_accuracy_of(
    label: np.ndarray, called: np.ndarray, weight: np.ndarray | None = None
) -> float:
    """The mean, over the classes that occur, of the share that is called rightly."""
    counts = confusion(label, called, weight)
    sizes = counts.sum(axis=1)
    return float(np.mean(counts.diagonal()[sizes > 0] / sizes[sizes > 0]))


def mean_auc_of(label: np.ndarray, scores: np.ndarray, weight: np.ndarray | None = None) -> float:
    """The mean AUC of each class that occurs against the rest. `scores` is samples × classes."""
    present = np.flatnonzero(np.bincount(label, weight))
    return float(np.mean([concordance_of(label == k, scores[:, k], None, weight) for k in present]))


def spearman_of(first: np.ndarray, second: np.ndarray, weight: np.ndarray | None = None) -> float:
    """The correlation of the ranks. It is NaN if either is constant."""
    weight = np.ones(len(first)) if weight is None else weight
    x, y = centred_ranks(first, weight), centred_ranks(second, weight)
    spread = math.sqrt((weight @ x**2) * (weight @ y**2))
    return float(np.clip(weight @ (x * y) / spread, -1, 1)) if spread else math.nan


def centred_ranks(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Each value's rank, from -1/2 to 1/2. Ties share the middle of their ranks."""
    level = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(level, weight)
    up_to = np.cumsum(sizes)
    return ((up_to - sizes / 2) / up_to[-1] - 0.5)[level]
