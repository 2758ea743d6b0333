import numpy as np
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from tallyrule.learning.dealing import deal_groups
from tallyrule.learning.folds import shown_as_good


@pytest.mark.parametrize("seed", range(20))
def test_groups_are_dealt_as_scikit_learn_deals_them(seed):
    rng = np.random.default_rng(seed)
    groups = 3 * rng.integers(0, rng.integers(6, 60), 150)
    positive = rng.random(200)[groups] < 0.4 if seed % 2 else rng.random(150) < 0.3
    expected = np.empty(150, dtype=int)
    for fold, (_, rows) in enumerate(StratifiedGroupKFold(5).split(groups, positive, groups)):
        expected[rows] = fold
    assert deal_groups(positive, groups, 5).tolist() == expected.tolist()


def test_a_short_signature_must_be_shown_to_be_as_good():
    longest = np.array([0.8, 0.6, 0.9, 0.7, 0.75])
    erratic = longest + np.array([0.1, -0.1, 0.1, -0.1, 0])
    assert shown_as_good(np.column_stack([erratic, longest])) == 1
    assert shown_as_good(np.column_stack([erratic, longest - 0.005, longest])) == 1
    assert shown_as_good(np.column_stack([longest, longest + 0.05, longest])) == 1
