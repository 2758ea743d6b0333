import numpy as np
import pytest
from scipy import stats

from tallyrule import InputError
from tallyrule.paper import make_synthetic


def test_rows_are_uniform_and_labelled_by_a_target_with_k_ones():
    X, y, target = make_synthetic(4, 30, 500, 0, random_state=0)
    assert X.shape == (500, 30)
    assert sorted(target) == [0] * 26 + [1] * 4
    assert (y == np.sign(X @ target)).all()
    assert stats.kstest(X.ravel(), stats.uniform(-10, 20).cdf).pvalue > 0.01


def test_noise_of_size_eta_is_added_after_labelling():
    clean, y, _ = make_synthetic(m=2000, eta=0, random_state=1)
    noisy, same_y, target = make_synthetic(m=2000, eta=2, random_state=1)
    assert (y == same_y).all()
    assert (noisy - clean).std() == pytest.approx(2, rel=0.01)
    # For a nearly normal score, noise flips the sign with chance arctan(noise / signal) / π.
    flipped = np.mean(np.sign(noisy @ target) != y)
    assert flipped == pytest.approx(np.arctan(2 / np.sqrt(100 / 3)) / np.pi, abs=0.02)


def test_the_seed_decides_the_data():
    first, again, other = (make_synthetic(random_state=seed)[0] for seed in (3, 3, 4))
    assert (first == again).all()
    assert (first != other).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 5, "n": 4}, "k=5"),
        ({"m": 0}, "m must"),
        ({"n": 20.5}, "n must"),
        ({"eta": -1}, "eta must"),
        ({"eta": float("nan")}, "eta must"),
        ({"random_state": "x"}, "random_state must"),
    ],
)
def test_refuses_impossible_settings(settings, message):
    with pytest.raises(InputError, match=message):
        make_synthetic(**settings)
