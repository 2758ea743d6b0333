import itertools
import math

import numpy as np
import pytest
from oracles import all_rules, hinge, planted
from scipy import sparse, stats

from tallyrule import DiscreteLinearClassifier, InputError, relax
from tallyrule.paper import (
    finite_class_bound,
    generalization_bound,
    make_synthetic,
    rademacher_bound,
    rademacher_estimate,
    rounding_bounds,
)

SMALL = np.array([[3.0, -4.0], [1.0, 0.0]])  # X₁ = 7, X₂ = 5, X∞ = 4
VALUES = {"binary": (0, 1), "ternary": (-1, 0, 1)}
CLASSES = list(itertools.product(VALUES, (1, 3, None)))


def test_rounding_bounds_worked_by_hand():
    settings = {"fit_intercept": False, "delta": 0.1}
    free = rounding_bounds(SMALL, [0.5, -0.5], 2, max_terms=None, **settings)
    assert [bound.value for bound in free] == pytest.approx(
        [1.52 * 5 * math.log(40) / 2, 5 / 4, math.sqrt((5 + 8) / 4) / 4]
    )
    limited = rounding_bounds(SMALL, [0.8, -0.2], 2, max_terms=1, **settings)
    assert [bound.value for bound in limited] == pytest.approx(
        [(2 / 3 + 1.7) * 4 * math.log(40) / 2, 4 / 2, math.sqrt(2 * 13 * 0.16) / 4]
    )


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("weights", "max_terms"), CLASSES)
def test_rounding_stays_within_its_bounds(weights, max_terms, fit_intercept):
    rng = np.random.default_rng(0)
    for seed in range(6):
        X, y = planted(40, 25, seed, style=("normal", "binary", "patchy")[seed % 3])
        margin = rng.uniform(0.3, 3)
        relaxed = relax(X, y, weights, max_terms, margin, fit_intercept)
        w = relaxed.coef
        bounds = rounding_bounds(X, w, margin, max_terms=max_terms, fit_intercept=fit_intercept)
        greedy = DiscreteLinearClassifier(
            weights, max_terms, margin, polish=False, fit_intercept=fit_intercept
        )
        assert greedy.fit(X, y).risk_ - relaxed.risk <= bounds.potential.value + 1e-8
        assert bounds.potential.value <= bounds.greedy.value

        draws = np.sign(w) * (rng.random((100, len(w))) < np.abs(w))
        risks = [hinge(X @ coef + relaxed.intercept, y, margin) for coef in draws]
        assert np.quantile(risks, 0.95) - relaxed.risk <= bounds.randomized.value


@pytest.mark.parametrize(("weights", "max_terms"), CLASSES)
def test_the_estimate_matches_every_rule_tried_on_every_choice_of_signs(weights, max_terms):
    X, _ = planted(8, 5, style="patchy")
    signs = np.array(list(itertools.product((-1, 1), repeat=8)))
    exact = (signs @ X @ all_rules(5, VALUES[weights], max_terms).T).max(axis=1).mean() / 8
    estimate = rademacher_estimate(X, weights=weights, max_terms=max_terms, n_draws=20_000)
    assert abs(estimate.mean - exact) < 4 * estimate.standard_error < 0.05 * exact
    assert exact <= rademacher_bound(X, weights=weights, max_terms=max_terms)


@pytest.mark.parametrize("weights", VALUES)
@pytest.mark.parametrize("max_terms", [1, 3, 10, 50])
def test_theorem_4_as_corrected_holds_up_to_k_equal_n_and_is_not_loose(weights, max_terms):
    X = np.random.default_rng(0).choice([-1, 1], (200, 10))
    measured = rademacher_estimate(X, weights=weights, max_terms=max_terms).mean
    assert measured < rademacher_bound(X, weights=weights, max_terms=max_terms) < 3.2 * measured


def test_theorem_3_is_within_a_factor_of_two_on_the_papers_own_example():
    X = 7 * np.eye(30)
    assert rademacher_bound(X, weights="binary", max_terms=None) == 7
    measured = rademacher_estimate(X, weights="binary", max_terms=None).mean
    assert measured == pytest.approx(3.5, rel=0.02)


