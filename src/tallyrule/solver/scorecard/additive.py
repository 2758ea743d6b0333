"""Regression with a smooth effect for each binned column, under a normal prior."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from tallyrule.solver.likelihoods import Likelihood, Local
from tallyrule.solver.matrices.blocks import Bins, BlockMatrix

# The prior's standard deviations, in log odds: for a trend in the standardised value, and another
# in its rank; for a random walk over all of a column's bins; for a level; and for a gap.
TREND, WALK, LEVEL, GAP = 0.4, 0.6, 0.5, 0.7
# A Newton step that moves the log odds by more than this, on average, could overshoot.
LONGEST_STEP = 2.0
# The precision of the prior on a confounder, which only keeps its weight finite.
FAINT = 0.01


def basis_of(bins: Bins, mass: np.ndarray, rank: int) -> np.ndarray:
    """Bins × curves, such that standard normal weights on the curves give the prior.

    An ordered column keeps its `rank` likeliest curves.
    """
    share, n = mass[1:] / mass[1:].sum(), len(bins.values)
    if bins.ordered and n > 2:
        trends = (_standardised(x, share) for x in (bins.values, np.cumsum(share) - share / 2))
        walk = WALK * np.tri(n, n - 1, -1) / np.sqrt(n - 1)
        curves = np.column_stack([*(TREND * trend for trend in trends), walk])
    else:
        curves, rank = LEVEL * np.eye(n), n
    curves -= share @ curves
    variances, directions = np.linalg.eigh(curves @ curves.T)
    kept = np.flatnonzero(variances > 1e-9)[-rank:]
    basis = np.zeros((n + 1, len(kept) + (mass[0] > 0)))
    basis[1:, : len(kept)] = directions[:, kept] * np.sqrt(variances[kept])
    basis[0, len(kept) :] = GAP
    return basis


def _standardised(values: np.ndarray, share: np.ndarray) -> np.ndarray:
    values = values / (np.abs(values).max() or 1)
    values -= share @ values
    return values / (np.sqrt(share @ values**2) or 1)


@dataclass(frozen=True, eq=False)
class Additive:
    """The linear predictor is the sum of each column's curves and the `base`, with their weights.

    The base is a column of ones, and then any confounders.
    """

    matrix: BlockMatrix
    bases: Sequence[np.ndarray]
    likelihood: Likelihood
    base: np.ndarray
    weights: np.ndarray
    base_weights: np.ndarray

    @classmethod
    def flat(
        cls,
        matrix: BlockMatrix,
        bases: Sequence[np.ndarray],
        likelihood: Likelihood,
        base: np.ndarray | None = None,
    ) -> "Additive":
        base = np.ones((matrix.shape[0], 1)) if base is None else base
        weights = np.zeros(sum(basis.shape[1] for basis in bases))
        start = likelihood.start * np.eye(base.shape[1])[0]
        return cls(matrix, bases, likelihood, base, weights, start)

    @property
    def counts(self) -> np.ndarray:
        return self.likelihood.counts

    @cached_property
    def owner(self) -> np.ndarray:
        """The column that each weight belongs to."""
        return np.repeat(np.arange(len(self.bases)), [basis.shape[1] for basis in self.bases])

    @cached_property
    def effects(self) -> np.ndarray:
        """What each bin adds to the linear predictor."""
        return self._effects_of(self.weights)

    @cached_property
    def eta(self) -> np.ndarray:
        return self.matrix.totals(self.effects) + self.base @ self.base_weights

    @cached_property
    def _local(self) -> Local:
        return self.likelihood.at(self.eta)

    @property
    def curvatures(self) -> np.ndarray:
        return self._local.curvatures

    @property
    def residuals(self) -> np.ndarray:
        return self._local.residuals

    @cached_property
    def information(self) -> np.ndarray:
        """The Hessian of the loss in the weights, with the base's profiled out."""
        pairs = self._on_curves(self._on_curves(self.matrix.cross_tally(self.curvatures)).T)
        return pairs - self._shared @ self._base_covariance @ self._shared.T

    def stepped(self, precision: np.ndarray) -> tuple["Additive", np.ndarray]:
        """After one Newton step under priors of this precision, and each weight's variance."""
        base_pull = self.residuals @ self.base - self._base_precision * self.base_weights
        pull = self._on_curves(self.matrix.tally(self.residuals))
        pull -= self._shared @ (self._base_covariance @ base_pull) + precision * self.weights
        factor = linalg.cholesky(self.information + np.diag(precision), lower=True)
        inverse = linalg.lapack.dtrtri(factor, lower=True)[0]
        step = inverse.T @ (inverse @ pull)
        shift = self._base_covariance @ (base_pull - step @ self._shared)
        moves = self.matrix.totals(self._effects_of(step)) + self.base @ shift
        rate = 1 / max(1, np.sqrt(np.average(moves**2, weights=self.counts)) / LONGEST_STEP)
        weights, base_weights = self.weights + rate * step, self.base_weights + rate * shift
        return replace(self, weights=weights, base_weights=base_weights), (inverse**2).sum(axis=0)

    def fitted(self, precision: float) -> "Additive":
        """After Newton steps, until the residuals move by little against their spread."""
        model = self
        for _ in range(20):
            last, model = model, model.stepped(np.full(len(self.weights), precision))[0]
            moved = ((model.residuals - last.residuals) ** 2 / self.counts).sum()
            if moved < 1e-3 * model.curvatures.sum():
                break
        return model

    @cached_property
    def _shared(self) -> np.ndarray:
        """Curves × the base's columns: their block of the Hessian."""
        tallies = [self.matrix.tally(self.curvatures * column) for column in self.base.T]
        return self._on_curves(np.column_stack(tallies))

    @property
    def _base_precision(self) -> np.ndarray:
        return FAINT * (np.arange(self.base.shape[1]) > 0)

    @cached_property
    def _base_covariance(self) -> np.ndarray:
        hessian = (self.base.T * self.curvatures) @ self.base
        return np.linalg.inv(hessian + np.diag(self._base_precision))

    def _on_curves(self, per_bin: np.ndarray) -> np.ndarray:
        parts = zip(self.bases, self.matrix.by_column(per_bin), strict=True)
        return np.concatenate([basis.T @ part for basis, part in parts])

    def _effects_of(self, weights: np.ndarray) -> np.ndarray:
        return np.concatenate([b @ weights[self.owner == j] for j, b in enumerate(self.bases)])
