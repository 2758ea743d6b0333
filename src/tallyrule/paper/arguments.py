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


def check_not_negative(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{name} must be a number from 0 up; got {value!r}.")


def check_delta(delta: float) -> None:
    check_positive("delta", delta)
    if delta >= 1:
        raise InputError(f"delta is a chance of failure, so it must be below 1; got {delta!r}.")
