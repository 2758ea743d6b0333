"""What other models reach on the same folds: the price of a rule's simplicity."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tallyrule.evaluation.study import Study
from tallyrule.evaluation.targets import Parts
from tallyrule.measures.scored import Scored
from tallyrule.rule.model import Rule
from tallyrule.rule.terms import Log

MAX_LEVELS = 50  # rarer categories share one column


def baselines(study: Study, train: np.ndarray, test: np.ndarray, rule: Rule) -> dict[str, Scored]:
    """Each baseline's answers for the `test` rows. `rule` was learned from the `train` rows."""
    X, X_test = encoded(study, train, test, rule)
    parts = Parts(X, study.truth.take(train), X_test, study.truth.take(test))
    target = study.target.on(parts.truth)
    answers = {target.regression: target.lasso(parts, study.groups(train), study.seed)}
    if study.forest and (votes := target.forest(parts, study.seed)):
        answers["forest"] = votes
    return answers | {target.null: target.constant(parts)}


def encoded(study: Study, train: np.ndarray, test: np.ndarray, rule: Rule) -> tuple[Any, Any]:
    """Both parts as standardised numbers, with every constant taken from the training part."""
    blocks = []
    numbers = [name for name, kind in study.types.items() if kind == "number"]
    for are_covariates in (False, True):
        if not (names := [n for n in numbers if (n in study.covariates) == are_covariates]):
            continue
        X = study.samples.matrix(names).astype(np.float64)
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        X = X if are_covariates else _on_rule_scale(X, train, rule)
        if np.isnan(_cells(X)).any():
            filler = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
            X = filler.fit(X[train]).transform(X)
        blocks.append(X)
    if names := [name for name, kind in study.types.items() if kind == "category"]:
        codes = np.column_stack([study.samples.levels(name)[0] for name in names])
        encoder = OneHotEncoder(handle_unknown="ignore", max_categories=MAX_LEVELS)
        levels = encoder.fit(codes[train]).transform(codes)
        blocks.append(levels if blocks and sparse.issparse(blocks[0]) else levels.toarray())
    X = (
        sparse.hstack(blocks, format="csr")
        if any(map(sparse.issparse, blocks))
        else np.hstack(blocks)
    )
    scaler = StandardScaler(with_mean=False).fit(X[train])
    X = scaler.transform(X)
    if not sparse.issparse(X):
        # A column of mostly zeros is not centred, since liblinear skips zeros.
        X -= scaler.mean_ / scaler.scale_ * (np.mean(X[train] != 0, axis=0) > 0.2)
    X = X[:, scaler.var_ > 0 if scaler.var_.any() else slice(1)]
    if sparse.issparse(X):  # both models refuse 64-bit indices
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return X[train], X[test]


def _on_rule_scale(X: Any, train: np.ndarray, rule: Rule) -> Any:
    """Logs for abundances and intensities, without which a linear model is no fair rival."""
    if not (rule.abundances or any(isinstance(term, Log) for term in rule.terms)):
        return X
    if rule.abundances and (rule.abundances.proportions or rule.unit == "counts"):
        totals = X.sum(axis=1) if sparse.issparse(X) else np.nansum(X, axis=1)
        X = sparse.diags_array(1 / np.where(totals > 0, totals, 1)) @ X
    seen, cells = _cells(X[train]), _cells(X)
    pseudocount = seen[seen > 0].min() / 2 if (seen > 0).any() else 1
    np.log1p(np.maximum(cells, 0) / pseudocount, out=cells)
    return X


def _cells(X: Any) -> np.ndarray:
    return X.data if sparse.issparse(X) else X
