"""The measures that one outcome is judged by."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from tallyrule.measures.intervals import Ends
from tallyrule.measures.scored import Measure


@dataclass(frozen=True)
class Suite:
    # In cross-validation these are taken within each fold, and then averaged. The first leads.
    averaged: Mapping[str, Measure]
    # These are unstable or undefined in a small fold, so they are taken on all folds together.
    pooled: Mapping[str, Measure]
    compared: tuple[str, ...]  # between two rules
    chance: float = 0.5  # the leading measure of a useless score; that of a perfect one is 1
    ranges: Mapping[str, Ends] = field(default_factory=dict)  # where they are not from 0 to 1

    @property
    def measures(self) -> dict[str, Measure]:
        return {**self.averaged, **self.pooled}

    @property
    def leading(self) -> str:
        return next(iter(self.averaged))

    def clipped(self, name: str, value: float) -> float:
        low, high = self.ranges.get(name, (0.0, 1.0))
        return min(max(value, low), high)

    def span(self, name: str) -> float:
        """The most by which two values of a measure can differ."""
        return self.clipped(name, math.inf) - self.clipped(name, -math.inf)
