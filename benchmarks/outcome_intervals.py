"""How often the 95% intervals hold the truth, for the outcomes other than two classes.

python benchmarks/outcome_intervals.py [fixed] [learned]
"""

import warnings

import numpy as np
import pandas as pd
from common import header, on_one_thread, row, run_sections
from sklearn.base import clone

import tallyrule
from tallyrule.evaluation.fits import answers_of
from tallyrule.evaluation.splits import Splitter
from tallyrule.evaluation.targets import target_of
from tallyrule.measures.held_out import HeldOut
from tallyrule.measures.summary import measures

SAMPLES, POPULATION = 150, 50_000
SETTINGS = {"kind": "signature", "scale": "raw", "calibration": "train"}
MODELS = {
    "survival": tallyrule.SurvivalScore(3, horizons=5, **SETTINGS),
    "ordered": tallyrule.OrdinalScoreClassifier(3, **SETTINGS),
    "several": tallyrule.MulticlassScoreClassifier(3, **SETTINGS),
    "number": tallyrule.ScoreRegressor(3, **SETTINGS),
}


def cohort(outcome, n, seed):
    """Four of 20 columns matter. Times are tied, and about half of them are censored."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, 20))
    eta = X[:, :4] @ [0.8, 0.6, 0.4, 0.2]
    if outcome == "survival":
        time, end = np.ceil(random.exponential(8 / np.exp(eta))), random.integers(1, 13, n)
        return X, pd.DataFrame({"time": np.minimum(time, end), "event": time <= end})
    if outcome == "ordered":
        return X, np.digitize(eta + random.logistic(size=n), [-1, 0.5, 2])
    if outcome == "several":
        return X, (np.column_stack([eta, X[:, 3], 0 * eta]) + random.gumbel(size=(n, 3))).argmax(1)
    return X, eta + random.standard_t(6, n)


def true_measures(model, population, names=None):
    X, y = population
    return measures(answers_of(model.rule_, X, target_of(model).truth(y)), names).estimate


def coverage_row(outcome, studies):
    held = pd.DataFrame([(table.low <= truth) & (truth <= table.high) for table, truth in studies])
    row(outcome, ", ".join(f"{name} {share:.1%}" for name, share in held.mean().items()))


def fixed():
    """A finished rule on 1,000 cohorts of 150 samples"""
    header("Outcome", "Intervals that held")
    for outcome, model in MODELS.items():
        model = clone(model).fit(*cohort(outcome, SAMPLES, 10**6))
        truth = true_measures(model, cohort(outcome, 8 * POPULATION, 10**7))
        cohorts = (cohort(outcome, SAMPLES, seed) for seed in range(1000))
        tables = (
            measures(answers_of(model.rule_, X, target_of(model).truth(y))) for X, y in cohorts
        )
        coverage_row(outcome, ((table, truth) for table in tables))


def learned():
    """Five folds of 150 samples, 200 times, against what the final rule does on fresh samples"""
    header("Outcome", "Intervals that held")
    for outcome in MODELS:
        population = cohort(outcome, POPULATION, 10**7)
        coverage_row(outcome, (study(outcome, seed, population) for seed in range(200)))


def study(outcome, seed, population):
    X, y = cohort(outcome, SAMPLES, seed)
    final = clone(MODELS[outcome]).fit(X, y)
    target, answers, fits = target_of(final), [], []
    truth = target.truth(y)
    for rows in (folds := Splitter(5, None).held_out(truth, seed)):
        rest = np.delete(np.arange(SAMPLES), rows)
        rule = clone(final).fit(X[rest], target.labels(truth.take(rest))).rule_
        answers.append(answers_of(rule, X[rows], truth.take(rows), final.rule_))
        fits.append(target.apparent(rule))
    held_out = HeldOut.of(answers, folds, fits=fits, final=target.apparent(final.rule_))
    names = [name for name in held_out.allowances if not name.startswith("calibration")]
    return held_out.measures(names), true_measures(final, population, names)


if __name__ == "__main__":
    on_one_thread()
    warnings.simplefilter("ignore")
    run_sections(fixed, learned)
