"""Columns that repeat one another, perhaps in another unit, are one candidate."""

from collections.abc import Collection, Sequence

import numpy as np

from tallyrule.solver.matrices.matrix import Matrix
from tallyrule.solver.sorting import rising_order


def originals(
    keys: np.ndarray, names: Sequence[str], named: Collection[str], last: np.ndarray | None = None
) -> np.ndarray:
    """Which columns to keep, of those that share a key.

    They are the ones that a setting names, or else the one with the shortest name, since a copy's
    name is usually the original's with something added. Columns marked `last` give way.
    """
    order, kept, seen = rising_order(keys), np.ones(len(keys), dtype=bool), set()
    repeats = keys[order[1:]] == keys[order[:-1]]
    kept[order[1:][repeats]] = kept[order[:-1][repeats]] = False

    def preference(j: int) -> tuple[bool, bool, int, str]:
        return names[j] not in named, last is not None and last[j], len(names[j]), names[j]

    for j in sorted(np.flatnonzero(~kept).tolist(), key=preference):
        kept[j] = names[j] in named or keys[j] not in seen
        seen.add(keys[j])
    return kept


def keys_up_to_unit(matrix: Matrix, shifts: bool) -> np.ndarray:
    """A key that columns share if they differ by a factor and, with `shifts`, by a constant.

    Such columns have the same ratios between their projections on random directions.
    """
    probes = np.random.default_rng(0).random((3, matrix.shape[0])) - 0.5
    if shifts:
        probes -= probes.mean(axis=1, keepdims=True)
    first, keys = matrix.correlate(probes[0]), np.arange(matrix.shape[1])
    suspects, groups = keys.copy(), np.zeros(len(keys), dtype=np.int64)
    for probe in probes[1:]:
        angles = np.arctan2(matrix.correlate_some(probe, suspects), first[suspects]) % np.pi
        order = rising_order(angles)
        # The tolerance allows for values that were stored in single precision.
        apart = np.ones(len(order) + 1, dtype=bool)
        apart[1:-1] = np.diff(angles[order]) > 1e-7
        groups = groups[order] * (len(keys) + 1) + apart[:-1].cumsum()
        together = ~(apart[:-1] & apart[1:])
        suspects, groups = suspects[order][together], groups[together]
        if not len(suspects):
            break
    keys[suspects] = -groups
    return keys
