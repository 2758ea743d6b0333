import numpy as np
import pandas as pd
import pytest

from tallyrule.candidates.coding import ranked
from tallyrule.solver.sorting import lowest, rising_order

RNG = np.random.default_rng(0)
NUMBERS = {
    "even": RNG.normal(size=3000),
    "skewed": np.exp(20 * RNG.normal(size=3000)),
    "tied": RNG.integers(-3, 4, 3000) * RNG.choice([-1.0, 1.0], 3000),
    "constant": np.ones(3000),
    "huge": RNG.uniform(-1, 1, 3000) * 1.7e308,
    "tiny": RNG.integers(0, 500, 3000) * 5e-324,
}


@pytest.mark.parametrize("kind", [*NUMBERS, "keys"])
def test_the_order_is_that_of_a_stable_sort(kind):
    keys = RNG.integers(0, 4, (2, 3000), dtype=np.uint64)
    values = NUMBERS.get(kind, keys[0] << 62 | keys[1])  # as floats, these would tie
    assert rising_order(values).tolist() == np.argsort(values, kind="stable").tolist()


@pytest.mark.parametrize("kind", NUMBERS)
def test_ranks_are_those_of_pandas(kind):
    numbers = np.where(RNG.random(3000) < 0.1, np.nan, NUMBERS[kind])
    ranks, values = pd.factorize(numbers, sort=True)
    assert [part.tolist() for part in ranked(numbers)] == [values.tolist(), ranks.tolist()]


@pytest.mark.parametrize("count", [1, 40, 4000])
@pytest.mark.parametrize("kind", NUMBERS)
def test_the_lowest_are_the_first_of_a_stable_sort(kind, count):
    first = np.argsort(NUMBERS[kind], kind="stable")[:count]
    assert lowest(NUMBERS[kind], count).tolist() == sorted(first)
