"""Find the short rule that a long one buries.

The margin is as wide as the spread of a full-length sum. A few quiet columns cannot reach it, so
under the hinge loss they lose to many loud ones, even if they alone tell the classes apart.
"""

import math
from dataclasses import replace

import numpy as np

from tallyrule.solver.choices import smallest_allowed
from tallyrule.solver.losses.correlation import CorrelationFit
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.margin import WIDE, description_length
from tallyrule.solver.polishing import polish
from tallyrule.solver.runtime import Deadline

SHORT = 4
# In nats of log loss. Terms that gain less than this each are there only to fill the limit.
LEAST_GAIN = 0.25
# Among thousands of columns, a few can separate a small cohort by luck. So a short rule, with the
# cost of naming its terms, must describe the labels in this share of what the empty rule needs.
CONVINCING = 0.65


def shortened(long: HingeFit, deadline: Deadline, ratio: float = 0.75) -> HingeFit:
    """The rule `long`, or one of fewer terms whose log loss is at most `ratio` times its own."""
    problem, limits, n_terms = long.problem, long.problem.limits, np.count_nonzero(long.coef)
    if n_terms < 2 or limits.least.sum() > SHORT // (1 + limits.balanced):
        return long
    start = smallest_allowed(limits, problem.covariances)
    narrower = replace(problem, limits=replace(limits, max_terms=min(SHORT, limits.room)))
    # The best of so many columns of noise raises a high correlation by about this much.
    term_cost = math.log(2 * len(start)) / problem.effective_size / 2
    found = polish(CorrelationFit.of(narrower, problem.y, start, term_cost), deadline)
    saved = n_terms - np.count_nonzero(found.coef)
    if saved <= 0 or not found.variance:
        return long
    short = HingeFit.of(problem, WIDE * found.variance**0.5, found.coef)
    empty = HingeFit.of(problem, short.margin, 0 * start)
    if description_length(short, empty) > CONVINCING * description_length(empty, empty):
        return long
    allowance = ratio * description_length(long, long) + LEAST_GAIN * saved
    return short if description_length(short, short) <= allowance else long
