"""Accuracy and fit time beside other tools, on the same folds. Name sections to run only those."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from common import (
    CLINICAL,
    OMICS,
    corpus,
    data_set,
    fitted,
    folds,
    header,
    on_one_thread,
    peak_bytes,
    row,
    run_sections,
    timed,
)
from imodels import FastRiskScoreClassifier
from scipy.stats import gmean
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from tallyrule import ChecklistClassifier, PointScoreClassifier, SignatureClassifier


def cross_validated(model, name, runs=2):
    """Mean test AUC, test error and seconds per fit."""
    results = []
    for X, y, X_test, y_test in folds(*data_set(name)):
        seconds, found = timed(clone(model).fit, X, y, runs=runs)
        auc = roc_auc_score(y_test == found.classes_[1], found.predict_proba(X_test)[:, 1])
        results.append((auc, np.mean(found.predict(X_test) != y_test), seconds))
    return np.mean(results, axis=0)


def compare(ours, theirs, names):
    header(
        "Data", "AUC", "imodels AUC", "Error", "imodels error", "Fit (s)", "imodels (s)", "Speed-up"
    )

    def show(name, a, b):
        figures = (f"{figure:.4f}" for pair in zip(a, b, strict=True) for figure in pair)
        row(name, *figures, f"{b[2] / a[2]:.1f}×")

    results = []
    for name in names:
        results.append([cross_validated(model, name) for model in (ours, theirs)])
        show(name, *results[-1])
    show("mean", *np.mean(results, axis=0))
    print()


def logs():
    return make_pipeline(FunctionTransformer(lambda X: np.log(X + 1e-5)), StandardScaler())


def signatures():
    """Signatures of 10 terms: against imodels by default, then with imodels on standardised logs"""
    ours = SignatureClassifier(10, calibration="train")
    compare(ours, FastRiskScoreClassifier(k=10), OMICS)
    compare(ours, make_pipeline(logs(), FastRiskScoreClassifier(k=10, binarize=False)), OMICS)
    model = SignatureClassifier(10).fit(*data_set("cirrhosis_train"))
    X, y = data_set("cirrhosis_test")
    auc = roc_auc_score(y == model.classes_[1], model.decision_function(X))
    print(f"cirrhosis_train to cirrhosis_test: AUC {auc:.3f}")


def checklists():
    """Checklists of 10 items, against imodels with points of ±1"""
    ours = ChecklistClassifier(10, calibration="train")
    compare(ours, FastRiskScoreClassifier(k=10, max_points=1), CLINICAL)
    seconds = cross_validated(ChecklistClassifier(), "heart")[2]
    print(f"Default checklist on heart, with its held-out calibration: {seconds:.3f} s")


def points():
    """Point scores of 5 terms, then of 10"""
    for size in (5, 10):
        ours = PointScoreClassifier(size, calibration="train")
        compare(ours, FastRiskScoreClassifier(k=size), CLINICAL)


def speed():
    """Rules of 10 terms: how many times as fast as imodels, in CPU time"""
    omics, clinical = ({name: data_set(name) for name in names} for names in (OMICS, CLINICAL))
    tables = {"the five clinical sets": clinical, "the corpus's tabular sets": corpus("tabular")}
    header("Rule", "Data", "Geometric mean", "Least", "Most")
    for kind, settings, families in [
        (SignatureClassifier, {}, {"the four omics sets": omics}),
        (PointScoreClassifier, {}, tables),
        (ChecklistClassifier, {"max_points": 1}, tables),
    ]:
        models = kind(10, calibration="train"), FastRiskScoreClassifier(k=10, **settings)
        for family, sets in families.items():
            ratios = [speed_up(*models, X, y) for X, y in sets.values()]
            figures = gmean(ratios), min(ratios), max(ratios)
            row(kind.__name__, family, *(f"{figure:.1f}×" for figure in figures))


def speed_up(ours, theirs, X, y):
    """The two take turns on each fold, so that a change in the machine's load meets both."""
    seconds = [
        [min(fitted(model, *fold[:2])[1] for _ in range(3)) for model in (ours, theirs)]
        for fold in folds(X, y)
    ]
    return np.divide(*np.sum(seconds, axis=0)[::-1])


def black_boxes():
    """scikit-learn models of unlimited size: test AUC"""
    encode = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    models = (
        LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0),
        RandomForestClassifier(100, random_state=0),
    )
    header("Data", "L1 logistic regression", "Random forest")
    for name in OMICS + CLINICAL:
        pipelines = (make_pipeline(logs() if name in OMICS else encode, model) for model in models)
        row(name, *(f"{cross_validated(pipeline, name, runs=1)[0]:.3f}" for pipeline in pipelines))


def growth():
    """Adult repeated ten times, with its numbers jittered"""
    X, y = data_set("adult")
    numbers = X.select_dtypes("number").columns
    tenfold = pd.concat([X] * 10, ignore_index=True)
    tenfold[numbers] += np.random.default_rng(0).uniform(-0.5, 0.5, tenfold[numbers].shape)
    header("Classifier", "Adult (s)", "Tenfold (s)", "Time", "Adult (MB)", "Tenfold (MB)", "Memory")
    for model in (ChecklistClassifier(), PointScoreClassifier()):
        fits = partial(model.fit, X, y), partial(model.fit, tenfold, np.tile(y, 10))
        cells = []
        for small, large in ([timed(f)[0] for f in fits], [peak_bytes(f) / 1e6 for f in fits]):
            cells += [f"{small:.3g}", f"{large:.3g}", f"{large / small:.1f}×"]
        row(type(model).__name__, *cells)


if __name__ == "__main__":
    on_one_thread()
    warnings.simplefilter("ignore")
    run_sections(signatures, checklists, points, speed, black_boxes, growth)
