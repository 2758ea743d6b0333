"""The proportional odds model on the score."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tallyrule.links.base import ClassLink, shortened
from tallyrule.measures.agreement import weighted_kappa_of
from tallyrule.measures.concordance import concordance_of
from tallyrule.rule.evidence import Figures
from tallyrule.rule.outcome import OrderedClasses
from tallyrule.solver.likelihoods import ProportionalOdds


class OrderedLink(ClassLink):
    @cached_property
    def likelihood(self) -> ProportionalOdds:
        return ProportionalOdds(self.counts, self.truth.codes)

    def fitted(
        self, scores: np.ndarray, slope: float, whole: bool, like: Any = None
    ) -> OrderedClasses:
        borders = self.likelihood.borders(slope * scores) / slope
        midpoints = tuple(sorted(shortened(border, slope) for border in borders.tolist()))
        if like:
            return replace(like, slope=slope, midpoints=midpoints)
        name = self.truth.name or OrderedClasses.name
        outcome = OrderedClasses(self.truth.classes, midpoints, slope, midpoints, name)
        return at_likeliest(outcome, np.ones(len(outcome.classes)), whole)

    def ranked(self, scores: np.ndarray) -> float:
        return concordance_of(self.truth.codes, scores, None, self.counts)

    def figures(self, outcome: OrderedClasses, scores: np.ndarray) -> Figures:
        kappa = weighted_kappa_of(self.truth.codes, outcome.places(scores), self.counts)
        return self._figures(self.sizes, concordance=self.ranked(scores), weighted_kappa=kappa)


def at_likeliest(outcome: OrderedClasses, factors: np.ndarray, whole: bool) -> OrderedClasses:
    """With the cuts that give each score its likeliest class, once multiplied by the `factors`.

    Under proportional odds that class never falls as the score rises, so each cut is bisected.
    """
    assert outcome.slope
    borders, reach = np.arange(len(outcome.cuts)), 30 / outcome.slope
    low = np.full(len(borders), outcome.midpoints[0] - reach)
    high = np.full(len(borders), outcome.midpoints[-1] + reach)
    for _ in range(50):
        middle = (low + high) / 2
        above = (outcome.probability(middle) * factors).argmax(axis=1) > borders
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    # At a tie the lower class stays, as it does in `argmax`.
    cuts = [np.floor(x + 1e-9) + 1 if whole else shortened(x, outcome.slope) for x in high.tolist()]
    return replace(outcome, cuts=tuple(sorted(map(float, cuts))))
