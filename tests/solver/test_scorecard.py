from itertools import pairwise, product

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tallyrule.solver.likelihoods import Logistic
from tallyrule.solver.matrices.blocks import Bins, BlockMatrix
from tallyrule.solver.scorecard.additive import Additive, basis_of
from tallyrule.solver.scorecard.steps import best_steps


@pytest.mark.parametrize("seed", range(30))
def test_the_steps_are_the_best_of_all_that_the_shape_allows(seed):
    rng = np.random.default_rng(seed)
    target, weight, cuts = rng.uniform(-1, 4, 5), rng.uniform(0.1, 3, 5), rng.uniform(0, 1, 4)
    may_rise, may_fall = [(True, True), (True, False), (False, True)][seed % 3]
    least, most = 1 + seed % 2, int(rng.integers(2, 5))

    def cost(levels):
        steps = np.diff(levels)
        ways = np.sign(steps[steps != 0]).tolist()
        barred = (1 in ways and not may_rise) or (-1 in ways and not may_fall)
        if barred or (1, -1) in pairwise(ways) or not least <= len(ways) + 1 <= most:
            return np.inf
        return weight @ (target - levels) ** 2 + cuts @ (steps != 0) + 0.7 * (len(set(ways)) > 1)

    found = np.empty(5, dtype=np.int64)
    best_steps(target, weight, cuts, 0.7, may_rise, may_fall, least, most, 3, found)
    assert cost(found) == pytest.approx(min(map(cost, product(range(4), repeat=5))))


def test_the_additive_model_is_ridge_regression_on_its_curves():
    rng = np.random.default_rng(0)
    codes, counts = rng.integers(0, 7, (3, 400)).astype(np.uint8), rng.integers(1, 4, 400) * 1.0
    matrix = BlockMatrix(codes, [Bins(np.arange(6.0) ** 2, j < 2, np.zeros(5)) for j in range(3)])
    y = 1.0 * (0.5 * codes[0] + rng.logistic(size=400) > 2)
    masses = matrix.by_column(matrix.tally(counts))
    bases = [basis_of(bins, mass, 3) for bins, mass in zip(matrix.bins, masses, strict=True)]
    curves = np.hstack([basis[column] for basis, column in zip(bases, codes, strict=True)])
    theirs = LogisticRegression(C=2, tol=1e-9, max_iter=1000).fit(curves, y, counts)
    ours = Additive.flat(matrix, bases, Logistic(counts, y)).fitted(precision=0.5)
    assert ours.eta == pytest.approx(theirs.decision_function(curves), abs=0.01)
