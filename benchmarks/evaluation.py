"""Is `evaluate` honest, and does a second core help?

Run `python benchmarks/evaluation.py speed|probabilities|shuffled|coverage`. All but `coverage`
read the omics sets from `--data-dir`. `speed` needs two idle cores.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from tallyrule import SignatureClassifier, evaluate
from tallyrule.evaluation.fits import answers_of
from tallyrule.evaluation.metrics import Evidence, summary
from tallyrule.evaluation.splits import Splitter

OMICS = ("cirrhosis_train", "obesity", "t2d", "colon")
# Samples, columns, and how far apart the classes are in each of five of those columns.
WORLDS = ((40, 200, 0.0), (100, 200, 0.0), (40, 200, 1.0), (100, 200, 0.6), (300, 20, 0.6))


def omics(folder):
    for name in OMICS:
        table = pd.read_csv(folder / f"{name}.csv.gz", index_col="sample")
        yield name, table.drop(columns="label"), table["label"].to_numpy()


def speed(options):
    """Wall time of the whole command, start-up included, on one worker and on two."""
    command = [sys.executable, "-m", "tallyrule", "evaluate", options.data_dir / "t2d.csv.gz"]
    command += ["--target", "label", "--json"]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

    def run(*flags):
        start, before = time.perf_counter(), sum(os.times()[2:4])
        done = subprocess.run([*command, *flags], env=one_thread, capture_output=True, check=True)
        return time.perf_counter() - start, sum(os.times()[2:4]) - before, done.stdout

    run("--repeats", "1", "--folds", "2", "--jobs", "1")  # compiles, if that is still to do
    long_run = ("--repeats", "10", "--permutations", str(options.runs or 199))
    one, two = (run(*long_run, "--jobs", jobs) for jobs in "12")
    for label, (wall, cpu, _) in (("1 worker ", one), ("2 workers", two)):
        print(f"{label}: {wall:.1f} s, using {cpu:.1f} s of CPU")
    print(f"Speed-up {one[0] / two[0]:.2f}; same output: {one[2] == two[2]}")


def probabilities(options):
    """Test log loss of the default signature, against always predicting the base rate."""
    print(f"{'set':16} {'rule':>6} {'base':>6} {'excess':>7}")
    for name, X, y in omics(options.data_dir):
        losses = []
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
            model = SignatureClassifier().fit(X.iloc[train], y[train])
            base = np.full(len(test), np.mean(y[train] == model.classes_[1]))
            rule = model.predict_proba(X.iloc[test])
            losses.append([log_loss(y[test], rule), log_loss(y[test], base)])
        rule, base = np.mean(losses, axis=0)
        print(f"{name:16} {rule:6.3f} {base:6.3f} {rule - base:+7.3f}")


def shuffled(options):
    """Cross-validated AUC on shuffled labels, which should centre on 0.5."""
    print(f"{'set':16} {'real':>6} {'shuffled':>9} {'s.e.':>6} {'p':>6}")
    for name, X, y in omics(options.data_dir):
        runs = options.runs or 99
        result = evaluate(SignatureClassifier(), X, y, repeats=1, permutations=runs, forest=False)
        aucs = result.shuffled_aucs
        error = aucs.std(ddof=1) / np.sqrt(runs)
        print(f"{name:16} {result.auc:6.3f} {aucs.mean():9.3f} {error:6.3f} {result.p_value:6.2f}")


def coverage(options):
    """How often the 95% intervals hold what the final rule does on 5,000 fresh samples."""
    print("samples columns shift  true AUC  AUC covered  accuracy covered  called better")
    for world in WORLDS:
        studies = [simulated_study(*world, seed) for seed in range(options.runs or 200)]
        auc, *shares = np.mean(studies, axis=0)
        print("{:7} {:7} {:5} {:9.2f} {:12.1%} {:17.1%} {:14.1%}".format(*world, auc, *shares))


def simulated_study(n_samples, n_columns, shift, seed):
    """The default 3 × 5 folds and intervals, without the baselines that would take the time."""
    random = np.random.default_rng(seed)

    def draw(size):
        y = np.arange(size) % 5 < 2
        return random.normal(np.outer(y, np.arange(n_columns) < 5) * shift), y

    def learn(X, y):
        return SignatureClassifier(5, "raw", calibration="train").fit(X, y).rule_

    (X, y), (X_new, y_new) = draw(n_samples), draw(5_000)
    folds = [
        answers_of(learn(np.delete(X, rows, axis=0), np.delete(y, rows)), X[rows], y[rows])
        for repeat in range(3)
        for rows in Splitter(5, None).held_out(y, 3 * seed + repeat)
    ]
    table, rule = summary(folds, Evidence.of(folds, y)), learn(X, y)
    truth = {
        "auc": roc_auc_score(y_new, rule.score(X_new)),
        "accuracy": np.mean(rule.predict(X_new) == y_new),
    }
    covered = [table.low[name] <= value <= table.high[name] for name, value in truth.items()]
    return truth["auc"], *covered, table.low["auc"] > 0.5


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, probabilities, shuffled, coverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data-dir", type=Path, default=Path(__file__).parents[2] / "shared/data")
    parser.add_argument("--runs", type=int, help="permutations, or simulated studies")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    parts[arguments.part](arguments)
