"""The steps that come before the estimator in a Pipeline."""

from typing import Any

import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from tallyrule.errors import InputError
from tallyrule.estimators.base import RuleEstimator
from tallyrule.frames import sparse_frame
from tallyrule.rule.samples import as_frame


def taken_apart(model: Any) -> tuple[Pipeline | None, RuleEstimator]:
    """A model's transformers, if it has any, and its estimator."""
    steps = None
    if isinstance(model, Pipeline):
        steps, model = model[:-1] if len(model) > 1 else None, model[-1]
    if not isinstance(model, RuleEstimator):
        raise InputError(
            "evaluate takes one of tallyrule's classifiers, such as SignatureClassifier(), or a "
            f"Pipeline that ends in one; got {type(model).__name__}."
        )
    return steps, model


def seeded(steps: Pipeline | None, seed: int) -> Pipeline | None:
    """A copy in which no step draws at random, so that every worker gets the same result."""
    if steps is None:
        return None
    unseeded = [
        k for k, v in steps.get_params().items() if k.endswith("random_state") and v is None
    ]
    return clone(steps).set_params(**dict.fromkeys(unseeded, seed))


def fitted(steps: Pipeline | None, X: Any, y: Any) -> tuple[Pipeline | None, Any]:
    """A copy of the steps that is fitted on these samples, and what it makes of them."""
    if steps is None:
        return None, X
    steps = clone(steps)
    return steps, _named(steps, X, steps.fit_transform(X, y))


def transformed(steps: Pipeline | None, X: Any) -> Any:
    if steps is None:
        return X
    if isinstance(X, pd.DataFrame) and hasattr(steps, "feature_names_in_"):
        X = X.filter(steps.feature_names_in_)  # a new cohort may hold its confounders too
    return _named(steps, X, steps.transform(X))


def _named(steps: Pipeline, X: Any, columns: Any) -> Any:
    """Names let a column be followed from fold to fold, where the steps can give them."""
    if as_frame(columns) is not None:
        return columns
    try:
        names = list(steps.get_feature_names_out())
    except AttributeError:
        names = [f"x{j}" for j in range(columns.shape[1])]
    index = X.index if isinstance(X, pd.DataFrame) else None
    return (sparse_frame if sparse.issparse(columns) else pd.DataFrame)(columns, index, names)
