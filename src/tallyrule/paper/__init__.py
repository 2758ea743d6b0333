"""The generator and the bounds of Chevaleyre, Koriche and Zucker (ICML 2013).

X has `m` rows and `n` columns, and Xₚ is the largest p-norm of a row. `weights`, `max_terms` and
`fit_intercept` must be those of the fit. Bounds on risks and error rates have a `value`, and
`informative` is false from 1 up, where they print as `1.48 (says nothing)`.

The other modules here run the paper's experiments for `tallyrule reproduce`, and are not public.
"""

from tallyrule.paper.bounds import (
    finite_class_bound,
    generalization_bound,
    rademacher_bound,
    rademacher_estimate,
    rounding_bounds,
)
from tallyrule.paper.synthetic import make_synthetic

__all__ = [
    "finite_class_bound",
    "generalization_bound",
    "make_synthetic",
    "rademacher_bound",
    "rademacher_estimate",
    "rounding_bounds",
]
