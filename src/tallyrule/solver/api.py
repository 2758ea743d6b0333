"""The solver's entry point for plain arrays: it checks them and builds the canonical problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from tallyrule.errors import InputError, check_choice, check_positive, check_whole, listing
from tallyrule.solver.limits import Limits
from tallyrule.solver.margin import wide_margin
from tallyrule.solver.matrices.canonical import canonical
from tallyrule.solver.problem import Problem
from tallyrule.solver.relaxation.column_generation import solve_relaxation
from tallyrule.solver.runtime import threads

Weights = Literal["binary", "ternary"]


@dataclass(frozen=True, eq=False)
class Relaxation:
    """The best fractional rule. Its score is `X @ coef + intercept`."""

    coef: np.ndarray
    intercept: float
    risk: float
    lower_bound: float
    """Proven by duality for every allowed rule. It meets `risk` to within rounding error."""
    margin: float


def relax(
    X: Any,
    y: Any,
    weights: Weights = "ternary",
    max_terms: int | None = 10,
    margin: float | Literal["auto"] = "auto",
    fit_intercept: bool = True,
    *,
    sample_weight: Any = None,
    class_weight: dict[int, float] | Literal["balanced"] | None = None,
    n_jobs: int | None = None,
) -> Relaxation:
    """Minimise the mean of `max(0, 1 - y × score / margin)` over fractional weights.

    Parameters
    ----------
    X : array or sparse matrix, samples × columns
    y : labels, each -1 or +1
    weights : each lies in [0, 1] if "binary", or in [-1, 1] if "ternary"
    max_terms : the most that their absolute values add up to; None for no limit
    margin : in the unit of X; "auto" is the wide margin from which the classifiers start
    fit_intercept : whether the score has a free constant
    sample_weight, class_weight : multiplied together to weight the mean
    n_jobs : threads for large problems; the result does not depend on it

    The result has `coef`, `intercept`, `risk`, `margin` and `lower_bound`, which no allowed rule's
    risk is below.
    """
    check_positive("margin", margin, also=["auto"])
    check_jobs(n_jobs)
    X, y = checked_matrix(X), np.ravel(y)
    if len(y) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]:,} rows, but y has {len(y):,} labels.")
    if y.dtype.kind not in "iuf" or not (np.abs(y) == 1).all():
        raise InputError(
            f"y must hold only -1 and +1; it holds {listing(dict.fromkeys(y.tolist()))}."
        )
    y = y.astype(np.float64)
    weight = checked_weights(sample_weight, len(y))
    weight = weight * class_factors(class_weight, (-1, 1), y, weight)[(y > 0).astype(int)]
    if fit_intercept and len(np.unique(y[weight > 0])) < 2:
        raise InputError("y has only one class, which an intercept alone would fit.")
    with threads(n_jobs):
        problem, columns = array_problem(X, y, weight, weights, max_terms, fit_intercept)
        gamma = wide_margin(problem) if margin == "auto" else float(margin)
        relaxed = solve_relaxation(problem, gamma)
    coef = relaxed.coef[np.argsort(columns)] + 0.0
    bound = min(relaxed.bound.value, relaxed.risk)
    return Relaxation(coef, relaxed.intercept, relaxed.risk, bound, gamma)


def array_problem(
    X: Any,
    y: np.ndarray,
    weight: np.ndarray,
    weights: Weights,
    max_terms: int | None,
    fit_intercept: bool,
    names: Sequence[str] | None = None,
) -> tuple[Problem, np.ndarray]:
    """Build the problem from checked arrays. Also returns the order in which it has X's columns."""
    check_choice("weights", weights, ["binary", "ternary"])
    check_whole("max_terms", max_terms, also=[None])
    check_choice("fit_intercept", fit_intercept, [True, False])
    data = canonical(X, y, weight, names)
    limits = Limits.uniform(X.shape[1], -1 if weights == "ternary" else 0, 1, max_terms)
    return Problem(data.matrix, data.y, data.weight, limits, fit_intercept), data.columns


def checked_matrix(X: Any) -> Any:
    if not sparse.issparse(X):
        X = np.asarray(X)
    if X.ndim != 2 or 0 in X.shape or X.dtype.kind == "c":
        raise InputError(f"X must be a real table with rows and columns; its shape is {X.shape}.")
    try:
        X = X if X.dtype in (np.float32, np.float64) else X.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold only numbers: {error}.") from None
    if cell := first_non_finite(X):
        row, column, fault = cell
        raise InputError(f"X holds {fault} in row {row}, column {column}; a number is needed.")
    return X


def first_non_finite(X: Any) -> tuple[int, int, str] | None:
    """The row, column and name of a cell that is NaN or infinite."""
    cells = X.tocoo() if sparse.issparse(X) else None
    values = X if cells is None else cells.data
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(values.sum()) or np.isfinite(values).all():
            return None
    first = int(np.argmin(np.isfinite(values)))
    row, column = (
        divmod(first, X.shape[1]) if cells is None else (cells.row[first], cells.col[first])
    )
    return int(row), int(column), "NaN" if np.isnan(values.flat[first]) else "infinity"


def checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    weight = np.asarray(sample_weight, dtype=np.float64)
    if weight.ndim == 0:
        weight = np.full(n_rows, weight)
    if weight.shape != (n_rows,):
        raise InputError(
            f"sample_weight has the shape {weight.shape}, but there are {n_rows} rows."
        )
    if not (np.isfinite(weight) & (weight >= 0)).all():
        raise InputError("sample_weight holds a negative number, NaN or infinity.")
    if weight.max(initial=0) > 1e100:
        raise InputError(f"A sample weight is {weight.max():.3g}, over the limit of 1e100.")
    if not weight.any():
        raise InputError("Every sample weight is zero.")
    return weight


def class_factors(class_weight: Any, classes: Any, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weights of the two `classes`, which `y` codes as -1 and +1."""
    if not isinstance(class_weight, dict):
        if class_weight is None:
            return np.ones(2)
        if not isinstance(class_weight, str) or class_weight != "balanced":
            raise InputError(
                f"class_weight must be None, 'balanced' or a dict; got {class_weight!r}."
            )
        totals = np.bincount(y > 0, weight, 2)
        return totals.sum() / (2 * np.where(totals > 0, totals, 1))
    if unknown := [label for label in class_weight if label not in classes]:
        raise InputError(
            f"class_weight names {listing(unknown)}, but the classes are {listing(classes)}."
        )
    for label, factor in class_weight.items():
        check_positive(f"The class weight of {label!r}", factor)
    factors = np.array([class_weight.get(label, 1) for label in classes], dtype=np.float64)
    if factors.max() > 1e100 or factors.min() < 1e-100:
        raise InputError("Class weights must be from 1e-100 to 1e100.")
    return factors


def check_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
        raise InputError(f"n_jobs must be None or a whole number other than 0; got {n_jobs!r}.")


def generator(random_state: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(
            "random_state must be None, a whole number from 0 up, or a generator; "
            f"got {random_state!r}."
        ) from None
