import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import least_hinge, planted, problem_of

from tallyrule.solver.limits import Limits, Quota
from tallyrule.solver.rounding import (
    Potential,
    round_greedily,
    round_independently,
    round_randomly,
)


@settings(max_examples=300)
@given(
    seed=st.integers(0, 10**6),
    max_terms=st.sampled_from([1, 3, 6, None]),
    margin=st.sampled_from([0.3, 2.0, 10.0]),
    style=st.sampled_from(["normal", "binary", "patchy"]),
    fit_intercept=st.booleans(),
)
def test_greedy_rounding_keeps_its_guarantee(seed, max_terms, margin, style, fit_intercept):
    rng = np.random.default_rng(seed)
    X, y = planted(20, 12, seed, style=style)
    weight, w = rng.uniform(0.1, 2, 20), rng.uniform(-1, 1, 12)
    w *= min(1, (max_terms or 12) / np.abs(w).sum())
    problem = problem_of(X, y, max_terms, fit_intercept=fit_intercept, weight=weight)
    coef = round_greedily(problem, margin, w)

    centred = X - fit_intercept * np.average(X, axis=0, weights=weight)
    variance = np.average(centred**2, axis=0, weights=weight) @ (np.abs(w) * (1 - np.abs(w)))
    guarantee = np.sqrt((2 if max_terms else 1) * variance) / (2 * margin)
    before, after = (least_hinge(X @ c, y, margin, fit_intercept, weight) for c in (w, coef))
    assert Potential(problem, margin, w).value == pytest.approx(guarantee)
    assert after <= before + guarantee + 1e-9
    assert np.count_nonzero(coef) <= (max_terms or 12)
    assert (coef * w >= 0).all()


W = np.array([0.9, -0.5, 0.25, -0.65, 0.0, 0.35, -0.35, 1.0, -1.0])


@pytest.mark.parametrize(
    "constraints",
    [
        {"max_terms": 5},
        {"max_terms": None},
        {"max_terms": 6, "balanced": True},
        {"max_terms": 5, "quotas": (Quota(np.array([1, 2]), 0, 1), Quota(np.array([3, 6]), 1, 1))},
    ],
)
def test_random_rounding_keeps_the_marginals_and_the_limits(constraints):
    limits, rng = Limits(np.full(9, -1), np.full(9, 1), **constraints), np.random.default_rng(0)
    draws = np.array([round_randomly(limits, W, rng) for _ in range(2000)])
    assert draws.mean(axis=0) == pytest.approx(W, abs=0.04)
    assert np.count_nonzero(draws, axis=1).max() <= (limits.max_terms or 9)
    assert not (limits.balanced and draws.sum(axis=1).any())
    for quota in limits.quotas:
        used = np.count_nonzero(draws[:, quota.columns], axis=1)
        assert quota.least <= used.min() <= used.max() <= quota.most


def test_overlapping_quotas_are_repaired():
    pairs = tuple(Quota(np.array(pair), 0, 1) for pair in ([0, 1], [1, 2], [0, 2]))
    limits, rng = Limits(np.zeros(3, int), np.ones(3, int), 3, pairs), np.random.default_rng(0)
    assert {round_randomly(limits, np.full(3, 0.5), rng).sum() for _ in range(20)} == {1}


def test_the_papers_independent_rounding_can_break_the_limit():
    rng = np.random.default_rng(0)
    draws = np.array([round_independently(W, rng) for _ in range(2000)])
    assert draws.mean(axis=0) == pytest.approx(W, abs=0.04)
    assert np.count_nonzero(draws, axis=1).max() > 5
