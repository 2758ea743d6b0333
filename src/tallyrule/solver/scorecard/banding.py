"""Merge each column's bins into a few bands with whole points."""

from typing import NamedTuple

import numpy as np

from tallyrule.solver.matrices.blocks import Bins
from tallyrule.solver.scorecard.additive import Additive
from tallyrule.solver.scorecard.steps import best_steps

# What a cut must gain: these nats, and this share of its column's gain. A rough number, such as
# 62, must gain a further share.
CUT_COST, CUT_SHARE, ROUGH_SHARE = 0.1, 0.003, 0.01
TURN_COST = 1.0  # in nats, for a risk that falls and then rises
# Fewer points are preferred if they lose less than this share of the card's gain.
NEGLIGIBLE = 0.003
LEAST_WEIGHT = 0.05  # of a sample, against the mean
CAPPED = (1.25, 1.6, 2)  # how far past the most points the largest effect may reach
FINE = 24  # levels that stand in for real numbers, before the points have a scale


class Shape(NamedTuple):
    """What one column's bands may be like."""

    may_rise: bool
    may_fall: bool
    least_bands: int
    most_bands: int
    scores_gaps: bool  # else a gap has no line on the card
    may_peak: bool = False  # a risk may dip in the middle of a range, but a number may peak too


class Banded(NamedTuple):
    points: np.ndarray  # of each bin
    effects: np.ndarray  # the log odds that they stand for
    cost: float  # of the cuts


class Banding:
    """Keeps the loss against the smooth model's effects low, to second order."""

    def __init__(self, smooth: Additive, shapes: list[Shape]) -> None:
        self._matrix, self._smooth, self._shapes = smooth.matrix, smooth.effects, shapes
        # A bin of one class hardly affects the loss, but should still follow its column's curve.
        usual = smooth.counts * smooth.curvatures.sum() / smooth.counts.sum()
        curvatures = smooth.curvatures + LEAST_WEIGHT * usual
        self._hessian = self._matrix.cross_tally(curvatures) + 1e-6 * np.eye(len(self._smooth))
        self._weights = np.diag(self._hessian)
        self._parts = list(map(slice, self._matrix.starts, self._matrix.starts[1:]))
        self._gains = [_spread(self._smooth[part], self._weights[part]) for part in self._parts]

    def points(self, most: int) -> list[np.ndarray]:
        """Each column's points by bin, from 0 to `most`, and no higher than is of use."""
        real = self._swept([Banded(x, x, 0.0) for x in self._matrix.by_column(self._smooth)], None)
        spread = max(np.ptp(each.effects[1:]) for each in real)
        spread = max(spread, *(each.effects[0] - each.effects[1:].min() for each in real)) or 1.0
        # Past `most`, a rare extreme is capped so that the common findings can be told apart.
        tops = np.unique(np.rint(np.geomspace(1, most, 7).tolist() + [most * x for x in CAPPED]))
        options = [self._swept(real, spread / top, most) for top in tops]
        losses = np.array(list(map(self._loss, options)))
        best = options[int(np.argmax(losses <= losses.min() + NEGLIGIBLE * sum(self._gains)))]
        factor = np.gcd.reduce(np.concatenate([each.points for each in best])) or 1
        return [each.points // factor for each in best]

    def _loss(self, card: list[Banded]) -> float:
        errors = np.concatenate([each.effects for each in card]) - self._smooth
        return errors @ self._hessian @ errors / 2 + sum(each.cost for each in card)

    def _swept(self, card: list[Banded], unit: float | None, most: int = FINE) -> list[Banded]:
        """Band each column in turn, the strongest first, to make up for the others' errors."""
        card, errors = list(card), np.concatenate([each.effects for each in card]) - self._smooth
        for j in np.argsort(-np.round(self._gains, 9), kind="stable").tolist():
            part = self._parts[j]
            target = card[j].effects - self._hessian[part] @ errors / self._weights[part]
            step = unit or np.ptp(target[1:]) / FINE or 1.0
            lowest = card[j].effects[1:].min() if unit else target[1:].min()
            card[j] = self._banded(j, target, lowest, step, most, whole=unit is not None)
            errors[part] = card[j].effects - self._smooth[part]
        return card

    def _banded(
        self, j: int, target: np.ndarray, lowest: float, unit: float, most: int, whole: bool
    ) -> Banded:
        bins, shape, weights = self._matrix.bins[j], self._shapes[j], self._weights[self._parts[j]]
        # Levels with no order of their own take that of their effects.
        order = 1 + np.argsort(bins.values if bins.ordered else target[1:].round(9), kind="stable")
        costs = cut_costs(bins, self._gains[j])
        may = (shape.may_rise, shape.may_fall) if bins.ordered else (True, False)
        levels, points = np.empty(len(order), dtype=np.int64), np.zeros(len(target), dtype=np.int64)
        least = min(shape.least_bands, len(order))
        limits = (*may, least, min(shape.most_bands, len(order)), most)
        wanted, stiffness = (target[order] - lowest) / unit, weights[order] * unit**2 / 2
        cost = best_steps(wanted, stiffness, costs, TURN_COST, *limits, levels)
        if shape.may_peak and all(may):  # upside down, a peak is a dip
            flipped = np.empty_like(levels)
            other = best_steps(most - wanted, stiffness, costs, TURN_COST, *limits, flipped)
            gain = stiffness @ ((wanted - levels) ** 2 - (wanted - most + flipped) ** 2)
            if gain > other - cost + 1e-9:
                levels, cost = most - flipped, other
        points[order] = levels - levels.min()
        base = np.average(target[1:] - unit * points[1:], weights=weights[1:])
        if shape.scores_gaps:
            needed = least < shape.least_bands  # the column has nothing but its gaps to score
            points[0] = np.clip(np.rint((target[0] - base) / unit), needed, most)
        effects = base + unit * points
        if shape.scores_gaps and not whole:
            effects[0] = max(target[0], base)
        return Banded(points, effects, cost)


def cut_costs(bins: Bins, gain: float) -> np.ndarray:
    """What each cut must gain, in a column that gains so much in all."""
    return CUT_COST + gain * (CUT_SHARE + ROUGH_SHARE * bins.roughness)


def _spread(effects: np.ndarray, weights: np.ndarray) -> float:
    return weights @ (effects - np.average(effects, weights=weights)) ** 2 / 2
