"""Point scores and signatures of 5 terms beside FasterRisk, which needs an environment of its own.

That environment is made in a temporary folder, and runs this same file on each fold.
"""

import pickle
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import numpy as np
import pandas as pd

SIZE = 5
BUDGET = 20  # seconds of FasterRisk for each data set; both tools are scored on the folds it did


def fit_fasterrisk(path):
    """In the peer's environment: replace a fold's arrays with test scores and the fit time."""
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    X, y, X_test = map(np.array, pickle.loads(path.read_bytes()))
    start = time.perf_counter()
    optimizer = RiskScoreOptimizer(X=X, y=y, k=SIZE)
    optimizer.optimize()
    seconds = time.perf_counter() - start
    path.write_bytes(pickle.dumps(((X_test @ optimizer.get_models(0)[2]).tolist(), seconds)))


def peer_features(X, X_test, omics):
    """Standardised logs of omics; otherwise cuts at the deciles, and one column for each level."""
    both = pd.concat([X, X_test])
    if omics:
        values = np.log(both + X[X > 0].min().min() / 2)
    else:
        numbers = X.select_dtypes("number")
        cuts = [
            both[c] > q
            for c in numbers
            for q in numbers[c].quantile(np.arange(1, 10) / 10).unique()
        ]
        levels = [
            both[c] == v
            for c in X.columns.difference(numbers.columns)
            for v in X[c].dropna().unique()
        ]
        values = pd.concat(cuts + levels, axis=1)
    train, test = np.split(values.to_numpy(float), [len(X)])
    varying = train.max(axis=0) > train.min(axis=0)
    train, test = train[:, varying], test[:, varying]
    centre, spread = (train.mean(axis=0), train.std(axis=0)) if omics else (0, 1)
    return (train - centre) / spread, (test - centre) / spread


def main():
    from common import CLINICAL, OMICS, data_set, folds, header, on_one_thread, row, timed
    from sklearn.metrics import roc_auc_score

    from tallyrule import PointScoreClassifier, SignatureClassifier

    on_one_thread()
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python, exchange = Path(folder, "bin/python"), Path(folder, "fold.pickle")
        subprocess.run(
            [python, "-m", "pip", "install", "-q", "fasterrisk==0.1.10", "numpy<2"], check=True
        )
        header("Data", "Folds", "AUC", "FasterRisk AUC", "Speed-up")
        for name in OMICS + CLINICAL:
            ours = (SignatureClassifier if name in OMICS else PointScoreClassifier)(
                SIZE, calibration="train"
            )
            results = []
            for X, y, X_test, y_test in folds(*data_set(name)):
                seconds, _ = timed(ours.fit, X, y)
                train, test = peer_features(X, X_test, name in OMICS)
                arrays = train, np.where(y == ours.classes_[1], 1, -1), test
                # As lists, since the two environments' NumPy versions do not share pickles.
                exchange.write_bytes(pickle.dumps([array.tolist() for array in arrays]))
                subprocess.run([python, __file__, exchange], check=True, capture_output=True)
                scores, their_seconds = pickle.loads(exchange.read_bytes())
                truth = y_test == ours.classes_[1]
                aucs = (roc_auc_score(truth, s) for s in (ours.decision_function(X_test), scores))
                results.append((*aucs, seconds, their_seconds))
                if np.sum(results, axis=0)[3] > BUDGET:
                    break
            auc, their_auc, seconds, their_seconds = np.mean(results, axis=0)
            row(
                name,
                len(results),
                f"{auc:.3f}",
                f"{their_auc:.3f}",
                f"{their_seconds / seconds:,.0f}×",
            )


if __name__ == "__main__":
    fit_fasterrisk(Path(sys.argv[1])) if sys.argv[1:] else main()
