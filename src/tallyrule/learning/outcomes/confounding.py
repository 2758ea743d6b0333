"""Whether the cohorts and confounders leave anything to learn."""

import numpy as np

from tallyrule.errors import InputError, listing, warn
from tallyrule.learning.adjustment import LITTLE_LEFT, NONE_LEFT, standardised
from tallyrule.learning.outcomes.data import Observed


def check_left_to_learn(data: Observed) -> None:
    """By the share of the outcome's variation that a regression on them leaves."""
    if data.confounders is None:
        return
    roots, shares = np.sqrt(data.counts), []
    base = standardised(data.confounders.values, data.counts) * roots[:, None]
    for likelihood in data.link.likelihoods:
        pulls = likelihood.at(np.full(len(roots), likelihood.start)).residuals / roots
        rest = pulls - base @ np.linalg.lstsq(base, pulls)[0]
        shares.append(rest @ rest / (pulls @ pulls))
    names = listing(data.confounders.names)
    if max(shares) < NONE_LEFT:
        raise InputError(
            f"The outcome is determined by {names}, so no rule can tell their effects apart. If "
            "that is only the outcome again, do not adjust for it."
        )
    if min(shares) < LITTLE_LEFT:
        warn(
            f"The outcome, or one of its classes, is all but determined by {names}: adjusting "
            f"leaves {min(shares):.0%} of its variation, so the terms rest on little."
        )
