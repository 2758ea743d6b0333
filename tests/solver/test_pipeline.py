import _thread
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import all_rules, hinge, least_hinge, planted, problem_of

from tallyrule import DiscreteLinearClassifier, TallyruleWarning
from tallyrule.solver import highs, runtime
from tallyrule.solver.limits import Quota
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.matrices.binned import BinnedMatrix
from tallyrule.solver.pipeline import Settings, solve
from tallyrule.solver.polishing import polish
from tallyrule.solver.voting import vote

STYLES = st.sampled_from(["normal", "binary", "patchy"])


@given(
    seed=st.integers(0, 10**6),
    style=STYLES,
    lower=st.sampled_from([-1, 0]),
    max_terms=st.sampled_from([1, 3, None]),
    margin=st.sampled_from([0.3, 1.0, 3.0]),
    fit_intercept=st.booleans(),
)
def test_stages_are_ordered_around_the_enumerated_optimum(
    seed, style, lower, max_terms, margin, fit_intercept
):
    X, y = planted(18, 6, seed, style=style)
    weight = np.random.default_rng(seed).uniform(0.2, 2, 18)
    problem = problem_of(X, y, max_terms, lower, fit_intercept, weight)
    rules = all_rules(6, range(lower, 2), max_terms)
    optimum = min(least_hinge(X @ rule, y, margin, fit_intercept, weight) for rule in rules)

    rounded = solve(problem, Settings(margin, polish=False))
    polished = solve(problem, Settings(margin))
    exact = solve(problem, Settings(margin, method="exact", polish=False))
    assert polished.lower_bound <= optimum + 1e-9
    assert exact.risk == pytest.approx(optimum, abs=1e-8)
    assert exact.optimal
    assert optimum - 1e-9 <= polished.risk <= rounded.risk + 1e-9
    for found in (rounded, polished, exact):
        assert (rules == found.coef).all(axis=1).any()
        assert hinge(X @ found.coef + found.intercept, y, margin, weight) == pytest.approx(
            found.risk, abs=1e-9
        )
        assert not found.optimal or found.risk <= optimum + 1e-6


@given(seed=st.integers(0, 10**6), balanced=st.booleans(), style=STYLES)
def test_quotas_and_balance_against_enumeration(seed, balanced, style):
    X, y = planted(20, 6, seed, style=style)
    quotas = (
        Quota(np.array([0, 1, 2]), 0, 1),
        Quota(np.array([2, 3]), 0, 1),
        Quota(np.array([5]), 1, 1),
    )
    problem = problem_of(X, y, 4, quotas=quotas, balanced=balanced)
    rules = all_rules(6, (-1, 0, 1), 4)
    used = rules != 0
    allowed = (used[:, :3].sum(axis=1) <= 1) & (used[:, 2:4].sum(axis=1) <= 1) & used[:, 5]
    rules = rules[allowed & ((rules.sum(axis=1) == 0) | (not balanced))]
    optimum = min(least_hinge(X @ rule, y, 1.0) for rule in rules)
    for method in ("greedy", "randomized", "exact"):
        found = solve(problem, Settings(1.0, method=method))
        assert (rules == found.coef).all(axis=1).any()
        assert found.lower_bound <= optimum + 1e-7
    assert found.risk == pytest.approx(optimum, abs=1e-8)


@given(seed=st.integers(0, 10**6), style=STYLES, fit_intercept=st.booleans())
def test_no_single_move_improves_a_polished_rule(seed, style, fit_intercept):
    X, y = planted(30, 15, seed, style=style)
    start = np.zeros(15, dtype=int)
    start[-3:] = 1, -1, 1
    fit = polish(HingeFit.of(problem_of(X, y, 4, fit_intercept=fit_intercept), 1.0, start))
    assert fit.risk == pytest.approx(least_hinge(X @ fit.coef, y, 1.0, fit_intercept))
    for dropped in [[], *np.argwhere(fit.coef)]:
        for added, weight in np.ndindex(15, 3):
            other = fit.coef.copy()
            other[dropped], other[added] = 0, weight - 1
            if np.count_nonzero(other) <= 4:
                assert least_hinge(X @ other, y, 1.0, fit_intercept) >= fit.risk - 1e-9


def test_threads_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(runtime, "CELLS_WORTH_THREADS", 1000)
    X, y = planted(1500, 60)
    one, three = (DiscreteLinearClassifier(n_jobs=n).fit(X, y).rule_ for n in (1, 3))
    assert one == three


