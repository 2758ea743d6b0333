"""Each likelihood against statsmodels, with tied times and with weights as repeats."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special
from statsmodels.miscmodels.ordinal_model import OrderedModel

from tallyrule.solver.likelihoods import Cox, Logistic, Multinomial, ProportionalOdds

RNG = np.random.default_rng(0)
X, COUNTS = RNG.normal(size=150), RNG.integers(1, 4, 150)
TIME, EVENT = np.ceil(4 * RNG.exponential(np.exp(-X))), 1.0 * (RNG.random(150) < 0.7)
GRADE = np.digitize(2 * X + RNG.logistic(size=150), [-2, 0, 0.5])


def repeated(values):
    return np.repeat(values, COUNTS, axis=0)


def test_cox_is_breslows():
    model = sm.PHReg(repeated(TIME), repeated(X)[:, None], repeated(EVENT), ties="breslow")
    (slope,), cox = model.fit().params, Cox(COUNTS, TIME, EVENT)
    assert cox.slope(X) == pytest.approx(slope, rel=1e-5)
    assert cox.at(0.4 * X).loss == pytest.approx(-model.loglike(np.array([0.4])))
    # statsmodels gives the hazard just before each time.
    times, hazards, _ = model.baseline_cumulative_hazard(np.array([slope]))[0]
    assert cox.baseline_hazard(slope * X, times[:-1]) == pytest.approx(hazards[1:])


def test_proportional_odds():
    model = OrderedModel(repeated(GRADE), repeated(X)[:, None], distr="logit")
    fit, ours = model.fit(method="newton", disp=False), ProportionalOdds(COUNTS, GRADE)
    assert ours.slope(X) == pytest.approx(fit.params[0], rel=1e-4)
    borders = model.transform_threshold_params(fit.params)[1:-1]
    assert ours.borders(fit.params[0] * X) == pytest.approx(borders, abs=1e-4)
    assert ours.at(fit.params[0] * X).loss == pytest.approx(-fit.llf)


def test_multinomial():
    scores = np.outer(X, np.arange(4))

    def loss(p):
        logs = special.log_softmax(p[0] * scores + [0, *p[1:]], axis=1)
        return -COUNTS @ logs[np.arange(150), GRADE]

    best, ours = optimize.minimize(loss, np.zeros(4)), Multinomial(COUNTS, GRADE)
    assert ours.slope(scores) == pytest.approx(best.x[0], rel=1e-4)
    assert ours.at(best.x[0] * scores).loss == pytest.approx(best.fun)


@pytest.mark.parametrize(
    "likelihood",
    [Cox(COUNTS, TIME, EVENT), ProportionalOdds(COUNTS, GRADE), Logistic(COUNTS, EVENT)],
    ids=["cox", "ordered", "logistic"],
)
def test_residuals_are_the_gradient(likelihood):
    way = np.cos(np.arange(150))
    less, more = (likelihood.at(X + step * way).loss for step in (-1e-5, 1e-5))
    assert likelihood.at(X).residuals @ way == pytest.approx((less - more) / 2e-5, rel=1e-4)


def test_a_perfect_score_has_a_finite_slope_and_a_constant_one_none():
    ordered = ProportionalOdds(COUNTS, GRADE)
    assert 5 < ordered.slope(1.0 * GRADE) < 100
    assert ordered.slope(np.full(150, 3.0)) == 0
