"""Checks that the public functions of this package share."""

import math
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from tallyrule.errors import InputError, check_positive
from tallyrule.solver.api import checked_matrix


def dense(X: Any) -> np.ndarray:
    X = checked_matrix(X)
    return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=np.float64)


def generator(random_state: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(
            f"random_state must be None, a whole number from 0 up or a Generator; "
            f"got {random_state!r}."
        ) from None


def check_not_negative(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{name} must be a number from 0 up; got {value!r}.")


def check_delta(delta: float) -> None:
    check_positive("delta", delta)
    if delta >= 1:
        raise InputError(f"delta is a chance of failure, so it must be below 1; got {delta!r}.")
