"""Local search: add, drop and swap terms while the risk falls. The loss plugs in as a `Fit`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol, Self, TypeVar

import numpy as np

from tallyrule.solver.problem import TIE, Problem
from tallyrule.solver.runtime import NO_DEADLINE, Deadline


class Fit(Protocol):
    """A rule under some loss, with whatever that loss leaves free (intercept, scale) fitted."""

    problem: Problem
    coef: np.ndarray

    @property
    def risk(self) -> float: ...

    def changed(self, column: int, weight: int) -> Self:
        """The rule with one weight set anew."""

    def best_replacement(
        self, dropped: int | None, low: np.ndarray, high: np.ndarray, may_shrink: bool, goal: float
    ) -> Self | None:
        """Drop a term (or none) and add the best one with a weight from `low` to `high`.

        Returns a rule whose risk is below `goal`, or None. If `may_shrink`, the rule without
        the dropped term is returned whenever it ties with `goal`, since shorter is better.
        """


F = TypeVar("F", bound=Fit)


def polish(fit: F, deadline: Deadline = NO_DEADLINE) -> F:
    """The rule that no single move improves, or the best one reached by the deadline."""
    for better in improvements(fit, deadline):
        fit = better
    return fit


def improvements(fit: F, deadline: Deadline) -> Iterator[F]:
    """Yield ever better rules, until no slot can be improved.

    A slot is the column of a term to replace, or None for adding a term without dropping one.
    """
    settled: set[int | None] = set()
    queue: list[int | None] = []
    while not deadline.passed:
        if not queue:
            queue = [
                slot for slot in [*fit.coef.nonzero()[0].tolist(), None] if slot not in settled
            ]
        if queue:
            slot = queue.pop()
            better = _replaced(fit, slot)
            settled.add(slot)
        elif not (fit.problem.limits.balanced and (better := _resized_in_pairs(fit))):
            break
        if better:
            # After a move, every slot must be tried again, except the one that was just filled.
            settled = {j for j in (better.coef != fit.coef).nonzero()[0].tolist() if better.coef[j]}
            fit = better
            yield fit


def _replaced(fit: F, slot: int | None) -> F | None:
    limits = fit.problem.limits
    rest = fit.coef.copy()
    if slot is not None:
        rest[slot] = 0
    elif np.count_nonzero(rest) >= limits.room:
        return None
    may_shrink = slot is not None and limits.allows(rest)
    return fit.best_replacement(slot, *limits.addable_range(rest), may_shrink, fit.risk - TIE)


def _resized_in_pairs(fit: F) -> F | None:
    """A balanced rule can grow or shrink only by a term of each sign at once."""
    limits = fit.problem.limits
    options = []
    if (fit.coef > 0).any():
        smaller = fit
        for sign in (1, -1):
            drops = (smaller.changed(int(j), 0) for j in np.flatnonzero(smaller.coef == sign))
            smaller = min(drops, key=lambda option: option.risk)
        if limits.allows(smaller.coef) and smaller.risk <= fit.risk + TIE:
            return smaller
    low, high = replace(limits, balanced=False, max_terms=limits.room).addable_range(fit.coef)
    for first_low, first_high in ((0 * low, high), (low, 0 * high)):
        if half := fit.best_replacement(None, first_low, first_high, False, np.inf):
            second_low, second_high = limits.addable_range(half.coef)
            goal = fit.risk - TIE
            options.append(half.best_replacement(None, second_low, second_high, False, goal))
    return min(filter(None, options), key=lambda option: option.risk, default=None)
