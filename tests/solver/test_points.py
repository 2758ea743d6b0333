import numpy as np
import pytest
from oracles import all_rules
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from tallyrule.solver.limits import Limits
from tallyrule.solver.losses.deviance import fit_link
from tallyrule.solver.losses.logistic import LogisticFit
from tallyrule.solver.losses.misses import Goal, MissesFit
from tallyrule.solver.matrices.binned import BinnedMatrix
from tallyrule.solver.points import solve_points
from tallyrule.solver.problem import Problem


def yes_no_problem(log_odds, n_rows, max_terms, max_points, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 2, (n_rows, len(log_odds))).astype(np.uint8)
    y = np.where((X - 0.5) @ log_odds + rng.logistic(size=n_rows) > 0, 1.0, -1.0)
    n = X.shape[1]
    matrix = BinnedMatrix(X.T.copy(), np.arange(n), np.tile(np.uint8([0, 1]), (n, 1)))
    return X, Problem(
        matrix, y, np.ones(n_rows), Limits.uniform(n, -max_points, max_points, max_terms)
    )


def test_a_binned_matrix_acts_like_its_dense_form():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 5, (6, 40)).astype(np.uint8)
    source, members = np.repeat(np.arange(6), 3), rng.integers(0, 2, (18, 5)).astype(np.uint8)
    dense = np.array([[members[j, codes[source[j], i]] for j in range(18)] for i in range(40)])
    matrix, vector, coef = BinnedMatrix(codes, source, members), rng.random(40), rng.random(18)
    assert matrix.correlate(vector) == pytest.approx(dense.T @ vector)
    pair = vector + 1j * vector**2
    assert matrix.correlate(pair) == pytest.approx(dense.T @ pair)
    assert matrix.scores(coef) == pytest.approx(dense @ coef)
    rows, columns = np.array([3, 20, 31]), np.array([7, 2])
    for stored in (matrix, matrix.select(np.arange(18))):
        assert stored.correlate_some(vector, columns) == pytest.approx(vector @ dense[:, columns])
        assert stored.part(rows, columns).by_column.tolist() == dense[rows][:, columns].T.tolist()
    assert matrix.take(np.arange(5, 9)).scores(coef) == pytest.approx(dense[5:9] @ coef)


def test_the_link_is_logistic_regression():
    rng = np.random.default_rng(0)
    scores = rng.normal(50, 3, 200)
    positive = scores + rng.logistic(0, 2, 200) > 52
    link = fit_link(scores, positive / 200, ~positive / 200, 0.0)
    oracle = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    oracle.fit(scores[:, None], positive)
    assert (link.slope, link.intercept) == pytest.approx(
        (oracle.coef_[0, 0], oracle.intercept_[0]), rel=1e-4
    )
    assert link.risk == pytest.approx(log_loss(positive, oracle.predict_proba(scores[:, None])))


def test_the_penalised_risk_matches_a_general_optimiser():
    X, problem = yes_no_problem(np.array([2, -1, 0.5]), 80, 3, 3)
    coef = np.array([3, -2, 1])

    def objective(link):
        loss = np.logaddexp(0, -problem.y * (link[0] * (X @ coef) + link[1])).sum()
        return (loss + link[0] ** 2 * (coef @ coef) / 2) / 80

    assert LogisticFit.of(problem, coef).risk == pytest.approx(minimize(objective, [0, 0]).fun)


@pytest.mark.parametrize("seed", range(6))
def test_the_search_comes_close_to_the_enumerated_optimum(seed):
    _, problem = yes_no_problem(np.random.default_rng(seed).normal(0, 1.2, 5), 300, 3, 2, seed)
    optimum = min(LogisticFit.of(problem, rule).risk for rule in all_rules(5, range(-2, 3), 3))
    assert LogisticFit.of(problem, solve_points(problem).coef).risk <= optimum + 0.6 / 300


def test_planted_points_are_recovered_without_a_common_factor():
    _, problem = yes_no_problem(np.array([2, -1, 1, 0, 0, 0]) * 1.1, 20_000, 3, 4)
    assert solve_points(problem).coef.tolist() == [2, -1, 1, 0, 0, 0]


@pytest.mark.parametrize("start", [[0, 0, 0, 0], [2, -1, 0, 0], [0, -3, 0, 1]])
def test_the_best_addition_under_floors_matches_enumeration(start):
    X, problem = yes_no_problem([1.5, -1, -2, 0.5], 200, 3, 3)
    ill, goal = problem.y > 0, Goal(floors=(0.5, 0.8), costs=(0.4, 0.6))

    def risk(coef):
        calls = np.array([X @ coef >= t for t in range(-9, 10)])
        recalls = np.column_stack([1 - calls[:, ~ill].mean(axis=1), calls[:, ill].mean(axis=1)])
        short = np.maximum(goal.floors - recalls, 0).sum(axis=1)
        return ((1 - recalls) @ goal.costs + goal.fine * (short > 1e-12) + goal.price * short).min()

    start = np.array(start)
    moves = [
        start + step * unit for unit in np.eye(4)[start == 0] for step in (-3, -2, -1, 1, 2, 3)
    ]
    fit = MissesFit.of(problem, goal, start)
    best = fit.best_replacement(None, *problem.limits.addable_range(start), False, np.inf)
    assert [best.risk, risk(best.coef)] == pytest.approx([min(map(risk, moves))] * 2)
