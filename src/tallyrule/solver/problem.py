"""The problem that every stage of the solver reads, and the solution that they produce."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tallyrule.solver.limits import Limits
from tallyrule.solver.matrices.matrix import Matrix

# Risks this close count as equal, so that rounding error never decides between rules.
TIE = 1e-11
SHORT_RULE = 5  # terms


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows with labels ±1 and positive weights, and the weight vectors that are allowed."""

    matrix: Matrix
    y: np.ndarray
    weight: np.ndarray
    limits: Limits
    fit_intercept: bool = True
    n_samples: float | None = None  # the sample size, if reweighting has hidden it
    evening: np.ndarray | None = None  # the class weights that made the classes even, if any

    @cached_property
    def share(self) -> np.ndarray:
        """The row weights, scaled to add up to 1."""
        return self.weight / self.weight.sum()

    @cached_property
    def share_of_class(self) -> np.ndarray:
        """The row weights, scaled to add up to 1 in each class."""
        side = (self.y > 0).astype(int)
        return self.weight / np.bincount(side, self.weight)[side]

    @cached_property
    def share_by_class(self) -> np.ndarray:
        """The rows' shares in the class +1, and then in -1. A label in between splits its row."""
        positive = self.share * (1 + self.y) / 2
        return np.array([positive, self.share - positive])

    @cached_property
    def centres(self) -> np.ndarray:
        """Each column's weighted mean, which an intercept can absorb. Zeros if there is none."""
        if not self.fit_intercept:
            return np.zeros(self.matrix.shape[1])
        return self.matrix.correlate(self.share)

    @cached_property
    def covariances(self) -> np.ndarray:
        """The covariance of each column with the label."""
        mean_label = (self.share * self.y).sum() if self.fit_intercept else 0.0
        return self.matrix.correlate(self.share * (self.y - mean_label))

    @cached_property
    def effective_size(self) -> float:
        """How many samples the rows stand for."""
        return self.n_samples or sample_size(self.weight)

    def covariances_with(self, coef: np.ndarray) -> np.ndarray:
        """Of each column with a rule's score. A short rule's terms cost one pass each, once."""
        used, known = coef.nonzero()[0].tolist(), self._covariances_by_term
        if len(used) > SHORT_RULE:
            centred = self.matrix.scores(coef) - (coef * self.centres).sum()
            return self.matrix.correlate(self.share * centred)
        total = np.zeros(len(coef))
        for j in used:
            if j not in known:
                centred = self.matrix.column(j) - self.centres[j]
                known[j] = self.matrix.correlate(self.share * centred)
            total += coef[j] * known[j]
        return total

    @cached_property
    def _covariances_by_term(self) -> dict[int, np.ndarray]:
        return {}

    def slack(self, margin: float, coef: np.ndarray, intercept: float) -> np.ndarray:
        """How far each row falls short of the margin. Its positive part is the row's hinge loss."""
        return 1 - self.y * (self.matrix.scores(coef) + intercept) / margin

    def subsample(self, n_rows: int) -> "Problem":
        """A stratified sample of about `n_rows` rows, in which each class keeps its total weight.

        Rows are in random order, so the first ones will do. A rare class is oversampled.
        """
        kept = np.zeros(len(self.y), dtype=bool)
        weight = self.weight.copy()
        for label in (-1, 1):
            rows = np.flatnonzero(self.y == label)
            first = rows[: max(len(rows) * n_rows // len(self.y), n_rows // 10, 1)]
            kept[first] = True
            weight[first] *= self.weight[rows].sum() / max(self.weight[first].sum(), 1e-300)
        rows = np.flatnonzero(kept)
        return replace(
            self,
            matrix=self.matrix.take(rows),
            y=self.y[rows],
            weight=weight[rows],
            n_samples=self.effective_size * len(rows) / len(self.y),
        )

    def with_classes_evened(self) -> "Problem":
        """The problem with the rarer class weighted up to match the other.

        When one class is rare, the least hinge risk often belongs to the empty rule.
        """
        totals = np.bincount(self.y > 0, self.weight)
        factors = totals.max() / totals
        return replace(self.with_class_weights(factors), evening=factors)

    def without_evening(self) -> "Problem":
        if self.evening is None:
            return self
        return replace(self.with_class_weights(1 / self.evening), evening=None)

    def with_class_weights(self, factors: np.ndarray) -> "Problem":
        """`factors` holds the weight of the class -1, then that of +1."""
        if factors[0] == factors[1]:
            return self
        weight = self.weight * factors[(self.y > 0).astype(int)]
        return replace(self, weight=weight, n_samples=self.effective_size)


def sample_size(weight: np.ndarray) -> float:
    """Whole weights are read as counts of samples. With other weights, each row counts once."""
    return float(weight.sum() if (weight == np.rint(weight)).all() else np.count_nonzero(weight))


@dataclass(frozen=True, eq=False)
class Solution:
    """Whole weights, their risk, and a lower bound on the risk of every allowed rule."""

    coef: np.ndarray
    intercept: float
    risk: float
    lower_bound: float
    margin: float | None  # None for any loss but the hinge
    of_calls: bool = field(default=False, kw_only=True)  # the risk is the errors at a threshold

    @property
    def optimal(self) -> bool:
        return self.risk <= self.lower_bound + 1e-7
