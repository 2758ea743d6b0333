"""Survival, ordered classes, several classes and numbers, beside their peers on the same folds.

python benchmarks/outcomes.py [survival] [ordered] [number] [several] [speed]
"""

import warnings

import numpy as np
import pandas as pd
from common import CORPUS, header, on_one_thread, row, run_sections, timed
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold

import tallyrule

FORMATS = CORPUS.parent / "formats"


def sets_of(family):
    index = pd.read_csv(CORPUS / "index.csv", index_col="name")
    for name in index.index[index["family"] == family]:
        table = pd.read_csv(CORPUS / f"{name}.csv.gz", index_col=0)
        y = table[["time", "event"]] if family == "survival" else table["label"]
        yield name, table.drop(columns=["time", "event", "label"], errors="ignore"), y


def cross_validated(X, y, strata, measure):
    """`measure(X, y, X_test, y_test)` in each of the folds that the reference results used."""
    dealer = (KFold if strata is None else StratifiedKFold)(5, shuffle=True, random_state=0)
    parts = dealer.split(X, strata)
    return np.array([measure(X.iloc[a], y.iloc[a], X.iloc[b], y.iloc[b]) for a, b in parts])


def beside_references(family, strata_of, measure):
    references = pd.read_csv(CORPUS / "reference-results.csv").query("family == @family")
    table = references.pivot(index="dataset", columns="method", values="figure")
    for name, X, y in sets_of(family):
        table.loc[name, "tallyrule"] = cross_validated(X, y, strata_of(y), measure).mean()
    header("", *table)
    for name, figures in [*table.iterrows(), *[("mean", table.mean())] * (len(table) > 1)]:
        row(name, *(f"{figure:.4f}" for figure in figures))


def survival():
    """Survival, 5 columns: Harrell's concordance"""
    from lifelines.utils import concordance_index

    def measure(X, y, X_test, y_test):
        scores = tallyrule.SurvivalScore(5).fit(X, y).predict(X_test)
        return concordance_index(y_test["time"], -scores, y_test["event"])

    beside_references("survival", lambda y: y["event"], measure)


def ordered():
    """Ordered classes, 6 columns: concordance"""
    from lifelines.utils import concordance_index

    def measure(X, y, X_test, y_test):
        rule = tallyrule.OrdinalScoreClassifier(6, sorted(set(y))).fit(X, y).rule_
        return concordance_index(pd.factorize(y_test, sort=True)[0], rule.score(X_test))

    beside_references("ordinal", lambda y: y, measure)


def number():
    """Infant age from 10 taxa: Spearman's correlation"""

    def measure(X, y, X_test, y_test):
        return spearmanr(tallyrule.ScoreRegressor(10).fit(X, y).predict(X_test), y_test).statistic

    beside_references("continuous", lambda y: None, measure)


def multinomial_lasso(X, y, X_test, size):
    """At the weakest penalty that leaves at most `size` columns, on standardised log shares."""
    X, X_test = (part.div(part.sum(axis=1), axis=0).to_numpy(float) for part in (X, X_test))
    common, pseudocount = (X > 0).mean(axis=0) >= 0.05, X[X > 0].min() / 2
    X, X_test = (np.log(part[:, common] + pseudocount) for part in (X, X_test))
    X, X_test = ((part - X.mean(axis=0)) / X.std(axis=0) for part in (X, X_test))
    low, high, best = 1e-3, 1.0, None
    for _ in range(9):
        C = np.sqrt(low * high)
        model = LogisticRegression(C=C, l1_ratio=1, solver="saga", max_iter=500, random_state=0)
        fits = model.fit(X, y).coef_.any(axis=0).sum() <= size
        low, high, best = (C, high, model) if fits else (low, C, best)
    return best.predict_proba(X_test)


def several():
    """Several classes, 15 columns: mean AUC of each class against the rest"""

    def measure(X, y, X_test, y_test):
        ours = tallyrule.MulticlassScoreClassifier(15).fit(X, y).predict_proba(X_test)
        answers = ours, multinomial_lasso(X, y, X_test, 15)
        return [roc_auc_score(y_test, each, multi_class="ovr") for each in answers]

    schubert = tallyrule.read_table(
        FORMATS / "mothur_schubert.shared.gz",
        labels=FORMATS / "mothur_schubert.metadata.tsv.gz",
        target="disease_stat",
    )
    header("", "multinomial lasso", "tallyrule", "difference (standard error)")
    diagnoses = "mothur_schubert", schubert.features.astype(float), schubert.labels
    for name, X, y in [diagnoses, *sets_of("multiclass")]:
        ours, lasso = cross_validated(X, y, y, measure).T
        lead = f"{np.mean(ours - lasso):+.4f} ({np.std(ours - lasso, ddof=1) / 5**0.5:.4f})"
        row(name, f"{lasso.mean():.4f}", f"{ours.mean():.4f}", lead)


def followed(n_rows, n_columns=20):
    """Normal columns, of which five raise the hazard, and times in whole days."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("column_")
    time = np.ceil(rng.exponential(1000 * np.exp(-0.4 * X.iloc[:, :5].sum(axis=1))))
    end = rng.integers(100, 3000, n_rows)
    return X, pd.DataFrame({"time": np.minimum(time, end), "event": time <= end})


def speed():
    """A survival fit beside lifelines' Cox model, in seconds"""
    from lifelines import CoxPHFitter

    header("", "lifelines", "tallyrule", "ratio")
    made_up = [(f"{n:,} × 20", *followed(n)) for n in (10_000, 100_000)]
    for name, X, y in [*sets_of("survival"), *made_up]:
        numbers = pd.get_dummies(X, drop_first=True, dtype=float)
        table = numbers.fillna(numbers.median()).join(y)
        theirs = timed(CoxPHFitter().fit, table, "time", "event")[0]
        ours = timed(tallyrule.SurvivalScore().fit, X, y)[0]
        row(name, f"{theirs:.3f}", f"{ours:.3f}", f"{theirs / ours:.1f}×")


if __name__ == "__main__":
    on_one_thread()
    warnings.simplefilter("ignore")
    run_sections(survival, ordered, number, several, speed)
