"""What a relaxation gives: fractional weights, and a lower bound that duality proves."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tallyrule.solver.choices import Choices, both_signs
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.problem import Problem
from tallyrule.solver.sorting import lowest


class DualBound(NamedTuple):
    """A lower bound on the risk of every allowed rule, whole or fractional."""

    value: float
    # One for each choice. A rule that takes a choice with a positive reduced cost, or omits one
    # with a negative reduced cost, has a risk at least that far above the bound.
    reduced_costs: np.ndarray

    @classmethod
    def trivial(cls, choices: Choices) -> "DualBound":
        return cls(0.0, np.where(choices.allowed, 0, np.inf))


@dataclass(frozen=True, eq=False)
class Relaxed:
    coef: np.ndarray
    intercept: float
    risk: float
    bound: DualBound


def dual_gains(problem: Problem, margin: float, alpha: np.ndarray) -> tuple[float, np.ndarray]:
    """A plane that lies under the risk: its height at the empty rule, and each choice's gain.

    `alpha` is anything between 0 and each row's share of the weight.
    """
    if problem.fit_intercept:
        # The plane holds for every intercept only if both classes carry the same total.
        total, excess = alpha.sum(), (alpha * problem.y).sum()
        alpha = alpha * (1 - np.maximum(problem.y * (2 * excess / (total + abs(excess) or 1)), 0))
    return alpha.sum(), both_signs(problem.matrix.correlate(alpha * problem.y) / margin)


def dual_bound(
    choices: Choices, height: float, gains: np.ndarray, multipliers: np.ndarray
) -> DualBound:
    """The dual objective over all rows and choices. It is a valid bound for any multipliers."""
    reduced = np.where(choices.allowed, choices.dual_costs(multipliers) - gains, np.inf)
    active_limits = np.where(multipliers > 0, choices.most, choices.least)
    value = height - (multipliers * active_limits).sum() + np.minimum(reduced, 0).sum()
    return DualBound(float(value), reduced)


def tightened(choices: Choices, bound: DualBound, price: float) -> DualBound:
    """The bound with the best multiplier for the limit on terms in place of `price`."""
    room, reduced = choices.limits.room, bound.reduced_costs
    if room >= len(reduced):
        return bound
    rise = max(-float(reduced[lowest(reduced, room + 1)].max()), -price)
    gained = np.minimum(reduced + rise, 0).sum() - np.minimum(reduced, 0).sum() - rise * room
    return DualBound(bound.value + float(gained), reduced + rise)


def tangent_bound(fit: HingeFit) -> DualBound:
    """The bound from the risk's tangent at a rule. It meets a rule that solves the relaxation."""
    choices = Choices(fit.problem.limits)
    plane = dual_gains(fit.problem, fit.margin, np.abs(fit.duals()))
    return tightened(choices, dual_bound(choices, *plane, np.zeros(len(choices.most))), 0.0)
