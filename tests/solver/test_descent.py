import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import hinge, planted, problem_of, whole_relaxation

from tallyrule import DiscreteLinearClassifier
from tallyrule.solver.limits import Quota
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.relaxation.bound import tangent_bound
from tallyrule.solver.relaxation.column_generation import solve_relaxation
from tallyrule.solver.relaxation.descent import descend

STYLES = st.sampled_from(["normal", "binary", "patchy"])


@given(
    seed=st.integers(0, 10**6),
    style=STYLES,
    lower=st.sampled_from([-1, 0]),
    max_terms=st.sampled_from([1, 5, None]),
    fit_intercept=st.booleans(),
)
def test_the_point_and_the_bound_lie_close_on_either_side_of_the_optimum(
    seed, style, lower, max_terms, fit_intercept
):
    X, y = planted(50, 70, seed, style=style)
    weight = np.random.default_rng(seed).uniform(0.2, 2, 50)
    problem = problem_of(X, y, max_terms, lower, fit_intercept, weight)
    optimum = whole_relaxation(X, y, 2.0, max_terms, lower < 0, fit_intercept, weight)
    found = descend(problem, 2.0)
    assert optimum - 0.02 < found.bound.value <= optimum + 1e-9
    assert optimum - 1e-9 <= found.risk < optimum + 0.02
    assert hinge(X @ found.coef + found.intercept, y, 2.0, weight) == pytest.approx(found.risk)
    assert tangent_bound(HingeFit.of(problem, 2.0, np.rint(found.coef))).value <= optimum + 1e-9


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("n_rows", [80, 2500])
def test_quotas_and_the_balance_are_kept(n_rows, balanced):
    X, y = planted(n_rows, 150, n_true=9)
    quotas = Quota(np.arange(4), 0, 1), Quota(np.arange(3, 7), 0, 2), Quota(np.array([90]), 1, 1)
    problem = problem_of(X, y, 6, quotas=quotas, balanced=balanced)
    found, optimum = descend(problem, 2.0), solve_relaxation(problem, 2.0).risk
    sizes = np.abs(found.coef)
    assert sizes.sum() <= 6 + 1e-9
    assert all(sizes[quota.columns].sum() <= quota.most + 1e-9 for quota in quotas)
    assert not balanced or found.coef.sum() == pytest.approx(0, abs=1e-9)
    assert optimum - 0.02 < found.bound.value <= optimum + 1e-9
    assert found.risk < optimum + 0.02


@pytest.mark.parametrize("n_rows", [500, 25_000])
def test_a_rule_that_solves_the_relaxation_is_proven_optimal(n_rows):
    X, y = planted(n_rows, 12, noise=0.3)
    assert DiscreteLinearClassifier(max_terms=4, margin=4.0).fit(X, y).optimal_


def test_the_simplex_method_takes_over_where_columns_are_nearly_parallel():
    X, y = planted(200, 100)
    model = DiscreteLinearClassifier(margin=2.0, fit_intercept=False).fit(X + 100, y)
    optimum = whole_relaxation(X + 100, y, 2.0, 10, fit_intercept=False)
    assert model.lower_bound_ == pytest.approx(optimum)


def test_values_that_overflow_single_precision_leave_a_valid_answer():
    X, y = planted(60, 20)
    found = descend(problem_of(X, y, 3), 1e-30)
    assert found.bound.value == 0
    assert found.risk == pytest.approx(hinge(X @ found.coef + found.intercept, y, 1e-30))


def test_it_converges_with_far_more_terms_than_rows():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((240, 3000)), rng.choice([-1.0, 1.0], 240)
    found = descend(problem_of(X, y, 1000), 90.0)
    assert found.risk - found.bound.value < 0.005
