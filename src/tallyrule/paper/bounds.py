"""The paper's theory as functions, corrected where it fails as printed.

As in the paper, X has `m` rows and `n` columns, and Xₚ is the largest p-norm of a row.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import gammaln, logsumexp, rel_entr

from tallyrule.errors import (
    InputError,
    check_choice,
    check_not_negative,
    check_positive,
    check_whole,
)
from tallyrule.solver.api import Weights, array_problem, checked_matrix, generator
from tallyrule.solver.rounding import Potential


@dataclass(frozen=True)
class Bound:
    """An upper bound on an error rate, or on a rise in hinge risk."""

    value: float

    @property
    def informative(self) -> bool:
        """No error rate exceeds 1, and the empty rule already has a hinge risk of at most 1."""
        return self.value < 1

    def __str__(self) -> str:
        return f"{self.value:.3g}" + ("" if self.informative else " (says nothing)")


class RoundingBounds(NamedTuple):
    randomized: Bound  # Theorem 6
    greedy: Bound  # Theorem 8
    potential: Bound  # ours for greedy rounding, never above Theorem 8


class Simulated(NamedTuple):
    mean: float
    standard_error: float


def rounding_bounds(
    X: Any,
    coef: Any,
    margin: float,
    *,
    max_terms: int | None = 10,
    fit_intercept: bool = True,
    delta: float = 0.05,
) -> RoundingBounds:
    """How far rounding the fractional weights `coef` can raise the training hinge risk.

    `randomized` (Theorem 6) holds with probability `1 - delta` when each weight is rounded on its
    own. `greedy` (Theorem 8) and `potential` (ours, never above it) always hold for greedy
    rounding. If `coef` comes from `relax` with the same settings, they also bound the distance to
    the best discrete rule.
    """
    X = _dense(X)
    check_positive("margin", margin)
    _check_delta(delta)
    ones = np.ones(len(X))  # the labels play no part in these bounds
    problem, columns = array_problem(X, ones, ones, "ternary", max_terms, fit_intercept)
    coef = _checked_weights(coef, X.shape[1], max_terms)
    if max_terms is None:
        length = _largest_norm(X, 2)
        deviation, greedy = 1.52 * length, length / 2
    else:
        entry = _largest_norm(X, np.inf)
        deviation = (2 / 3 + 1.7 * math.sqrt(np.abs(coef).sum())) * entry
        greedy = math.sqrt(max_terms) * entry
    return RoundingBounds(
        Bound(deviation * math.log(2 * len(X) / delta) / margin),
        Bound(greedy / margin),
        Bound(float(Potential(problem, margin, coef[columns]).value)),
    )


def rademacher_bound(X: Any, *, weights: Weights = "ternary", max_terms: int | None = 10) -> float:
    """A bound on the Rademacher complexity of the rules' scores on X, in the unit of X.

    With no limit on terms it is Theorem 3, `X₁ min(1, sqrt(n / m))`. With a limit of k it is
    Theorem 4 corrected, `X∞ k sqrt(2 ln(1 + n / k) / m)`, with 2n for n if ternary.
    """
    X = _dense(X)
    (m, n), k = X.shape, _room(X, weights, max_terms)
    if max_terms is None:
        return _largest_norm(X, 1) * min(1, math.sqrt(n / m))
    choices = 2 * n if weights == "ternary" else n
    return _largest_norm(X, np.inf) * k * math.sqrt(2 * math.log1p(choices / k) / m)


def rademacher_estimate(
    X: Any,
    *,
    weights: Weights = "ternary",
    max_terms: int | None = 10,
    n_draws: int = 1000,
    random_state: Any = 0,
) -> Simulated:
    """The empirical Rademacher complexity by Monte Carlo: its `mean` and `standard_error`.

    For each draw of signs the best rule is found exactly, as the columns that gain most.
    """
    X = _dense(X)
    k = _room(X, weights, max_terms)
    check_whole("n_draws", n_draws, least=2)
    rng = generator(random_state)
    batch = max(1, 1_000_000 // max(X.shape))
    maxima = np.empty(n_draws)
    for start in range(0, n_draws, batch):
        signs = rng.choice([-1.0, 1.0], (min(batch, n_draws - start), len(X)))
        gains = signs @ X / len(X)
        gains = np.abs(gains) if weights == "ternary" else np.maximum(gains, 0)
        maxima[start : start + batch] = _sum_of_largest(gains, k)
    return Simulated(float(maxima.mean()), float(maxima.std(ddof=1) / math.sqrt(n_draws)))


def generalization_bound(
    X: Any,
    risk: float,
    margin: float,
    *,
    weights: Weights = "ternary",
    max_terms: int | None = 10,
    fit_intercept: bool = True,
    margin_fixed: bool = False,
    delta: float = 0.05,
) -> Bound:
    """Inequality (1), repaired: a bound on the error rate of a rule with this training hinge risk.

    It holds with probability `1 - delta` over independent, unweighted rows, for all rules at once.
    Set `margin_fixed` only if the margin was settled before the data was seen.
    """
    X = _dense(X)
    check_not_negative("risk", risk)
    check_positive("margin", margin)
    check_choice("fit_intercept", fit_intercept, [True, False])
    check_choice("margin_fixed", margin_fixed, [True, False])
    _check_delta(delta)
    if not margin_fixed:
        # Share delta among all powers of two. The next one down has no larger a hinge risk.
        power = math.floor(math.log2(margin))
        margin, delta = 2.0**power, delta / (2 * (abs(power) + 1) * (abs(power) + 2))
    complexity = rademacher_bound(X, weights=weights, max_terms=max_terms)
    if fit_intercept:
        # An intercept beyond the largest score plus the margin changes no row's clipped loss.
        largest_score = _sum_of_largest(np.abs(X), _room(X, weights, max_terms)).max()
        complexity += (largest_score + margin) / math.sqrt(len(X))
    confidence = math.sqrt(8 * math.log(2 / delta) / len(X))
    return Bound(float(risk + 2 * complexity / margin + confidence))


def finite_class_bound(
    n_errors: int,
    n_samples: int,
    n_items: int,
    *,
    max_terms: int,
    max_points: int | None = None,
    delta: float = 0.05,
) -> Bound:
    """A bound on the error rate of a checklist or point score, from its training errors alone.

    It holds with probability `1 - delta` over independent samples, however the rule was found.
    `n_items` must count every yes/no item that could have been offered on any data: all possible
    cuts and sets of categories, not only those that this sample suggested. `max_points` is None
    for a checklist.
    """
    check_whole("n_errors", n_errors, least=0)
    for name, value in (("n_samples", n_samples), ("n_items", n_items), ("max_terms", max_terms)):
        check_whole(name, value)
    check_whole("max_points", max_points, also=[None])
    _check_delta(delta)
    if n_errors > n_samples:
        raise InputError(f"There cannot be {n_errors:,} errors among {n_samples:,} samples.")
    observed = n_errors / n_samples
    allowance = (_log_rule_count(n_items, max_terms, max_points) - math.log(delta)) / n_samples

    def excess(rate: float) -> float:
        """Chernoff: above its root, so few errors are too unlikely for any rule to have had."""
        return rel_entr(observed, rate) + rel_entr(1 - observed, 1 - rate) - allowance

    almost_one = 1 - 1e-12
    if n_errors == n_samples or excess(almost_one) <= 0:
        return Bound(1.0)
    return Bound(brentq(excess, observed, almost_one))


def _log_rule_count(n_items: int, max_terms: int, max_points: int | None) -> float:
    """Ways to choose the items, give them points, and cut the range of their totals."""
    sizes = np.arange(min(max_terms, n_items) + 1)
    ordered = np.cumsum([0.0, *(math.log(n_items - taken) for taken in range(len(sizes) - 1))])
    points = sizes * math.log(2 * max_points) if max_points else 0
    thresholds = np.log(sizes * (max_points or 1) + 2)
    return float(logsumexp(ordered - gammaln(sizes + 1) + points + thresholds))


def _dense(X: Any) -> np.ndarray:
    X = checked_matrix(X)
    return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=np.float64)


def _check_delta(delta: float) -> None:
    check_positive("delta", delta)
    if delta >= 1:
        raise InputError(f"delta is a chance of failure, so it must be below 1; got {delta!r}.")


def _checked_weights(coef: Any, n_columns: int, max_terms: int | None) -> np.ndarray:
    coef = np.ravel(coef)
    if coef.dtype.kind not in "iuf" or len(coef) != n_columns:
        raise InputError(f"coef must hold {n_columns:,} numbers, one for each column of X.")
    if not (np.abs(coef) <= 1 + 1e-6).all():
        raise InputError("Every weight in coef must lie between -1 and 1.")
    if max_terms is not None and (total := np.abs(coef).sum()) > max_terms + 1e-6:
        raise InputError(f"The sizes in coef add up to {total:g}, above max_terms={max_terms}.")
    return coef.astype(np.float64)


def _room(X: np.ndarray, weights: Weights, max_terms: int | None) -> int:
    """The most terms that a rule of this class can have."""
    check_choice("weights", weights, ["binary", "ternary"])
    check_whole("max_terms", max_terms, also=[None])
    return min(max_terms or X.shape[1], X.shape[1])


def _largest_norm(X: np.ndarray, order: float) -> float:
    return float(np.linalg.norm(X, order, axis=1).max())


def _sum_of_largest(values: np.ndarray, count: int) -> np.ndarray:
    return np.partition(values, -count, axis=1)[:, -count:].sum(axis=1)
