"""A bucket sort. Hashes and scores are spread evenly enough for it to take linear time."""

import numpy as np

from tallyrule.solver.runtime import kernel

SMALL_BUCKET = 32


def rising_order(values: np.ndarray) -> np.ndarray:
    """A stable `argsort` of finite numbers."""
    if len(values) < 200:
        return values.argsort(kind="stable")
    order = _nearly_sorted(values.astype(np.float64, copy=False))
    ordered = values[order]
    # A merge sort sees to crowded buckets, and is quick on the stretches that are in order.
    return order if (ordered[:-1] <= ordered[1:]).all() else order[ordered.argsort(kind="stable")]


@kernel
def _nearly_sorted(values: np.ndarray) -> np.ndarray:
    n, lowest, highest = len(values), values[0], values[0]
    for value in values:
        lowest, highest = min(lowest, value), max(highest, value)
    n_buckets = n // 4
    scale = min((n_buckets - 1) / (highest / 2 - lowest / 2 + 1e-290), 1e300)
    buckets, ends = np.empty(n, np.uint32), np.zeros(n_buckets + 1, np.int64)
    for i in range(n):
        buckets[i] = (values[i] / 2 - lowest / 2) * scale
    for i in range(n):
        ends[buckets[i] + 1] += 1
    for bucket in range(n_buckets):
        ends[bucket + 1] += ends[bucket]
    order, ordered = np.empty(n, np.int64), np.empty(n)
    for i in range(n):
        place = ends[buckets[i]]
        order[place], ordered[place], ends[buckets[i]] = i, values[i], place + 1
    for i in range(n):  # an insertion sort, which moves no value far
        row, value, place = order[i], ordered[i], i
        while place > max(i - SMALL_BUCKET, 0) and ordered[place - 1] > value:
            order[place], ordered[place] = order[place - 1], ordered[place - 1]
            place -= 1
        order[place], ordered[place] = row, value
    return order
