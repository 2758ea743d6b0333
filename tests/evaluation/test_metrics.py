import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

from tallyrule.evaluation.metrics import Answers, Evidence, auc, mean_interval, summary


def summarised(folds, positive, groups=None):
    return summary(folds, Evidence.of(folds, positive, groups))


def answers(positive, score):
    return Answers(positive, score, 1 / (1 + np.exp(-score)), score >= 0)


@given(st.integers(0, 10_000))
def test_measures_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    y = np.append(random.random(30) < 0.3, [True, False])
    fold = answers(y, random.integers(-3, 4, len(y)).astype(float))
    assert fold.metrics() == pytest.approx(
        {
            "auc": sk.roc_auc_score(y, fold.score),
            "accuracy": sk.accuracy_score(y, fold.called),
            "balanced_accuracy": sk.balanced_accuracy_score(y, fold.called),
            "sensitivity": sk.recall_score(y, fold.called),
            "specificity": sk.recall_score(~y, ~fold.called),
            "brier": sk.brier_score_loss(y, fold.probability),
            "log_loss": sk.log_loss(y, fold.probability),
        }
    )


def test_auc_is_never_flipped():
    assert auc(np.array([True, True, False]), np.array([0.0, 1, 2])) == 0


def test_one_cohort_gets_wilson_intervals():
    y = np.arange(50) < 20
    score = np.where(np.arange(50) < 17, 1.0, -1.0)
    table = summarised([answers(y, score)], y)
    for metric, hits, trials in (("sensitivity", 17, 20), ("specificity", 30, 30)):
        expected = stats.binomtest(hits, trials).proportion_ci(method="wilson")
        assert table.loc[metric, ["low", "high"]].tolist() == pytest.approx(list(expected))


def test_more_repeats_cannot_shrink_an_interval_to_nothing():
    values = np.tile([0.7, 0.9], 5_000)
    _, low, high = mean_interval(values, overlap=1 / 4)
    assert (high - low) / 2 == pytest.approx(1.96 * 0.1 / 2, rel=0.01)


def test_perfect_folds_still_leave_doubt():
    y = np.arange(4) < 2
    table = summarised([answers(y, np.where(y, 3.0, -3.0))] * 15, np.tile(y, 5))
    assert table.loc["auc", "estimate"] == table.loc["auc", "high"] == 1
    assert 0.5 < table.loc["auc", "low"] < 0.9


def test_repeated_samples_of_the_same_patients_add_no_certainty():
    y = np.arange(20) < 8
    once, often = (
        summarised([answers(labels, labels - 0.5)] * 5, np.tile(labels, 5), groups)
        for labels, groups in ((y, None), (np.repeat(y, 3), np.repeat(np.arange(100), 3)))
    )
    assert often.to_numpy() == pytest.approx(once.to_numpy())


def test_the_auc_interval_covers_the_truth():
    random, y = np.random.default_rng(0), np.arange(60) % 3 == 0
    truth, covered = stats.norm.cdf(1.2 / np.sqrt(2)), []
    for _ in range(200):
        _, low, high = summarised([answers(y, random.normal(1.2 * y))], y).loc["auc"]
        covered.append(low <= truth <= high)
    assert 0.92 <= np.mean(covered) <= 0.99
