"""Where to cut a numeric column: at round numbers near its quantiles."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tallyrule.decimals import LARGEST, simplest, written
from tallyrule.errors import InputError
from tallyrule.solver.runtime import kernel

MAX_OWN_CUTS = 250


class Edge(NamedTuple):
    """A border between two bins. If `inclusive`, the value itself belongs to the upper one."""

    value: float
    inclusive: bool = False

    @property
    def last_below(self) -> float:
        return math.nextafter(self.value, -math.inf) if self.inclusive else self.value

    def shortest(self) -> "Edge":
        """The same border. All that parts `<5` from 5 is 4.999..., which reads better as `>= 5`."""
        above = Edge(math.nextafter(self.last_below, math.inf), inclusive=True)
        return min(self, above, key=lambda edge: len(written(edge.value)))


def own_edges(column: str, cuts: Any) -> list[Edge]:
    """The user's cuts: numbers, each meaning `> number`, or texts such as `">= 65"`."""
    edges = set()
    for cut in cuts if isinstance(cuts, Iterable) and not isinstance(cuts, str) else [cuts]:
        comparison, number = re.findall(r"^\s*([<>]?=?)(.*)$", str(cut), re.DOTALL)[0]
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or comparison == "=":
            raise InputError(f"The cut {cut!r} for {column!r} is not like 65 or '>= 65'.")
        if abs(value) >= LARGEST:
            raise InputError(f"The cut {cut!r} for {column!r} must be below 1e300 in size.")
        edges.add(Edge(value, comparison in (">=", "<")))
    if not 0 < len(edges) <= MAX_OWN_CUTS:
        raise InputError(f"Give from 1 to {MAX_OWN_CUTS} cuts for {column!r}, not {len(edges)}.")
    return sorted(edges, key=lambda edge: edge.last_below)


def natural_edges(
    values: np.ndarray, mass: np.ndarray, positive_mass: np.ndarray, size: float
) -> list[Edge]:
    """Cuts for a column with these distinct sorted `values`, each with its share of the weight."""
    # More samples can tell finer cuts apart.
    n_bins = int(min(max(math.sqrt(size) / 2, 6), 24))
    if len(values) <= n_bins:
        first = last = np.arange(len(values) - 1)
    else:
        first, last = _quantile_windows(mass, n_bins, fine_tails=False)
        best_first, best_last = _best_window(mass, positive_mass)
        first, last = np.concatenate([first, [best_first]]), np.concatenate([last, [best_last]])
    # A window runs from one value to just short of the value after its last.
    lows, highs = values[first].tolist(), np.nextafter(values[last + 1], -np.inf).tolist()
    return [
        Edge(cut) for cut in sorted({simplest(*pair) for pair in zip(lows, highs, strict=True)})
    ]


def band_edges(values: np.ndarray, mass: np.ndarray, size: float) -> list[Edge]:
    """Round numbers at which a scorecard's band may begin. They lie closer in the tails."""
    n_bins = int(np.clip(math.sqrt(size) / 1.5, 10, 20))
    if len(values) <= n_bins:
        first = last = np.arange(len(values) - 1)
    else:
        first, last = _quantile_windows(mass, n_bins, fine_tails=True)
    lows, highs = np.nextafter(values[first], np.inf).tolist(), values[last + 1].tolist()
    # Mirrored, since these windows hold their upper ends.
    cuts = {0.0 - simplest(-high, -low) for low, high in zip(lows, highs, strict=True)}
    return [Edge(cut, inclusive=True) for cut in sorted(cuts)]


def roughness(cut: float) -> float:
    """How much a person would rather not write it: 0 for 60, 0.5 for 65, 1 for 62, 2 for 137."""
    digits = f"{abs(cut):.14e}".partition("e")[0].replace(".", "").rstrip("0")
    return max(len(digits) - 1 - 0.5 * digits.endswith("5"), 0)


@kernel
def _quantile_windows(
    mass: np.ndarray, n_bins: int, fine_tails: bool
) -> tuple[np.ndarray, np.ndarray]:
    # A value that most samples share, such as 0, must not use up the cuts that the rest need.
    cap, total, below = 2 * mass.sum() / n_bins, 0.0, 0.0
    for share in mass:
        total += min(share, cap)
    n_cuts = len(mass) - 1
    reached = np.empty(n_cuts)
    for cut in range(n_cuts):
        below += min(mass[cut], cap)
        reached[cut] = np.rint(below * n_bins / total * 1e9) / 1e9
        if fine_tails:
            angle = np.arccos(1 - 2 * reached[cut] / n_bins)
            reached[cut] = np.rint(angle * n_bins / np.pi * 1e9) / 1e9
    # A scorecard's windows leave no room between them, where the roundest number might lie.
    reach, start, end = 0.5 if fine_tails else 0.45, 0, 0
    first, last, count = np.empty(2 * n_bins, np.int64), np.empty(2 * n_bins, np.int64), 0
    for target in range(1, n_bins):
        while start < n_cuts - 1 and reached[start] < target - reach:
            start += 1
        while end < n_cuts and reached[end] < target + reach:
            end += 1
        first[count], last[count], count = start, max(end - 1, start), count + 1
    for value in range(len(mass)):
        if mass[value] > cap:  # fewer than half as many as there are bins
            for cut in (max(value - 1, 0), min(value, n_cuts - 1)):
                first[count], last[count], count = cut, cut, count + 1
    return first[:count], last[:count]


@kernel
def _best_window(mass: np.ndarray, positive_mass: np.ndarray) -> tuple[int, int]:
    """The run of cuts that separate the classes nearly as well as the best single one."""
    total, positive_total, below, positive_below = mass.sum(), positive_mass.sum(), 0.0, 0.0
    gains, best = np.empty(len(mass) - 1), 0
    for cut in range(len(gains)):
        below, positive_below = below + mass[cut], positive_below + positive_mass[cut]
        excess = positive_below - below * positive_total / total
        gains[cut] = np.rint(excess**2 / max(below * (total - below), 1e-300) * 1e12) / 1e12
        best = cut if gains[cut] > gains[best] else best
    first = last = best
    while first > 0 and gains[first - 1] >= 0.98 * gains[best]:
        first -= 1
    while last < len(gains) - 1 and gains[last + 1] >= 0.98 * gains[best]:
        last += 1
    return first, last
