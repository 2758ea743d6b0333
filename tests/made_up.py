"""Small invented tables that look like the ones users bring."""

import numpy as np
import pandas as pd


def clinic(n=400, seed=0):
    """Numbers, categories, yes/no answers and gaps. The classes are "ill" and "well"."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(20, 90, n),
            "creatinine": rng.lognormal(0, 0.4, n).round(2),
            "albumin": rng.normal(40, 5, n).round(1),
            "smoker": rng.choice(["yes", "no"], n),
            "diabetes": rng.integers(0, 2, n),
            "pain": rng.choice(["none", "dull", "sharp", "burning", "cramp"], n),
            "ward": rng.choice(["A", "B", "C"], n),
            "noise": rng.normal(size=n),
        },
        index=[f"P{i}" for i in range(n)],
    )
    risk = (
        2.0 * (X.age > 55)
        + 1.5 * (X.creatinine > 1.2)
        + 1.5 * (X.albumin <= 38)
        + 1.2 * (X.smoker == "yes")
        + 1.0 * X.diabetes
        + 2.0 * X.pain.isin(["sharp", "burning"])
    )
    y = pd.Series(np.where(risk + rng.logistic(size=n) > 4, "ill", "well"), X.index, name="status")
    X["albumin"] = X.albumin.mask(rng.random(n) < 0.1)
    X["pain"] = X.pain.mask(rng.random(n) < 0.05)
    return X, y


def gut_counts(n=120, n_species=60, seed=0):
    """Read counts of uneven depth. In a "case", s0 and s1 are raised and s2 is lowered."""
    rng = np.random.default_rng(seed)
    case = np.arange(n) % 2 == 0
    levels = rng.normal(0, 1.2, (n, n_species))
    levels[:, :3] += np.outer(case, [1.8, 1.8, -1.8])
    levels = np.exp(levels)
    levels[:, 3:] *= rng.random((n, n_species - 3)) < 0.5
    shares = levels / levels.sum(axis=1, keepdims=True)
    counts = rng.poisson(shares * rng.integers(5_000, 50_000, (n, 1)))
    X = pd.DataFrame(counts, [f"S{i}" for i in range(n)], [f"s{j}" for j in range(n_species)])
    return X, pd.Series(np.where(case, "case", "control"), X.index, name="group")


def gut_percent(**how):
    X, y = gut_counts(**how)
    return (100 * X.div(X.sum(axis=1), axis=0)).round(5), y
