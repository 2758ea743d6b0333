"""What items and blocks share: a table's columns as whole numbers, in which -1 is a gap."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from tallyrule.candidates.copies import originals
from tallyrule.errors import InputError, listing
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import NO_WORDS, YES_WORDS
from tallyrule.solver.matrices.canonical import scrambled
from tallyrule.solver.runtime import kernel
from tallyrule.solver.sorting import rising_order


def ranked(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values in order, and each row's position among them."""
    values, codes = _factorized(numbers + 0.0)  # adding 0 turns -0 into 0
    order, ranks = rising_order(values), np.full(len(values) + 1, -1)
    ranks[order] = np.arange(len(values))
    return values[order], ranks.take(codes)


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


@kernel
def masses_by_code(
    codes: np.ndarray, n_codes: int, share: np.ndarray, positive_share: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sums of both shares at each code, without the gaps."""
    # Rows take turns among four tallies, since successive additions to one would stall the CPU.
    tallies = np.zeros((n_codes + 1, 4 if n_codes < 500 else 1, 2))
    for i in range(len(codes)):
        code, turn = np.uint64(codes[i] + 1), np.uint64(i & (tallies.shape[1] - 1))
        tallies[code, turn, 0] += share[i]
        tallies[code, turn, 1] += positive_share[i]
    mass, positive_mass = np.zeros(n_codes), np.zeros(n_codes)
    for j in range(n_codes):
        for k in range(tallies.shape[1]):
            mass[j] += tallies[j + 1, k, 0]
            positive_mass[j] += tallies[j + 1, k, 1]
    return mass, positive_mass


@kernel
def _factorized(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `pandas.factorize`, whose overhead would be most of the time on a small table."""
    size = 64
    while size < 2 * len(numbers):
        size *= 2
    table, mask = np.zeros(size, np.uint32), np.uint64(size - 1)  # each slot: a code + 1, or 0
    values, codes, count = np.empty(len(numbers) + 1), np.empty(len(numbers), np.int64), 0
    for i, bits in enumerate(numbers.view(np.uint64)):
        if np.isnan(numbers[i]):
            codes[i] = -1
            continue
        mixed = (bits ^ bits >> np.uint64(40)) * np.uint64(0x9E3779B97F4A7C15)
        slot = mixed >> np.uint64(32) & mask
        while table[slot] and values[table[slot]] != numbers[i]:
            slot = (slot + np.uint64(1)) & mask
        if not table[slot]:
            count += 1
            table[slot], values[count] = count, numbers[i]
        codes[i] = np.int64(table[slot]) - 1
    return values[1 : count + 1], codes
