"""Choose the few columns whose effects can best stand in for the whole reference model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from tallyrule.solver.limits import Limits
from tallyrule.solver.problem import TIE, Problem
from tallyrule.solver.scorecard.additive import Additive
from tallyrule.solver.scorecard.reference import on_columns

# The precision of the prior on the card's effects. The reference has done most of the shrinking.
RIDGE = 0.3
# To pay for its measurement, a column must gain this many nats, and this share of what all gain.
LEAST_GAIN, LEAST_SHARE = 0.3, 0.002
# Before the labels are seen, a column is at best as likely to matter as not, and this many do.
MOST_TELLING = 16


class Aim(NamedTuple):
    """The loss against the reference, to second order: `w @ hessian @ w / 2 - pull @ w`."""

    hessian: np.ndarray
    pull: np.ndarray
    curves: np.ndarray  # each column's weights, padded with one that does nothing
    column_cost: float


class ProjectionFit:
    """A set of columns, with the best effects for them. `coef` only marks which they are."""

    def __init__(self, problem: Problem, aim: Aim, coef: np.ndarray) -> None:
        self.problem, self.aim, self.coef = problem, aim, coef
        inside = np.unique(np.append(aim.curves[coef != 0], len(aim.pull) - 1))
        factor = np.linalg.cholesky(aim.hessian[np.ix_(inside, inside)])
        inverse = linalg.lapack.dtrtri(factor, lower=True)[0]
        self._inside, self._inverse, self._pull = inside, inverse, inverse @ aim.pull[inside]
        self.risk = aim.column_cost * np.count_nonzero(coef) - self._pull @ self._pull / 2

    @classmethod
    def of(
        cls,
        problem: Problem,
        hessians: Sequence[np.ndarray],
        weights: Sequence[np.ndarray],
        owner: np.ndarray,
        coef: np.ndarray,
    ) -> "ProjectionFit":
        """Of models that share their columns. In each, `owner` has every weight's column."""
        hessian, reference = linalg.block_diag(*hessians), np.concatenate(weights)
        pull = hessian @ reference
        whole = max(pull @ reference / 2, 1.0)
        sizes = np.bincount(owner)[:, None]
        place, firsts = np.arange(sizes.max()), np.cumsum(sizes, axis=0) - sizes
        starts = range(0, len(pull), len(owner))
        curves = np.hstack([np.where(place < sizes, k + firsts + place, len(pull)) for k in starts])
        hessian = np.pad(hessian, (0, 1)) + RIDGE * np.eye(len(pull) + 1)
        # As shares of the whole gain, so that ties are told at the same precision on any table.
        cost = max(LEAST_GAIN / whole, LEAST_SHARE)
        return cls(problem, Aim(hessian / whole, np.append(pull, 0) / whole, curves, cost), coef)

    def changed(self, column: int, weight: int) -> "ProjectionFit":
        coef = self.coef.copy()
        coef[column] = weight
        return ProjectionFit(self.problem, self.aim, coef)

    def best_replacement(
        self, dropped: int | None, low: np.ndarray, high: np.ndarray, may_shrink: bool, goal: float
    ) -> "ProjectionFit | None":
        """See `polishing.Fit`. Every allowed column is tried."""
        base = self if dropped is None else self.changed(dropped, 0)
        if may_shrink and base.risk <= goal + 2 * TIE:
            return base
        if not len(columns := np.flatnonzero(low < high)):
            return None
        column = columns[base._gains(columns).round(9).argmax()]
        best = base.changed(column, high[column] or low[column])
        return best if best.risk < goal - 1e-9 else None

    def _gains(self, columns: np.ndarray) -> np.ndarray:
        """What each would add, given what the columns in use already say of it."""
        hessian, pull, curves = self.aim.hessian, self.aim.pull, self.aim.curves[columns]
        real = curves < len(pull) - 1
        known = (self._inverse @ hessian[self._inside]).T[curves] * real[:, :, None]
        own = hessian[curves[:, :, None], curves[:, None, :]] * real[:, :, None]
        own += np.eye(curves.shape[1]) * ~real[:, :, None] - known @ known.transpose(0, 2, 1)
        left = pull[curves] - known @ self._pull
        return (left * np.linalg.solve(own, left[:, :, None])[:, :, 0]).sum(axis=1) / 2


def paying(
    references: Sequence[Additive], limits: Limits, coef: np.ndarray, n_offered: int
) -> np.ndarray:
    """Without the columns that the labels themselves do not support, given the others.

    A reference keeps a little of every column's noise, which is no reason to measure it.
    """
    coef, needed = coef.copy(), np.log(max(n_offered / MOST_TELLING - 1, 1))
    while len(chosen := np.flatnonzero(coef)):
        found = np.max([_support(on_columns(each, chosen).fitted(1.0)) for each in references], 0)
        spare = [limits.allows(coef * (np.arange(len(coef)) != column)) for column in chosen]
        evidence = np.where(spare, found.round(9), np.inf)
        if evidence.min() > needed:
            break
        coef[chosen[evidence.argmin()]] = 0
    return coef


def _support(model: Additive) -> list[float]:
    """Savage and Dickey's log ratio: how much likelier the labels are with each column."""
    covariance, ratios = np.linalg.inv(model.information + np.eye(len(model.weights))), []
    for place in range(len(model.bases)):
        own = model.owner == place
        doubt, weights = covariance[np.ix_(own, own)], model.weights[own]
        ratios.append((weights @ np.linalg.solve(doubt, weights) + np.linalg.slogdet(doubt)[1]) / 2)
    return ratios
