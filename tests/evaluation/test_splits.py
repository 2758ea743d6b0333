import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tallyrule.evaluation.splits import Splitter, shuffled


@given(st.integers(0, 10_000))
def test_each_sample_is_held_out_once_and_with_its_group(seed):
    random = np.random.default_rng(seed)
    groups = np.unique(random.integers(0, 20, 60), return_inverse=True)[1]
    folds = Splitter(4, groups).held_out(random.random(60) < 0.4, seed)
    assert sorted(np.concatenate(folds)) == list(range(60))
    assert sum(len(set(groups[rows])) for rows in folds) == len(set(groups))


def test_patients_trade_labels_whole():
    groups = np.tile(np.arange(20), 3)
    labels = shuffled(groups < 8, groups, seed=1)
    assert (labels.reshape(3, 20) == labels[:20]).all()
    assert labels.sum() == 24
    assert (labels != (groups < 8)).any()


def test_cohorts_keep_their_share_of_positives():
    groups = np.tile([0, 1, 2], 20)
    positive = np.arange(60) < np.array([10, 30, 50])[groups]
    labels = shuffled(positive, groups, seed=1)
    assert np.bincount(groups, labels).tolist() == np.bincount(groups, positive).tolist()
    assert (labels != positive).any()
