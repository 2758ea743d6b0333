"""The usual models that a rule is set beside, each with the preparation that it needs."""

import numpy as np
from lifelines import CoxPHFitter
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LassoLars, LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def as_numbers():
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", drop="if_binary", sparse_output=False)
    columns = make_column_selector(dtype_include="number")
    return make_column_transformer((numbers, columns), remainder=levels)


class LogShares(TransformerMixin, BaseEstimator):
    """Standardised logs of the shares of those taxa that are in 5% of the samples."""

    def fit(self, X, y=None):
        shares = self._shares(X)
        self.common_, self.least_ = (shares > 0).mean(axis=0) >= 0.05, shares[shares > 0].min()
        self.scaler_ = StandardScaler().fit(self._logs(X))
        return self

    def transform(self, X):
        return self.scaler_.transform(self._logs(X))

    def _shares(self, X):
        return X.to_numpy(float) / X.to_numpy(float).sum(axis=1, keepdims=True)

    def _logs(self, X):
        return np.log(self._shares(X)[:, self.common_] + self.least_ / 2)


def forest():
    return make_pipeline(as_numbers(), RandomForestClassifier(300, random_state=0))


def ridge():
    return make_pipeline(as_numbers(), RidgeCV(np.geomspace(0.1, 1000, 9)))


def lasso(size):
    """The path as far as that many steps."""
    return make_pipeline(LogShares(), LassoLars(0, max_iter=size))


class RidgeCox(BaseEstimator):
    def fit(self, X, y):
        self.encoder_ = as_numbers().set_output(transform="pandas")
        table = self.encoder_.fit_transform(X).join(y)
        self.model_ = CoxPHFitter(penalizer=0.05).fit(table, "time", "event")
        return self

    def predict(self, X):
        return self.model_.predict_log_partial_hazard(self.encoder_.transform(X))


class MultinomialLasso(BaseEstimator):
    """At the weakest penalty, found by bisection, that leaves at most `size` columns."""

    def __init__(self, size):
        self.size = size

    def fit(self, X, y):
        self.logs_, low, high = LogShares(), 1e-3, 1.0
        X = self.logs_.fit_transform(X)
        for _ in range(9):
            C = np.sqrt(low * high)
            model = LogisticRegression(C=C, l1_ratio=1, solver="saga", max_iter=500, random_state=0)
            if model.fit(X, y).coef_.any(axis=0).sum() <= self.size:
                low, self.model_ = C, model
            else:
                high = C
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.logs_.transform(X))
