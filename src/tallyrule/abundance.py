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
# From this many numeric columns on, a table is taken for omics, not for chosen measurements.
WIDE = 100


def detect_unit(values: Any, *, known_abundances: bool = False) -> Unit | None:
    """The unit of a samples × features array (dense or sparse), or None if it is no abundance.

    `known_abundances` says that the source vouches for abundances, so only the unit is in doubt.
    """
    cells = values if isinstance(values, np.ndarray) else values.data
    if cells.size == 0 or not cells.min() >= 0:
        return None
    n_samples, n_features = values.shape
    with np.errstate(over="ignore"):
        totals = np.asarray(values.sum(axis=1, dtype=np.float64)).ravel()
    largest = totals.max()
    if not 0 < largest < np.inf:
        return None
    typical = np.median(totals[totals > 0])
    whole_numbers = _all_whole(cells)

    def patchy(least_features: int, zeros: float) -> bool:
        if n_features < least_features:
            return False
        # Indicator columns make a clinical table wide and full of zeros too.
        filled = np.count_nonzero(cells != 0) / (n_samples * n_features)
        return 1 - filled >= zeros and np.mean(_flat(values.max(axis=0)) == 1) < 0.25

    if whole_numbers and not known_abundances and largest <= n_features and cells.max() == 1:
        return None  # yes/no columns
    for unit in ("fraction", "percent"):
        whole = WHOLE[unit]
        if largest > whole * ROUNDING_SLACK:
            continue
        # Filtering and unclassified reads lower the totals, so a full sum is not demanded.
        if n_features >= 3 and typical >= 0.97 * whole:
            return unit
        looks_ecological = known_abundances or patchy(20, 0.2)
        if looks_ecological and not whole_numbers and typical >= 0.3 * whole:
            return unit
    if whole_numbers:
        return "counts" if known_abundances or _like_read_counts(values, typical) else None
    if n_features >= 100 and _partly_whole(cells) and _like_read_counts(values, typical):
        return "counts"
    return "abundance" if known_abundances or patchy(100, 0.3) else None


def _all_whole(cells: np.ndarray) -> bool:
    if cells.dtype.kind != "f":
        return True
    # In parts, which stay in the cache, and of which the first settles it for most tables.
    lines = cells.T if cells.flags.f_contiguous else cells
    parts = np.array_split(lines, min(len(lines), 1 + cells.size // 50_000))
    return all((part == np.rint(part)).all() for part in parts)


def _partly_whole(cells: np.ndarray) -> bool:
    """Salmon and RSEM share out ambiguous reads, which leaves many other counts whole."""
    some = cells.flat[:: 1 + cells.size // 20_000]
    some = some[some > 0]
    return bool(3 * np.count_nonzero(some == np.rint(some)) > len(some))


def _like_read_counts(values: Any, typical_total: float) -> bool:
    """Tell reads from whole-number measurements such as age, codes or pixel values."""
    if values.shape[1] < 20 or typical_total < 200:
        return False
    highest = _flat(values.max(axis=0))
    large = highest > 10
    if large.sum() < 10 or highest.max() < 100:
        return False
    # A species with many reads in one sample has none in another; a blood pressure is never 0.
    return bool(large.sum() >= 500 or np.mean(_flat(values.min(axis=0))[large] == 0) >= 0.5)


def _flat(by_column: Any) -> np.ndarray:
    return np.ravel(by_column.toarray() if hasattr(by_column, "toarray") else by_column)
