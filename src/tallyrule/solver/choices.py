"""A rule as binary variables, called choices, and its limits as linear constraints on them.

Choice `j` gives column `j` the weight +1, and choice `n + j` gives it -1. This is the usual split
of a variable into its positive and negative parts. The paper copies the columns to the same end.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tallyrule.errors import InputError
from tallyrule.solver.highs import Program, Status, hstack
from tallyrule.solver.limits import Limits
from tallyrule.solver.sorting import lowest


class Choices:
    """The limits as `least <= coefficients(choices).T @ taken <= most`.

    The first constraint counts terms, the second sums their signs, and the rest are the quotas.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.n_columns = len(limits.lower)
        self.allowed = np.concatenate([limits.upper > 0, limits.lower < 0])
        imbalance = 0 if limits.balanced else limits.room
        self.least = np.concatenate([[0, -imbalance], limits.least])
        self.most = np.concatenate([[limits.room, imbalance], limits.most])
        every = np.ones(len(limits.quotas), dtype=bool)
        # Whether each constraint's upper side (first row) and lower side can matter.
        self.can_bind = np.array(
            [
                [limits.room < self.n_columns, limits.balanced, *every],
                [False, limits.balanced, *(limits.least > 0)],
            ]
        )

    def columns(self, choices: np.ndarray) -> np.ndarray:
        return choices % self.n_columns

    def signs(self, choices: np.ndarray) -> np.ndarray:
        return np.where(choices < self.n_columns, 1.0, -1.0)

    def of(self, coef: np.ndarray) -> np.ndarray:
        return np.flatnonzero(both_signs(coef) > 0)

    def coef(self, choices: np.ndarray, taken: np.ndarray) -> np.ndarray:
        return np.bincount(self.columns(choices), self.signs(choices) * taken, self.n_columns)

    def coefficients(self, choices: np.ndarray) -> np.ndarray | sparse.csr_array:
        """The constraint matrix, transposed: choices × constraints."""
        counts = np.column_stack([np.ones(len(choices)), self.signs(choices)])
        if not self.limits.quotas:
            return counts
        return hstack(counts, self._quotas_of[self.columns(choices)])

    def dual_costs(self, multipliers: np.ndarray) -> np.ndarray:
        """`coefficients @ multipliers` for every choice, without building the matrix."""
        unsigned = multipliers[0] + self.limits.sum_by_column(multipliers[2:])
        return np.concatenate([unsigned + multipliers[1], unsigned - multipliers[1]])

    def add_to(self, program: Program, choices: np.ndarray, cost: np.ndarray) -> None:
        """Start an integer program with a variable for each of `choices`, under the limits."""
        program.make_integer(program.add_variables(cost, 0, 1))
        program.add_constraints(self.least, self.coefficients(choices).T, self.most)
        if self.limits.least.any():
            # Taking both signs of a column would meet a quota with a weight of zero.
            _, column = np.unique(self.columns(choices), return_inverse=True)
            once = sparse.csr_array((np.ones(len(choices)), (column, np.arange(len(choices)))))
            program.add_constraints(0, once, 1)

    @cached_property
    def _quotas_of(self) -> Any:
        """Columns × quotas. A small one is dense, since SciPy's fixed costs would dominate."""
        quota, column = self.limits.memberships
        shape = self.n_columns, len(self.limits.quotas)
        members = sparse.csr_array((np.ones(len(quota)), (column, quota)), shape=shape)
        return members if shape[0] * shape[1] > 200_000 else members.toarray()


def both_signs(per_column: np.ndarray) -> np.ndarray:
    """Extend a linear quantity, such as a gradient, from the columns to the choices."""
    return np.concatenate([per_column, -per_column])


def best_allowed(limits: Limits, gain: np.ndarray) -> np.ndarray:
    """The allowed rule of weights ±1 whose choices have the greatest total `gain`."""
    choices = Choices(limits)
    candidates = np.flatnonzero(choices.allowed)
    program = Program()
    choices.add_to(program, candidates, -gain[candidates])
    if program.run() != Status.kOptimal:
        raise InputError(
            "No rule can meet all the constraints together: the columns that it must use conflict "
            "with the signs, the groups, the balance or the number of terms."
        )
    return choices.coef(candidates, np.rint(program.solution()[0])).astype(int)


def smallest_allowed(limits: Limits, gain: np.ndarray) -> np.ndarray:
    """An allowed rule with no more terms than are required, preferring a high `gain × sign`."""
    if not limits.least.any():
        return np.zeros(len(gain), dtype=int)
    return best_allowed(limits, both_signs(gain) / (2 * np.abs(gain).max() or 1) - 1)


def top_k(gain: np.ndarray, eligible: np.ndarray, count: int) -> np.ndarray:
    """The indices, in rising order, of the `count` eligible entries with the greatest gain."""
    candidates = eligible.nonzero()[0]
    if len(candidates) <= count:
        return candidates
    # Gains are compared in single precision, so that ties stay ties when the data's unit changes.
    gain = gain[candidates]
    rounded = (gain / -(np.abs(gain).max() or 1)).astype(np.float32)
    return candidates[lowest(rounded.astype(np.float64), count)]
