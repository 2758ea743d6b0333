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
    numbers = numbers + 0.0  # which turns -0 into 0
    table = np.zeros(2 << len(numbers).bit_length(), np.uint32)
    values, codes = _factorized(numbers, numbers.view(np.uint64), table)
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
    keys = np.array([(ranks * probe).sum() ^ ordered for ranks, ordered in columns.values()])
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
    mass, positive_mass = np.zeros(n_codes + 1), np.zeros(n_codes + 1)
    for i in range(len(codes)):
        place = np.uint64(codes[i] + 1)
        mass[place] += share[i]
        positive_mass[place] += positive_share[i]
    return mass[1:], positive_mass[1:]


@kernel
def _factorized(
    numbers: np.ndarray, bits: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As `pandas.factorize`, whose overhead would be most of the time on a small table.

    `table` is an empty hash table of a power of two slots, each of which gets a code + 1.
    """
    mask = np.uint64(len(table) - 1)
    values, codes, count = np.empty(len(numbers) + 1), np.empty(len(numbers), np.int64), 0
    for i in range(len(numbers)):
        if np.isnan(numbers[i]):
            codes[i] = -1
            continue
        mixed = (bits[i] ^ bits[i] >> np.uint64(40)) * np.uint64(0x9E3779B97F4A7C15)
        slot = mixed >> np.uint64(32) & mask
        while table[slot] and values[table[slot]] != numbers[i]:
            slot = (slot + np.uint64(1)) & mask
        if not table[slot]:
            count += 1
            table[slot], values[count] = count, numbers[i]
        codes[i] = np.int64(table[slot]) - 1
    return values[1 : count + 1], codes
