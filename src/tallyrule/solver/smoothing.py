"""Keep a checklist from following the noise in its labels.

Of hundreds of cuts, some fit the labels by luck, and under a wide margin nearly any item lowers
the hinge loss. A ridge regression on all the items averages over neighbouring cuts. So the items
are polished toward its probabilities, and those that do not pay are left off.
"""

from dataclasses import replace

import numpy as np
from scipy import optimize, special

from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.losses.logistic import LogisticFit
from tallyrule.solver.margin import description_length
from tallyrule.solver.matrices.binned import BinnedMatrix
from tallyrule.solver.polishing import polish
from tallyrule.solver.problem import Problem
from tallyrule.solver.runtime import Deadline

# The prior's standard deviation for an item's log odds ratio is SPREAD / items ** SHARING, where
# the items are those of its input. A number's many cuts so add up to more than one answer does.
SPREAD, SHARING = 0.5, 1 / 3
STEPS = 15
OWN_LABEL = 0.25  # the share of each row's target that is its label, and not its probability
LEAST_GAIN = 0.5  # in nats: what an item must take off the log loss


def smoothed(rough: HingeFit, deadline: Deadline) -> HingeFit:
    """The checklist after polishing toward softened labels, unless that loses an exact rule."""
    # The prior and the cost of an item are weighed against the samples as they are.
    softened = _softened(rough.problem.without_evening())
    coef = pruned(polish(LogisticFit.of(softened, rough.coef), deadline)).coef
    smooth = HingeFit.of(rough.problem, rough.margin, coef)
    exact = description_length(rough, smooth) < description_length(smooth, smooth) - 1e-6
    return rough if exact else smooth


def _softened(problem: Problem) -> Problem:
    matrix = problem.matrix
    assert isinstance(matrix, BinnedMatrix)
    target = OWN_LABEL * (problem.y > 0) + (1 - OWN_LABEL) * _probabilities(problem, matrix)
    return replace(problem, y=2 * target - 1)


def pruned(fit: LogisticFit) -> LogisticFit:
    """Drop the weakest term until every one pays. The last term stays."""
    while np.count_nonzero(fit.coef) > 1 and (shorter := without_idle_term(fit)):
        fit = min(shorter, key=lambda option: round(option.risk, 11))
    return fit


def without_idle_term(fit: LogisticFit) -> list[LogisticFit]:
    """For each term that does not pay, and that the limits let go, the rule without it."""
    limits, most = fit.problem.limits, fit.risk + LEAST_GAIN / fit.problem.effective_size
    options = (fit.changed(column, 0) for column in np.flatnonzero(fit.coef).tolist())
    return [rest for rest in options if rest.risk < most and limits.allows(rest.coef)]


def _probabilities(problem: Problem, matrix: BinnedMatrix) -> np.ndarray:
    """Of the class +1 in each row, by ridge logistic regression on every column."""
    counts, positive = problem.share * problem.effective_size, problem.y > 0
    spreads = SPREAD / np.bincount(matrix.source)[matrix.source] ** SHARING
    base = special.logit(problem.share[positive].sum())
    signed_counts = -problem.y * counts

    def log_odds(weights: np.ndarray) -> np.ndarray:
        coef = weights[1:] * spreads
        return matrix.dense_scores(coef) + (base + weights[0] - (coef * problem.centres).sum())

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds_against = np.exp(np.minimum(-problem.y * log_odds(weights), 700))
        inverse_likelihoods = 1 + odds_against
        residuals = signed_counts * odds_against / inverse_likelihoods
        pulls = (matrix.correlate(residuals) - residuals.sum() * problem.centres) * spreads
        value = (weights**2).sum() / 2 + (counts * np.log(inverse_likelihoods)).sum()
        return value, weights + np.append(residuals.sum(), pulls)

    start, options = np.zeros(1 + len(spreads)), {"maxiter": STEPS}
    weights = optimize.minimize(loss, start, method="L-BFGS-B", jac=True, options=options).x
    return special.expit(log_odds(weights))
