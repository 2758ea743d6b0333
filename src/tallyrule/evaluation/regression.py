"""Penalised regressions on every column, for the baselines and the confounders."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, sparse
from sklearn.linear_model import LogisticRegression

from tallyrule.evaluation.splits import MANY_SAMPLES, Splitter, most_folds
from tallyrule.measures.calibration import log_loss
from tallyrule.measures.predictions import Predictions
from tallyrule.solver.likelihoods import Likelihood
from tallyrule.truth import Truth

INNER_FOLDS = 3
STEP, STEPS = 2.5, 11  # from one penalty to the next
NEWCOMERS = 50  # the most columns that join a lasso at once

# liblinear has one random generator for all threads, and a Dask worker may run several.
_LIBLINEAR = threading.Lock()


def logistic_lasso(X: Any, y: np.ndarray, groups: Any, X_test: Any, seed: int) -> np.ndarray:
    """The lasso's probabilities, at the penalty with the least log loss in inner folds."""

    def predicted(C: float, rows: Any, new: Any) -> np.ndarray:
        # liblinear penalises the intercept too, unless its column is made large.
        model = LogisticRegression(
            C=C, l1_ratio=1, solver="liblinear", intercept_scaling=10, tol=1e-3, random_state=seed
        )
        with _LIBLINEAR:
            model.fit(X[rows], y[rows])
        return model.predict_proba(new)[:, 1]

    def inner_loss(C: float) -> float:
        total = 0.0
        for rows in folds:
            p = predicted(C, np.delete(np.arange(len(y)), rows), X[rows])
            total += log_loss(Predictions(y[rows], p, p, p >= 0.5)).value * len(rows)
        return total / sum(map(len, folds))

    folds = _inner_folds(y, groups, seed)
    first = 2 / max(float(np.abs(X.T @ (y - y.mean())).max()), 1.0)
    return predicted(_best(inner_loss, first) if folds else 1.0, slice(None), X_test)


def lasso(
    X: Any,
    truth: Truth,
    likelihood_of: Callable[[Any], Likelihood],
    groups: Any,
    seed: int,
    totals: tuple[int, ...],
) -> np.ndarray:
    """The same for any other outcome, as coefficients: columns × `totals`."""
    whole, none = likelihood_of(truth), np.zeros((X.shape[1], *totals))
    folds = _inner_folds(truth, groups, seed)
    trains = [np.delete(np.arange(len(truth)), rows) for rows in folds]
    parts = [(X[rows], likelihood_of(truth.take(rows))) for rows in trains]
    fits = [none] * len(folds)

    def inner_loss(C: float) -> float:
        # Cox's loss is no sum over samples, so a fold's part is the whole's less the rest's.
        total = 0.0
        for k, (part, likelihood) in enumerate(parts):
            fits[k] = _lasso_at(likelihood, part, 1 / C, fits[k])
            total += _loss(whole, X, fits[k])[0] - _loss(likelihood, part, fits[k])[0]
        return total / sum(map(len, folds))

    first = 2 / max(float(np.abs(_loss(whole, X, none)[1]).max()), 1.0)
    return _lasso_at(whole, X, 1 / (_best(inner_loss, first) if folds else first), none)


def ridge(likelihood: Likelihood, X: np.ndarray, penalty: float, offset: np.ndarray) -> np.ndarray:
    """The coefficients beside an `offset`, which has the shape of the linear predictors."""
    start = np.zeros((X.shape[1], *offset.shape[1:]))

    def objective(coef: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = _loss(likelihood, X, coef, offset)
        return loss + penalty * np.sum(coef**2) / 2, gradient + penalty * coef

    return _minimised(objective, start)


def _lasso_at(likelihood: Likelihood, X: Any, penalty: float, start: np.ndarray) -> np.ndarray:
    """With their signs fixed the penalty is linear, so a few columns at a time are solved for."""
    coef, X = start.copy(), X.tocsc() if sparse.issparse(X) else X
    for turn in range(50):
        gradient = _loss(likelihood, X, coef)[1]
        excess = (np.abs(gradient) * (coef == 0)).reshape(len(coef), -1).max(axis=1) / penalty
        joining = np.argsort(-excess, kind="stable")[: min(NEWCOMERS, np.sum(excess > 1.02))]
        used = np.union1d(np.nonzero(coef)[0], joining)
        if not len(used) or (turn and not len(joining)):
            break
        signs, part = np.where(np.where(coef, coef, -gradient) > 0, 1, -1)[used], X[:, used]

        def objective(sizes: np.ndarray, signs: Any = signs, part: Any = part) -> tuple:
            loss, gradient = _loss(likelihood, part, signs * sizes)
            return loss + penalty * sizes.sum(), signs * gradient + penalty

        coef[used] = signs * _minimised(objective, np.abs(coef[used]), optimize.Bounds(0))
    return coef


def _loss(
    likelihood: Likelihood, X: Any, coef: np.ndarray, offset: Any = 0.0
) -> tuple[float, np.ndarray]:
    """With its gradient. The linear predictors are centred, which stands in for an intercept."""
    eta = X @ coef + offset
    loss, residuals, _ = likelihood.at(eta - eta.mean(axis=0))
    return loss, -(X.T @ (residuals - residuals.mean(axis=0)))


def _minimised(objective: Callable, start: np.ndarray, bounds: Any = None) -> np.ndarray:
    def flat(values: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(values.reshape(start.shape))
        return loss, gradient.ravel()

    options = {"ftol": 1e-7, "maxiter": 300}
    found = optimize.minimize(
        flat, start.ravel(), method="L-BFGS-B", jac=True, bounds=bounds, options=options
    )
    return found.x.reshape(start.shape)


def _inner_folds(truth: Any, groups: Any, seed: int) -> list[np.ndarray]:
    n_folds = min(INNER_FOLDS, most_folds(truth, groups))
    folds = Splitter(n_folds, groups).held_out(truth, seed) if n_folds > 1 else []
    return folds[:1] if len(truth) >= MANY_SAMPLES else folds


def _best(inner_loss: Callable[[float], float], first: float) -> float:
    """The inverse of the best penalty.

    They run from about where the first column enters, until two more steps have brought nothing.
    """
    losses: dict[float, float] = {}
    for C in first * STEP ** np.arange(STEPS):
        losses[C] = inner_loss(C)
        *earlier, before, last = [np.inf, np.inf, *losses.values()]
        if min(before, last) > min(earlier) - 1e-3:
            break
    return min(losses, key=losses.__getitem__)
