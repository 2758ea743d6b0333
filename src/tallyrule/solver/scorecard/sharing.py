"""Bands that several classes share, with whole points for each class."""

from collections.abc import Sequence

import numpy as np

from tallyrule.solver.matrices.blocks import Bins
from tallyrule.solver.scorecard.additive import Additive
from tallyrule.solver.scorecard.banding import Shape, cut_costs


def shared_points(models: Sequence[Additive], shapes: list[Shape], most: int) -> list[np.ndarray]:
    """For each column, bins × classes. Only differences count, so each line's least is 0."""
    matrix, counts = models[0].matrix, models[0].counts
    effects = np.column_stack([model.effects for model in models])
    effects -= effects.mean(axis=1, keepdims=True)
    weights = matrix.tally(counts) * np.mean([m.curvatures.sum() for m in models]) / counts.sum()
    columns = zip(matrix.bins, shapes, *map(matrix.by_column, (effects, weights)), strict=True)
    banded = [_merged(*column) for column in columns]
    banded = [each - each.min(axis=1, keepdims=True) for each in banded]
    unit = max(each.max() for each in banded) / most or 1.0
    points = []
    for each, shape in zip(banded, shapes, strict=True):
        # A column that must be on the card is stretched until its lines differ by a point.
        own = (
            min(unit, np.ptp(each, axis=0).max() / 1.01 or unit) if shape.least_bands > 1 else unit
        )
        whole = np.rint(each / own).astype(int).clip(0, most)
        points.append(whole * np.ptp(whole[not shape.scores_gaps :], axis=0).any())
    return points


def _merged(bins: Bins, shape: Shape, effects: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each bin's effects, once the most alike bands have been joined as far as it pays."""
    gain = weights @ (effects**2).sum(axis=1) / 2
    costs = cut_costs(bins, gain)
    effects, weights = effects.copy(), weights + 1e-9
    band = np.arange(len(effects))  # each bin's band, called by its first bin
    while len(firsts := np.unique(band[1:])) > shape.least_bands:
        left, right = (firsts[side] for side in np.triu_indices(len(firsts), 1))
        if bins.ordered:
            left, right = firsts[:-1], firsts[1:]
        distances = ((effects[left] - effects[right]) ** 2).sum(axis=1)
        losses = distances / (1 / weights[left] + 1 / weights[right]) / 2 - costs[right - 2]
        best = losses.round(9).argmin()
        if losses[best] > 0 and len(firsts) <= shape.most_bands:
            break
        pair = [left[best], right[best]]
        effects[pair[0]] = np.average(effects[pair], axis=0, weights=weights[pair])
        weights[pair[0]] += weights[pair[1]]
        band[band == pair[1]] = pair[0]
    effects[0] *= shape.scores_gaps
    return effects[band]
