"""Hashes of a matrix's rows and columns that do not depend on the data's unit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from tallyrule.errors import InputError
from tallyrule.solver.runtime import in_parts, kernel

_Hasher = Callable[[np.ndarray], np.ndarray]


def hashers(X: Any) -> tuple[_Hasher, _Hasher]:
    """Functions that sum `hash(cell) × key` along each row, and along each column."""
    cells = X.data if sparse.issparse(X) else X
    # Cells are divided by the largest value, so that the data's unit does not change the order.
    largest = max(float(cells.max(initial=0)), -float(cells.min(initial=0))) or 1
    if not 1e-100 < largest < 1e100:  # squares of such values overflow or vanish
        raise InputError(f"The largest value is {largest:.3g} in size. Rescale the columns.")
    scale = 1 / largest
    if sparse.issparse(X):
        hashes = _across(cells[:, None], scale, np.ones(1, dtype=np.uint64))
        hashed = sparse.csr_array((hashes, X.indices, X.indptr), shape=X.shape)
        return (lambda keys: hashed @ keys), (lambda keys: hashed.T @ keys)
    if X.flags.c_contiguous:
        return (lambda keys: _across(X, scale, keys)), (lambda keys: _down(X, scale, keys))
    return (lambda keys: _down(X.T, scale, keys)), (lambda keys: _across(X.T, scale, keys))


def _across(X: np.ndarray, scale: float, keys: np.ndarray) -> np.ndarray:
    hashes = np.zeros(X.shape[0], dtype=np.uint64)
    in_parts(lambda part: _hash_across(X[part], scale, keys, hashes[part]), len(X), X.size)
    return hashes


@kernel
def _hash(value: float) -> np.uint64:
    """A hash of the leading 10 digits, which rescaling leaves alone. Zero hashes to zero."""
    bits = (np.float64(value + 0.0).view(np.uint64) + np.uint64(1 << 17)) >> np.uint64(18)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    return bits ^ (bits >> np.uint64(29))


@kernel
def _hash_across(X: np.ndarray, scale: float, keys: np.ndarray, hashes: np.ndarray) -> None:
    for i in range(X.shape[0]):
        total = np.uint64(0)
        for j in range(X.shape[1]):
            total += _hash(X[i, j] * scale) * keys[j]
        hashes[i] = total


@kernel
def _down(X: np.ndarray, scale: float, keys: np.ndarray) -> np.ndarray:
    hashes = np.zeros(X.shape[1], dtype=np.uint64)
    for i in range(X.shape[0]):
        key = keys[i]
        for j in range(X.shape[1]):
            hashes[j] += _hash(X[i, j] * scale) * key
    return hashes
