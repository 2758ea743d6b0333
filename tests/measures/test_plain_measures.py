"""The measures that fitting uses, against other libraries and by enumeration, with ties."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sksurv.metrics import concordance_index_censored
from sksurv.nonparametric import kaplan_meier_estimator
from statsmodels.duration.survfunc import SurvfuncRight

from tallyrule.measures import agreement
from tallyrule.measures.concordance import Pairs, concordance_of
from tallyrule.measures.survival import kaplan_meier

rng = np.random.default_rng(0)
N = 150
SCORE, WEIGHT = rng.integers(0, 23, N), rng.integers(0, 4, N)
TIME, EVENT = np.ceil(rng.exponential(8, N) / (1 + SCORE / 10)), rng.random(N) < 0.6
GRADE, CALLED = (SCORE + rng.integers(0, 9, N)) // 8, SCORE // 6


def repeated(*arrays):
    return [np.repeat(array, WEIGHT, axis=0) for array in arrays]


def test_each_samples_pairs_are_those_of_enumeration():
    outlasts = (TIME[:, None] < TIME) | ((TIME[:, None] == TIME) & ~EVENT)
    leads = EVENT[:, None] & outlasts
    right = leads * (np.sign(SCORE[:, None] - SCORE) + 1) / 2
    pairs = Pairs(TIME, SCORE, EVENT)
    np.testing.assert_allclose(pairs.led(WEIGHT), [right @ WEIGHT, leads @ WEIGHT])
    np.testing.assert_allclose(pairs.leading(WEIGHT), [WEIGHT @ right, WEIGHT @ leads])


def test_concordance_is_that_of_scikit_survival():
    def index(event, time, score):
        return concordance_index_censored(*repeated(event, time, score))[0]

    ours = concordance_of(TIME, SCORE, EVENT, WEIGHT)
    assert ours == pytest.approx(index(EVENT, TIME, SCORE))
    ours = concordance_of(GRADE, SCORE, weight=WEIGHT)
    assert ours == pytest.approx(index(np.full(N, True), GRADE, -SCORE))
    assert np.isnan(concordance_of(TIME, SCORE, 0 * EVENT))


def test_kaplan_meier_is_that_of_scikit_survival_and_statsmodels():
    time, event = repeated(TIME, EVENT)
    ours, times = kaplan_meier(TIME, EVENT, WEIGHT), [1, 3, 6]
    steps, alive, (low, high) = kaplan_meier_estimator(event, time, conf_type="log-log")
    expected = 1 - np.column_stack([alive, high, low])[np.isin(steps, times)]
    np.testing.assert_allclose(ours.risk_by(times), expected)
    theirs = SurvfuncRight(time, event)
    at_risk = theirs.n_risk[np.isin(theirs.surv_times, times)]
    np.testing.assert_allclose(ours.at_risk_at(times), at_risk)


def test_a_risk_past_the_follow_up_is_known_only_if_nobody_is_left():
    time = np.array([1.0, 2, 3])
    early, last, late = kaplan_meier(time, np.array([1, 1, 0])).risk_by([0.5, 3, 4])
    assert early[0] == early[1] == 0 < early[2] < 1
    assert last[0] == pytest.approx(2 / 3)
    assert np.isnan(late).all()
    assert kaplan_meier(time, np.array([1, 0, 1])).risk_by(4)[0, 0] == 1


def test_agreement_is_that_of_scikit_learn():
    grade, called, score, time = repeated(GRADE, CALLED, SCORE, TIME)
    kappa = metrics.cohen_kappa_score(grade, called, weights="quadratic")
    assert agreement.weighted_kappa_of(GRADE, CALLED, WEIGHT) == pytest.approx(kappa)
    balanced = metrics.balanced_accuracy_score(grade, called)
    assert agreement.balanced_accuracy_of(GRADE, CALLED, WEIGHT) == pytest.approx(balanced)
    rho = stats.spearmanr(score, time).statistic
    assert agreement.spearman_of(SCORE, TIME, WEIGHT) == pytest.approx(rho)
    shares = rng.dirichlet(np.ones(4), 5)[SCORE % 5]
    auc = metrics.roc_auc_score(*repeated(GRADE, shares), multi_class="ovr")
    assert agreement.mean_auc_of(GRADE, shares, WEIGHT) == pytest.approx(auc)
