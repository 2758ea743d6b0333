"""Sequencing depth. In a shallow sample, a zero says little of whether a taxon is there."""

from typing import Any

import numpy as np

from tallyrule.errors import InputError, counted, listing, warn
from tallyrule.learning.data import R, Rows

# A sample is very shallow if it has fewer reads than this, and under this share of the median.
SHALLOW_READS = 1_000
SHALLOW_SHARE = 0.1


def deep_enough(data: R, X: Any, min_depth: float) -> R:
    """Without the samples whose features, in `X`, add up to less than `min_depth`."""
    depths = _depths(X)
    deep = depths >= min_depth
    if len(np.unique(data.y[deep])) < 2:
        raise InputError(
            f"min_depth={min_depth:g} leaves fewer than two classes: the samples' totals run from "
            f"{depths.min():,.6g} to {depths.max():,.6g}. Lower it. It is meant for read counts."
        )
    if not deep.all():
        warn(f"Left out of training: {_samples(data, ~deep)} under {min_depth:,g} reads.")
    return data.reweighted(data.weight * deep)


def warn_of_shallow(data: Rows, counts: Any) -> None:
    depths = _depths(counts)
    median = np.median(depths)
    if (shallow := depths < min(SHALLOW_READS, SHALLOW_SHARE * median)).any():
        warn(
            f"Very shallow: {_samples(data, shallow)} with at most {depths[shallow].max():,.0f} "
            f"reads, where the median is {median:,.0f}. Taxa will seem absent there. To leave such "
            "samples out of training, set min_depth (--min-depth)."
        )


def _depths(X: Any) -> np.ndarray:
    return np.ravel(X.sum(axis=1, dtype=np.float64))


def _samples(data: Rows, which: np.ndarray) -> str:
    return f"{counted(which.sum(), 'sample')} ({listing(data.samples.ids[which].tolist(), 3)})"