def hard_model(**settings):
    X, y = planted(150, 200, noise=5)
    return DiscreteLinearClassifier(margin=1.0, **settings).fit(X, y)


def test_a_time_limit_keeps_the_best_rule_and_claims_no_proof():
    limited, greedy = hard_model(method="exact", time_limit=2), hard_model()
    assert not limited.optimal_
    assert "optimal" not in str(limited.rule_)
    assert limited.lower_bound_ < limited.risk_
    assert np.count_nonzero(limited.coef_) == np.count_nonzero(greedy.coef_)


def test_a_time_limit_that_has_already_passed_still_gives_an_allowed_rule():
    model = hard_model(method="exact", time_limit=1e-9)
    assert np.count_nonzero(model.coef_) <= 10
    assert model.lower_bound_ <= hard_model().lower_bound_


def test_ctrl_c_keeps_the_best_rule(monkeypatch):
    search = highs.Program.run_until_interrupted

    def interrupted_soon(program):
        threading.Timer(0.3, _thread.interrupt_main).start()
        return search(program)

    monkeypatch.setattr(highs.Program, "run_until_interrupted", interrupted_soon)
    with pytest.warns(TallyruleWarning, match="Interrupted"):
        model = hard_model(method="exact")
    assert not model.optimal_
    assert model.risk_ <= hard_model().risk_


def test_the_default_margin_recovers_a_nearly_noiseless_rule():
    rng = np.random.default_rng(0)
    X = rng.uniform(-10, 10, (300, 100))
    y = np.sign(X[:, :10].sum(axis=1))
    model = DiscreteLinearClassifier().fit(X + rng.normal(0, 0.1, X.shape), y)
    assert model.coef_[0].tolist() == [1] * 10 + [0] * 90


@pytest.mark.parametrize("n_rows", [1500, 50_000])
def test_the_default_margin_finds_the_true_terms_in_plentiful_noisy_data(n_rows):
    model = DiscreteLinearClassifier().fit(*planted(n_rows, 30))
    assert model.coef_[0].tolist() == [1, -1, 1, 1] + [0] * 26


def test_the_default_margin_stays_wide_on_noise():
    X, y = planted(100, 500, noise=3)
    assert DiscreteLinearClassifier().fit(X, y).margin_ > 2


@pytest.mark.parametrize("seed", range(5))
def test_under_a_narrow_margin_the_best_item_is_found(seed):
    X, y = planted(2500, 30, seed, style="binary")
    members = np.tile(np.uint8([0, 1]), (30, 1))
    matrix = BinnedMatrix(np.uint8(X.T.copy()), np.arange(30), members)
    problem = replace(problem_of(X, y, 4, lower=0), matrix=matrix)
    start = np.eye(30, dtype=int)[0]
    fit = HingeFit.of(problem, 0.3, start)
    best = fit.best_replacement(None, *problem.limits.addable_range(start), False, np.inf)
    counts = X[:, :1] + X[:, 1:]
    intercepts = [side * 0.3 - count for side in (-1, 1) for count in range(3)]
    least = min(hinge(count + b, y, 0.3) for count in counts.T for b in intercepts)
    assert best.risk == pytest.approx(least)


@pytest.mark.parametrize("n_rows", [90, 700], ids=["quick members", "relaxed members"])
def test_threads_do_not_change_the_votes(monkeypatch, n_rows):
    monkeypatch.setattr(runtime, "CELLS_WORTH_THREADS", 1000)
    problem, nets = problem_of(*planted(n_rows, 90), 10), []
    for n_jobs in (1, 3):
        with runtime.threads(n_jobs):
            nets.append(vote(problem, 7, 0, runtime.NO_DEADLINE).net.tolist())
    assert nets[0] == nets[1]
    assert np.sign(nets[0][:3]).tolist() == [1, -1, 1]


def test_a_focused_search_keeps_the_columns_that_matter(monkeypatch):
    monkeypatch.setattr("tallyrule.solver.losses.hinge.FOCUS_CELLS", 0)
    monkeypatch.setattr("tallyrule.solver.losses.hinge.FOCUS", 3)
    X, y = planted(400, 200, noise=0.3)
    start = HingeFit.of(problem_of(X, y, 4), 1.0, np.zeros(200, dtype=int))
    assert np.count_nonzero(start.focused().focus) < 20
    assert polish(start.focused()).coef.tolist() == [1, -1, 1, 1] + [0] * 196
