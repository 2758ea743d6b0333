"""The measures that fitting uses, against other libraries and by enumeration, with ties."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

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


def test_concordance_is_that_of_lifelines():
    index = pytest.importorskip("lifelines.utils").concordance_index
    ours = concordance_of(TIME, SCORE, EVENT, WEIGHT)
    assert ours == pytest.approx(index(*repeated(TIME, -SCORE, EVENT)))
    ours = concordance_of(GRADE, SCORE, weight=WEIGHT)
    assert ours == pytest.approx(index(*repeated(GRADE, SCORE)))
    assert np.isnan(concordance_of(TIME, SCORE, 0 * EVENT))


def test_kaplan_meier_is_that_of_lifelines():
    theirs = pytest.importorskip("lifelines").KaplanMeierFitter().fit(*repeated(TIME, EVENT))
    ours, times = kaplan_meier(TIME, EVENT, WEIGHT), [1, 3, 6]
    expected = theirs.cumulative_density_.join(theirs.confidence_interval_cumulative_density_)
    np.testing.assert_allclose(np.sort(ours.risk_by(times)), np.sort(expected.loc[times]))
    np.testing.assert_allclose(ours.at_risk_at(times), theirs.event_table["at_risk"].loc[times])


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
