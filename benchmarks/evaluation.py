"""Is `evaluate` honest, and does a second core help? Name sections to run only those."""

import subprocess
import sys
import warnings
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from common import DATA, OMICS, data_set, folds, header, on_one_thread, row, run_sections, timed
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.metrics import log_loss, roc_auc_score

from tallyrule import PointScoreClassifier, SignatureClassifier, evaluate
from tallyrule.evaluation.fits import answers_of
from tallyrule.evaluation.splits import MANY_SAMPLES, Splitter
from tallyrule.measures.calibration import calibration_curve
from tallyrule.measures.discrimination import auc
from tallyrule.measures.held_out import HeldOut
from tallyrule.measures.net_benefit import decision_curve
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.summary import measures
from tallyrule.measures.thresholds import threshold_table

SHUFFLES = 99
# The intervals' constants were chosen on seeds from 10,000 up, which these must stay clear of.
SEEDS = range(300)
MODELS = {
    "signature": SignatureClassifier(5, "raw", calibration="train"),
    "balanced signature": SignatureClassifier(
        5, "raw", calibration="train", class_weight="balanced"
    ),
    "points": PointScoreClassifier(calibration="train"),
    "points, 90% floor": PointScoreClassifier(calibration="train", min_sensitivity=0.9),
}


class World(NamedTuple):
    samples: int
    columns: int
    shift: float  # how far apart the classes are in each of five columns
    percent_positive: int = 40
    model: str = "signature"

    def draw(self, y, seed):
        means = np.outer(y, np.arange(self.columns) < 5) * self.shift
        return np.random.default_rng(seed).normal(means)


WORLDS = (
    World(40, 200, 0.0),
    World(100, 200, 0.0),
    World(40, 200, 1.0),
    World(100, 200, 0.6),
    World(300, 20, 0.6),
    World(400, 20, 0.8, 5, "balanced signature"),
    World(3_000, 20, 0.4),
    World(2_000, 100, 0.15),
    World(5_000, 10, 0.6, 7, "points"),
    World(4_000, 10, 0.8, 2, "points, 90% floor"),
)


def speed():
    """The whole `evaluate` command on t2d, with 10 repeats and a permutation test"""
    command = [sys.executable, "-m", "tallyrule", "evaluate", DATA / "t2d.csv.gz"]
    command += ["--target", "label", "--json"]

    def run(flags):
        arguments = [*command, *flags.split()]
        return timed(subprocess.run, arguments, capture_output=True, check=True, runs=1)

    run("--repeats 1 --folds 2 --jobs 1")  # compiles, if that is still to do
    header("Permutations", "One worker (s)", "Two (s)", "Speed-up", "Same output")
    for count in (199, 499):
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
    """How often the 95% intervals hold what the final rule does on 100,000 fresh samples"""
    held = "AUC held", "Sensitivity held", "Accuracy held"
    header("Samples × columns", "Positive", "Rule", "True AUC", *held, "Called better", "Width")
    for world in WORLDS:
        studies = Parallel(-1)(delayed(simulated_study)(world, seed) for seed in SEEDS)
        coverage_row(world, studies)


def coverage_row(world, studies):
    """The width is that of the AUC's interval, over a fixed rule's on the same predictions."""
    figures = []
    for held_out, truth in studies:
        table, fixed = held_out.measures(truth), held_out.pooled.estimate(auc)
        held = [table.low[name] <= value <= table.high[name] for name, value in truth.items()]
        width = (table.high["auc"] - table.low["auc"]) / (fixed.high - fixed.low)
        figures.append([truth["auc"], *held, table.low["auc"] > 0.5, width])
    true_auc, *shares, width = np.mean(figures, axis=0)
    setting = f"{world.samples:,} × {world.columns}", f"{world.percent_positive}%", world.model
    row(*setting, f"{true_auc:.2f}", *(f"{share:.1%}" for share in shares), f"{width:.2f}×")


def simulated_study(world, seed):
    """The default folds and repeats, without the baselines that would take the time."""
    y = np.arange(world.samples) * world.percent_positive % 100 < world.percent_positive
    X = world.draw(y, seed)

    def learn_without(rows):
        return clone(MODELS[world.model]).fit(np.delete(X, rows, axis=0), np.delete(y, rows)).rule_

    parts = [
        rows
        for repeat in range(1 if world.samples >= MANY_SAMPLES else 3)
        for rows in Splitter(5, None).held_out(y, 3 * seed + repeat)
    ]
    rules, final = [learn_without(rows) for rows in parts], learn_without([])
    answers = [answers_of(rule, X[rows], y[rows]) for rule, rows in zip(rules, parts, strict=True)]
    fits = [rule.training for rule in rules]
    return HeldOut.of(answers, parts, fits=fits, final=final.training), true_results(world, final)


def true_results(world, rule):
    X, y = population(world)
    score, share = rule.score(X), world.percent_positive / 100
    found, cleared = np.mean(score[y] >= rule.threshold), np.mean(score[~y] < rule.threshold)
    return {
        "auc": roc_auc_score(y, score),
        "sensitivity": found,
        "accuracy": share * found + (1 - share) * cleared,
    }


@lru_cache(1)
def population(world):
    """Half are positive, so that the truth about a rare class is as precise as any."""
    y = np.arange(100_000) % 2 == 0
    return np.asfortranarray(world.draw(y, 10**6)), y


def million():
    """Seconds for all measures, both curves and the table of thresholds on a million rows"""
    random = np.random.default_rng(0)
    score = random.normal(-2, 1.5, 10**6)
    positive = random.logistic(size=len(score)) < score

    def everything(score):
        predictions = Predictions(positive, score, 1 / (1 + np.exp(-score)), score >= 0)
        for function in (measures, calibration_curve, decision_curve, threshold_table):
            function(predictions)

    header("Whole totals", "Continuous score")
    row(*(f"{timed(everything, scores)[0]:.2f}" for scores in (score.round(), score)))


if __name__ == "__main__":
    on_one_thread()
    warnings.simplefilter("ignore")
    run_sections(speed, probabilities, shuffled, coverage, million)
