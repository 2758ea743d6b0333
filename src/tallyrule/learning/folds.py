"""The folds inside a fit, which choose the size and calibrate the probabilities."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tallyrule.candidates.candidates import Candidates
from tallyrule.errors import InputError, warn
from tallyrule.learning.dealing import held_out_weights
from tallyrule.learning.distribution import Distribution
from tallyrule.learning.task import Score, Task
from tallyrule.rule.terms import total_of

# Larger tables are dealt into folds fewer times, so that all deals hold at most so many samples.
DEALT_SAMPLES = 2000
# A loss of AUC that is worth taking for a shorter rule.
NEGLIGIBLE = 0.01


def few_samples(events: float, n_candidates: int, n_terms: int) -> bool:
    """Whether choosing among so many candidates makes the training scores too optimistic.

    The usual rule of five events per parameter, with each term counted as log(candidates)
    parameters, since it was the best of so many.
    """
    return events < 5 * n_terms * math.log(2 * n_candidates)


def held_out_scores(score: Score, candidates: Candidates, size: int) -> Distribution | None:
    """How scores that are learned like this one fall on samples that they have not seen.

    The folds are dealt again while the luck of the deal could move a whole threshold.
    """
    task, row_keys, folds = score.task, candidates.row_keys(), []
    if task.criterion.confidence and not task.criterion.fixed:
        task = replace(task, criterion=task.criterion.without_aim())  # as its terms were learned
    # Groups are always dealt alike.
    affordable = int(DEALT_SAMPLES / score.distribution.counts.sum()) * (task.data.groups is None)
    n_deals = max(1, min(task.recipe.most_deals, affordable))
    for deal in range(n_deals):
        folds += _fold_scores(task, row_keys, [size], deal)
        if not folds:
            warn(
                "Too few samples for held-out folds: the probabilities come from the training fit."
            )
            return None
        scores, positive, weight = (np.hstack(parts) for parts in zip(*folds, strict=True))
        held_out = Distribution.of(scores[0], positive, weight).of_repeats(deal + 1)
        if deal + 1 == n_deals or _settles_threshold(score, held_out, deal + 1):
            break
    return held_out


def _settles_threshold(score: Score, held_out: Distribution, n_deals: int) -> bool:
    """Whether the calls are the same at either end of where other deals could put the slope."""
    totals, criterion = score.distribution, score.task.criterion
    if score.task.deadline.passed:
        return True
    # One deal's slope varies by about half of the standard error that the samples leave it.
    reach = math.sqrt((1 / totals.positives.sum() + 1 / totals.negatives.sum()) / n_deals)
    ends = (totals.calibration(held_out.slope() + step) for step in (-reach, reach))
    low, high = (criterion.threshold(totals, end, True, score.n_items) for end in ends)
    return totals.split_at(low) == totals.split_at(high)


def chosen_size(task: Task, candidates: Candidates, sizes: Sequence[int]) -> int:
    """The smallest size whose held-out AUC is about as good as any."""
    least = max(task.constraints.fewest_terms, task.criterion.fixed or 1)
    sizes = [size for size in sizes if size >= least] or [least]
    aucs = np.array(
        [
            [Distribution.of(row, positive, weight).auc for row in scores]
            for scores, positive, weight in _fold_scores(task, candidates.row_keys(), sizes)
            if positive.any() and not positive.all()
        ]
    )
    if len(aucs) < 2:
        raise InputError("There are too few samples to choose max_terms. Give a number.")
    return sizes[(within_one_error if task.recipe.style.whole else shown_as_good)(aucs)]


def within_one_error(aucs: np.ndarray) -> int:
    """Of folds × sizes, the first size within one standard error of the best."""
    means = aucs.mean(axis=0)
    error = aucs[:, means.argmax()].std(ddof=1) / math.sqrt(len(aucs))
    return int(np.argmax(means >= means.max() - error - 1e-12))


def shown_as_good(aucs: np.ndarray) -> int:
    """Of folds × sizes, the first size whose assured gain over the last is about the greatest.

    A signature's terms average out each other's noise, and small cohorts can rarely show that a
    short one is worse. So the burden of proof is on the shorter rule.
    """
    gains = aucs - aucs[:, -1:]
    assured = gains.mean(axis=0) - 2 * gains.std(axis=0, ddof=1) / math.sqrt(len(aucs))
    return int(np.argmax(assured >= assured.max() - NEGLIGIBLE - 1e-12))


def _fold_scores(
    task: Task, row_keys: np.ndarray, sizes: Sequence[int], deal: int = 0
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each fold: sizes × held-out scores, which samples are positive, and their weights.

    Scores are standardised on the fold's training part, so that folds can be pooled.
    """
    data, folds = task.data, []
    for weight in held_out_weights(data, row_keys, task.seed + deal):
        test = data.reweighted(weight)
        scores = np.zeros((len(sizes), len(test.y)))
        learned = task.scores(data.reweighted(data.weight - weight), sizes)
        for row, score in zip(scores, learned, strict=True):
            if score:
                row += total_of(score.terms, test.samples) - score.distribution.mean
                row /= score.distribution.spread
        folds.append((scores, test.y == data.orientation, test.weight))
    return folds
