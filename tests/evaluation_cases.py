"""Small cohorts with a known signal, for the tests of evaluate and the report."""

import numpy as np
import pandas as pd


def measurements(n=80, p=8, shift=1.5, seed=0):
    """`m0` is higher in the sick and `m1` lower. The other columns are noise."""
    random = np.random.default_rng(seed)
    sick = np.arange(n) % 2 == 0
    X = random.normal(size=(n, p))
    X[:, :2] += np.outer(sick, [shift, -shift])
    ids = pd.Index([f"S{i:03}" for i in range(n)])
    frame = pd.DataFrame(X.round(3), ids, [f"m{j}" for j in range(p)])
    return frame, pd.Series(np.where(sick, "sick", "well"), ids, name="status")


def patients(n=120, seed=0):
    """Numbers, a category and gaps. Age and a cough raise the risk."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(30, 80, n).astype(float),
            "cough": random.choice(["none", "dry", "wet"], n),
            "pulse": random.integers(55, 110, n).astype(float),
        },
        index=[f"P{i:03}" for i in range(n)],
    )
    risk = (frame["age"] - 55) / 8 + 4 * (frame["cough"] == "wet") - 1.3 + random.logistic(size=n)
    frame.loc[frame.index[::9], "pulse"] = np.nan
    frame.loc[frame.index[::13], "cough"] = None
    return frame, pd.Series(np.where(risk > 0, "sick", "well"), frame.index, name="status")


def read_counts(n=80, p=40, seed=0):
    """Skewed counts at very uneven depths, in which `t0` is a larger share in the sick."""
    random = np.random.default_rng(seed)
    sick = np.arange(n) % 2 == 0
    amounts = random.lognormal(0, 2, (n, p)) * (random.random((n, p)) < 0.6)
    amounts[:, 0] = random.lognormal(np.where(sick, 0.5, -3), 1)
    depths = 10 ** random.uniform(4.5, 8, (n, 1))
    counts = np.rint(amounts / amounts.sum(axis=1, keepdims=True) * depths)
    return pd.DataFrame(counts, columns=[f"t{j}" for j in range(p)]), np.where(sick, "sick", "well")
