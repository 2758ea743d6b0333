import numpy as np
import pytest
from oracles import all_rules, hinge, least_hinge, planted, whole_relaxation
from scipy.optimize import linprog

from tallyrule import DiscreteLinearClassifier
from tallyrule.paper.methods import Setup, fit_methods


def fitted(X, y, setup, seed=0):
    return {fit.method: fit for fit in fit_methods(X, y, setup, np.random.default_rng(seed))}


def least_risk_in_ball(X, y, margin, radius):
    """Over weights that are not negative, with an intercept."""
    m, n = X.shape
    rows = np.hstack([-X * y[:, None] / margin, -y[:, None], -np.eye(m)])
    return linprog(
        np.r_[np.zeros(n + 1), np.full(m, 1 / m)],
        np.vstack([rows, np.r_[np.ones(n), np.zeros(m + 1)]]),
        np.r_[-np.ones(m), radius],
        bounds=[(0, None)] * n + [(None, None)] + [(0, None)] * m,
    ).fun


@pytest.mark.parametrize("seed", range(3))
def test_each_method_solves_its_own_problem(seed):
    X, y = planted(40, 8, seed, n_true=2)
    fits = fitted(X, y, Setup("binary", 3, margin=2.5, mip_seconds=60))
    risks = {
        name: hinge(X @ fit.rule.coef + fit.rule.intercept, y, 2.5) for name, fit in fits.items()
    }
    assert risks["L1-SVM"] == pytest.approx(least_risk_in_ball(X, y, 2.5, 3))
    assert risks["L1-SVM (signed)"] == pytest.approx(least_risk_in_ball(np.c_[X, -X], y, 2.5, 3))
    assert risks["Cvx"] == pytest.approx(whole_relaxation(X, y, 2.5, 3, ternary=False))
    assert risks["L1-SVM"] < risks["Cvx"]
    best = min(least_hinge(X @ coef, y, 2.5) for coef in all_rules(8, (0, 1), 3))
    assert risks["MIP"] == pytest.approx(best)
    assert fits["MIP"].rule.proven
    for name in ("RR (independent)", "RR", "RR×5", "GR"):
        coef = fits[name].rule.coef
        assert (np.abs(coef - fits["Cvx"].rule.coef) < 1).all()
        assert risks[name] == pytest.approx(least_hinge(X @ coef, y, 2.5))


def test_only_the_papers_own_rr_exceeds_the_limit():
    X, y = planted(40, 60)
    runs = [fitted(X, y, Setup("ternary", 5, margin=2.0), seed) for seed in range(15)]
    too_long = {name for run in runs for name in run if np.abs(run[name].rule.coef).sum() > 5.001}
    assert too_long == {"RR (independent)"}


def test_all_methods_share_the_margin_that_the_classifier_would_choose():
    X, y = planted(60, 20)
    margins = [fit.margin for fit in fitted(X, y, Setup("ternary", 4)).values()]
    assert margins == [pytest.approx(DiscreteLinearClassifier(max_terms=4).fit(X, y).margin_)] * 6
