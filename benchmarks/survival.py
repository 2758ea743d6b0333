"""A survival fit with its defaults, beside lifelines' Cox model on the same table."""

import warnings

import numpy as np
import pandas as pd
from common import corpus, header, on_one_thread, row, run_sections, timed
from lifelines import CoxPHFitter

from tallyrule import SurvivalScore


def followed(n_rows, n_columns=20):
    """Normal columns, of which five raise the hazard, and times in whole days."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("column_")
    time = np.ceil(rng.exponential(1000 * np.exp(-0.4 * X.iloc[:, :5].sum(axis=1))))
    end = rng.integers(100, 3000, n_rows)
    return X, pd.DataFrame({"time": np.minimum(time, end), "event": time <= end})


def speed():
    """Seconds for a fit"""
    header("", "lifelines", "tallyrule", "ratio")
    made_up = {f"{n:,} × 20": followed(n) for n in (10_000, 100_000)}
    for name, (X, y) in (corpus("survival") | made_up).items():
        numbers = pd.get_dummies(X, drop_first=True, dtype=float)
        table = numbers.fillna(numbers.median()).join(y)
        theirs = timed(CoxPHFitter().fit, table, "time", "event")[0]
        ours = timed(SurvivalScore().fit, X, y)[0]
        row(name, f"{theirs:.3f}", f"{ours:.3f}", f"{theirs / ours:.1f}×")


if __name__ == "__main__":
    on_one_thread()
    warnings.simplefilter("ignore")
    run_sections(speed)
