"""The reference model: many small steps, each on one column and a part of the samples."""

import numpy as np

from tallyrule.solver.choices import top_k
from tallyrule.solver.likelihoods import Likelihood
from tallyrule.solver.problem import Problem
from tallyrule.solver.runtime import Deadline

STAGES, ROUNDS, STEPS = 2, 60, 6  # a stage has its shortlist, and a round its samples and columns
SHORTLIST = 600
ROW_SHARE, COLUMN_SHARE = 0.7, 0.5
RATE = 0.03
# A step shrinks to nothing as its column's z statistic falls to this.
LEAST_Z = 1.0
# This share of a lively column's variance is added to every one's, so that the rarest do not lead.
DAMPING = 0.3


def boosted(
    problem: Problem, likelihood: Likelihood, base: np.ndarray, seed: int, deadline: Deadline
) -> np.ndarray:
    """A real weight for each column, of an allowed sign, beside whatever the `base` explains."""
    matrix, limits, rng = problem.matrix, problem.limits, np.random.default_rng(seed)
    allowed = limits.open_signs()
    variances = matrix.variances(problem.share)
    damping = DAMPING * np.average(variances, weights=variances)
    weights, eta = np.zeros(matrix.shape[1]), np.full(matrix.shape[0], likelihood.start)
    for _ in range(STAGES):
        for _ in range(3):
            eta += _base_step(likelihood, base, eta)
        pulls = _permitted(matrix.correlate(likelihood.at(eta).residuals), allowed)
        gains = np.where(weights != 0, 1e6, pulls / np.sqrt(variances + damping))
        columns = top_k(gains, allowed[0] | allowed[1], SHORTLIST)
        block = beside(problem, columns, base)
        for _ in range(ROUNDS * bool(len(columns))):
            hand = rng.permutation(len(columns))[: int(np.ceil(COLUMN_SHARE * len(columns)))]
            _, residuals, curvatures = likelihood.at(eta)
            drawn = rng.random(len(eta)) < ROW_SHARE
            signs = allowed[:, columns[hand]]
            steps = _steps(block[hand], signs, residuals * drawn, curvatures * drawn, damping)
            weights[columns[hand]] += steps
            eta += steps @ block[hand]
            eta += _base_step(likelihood, base, eta)
            if deadline.passed:
                return weights
    return weights


def beside(problem: Problem, columns: np.ndarray, base: np.ndarray) -> np.ndarray:
    """Columns × rows, less whatever the base explains of them."""
    stored, positions = problem.matrix.block(columns)
    block, weighted = stored[positions].astype(np.float64, copy=False), base.T * problem.share
    block -= block @ weighted.T @ np.linalg.pinv(weighted @ base, 1e-10, hermitian=True) @ base.T
    return block


def _steps(
    block: np.ndarray,
    allowed: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    damping: float,
) -> np.ndarray:
    """Part of a Newton step on the most telling column, a few times over."""
    pulls, steps = block @ residuals, np.zeros(len(block))
    roots = np.sqrt(block**2 @ curvatures + damping * curvatures.sum() + 1e-300)
    for _ in range(STEPS):
        z = (_permitted(pulls, allowed) / roots).round(7)
        if z[j := z.argmax()] <= LEAST_Z:
            break
        step = RATE * np.sign(pulls[j]) * (z[j] - LEAST_Z) / roots[j]
        steps[j] += step
        pulls -= step * block @ (block[j] * curvatures)
    return steps


def _permitted(pulls: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return np.maximum(pulls * allowed[0], -pulls * allowed[1])


def _base_step(likelihood: Likelihood, base: np.ndarray, eta: np.ndarray) -> np.ndarray:
    _, residuals, curvatures = likelihood.at(eta)
    hessian = (base.T * curvatures) @ base + np.eye(base.shape[1])
    return (base @ np.linalg.solve(hessian, residuals @ base)).clip(-2, 2)