def test_generalization_bound_worked_by_hand():
    X = np.tile(SMALL, (50, 1))

    def bound(**settings):
        return generalization_bound(X, 0.1, 5, max_terms=None, **settings).value

    complexity, confidence = 7 * math.sqrt(2 / 100), math.sqrt(8 * math.log(40) / 100)
    plain = 0.1 + 2 * complexity / 5 + confidence
    assert bound(fit_intercept=False, margin_fixed=True) == pytest.approx(plain)
    assert bound(margin_fixed=True) == pytest.approx(plain + 2 * (7 + 5) / 10 / 5)
    searched = 0.1 + 2 * complexity / 4 + math.sqrt(8 * math.log(40 * 24) / 100)
    assert bound(fit_intercept=False) == pytest.approx(searched)


@pytest.mark.parametrize("seed", range(3))
def test_generalization_bound_covers_the_test_error_where_it_says_something(seed):
    X, y, _ = make_synthetic(3, 10, 30_000, 2, random_state=seed)
    model = DiscreteLinearClassifier(max_terms=3, margin=8).fit(X[:20_000], y[:20_000])
    bound = generalization_bound(X[:20_000], model.risk_, model.margin_, max_terms=3)
    assert bound.informative
    assert 1 - model.score(X[20_000:], y[20_000:]) < bound.value


def test_a_rule_that_memorised_noise_gets_a_bound_that_says_nothing():
    X, y = planted(30, 500, noise=1e6)
    model = DiscreteLinearClassifier().fit(X, y)
    assert model.score(X, y) > 0.9
    bound = generalization_bound(X, model.risk_, model.margin_)
    assert not bound.informative
    assert str(bound).endswith("(says nothing)")


@pytest.mark.parametrize(("max_points", "values"), [(None, (0, 1)), (2, range(-2, 3))])
def test_finite_class_bound_counts_the_rules(max_points, values):
    sizes = np.count_nonzero(all_rules(5, values, 3), axis=1)
    count = (sizes * (max_points or 1) + 2).sum()
    bound = finite_class_bound(0, 400, 5, max_terms=3, max_points=max_points)
    assert count * (1 - bound.value) ** 400 == pytest.approx(0.05)
    with_errors = finite_class_bound(40, 400, 5, max_terms=3, max_points=max_points).value
    assert 0.001 < count * stats.binom.cdf(40, 400, with_errors) <= 0.05


def test_finite_class_bound_covers_the_luckiest_checklist_on_coin_flips():
    rng = np.random.default_rng(0)
    rules = all_rules(10, (0, 1), 3)
    for _ in range(100):
        totals, y = rng.integers(0, 2, (150, 10)) @ rules.T, rng.random(150) < 0.5
        errors = min(((totals >= least) != y[:, None]).sum(axis=0).min() for least in range(5))
        assert errors < 75
        assert 0.5 < finite_class_bound(errors, 150, 10, max_terms=3).value < 0.7


def test_finite_class_bound_at_its_extremes():
    assert not finite_class_bound(10, 10, 5, max_terms=2).informative
    assert not finite_class_bound(0, 10, 10**400, max_terms=8).informative
    assert finite_class_bound(0, 10**7, 10**400, max_terms=8).value < 0.001


def test_sparse_input_gives_the_same():
    assert rademacher_bound(sparse.csr_array(SMALL)) == rademacher_bound(SMALL)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rounding_bounds(SMALL, [0.5], 1), "2 numbers"),
        (lambda: rounding_bounds(SMALL, [2, 0], 1), "between -1 and 1"),
        (lambda: rounding_bounds(SMALL, [np.nan, 0], 1), "between -1 and 1"),
        (lambda: rounding_bounds(SMALL, [1, 1], 1, max_terms=1), "add up to 2"),
        (lambda: rounding_bounds(SMALL, [1, 0], 0), "margin must"),
        (lambda: rademacher_bound([[np.nan]]), "NaN"),
        (lambda: rademacher_bound(SMALL, weights="real"), "weights must"),
        (lambda: rademacher_estimate(SMALL, n_draws=1), "n_draws must"),
        (lambda: generalization_bound(SMALL, -1, 1), "risk must"),
        (lambda: generalization_bound(SMALL, 0, 1, delta=1), "delta"),
        (lambda: finite_class_bound(5, 4, 10, max_terms=2), "5 errors among 4"),
    ],
)
def test_refuses_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
