"""The inner folds, which choose the size and take the optimism out of the slope."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tallyrule.errors import InputError, warn
from tallyrule.learning.dealing import held_out_weights
from tallyrule.learning.folds import shown_as_good, within_one_error
from tallyrule.learning.outcomes.data import Observed
from tallyrule.learning.outcomes.search import Search
from tallyrule.links import Link, link_for


def chosen_size(search: Search) -> int:
    """The smallest size that ranks held-out samples about as well as any."""
    least = search.scope.constraints.fewest_terms
    sizes = [size for size in search.form.sizes if size >= least] or [least]
    folds = [[test.link.ranked(x) for x in scores] for _, test, scores in _folds(search, sizes)]
    if len(folds) < 2:
        raise InputError("There are too few samples to choose max_columns. Give a number.")
    choose = within_one_error if search.form.style.whole else shown_as_good
    return sizes[choose(np.nan_to_num(folds))]


def held_out_scores(search: Search, size: int) -> tuple[Link, np.ndarray] | None:
    """Standardised scores for samples that the rules had not seen, and those samples' link."""
    if folds := _folds(search, [size]):
        weights, _, scores = zip(*folds, strict=True)
        data, (fold, rows) = search.part, np.nonzero(weights)
        counts = np.array(weights)[fold, rows] * data.counts[rows] / data.weight[rows]
        link = link_for(data.truth.take(rows), counts)
        with suppress(InputError):
            link.check()
            return link, np.concatenate([each[0] for each in scores])
    warn("Too few samples for held-out folds: the slope comes from the training fit.")
    return None


def _folds(search: Search, sizes: Sequence[int]) -> list[tuple[np.ndarray, Observed, np.ndarray]]:
    """For each fold: the rows' weights in it, its samples, and their scores at each size."""
    data, folds = search.part, []
    for weight in held_out_weights(data, search.candidates.row_keys(), search.seed):
        test, train = data.reweighted(weight), data.reweighted(data.weight - weight)
        inner, scores = replace(search, part=train), []
        with suppress(InputError):  # this part allows no rule, as when it has no event
            for sums in map(inner.sums, sizes):
                mean, spread = train.link.centred(sums.totals(train.samples))
                scores.append((sums.totals(test.samples) - mean) / (spread or 1))
            folds.append((weight, test, np.array(scores)))
    return folds
