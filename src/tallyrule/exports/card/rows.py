"""Which totals a card's table shows, and how a cell sums up a run of them."""

import math
from collections.abc import Sequence

import numpy as np

from tallyrule.decimals import significant, simplest
from tallyrule.exports.card.totals import reachable_totals
from tallyrule.measures.percent import percent
from tallyrule.rule.model import Rule

MOST_TOTALS = 31  # that get a row each
MOST_RUNS = 14


def runs_of_totals(rule: Rule) -> list[np.ndarray]:
    """The totals of each row. No run holds two grades or two risk groups."""
    totals = np.array(reachable_totals(rule), dtype=float)
    width = 1 if len(totals) <= MOST_TOTALS else math.ceil(len(totals) / MOST_RUNS)
    alike = np.split(totals, np.searchsorted(totals, rule.outcome.borders))
    return [
        run
        for each in alike
        if len(each)
        for run in np.array_split(each, math.ceil(len(each) / width))
    ]


def round_scores(low: float, high: float, borders: Sequence[float]) -> list[float]:
    """The borders, and round scores from about `low` to `high` that are not too near one."""
    if not 0 < high - low < math.inf:
        return sorted(set(borders))
    step = simplest((high - low) / 12, (high - low) / 5)
    steps = range(round(low / step), round(high / step) + 1)
    scores = (significant(k * step, 12) for k in steps)
    apart = (x for x in scores if all(abs(x - border) > step / 3 for border in borders))
    return sorted({*borders, *apart})


def span(low: str, high: str) -> str:
    return low if low == high else f"{low.removesuffix('%')} to {high}"


def range_of_shares(shares: np.ndarray) -> str:
    ends = float(shares.min()), float(shares.max())
    return span(*("<0.1%" if x < 0.001 else ">99.9%" if x > 0.999 else percent(x) for x in ends))


def spoken(items: Sequence[str], joint: str = "and") -> str:
    """`a, b and c`."""
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
