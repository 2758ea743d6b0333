"""The generator and the bounds of Chevaleyre, Koriche and Zucker (ICML 2013).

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
