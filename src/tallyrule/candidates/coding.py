"""What items and blocks share: a table's columns as whole numbers, in which -1 is a gap."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from tallyrule.candidates.copies import originals
from tallyrule.errors import InputError, listing
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import NO_WORDS, YES_WORDS
from tallyrule.solver.matrices.canonical import scrambled


def ranked(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values in order, and each row's position among them."""
    # Hashing is the faster way while values repeat, and sorting once they hardly do.
    if len(numbers) < 5000 or len(pd.unique(numbers[:5000])) < 2500:
        ranks, values = pd.factorize(numbers, sort=True)
        return np.asarray(values), ranks
    known, ranks = ~np.isnan(numbers), np.full(len(numbers), -1)
    values, ranks[known] = np.unique(numbers[known], return_inverse=True)
    return values, ranks


def answers_in(codes: np.ndarray, levels: Sequence[str]) -> np.ndarray | None:
    """1 for yes and 0 for no, if every level is one of those."""
    if not levels or any(level.lower() not in YES_WORDS + NO_WORDS for level in levels):
        return None
    return np.array([*(level.lower() in YES_WORDS for level in levels), -1])[codes]


def row_keys(y: np.ndarray, columns: Sequence[np.ndarray]) -> np.ndarray:
    """A hash of each row's outcome and codes."""
    total = y.clip(0).astype(np.uint64)
    for key, column in zip(scrambled(np.arange(len(columns))), columns, strict=True):
        total += column.astype(np.uint64) * key
    return scrambled(total)


def nameless_row_keys(
    y: np.ndarray, weight: np.ndarray, columns: Sequence[np.ndarray]
) -> np.ndarray:
    """The same with the columns in an order of their own, so that their names decide no fold."""
    # A weighted mean is the same whether a row is repeated or has the weight of its repeats.
    cells = (scrambled(2 * column + y.clip(0)) / 2.0**64 for column in columns)
    hashes = [round(np.average(hashed, weights=weight), 10) for hashed in cells]
    return row_keys(y, [columns[j] for j in np.argsort(hashes, kind="stable")])


def uncopied(columns: Mapping[str, tuple[np.ndarray, int]], named: Collection[str]) -> list[str]:
    """Of columns that rank the rows alike, and are both ordered or both not, one is enough."""
    n_rows = max((len(ranks) for ranks, _ in columns.values()), default=0)
    probe = scrambled(np.arange(n_rows)).view(np.int64)
    keys = np.array([(ranks @ probe) ^ ordered for ranks, ordered in columns.values()])
    kept = originals(keys, list(columns), named)
    return [name for name, keep in zip(columns, kept, strict=True) if keep]


def check_usable(names: Sequence[str], samples: Samples) -> None:
    if not names:
        raise InputError(
            f"No usable column among {listing(samples.names)}: each is constant, empty, or "
            "different in nearly every sample."
        )
