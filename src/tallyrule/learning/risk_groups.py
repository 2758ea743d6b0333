"""Turn the risk groups that a user asks for into ranges of totals."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple, Protocol

import numpy as np

from tallyrule.errors import InputError, check_share, listing, warn
from tallyrule.learning.distribution import Distribution
from tallyrule.rule.outcome import MAX_GROUPS, RiskGroup

NAMES = {
    2: ("low", "high"),
    3: ("low", "intermediate", "high"),
    4: ("low", "intermediate", "high", "very high"),
    5: ("very low", "low", "intermediate", "high", "very high"),
}


class Curve(Protocol):
    """From a total to its risk, and back."""

    def probability(self, scores: Any) -> np.ndarray: ...

    def score_at(self, probability: float) -> float: ...


class Wish(NamedTuple):
    name: str
    risk: float | None  # from which the group starts; None leaves that to the data
    action: str | None = None


def wishes_in(setting: Any) -> list[Wish]:
    """From a number of groups, the risks between them, or a dict from name to lowest risk."""
    if setting is None:
        return []
    if isinstance(setting, Integral) and setting in NAMES:
        return [Wish(name, None) for name in NAMES[int(setting)]]
    wishes = []
    if isinstance(setting, Mapping):
        wishes = [_named(name, value) for name, value in setting.items()]
    elif isinstance(setting, Iterable) and not isinstance(setting, str):
        risks = [0, *setting]
        wishes = [Wish(*pair) for pair in zip(NAMES.get(len(risks), ()), risks, strict=False)]
    if not 2 <= len(wishes) <= MAX_GROUPS:
        raise InputError(
            "risk_groups takes a number from 2 to 5, one to four risks such as [0.02, 0.1], or "
            f"2 to {MAX_GROUPS} names with the risk at which each starts, such as "
            f"{{'low': 0, 'high': (0.1, 'Admit')}}; got {setting!r}."
        )
    for wish in wishes[1:]:
        check_share(f"The risk of the group {wish.name!r}", wish.risk or 0)
    if wishes[0].risk != 0 or any((a.risk or 0) >= (b.risk or 0) for a, b in pairwise(wishes)):
        raise InputError("Give the risk groups in order of rising risk. The first starts at 0.")
    return wishes


def _named(name: object, value: Any) -> Wish:
    has_action = isinstance(value, tuple | list) and len(value) == 2
    return Wish(str(name), value[0], str(value[1])) if has_action else Wish(str(name), value)


def risk_groups(
    wishes: list[Wish], totals: Distribution, calibration: Curve, lowest: int
) -> tuple[RiskGroup, ...]:
    """The groups that some training sample falls in. `lowest` is the least possible total."""
    if not wishes:
        return ()
    if wishes[0].risk is None:
        starts = _most_distinct(totals, calibration, len(wishes))
        wishes = wishes_in(len(starts) + 1) if 0 < len(starts) < len(wishes) - 1 else wishes
    else:
        starts = [math.ceil(calibration.score_at(wish.risk or 0)) for wish in wishes[1:]]
    ends = pairwise([-math.inf, *starts, *[math.inf] * (len(wishes) - len(starts))])
    groups, empty = list[RiskGroup](), []
    for wish, (start, end) in zip(wishes, ends, strict=True):
        if totals.split_at(start) == totals.split_at(end):
            empty.append(wish.name)
        else:
            groups.append(RiskGroup(wish.name, float(start if groups else lowest), wish.action))
    if empty:
        risks = calibration.probability(totals.scores[[0, -1]])
        warn(
            f"Left out the risk group {listing(empty)}, which no training sample falls in. Their "
            f"risks run from {risks[0]:.2%} to {risks[1]:.2%}."
        )
    return tuple(groups)


def _most_distinct(totals: Distribution, calibration: Curve, n_groups: int) -> list[int]:
    """Where the groups after the first start, so that their mean risks lose the least."""
    expected = totals.counts * calibration.probability(totals.scores)
    sums = [np.append(0, np.cumsum(x)) for x in (expected, totals.counts - expected)]

    def log_losses(end: int) -> np.ndarray:  # of one group, from each earlier total up to `end`
        sides = np.array([np.maximum(each[end] - each[:end], 1e-300) for each in sums])
        return -(sides * np.log(sides / sides.sum(axis=0))).sum(axis=0)

    n_totals = len(totals.scores)
    best = np.full((min(n_groups, n_totals) + 1, n_totals + 1), np.inf)
    best[0, 0], last_start = 0, np.zeros(best.shape, dtype=int)
    for end in range(1, n_totals + 1):
        options = (best[:-1, :end] + log_losses(end)).round(9)
        best[1:, end], last_start[1:, end] = options.min(axis=1), options.argmin(axis=1)
    starts, end = list[int](), n_totals
    for n_left in range(len(best) - 1, 1, -1):
        end = last_start[n_left, end]
        starts.insert(0, int(totals.scores[end]))
    return starts
