"""Accuracy and speed on the whole corpus, beside peers: `python benchmarks/corpus.py [FAMILY]...`.

Every model gets the same folds. Ours and imodels' calibrate on their training data.
"""

import sys
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
import rivals
from common import CORPUS, corpus, header, on_one_thread, row
from imodels import FastRiskScoreClassifier
from lifelines.utils import concordance_index
from scipy.stats import gmean, spearmanr
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, LeaveOneGroupOut, StratifiedKFold

import tallyrule


def ours(name, *size, **settings):
    return getattr(tallyrule, name)(*size, calibration="train", **settings)


OMICS = {
    "Signature, 10 terms": ours("SignatureClassifier", 10),
    "Consensus, 10 terms": ours("ConsensusClassifier", 10),
    "Consensus, every vote": ours("ConsensusClassifier", None),
    "imodels, 10 items": FastRiskScoreClassifier(k=10),
    "Random forest": rivals.forest(),
}
OMICS_PAIRS = [(0, 3), (1, 3), (1, 4), (2, 4)]
CLINICAL = {
    "Scorecard, 5 columns": ours("ScorecardClassifier", 5),
    "Point score, 10 items": ours("PointScoreClassifier", 10),
    "Checklist, 10 items": ours("ChecklistClassifier", 10),
    "imodels, 10 items": FastRiskScoreClassifier(k=10),
    "imodels, 10 items of ±1": FastRiskScoreClassifier(k=10, max_points=1),
    "Random forest": rivals.forest(),
}
CLINICAL_PAIRS = [(0, 3), (1, 3), (2, 4), (0, 5)]
# For each family: its models, and which of them to set side by side.
CONTESTS = {
    "microbiome": (OMICS, OMICS_PAIRS),
    "expression": (OMICS, OMICS_PAIRS),
    "multicohort": (OMICS, OMICS_PAIRS),
    "tabular": (CLINICAL, CLINICAL_PAIRS),
    "ruleout": (CLINICAL, CLINICAL_PAIRS),
    "survival": (
        {"Scorecard, 5 columns": ours("SurvivalScore", 5), "Ridge Cox": rivals.RidgeCox()},
        [(0, 1)],
    ),
    "ordinal": (
        {"Scorecard, 6 columns": ours("OrdinalScoreClassifier", 6), "Ridge": rivals.ridge()},
        [(0, 1)],
    ),
    "multiclass": (
        {
            "Signature, 15 columns": ours("MulticlassScoreClassifier", 15),
            "Multinomial lasso, 15 columns": rivals.MultinomialLasso(15),
        },
        [(0, 1)],
    ),
    "continuous": (
        {"Signature, 10 terms": ours("ScoreRegressor", 10), "Lasso, 10 terms": rivals.lasso(10)},
        [(0, 1)],
    ),
}


def sets_of(family):
    sets = dict(corpus(family))
    if family == "multiclass":
        stem = CORPUS.parent / "formats/mothur_schubert"
        files = {"path": f"{stem}.shared.gz", "labels": f"{stem}.metadata.tsv.gz"}
        table = tallyrule.read_table(**files, target="disease_stat", outcome="multiclass")
        sets["mothur_schubert"] = table.features.astype(float), table.labels
    return sets


def folds_of(family, name, X, y):
    if family == "multicohort":
        study = pd.read_csv(CORPUS / f"{name}.meta.csv", index_col=0).loc[X.index, "study"]
        return LeaveOneGroupOut().split(X, y, study)
    dealer = (KFold if family == "continuous" else StratifiedKFold)(5, shuffle=True, random_state=0)
    return dealer.split(X, y["event"] if family == "survival" else y)


def figure_of(family, model, X, y):
    """AUC; or concordance for times and grades, and Spearman's correlation for a number."""
    if family == "survival":
        return concordance_index(y["time"], -model.predict(X), y["event"])
    if family == "ordinal":
        return concordance_index(
            y, model.rule_.score(X) if hasattr(model, "rule_") else model.predict(X)
        )
    if family == "continuous":
        return spearmanr(y, model.predict(X)).statistic
    if family == "multiclass":
        return roc_auc_score(y, model.predict_proba(X), multi_class="ovr")
    return roc_auc_score(y, model.predict_proba(X)[:, 1])


def tried(family, X, y, train, test, model):
    """The test figure, and the CPU seconds of the fit."""
    X_train, y_train, model = X.iloc[train], y.iloc[train], clone(model)
    start = time.process_time()
    model.fit(X_train, y_train)
    seconds = time.process_time() - start
    return figure_of(family, model, X.iloc[test], y.iloc[test]), seconds


def measured(family, models):
    """For each set: folds × models × (figure, seconds)."""
    results = {}
    header("Data", *models)
    for name, (X, y) in sets_of(family).items():
        folds = [partial(tried, family, X, y, *fold) for fold in folds_of(family, name, X, y)]
        for model in models.values():  # a first fit may load or compile code
            folds[0](model)
        results[name] = np.array([list(map(fold, models.values())) for fold in folds])
        row(name, *(f"{figure:.3f} ({time:.3f} s)" for figure, time in results[name].mean(axis=0)))
    return list(results.values())


def compare(family):
    """Differences are paired by set or, in a family of under four sets, by fold."""
    models, pairs = CONTESTS[family]
    results, names = measured(family, models), list(models)
    by_set = np.array([folds.mean(axis=0) for folds in results])
    figures = (by_set if len(results) > 3 else np.concatenate(results))[:, :, 0]
    print()
    header("Rule", "Ours", "Peer", "Theirs", "Difference (standard error)", "Speed")
    for a, b in pairs:
        lead = figures[:, a] - figures[:, b]
        difference = f"{lead.mean():+.3f} ({lead.std(ddof=1) / len(lead) ** 0.5:.3f})"
        speed = gmean(by_set[:, b, 1] / by_set[:, a, 1])
        own, theirs = (f"{figures[:, k].mean():.4f}" for k in (a, b))
        row(names[a], own, names[b], theirs, difference, f"{speed:.1f}×")


if __name__ == "__main__":
    on_one_thread()
    warnings.simplefilter("ignore")
    for family in sys.argv[1:] or CONTESTS:
        print(f"\n### {family}\n", flush=True)
        compare(family)
