"""Sorting and selecting, with less overhead than NumPy's general methods."""

import numpy as np

from tallyrule.solver.runtime import kernel

SMALL_BUCKET = 32


def rising_order(values: np.ndarray) -> np.ndarray:
    """A stable `argsort` of finite numbers, in linear time if they are spread evenly."""
    if len(values) < 200:
        return values.argsort(kind="stable")
    order = _nearly_sorted(values.astype(np.float64, copy=False))
    ordered = values[order]
    # A merge sort sees to crowded buckets, and is quick on the stretches that are in order.
    return order if (ordered[:-1] <= ordered[1:]).all() else order[ordered.argsort(kind="stable")]


@kernel
def lowest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` lowest values, in rising order. The first wins a tie."""
    kept, n_kept = np.empty(count + 1), 0
    for value in values:
        if n_kept < count or value < kept[count - 1]:
            place, n_kept = n_kept, min(n_kept + 1, count)
            while place and kept[place - 1] > value:
                kept[place] = kept[place - 1]
                place -= 1
            kept[place] = value
    positions, found, last, n_tied = np.empty(n_kept, np.int64), 0, kept[n_kept - 1], 0
    for place in range(n_kept):
        n_tied += kept[place] == last
    for i in range(len(values) if n_kept else 0):
        if values[i] < last or (values[i] == last and n_tied):
            positions[found], found = i, found + 1
            n_tied -= values[i] == last
    return positions[:found]


@kernel
def _nearly_sorted(values: np.ndarray) -> np.ndarray:
    """A bucket sort."""
    n, least, most = len(values), values[0], values[0]
    for value in values:
        least, most = min(least, value), max(most, value)
    n_buckets = n // 4
    scale = min((n_buckets - 1) / (most / 2 - least / 2 + 1e-290), 1e300)
    buckets, ends = np.empty(n, np.uint32), np.zeros(n_buckets + 1, np.int64)
    for i in range(n):
        buckets[i] = (values[i] / 2 - least / 2) * scale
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
