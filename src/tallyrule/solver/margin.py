"""Choose the margin from the data.

A wide margin makes every sample count, which is what noisy data needs. A narrow one looks only at
the border between the classes, which finds the exact rule where there is one and overfits
otherwise. So the search starts wide, and narrows only if that lowers the description length.
"""

import math

import numpy as np
from scipy.special import entr

from tallyrule.solver.choices import Choices, both_signs, top_k
from tallyrule.solver.losses.deviance import spread
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.polishing import improvements
from tallyrule.solver.problem import Problem
from tallyrule.solver.runtime import Deadline

WIDE = 0.9  # in standard deviations of a typical rule's score
SHARP = 0.6  # a share of the empty rule's log loss
NARROWING = 3
MAX_NARROWINGS = 3
PATIENCE = 3  # give up when the description is longer than the best by the cost of this many terms
TYPICAL_TERMS = 10  # stands in for the limit on terms where there is none


def wide_margin(problem: Problem) -> float:
    """About the standard deviation of the sum of the columns that covary most with the label."""
    choices = Choices(problem.limits)
    gain = both_signs(problem.covariances)
    count = problem.limits.max_terms or TYPICAL_TERMS
    best = top_k(gain, choices.allowed & (gain > 1e-9 * np.abs(gain).max()), count)
    # Where nothing covaries with the label, any columns will do to show the data's unit.
    for coef in (choices.coef(best, np.ones(len(best))), np.ones(choices.n_columns)):
        scores = problem.matrix.scores(coef)
        if scores.max() > scores.min():
            return WIDE * spread(scores, problem.share)
    return float(np.abs(scores).max()) or 1.0


def narrowed(wide: HingeFit, deadline: Deadline) -> HingeFit:
    """The rule `wide`, or one polished at a narrower margin that describes the labels better."""
    problem, term_cost = wide.problem, _term_cost(wide.problem)
    # On noisy data the risk climbs as the margin narrows, until the empty rule is the best one.
    # Narrowing therefore stops halfway to the empty rule's risk.
    ceiling = (wide.risk + HingeFit.of(problem, wide.margin, 0 * wide.coef).risk) / 2
    best = fit = wide
    length = shortest = description_length(wide, wide)
    for _ in range(MAX_NARROWINGS):
        fit = HingeFit(problem, fit.margin / NARROWING, fit.coef, fit.scores)
        if shortest <= term_cost or fit.risk > ceiling:
            break
        for better in improvements(fit.focused(), deadline):
            fit, length = better, description_length(better, wide)
            if length > shortest + PATIENCE * term_cost and fit.log_loss < best.log_loss:
                return best
        if (fit.coef != best.coef).any():
            if length < shortest - 1e-6:
                best, shortest = fit, length
        elif fit.risk < best.risk and _error(fit) < _error(best):
            best = fit  # the terms are the same, but this margin places the intercept better
    return best


def is_sharp(fit: HingeFit) -> bool:
    """Whether the rule leaves so little noise that a narrower margin could find an exact one."""
    entropy = entr(fit.problem.share_by_class.sum(axis=1)).sum()
    return bool(fit.log_loss < SHARP * entropy * fit.problem.effective_size)


def description_length(fit: HingeFit, known: HingeFit) -> float:
    """In nats: the log loss of the labels, plus a fixed cost for each term not in `known`."""
    new_terms = np.count_nonzero((fit.coef != known.coef) & (fit.coef != 0))
    return fit.log_loss + _term_cost(fit.problem) * int(new_terms)


def _term_cost(problem: Problem) -> float:
    """The nats that it takes to name one term among all the allowed ones."""
    limits = problem.limits
    return math.log(np.count_nonzero(limits.lower) + np.count_nonzero(limits.upper) + 1)


def _error(fit: HingeFit) -> float:
    wrong = fit.problem.y * (fit.scores + fit.intercept) <= 1e-9 * fit.margin
    return round(float(fit.problem.share[wrong].sum()), 12)
