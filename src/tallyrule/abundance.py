"""Recognise abundance tables and their unit from the values alone."""

from typing import Any, Literal

import numpy as np

# "abundance" stands for any other scale on which an absent feature is zero, such as RPK.
Unit = Literal["counts", "fraction", "percent", "abundance"]
UNITS: tuple[Unit, ...] = ("counts", "fraction", "percent", "abundance")

# What a whole sample adds up to.
WHOLE: dict[str, float] = {"fraction": 1.0, "percent": 100.0}
# Rounded shares can add up to a little over the whole.
ROUNDING_SLACK = 1.02


def detect_unit(values: Any, *, known_abundances: bool = False) -> Unit | None:
    """The unit of a samples × features array (dense or sparse), or None if it is no abundance.

    `known_abundances` says that the source vouches for abundances, so only the unit is in doubt.
    """
    dense = isinstance(values, np.ndarray)
    cells = values if dense else values.data
    if cells.size == 0 or not cells.min() >= 0 or not 0 < cells.max() < np.inf:
        return None
    n_samples, n_features = values.shape
    totals = np.asarray(values.sum(axis=1, dtype=np.float64)).ravel()
    typical, largest = np.median(totals[totals > 0]), totals.max()
    zero_share = 1 - np.count_nonzero(cells) / (n_samples * n_features)
    whole_numbers = _all_whole(cells)

    if whole_numbers and cells.max() == 1 and not known_abundances:
        return None  # yes/no columns
    wide_and_patchy = n_features >= 100 and zero_share >= 0.3
    for unit in ("fraction", "percent"):
        whole = WHOLE[unit]
        if largest > whole * ROUNDING_SLACK:
            continue
        # Filtering and unclassified reads lower the totals, so a full sum is not demanded.
        if n_features >= 3 and typical >= 0.97 * whole:
            return unit
        looks_ecological = known_abundances or (n_features >= 20 and zero_share >= 0.2)
        if looks_ecological and not whole_numbers and typical >= 0.3 * whole:
            return unit
    if whole_numbers and (known_abundances or _like_read_counts(values, typical)):
        return "counts"
    return "abundance" if known_abundances or (wide_and_patchy and not whole_numbers) else None


def _all_whole(cells: np.ndarray) -> bool:
    # A glance at the first cells settles it for most tables without a pass over all of them.
    return all((part == np.rint(part)).all() for part in (cells[:4], cells))


def _like_read_counts(values: Any, typical_total: float) -> bool:
    """Tell reads from whole-number measurements such as age, codes or pixel values."""
    n_samples, n_features = values.shape
    if n_features < 20 or typical_total < 200:
        return False
    large = np.asarray((values > 10).sum(axis=0)).ravel() > 0
    if large.sum() < 10 or values.max() < 100:
        return False
    present = np.asarray((values > 0).sum(axis=0)).ravel()
    # A species with many reads in one sample has none in another; a blood pressure is never 0.
    return bool(np.mean(present[large] < n_samples) >= 0.5 or large.sum() >= 500)
