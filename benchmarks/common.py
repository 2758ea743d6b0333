"""What the benchmarks share: the real data sets, their folds, timing and tables."""

import os
import sys
import time
import tracemalloc
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

DATA = Path(os.environ.get("TALLYRULE_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
CORPUS = Path(os.environ.get("TALLYRULE_CORPUS", DATA.parent / "corpus"))
OMICS = ("cirrhosis_train", "obesity", "t2d", "colon")
CLINICAL = ("heart", "mammo", "spambase", "mushroom", "adult")


def on_one_thread():
    """Start this script again with every library held to one thread, unless it already is."""
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
    if not limits.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | limits)


def run_sections(*sections):
    """Run the functions named on the command line, or all of them."""
    for section in sections:
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"\n### {section.__doc__}\n", flush=True)
            section()


def data_set(name):
    if not DATA.is_dir():
        sys.exit(f"The data sets are not in {DATA}. Set TALLYRULE_DATA to their folder.")
    table = pd.read_csv(DATA / f"{name}.csv.gz", index_col=0)
    return table.drop(columns="label"), table["label"]


@cache
def corpus(family):
    index = pd.read_csv(CORPUS / "index.csv", index_col="name")
    sets = {}
    for name, positive in index[index["family"] == family]["positive"].items():
        table = pd.read_csv(CORPUS / f"{name}.csv.gz", index_col=0)
        y = table[["time", "event"]] if family == "survival" else table["label"]
        X = table.drop(columns=pd.DataFrame(y).columns)
        if X.shape[1] > 200 or family == "microbiome":
            X = X.astype(float).copy()  # in one block, thousands of columns are quick to slice
        if family == "ordinal":  # its labels start with their rank
            y = y.rank(method="dense").astype(int)
        sets[name] = X, y if family == "survival" or pd.isna(positive) else y == positive
    return sets


def folds(X, y):
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        yield X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test]


def planted(n_rows, n_columns, noise=1.0, n_true=10, seed=0):
    """Normal columns, and labels from a ternary rule plus `noise` times its own spread."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n_rows, n_columns))
    scores = X[:, :n_true] @ rng.choice([-1, 1], n_true)
    return X, np.sign(scores + noise * n_true**0.5 * rng.standard_normal(n_rows))


def timed(function, *arguments, runs=3, **keywords):
    """The best of a few runs in seconds, and the function's result."""
    best = np.inf
    for _ in range(runs):
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        best = min(best, time.perf_counter() - start)
    return best, result


def fitted(model, X, y):
    """A fitted copy of the model, and the CPU seconds that it took."""
    start = time.process_time()
    return clone(model).fit(X, y), time.process_time() - start


def peak_bytes(function, *arguments):
    """The most that a call allocates at once, in Python, NumPy and numba (not inside HiGHS)."""
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def header(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
