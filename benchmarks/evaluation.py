"""Is `evaluate` honest, and does a second core help? Name sections to run only those."""

import subprocess
import sys
import warnings

import numpy as np
from common import DATA, OMICS, data_set, folds, header, on_one_thread, row, run_sections, timed
from joblib import Parallel, delayed
from sklearn.metrics import log_loss, roc_auc_score

from tallyrule import SignatureClassifier, evaluate
from tallyrule.evaluation.fits import answers_of
from tallyrule.evaluation.metrics import Evidence, summary
from tallyrule.evaluation.splits import Splitter

SHUFFLES = 99
STUDIES = 200
# Samples, columns, and how far apart the classes are in each of five of those columns.
WORLDS = ((40, 200, 0.0), (100, 200, 0.0), (40, 200, 1.0), (100, 200, 0.6), (300, 20, 0.6))


def speed():
    """The whole `evaluate` command on t2d, with 10 repeats and a permutation test"""
    command = [sys.executable, "-m", "tallyrule", "evaluate", DATA / "t2d.csv.gz"]
    command += ["--target", "label", "--json"]

    def run(flags):
        arguments = [*command, *flags.split()]
        return timed(subprocess.run, arguments, capture_output=True, check=True, runs=1)

    run("--repeats 1 --folds 2 --jobs 1")  # compiles, if that is still to do
    header("Permutations", "One worker (s)", "Two (s)", "Speed-up", "Same output")
    for count in (199, 999):
        flags = f"--repeats 10 --permutations {count} --jobs "
        (one, first), (two, second) = (run(flags + jobs) for jobs in "12")
        row(count, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×", first.stdout == second.stdout)


def probabilities():
    """Test log loss of the default signature, against always predicting the base rate"""
    header("Data", "Rule", "Base rate", "Excess")
    for name in OMICS:
        losses = []
        for X, y, X_test, y_test in folds(*data_set(name)):
            model = SignatureClassifier().fit(X, y)
            base = np.full(len(y_test), np.mean(y == model.classes_[1]))
            losses.append([log_loss(y_test, p) for p in (model.predict_proba(X_test), base)])
        rule, base = np.mean(losses, axis=0)
        row(name, f"{rule:.3f}", f"{base:.3f}", f"{rule - base:+.3f}")


def shuffled():
    """Cross-validated AUC on shuffled labels, which should centre on 0.5"""
    header("Data", "Real AUC", "Shuffled", "Standard error", "p")
    for name in OMICS:
        result = evaluate(
            SignatureClassifier(),
            *data_set(name),
            repeats=1,
            permutations=SHUFFLES,
            forest=False,
            n_jobs=-1,
        )
        aucs = result.shuffled_aucs
        figures = result.auc, aucs.mean(), aucs.std(ddof=1) / np.sqrt(SHUFFLES), result.p_value
        row(name, *(f"{figure:.3f}" for figure in figures))


def coverage():
    """How often the 95% intervals hold what the final rule does on 5,000 fresh samples"""
    header("Samples, columns, shift", "True AUC", "AUC held", "Accuracy held", "Called better")
    for world in WORLDS:
        studies = Parallel(-1)(delayed(simulated_study)(*world, seed) for seed in range(STUDIES))
        auc, *shares = np.mean(studies, axis=0)
        row(", ".join(map(str, world)), f"{auc:.2f}", *(f"{share:.1%}" for share in shares))


def simulated_study(n_samples, n_columns, shift, seed):
    """The default 3 × 5 folds and intervals, without the baselines that would take the time."""
    random = np.random.default_rng(seed)

    def draw(size):
        y = np.arange(size) % 5 < 2
        return random.normal(np.outer(y, np.arange(n_columns) < 5) * shift), y

    def learn(X, y):
        return SignatureClassifier(5, "raw", calibration="train").fit(X, y).rule_

    (X, y), (X_new, y_new) = draw(n_samples), draw(5_000)
    answers = [
        answers_of(learn(np.delete(X, rows, axis=0), np.delete(y, rows)), X[rows], y[rows])
        for repeat in range(3)
        for rows in Splitter(5, None).held_out(y, 3 * seed + repeat)
    ]
    table, rule = summary(answers, Evidence.of(answers, y)), learn(X, y)
    truth = {
        "auc": roc_auc_score(y_new, rule.score(X_new)),
        "accuracy": np.mean(rule.predict(X_new) == y_new),
    }
    covered = [table.low[name] <= value <= table.high[name] for name, value in truth.items()]
    return truth["auc"], *covered, table.low["auc"] > 0.5


if __name__ == "__main__":
    on_one_thread()
    warnings.simplefilter("ignore")
    run_sections(speed, probabilities, shuffled, coverage)
