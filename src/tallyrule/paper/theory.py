"""The bounds beside the quantities that they bound, on the synthetic problem."""

import numpy as np

from tallyrule.estimators.discrete import DiscreteLinearClassifier
from tallyrule.paper.bounds import (
    generalization_bound,
    rademacher_bound,
    rademacher_estimate,
    rounding_bounds,
)
from tallyrule.paper.experiments import ETA, TEST_ROWS, K, N
from tallyrule.paper.synthetic import make_synthetic
from tallyrule.solver.api import relax
from tallyrule.solver.rounding import round_independently


def bounds_and_measurements(m: int) -> dict[str, str]:
    X, y, _ = make_synthetic(K, N, m + TEST_ROWS, ETA, random_state=m)
    X, X_test, y, y_test = X[:m], X[m:], y[:m], y[m:]
    model = DiscreteLinearClassifier("binary", K, fit_intercept=False).fit(X, y)
    margin = model.margin_
    assert margin is not None  # only the logistic loss has none
    relaxed = relax(X, y, "binary", K, margin, fit_intercept=False)
    greedy = DiscreteLinearClassifier("binary", K, margin, polish=False, fit_intercept=False)

    rng = np.random.default_rng(0)
    draws = (round_independently(relaxed.coef, rng) for _ in range(200))
    risks = [np.maximum(0, 1 - y * (X @ coef) / margin).mean() for coef in draws]
    rounding = rounding_bounds(X, relaxed.coef, margin, max_terms=K, fit_intercept=False)
    complexity = rademacher_estimate(X, weights="binary", max_terms=K, n_draws=200)
    error_bound = generalization_bound(
        X, model.risk_, margin, weights="binary", max_terms=K, fit_intercept=False
    )
    return {
        "Margin": f"{margin:.3g}",
        "Risk added by RR (independent), 95th percentile": (
            f"{np.quantile(risks, 0.95) - relaxed.risk:z.3f}"
        ),
        "… Theorem 6": str(rounding.randomized),
        "Risk added by GR": f"{greedy.fit(X, y).risk_ - relaxed.risk:z.3f}",
        "… Theorem 8": str(rounding.greedy),
        "… our bound": str(rounding.potential),
        "Rademacher complexity ± standard error": (
            f"{complexity.mean:.3g} ± {complexity.standard_error:.1g}"
        ),
        "… Theorem 3": f"{rademacher_bound(X, weights='binary', max_terms=None):.3g}",
        "… Theorem 4, corrected": f"{rademacher_bound(X, weights='binary', max_terms=K):.3g}",
        "Test error of our default": f"{1 - model.score(X_test, y_test):.3f}",
        "… inequality (1), repaired": str(error_bound),
    }
