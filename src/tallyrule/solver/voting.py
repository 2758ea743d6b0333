"""Let many members vote, each with signatures learned from part of the rows and columns."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tallyrule.solver.limits import Limits
from tallyrule.solver.margin import WIDE, wide_margin
from tallyrule.solver.members import two_signatures
from tallyrule.solver.pipeline import Settings, relax_and_round
from tallyrule.solver.problem import Problem
from tallyrule.solver.runtime import Deadline, in_parts
from tallyrule.solver.sorting import rising_order

TERMS = 10  # in each signature
# A member looks at this many columns, those that covary most with the label in its rows.
SHORTLIST = 450
RELAXED = 150  # and relaxes over the first of those
ROW_SHARE = 0.7
# With this many rows the full relaxation is steady, and finds markers that quick searches miss.
MANY_ROWS = 700
# The columns are dealt into up to this many hands, so that the best few cannot hide all others.
HANDS = 3
LEAST_HAND = 30
PASSES = 5  # about how often a member reads its shortlist


class Votes(NamedTuple):
    """For each column, how many members were offered it, and how many took it with each sign."""

    offered: np.ndarray
    plus: np.ndarray
    minus: np.ndarray
    net: np.ndarray  # the sum of all the signatures


def vote(problem: Problem, members: int, seed: int, deadline: Deadline) -> Votes:
    """Members keep to the allowed signs. Quotas are for the rule that is made from their votes."""
    limits, rng = problem.limits, np.random.default_rng(seed)
    allowed, n_columns = limits.open_signs(), len(limits.lower)
    votes = Votes(*np.zeros((4, n_columns), dtype=int))
    member = _full_member if len(problem.y) >= MANY_ROWS else _quick_member
    # All draws come first, so that the votes do not depend on the number of threads.
    classes = [np.flatnonzero(problem.y == label) for label in (-1, 1)]
    draws = [(hand, _drawn(classes, rng)) for hand in _hands(n_columns, members, rng)]
    ballots = []

    def cast(part: slice) -> None:
        for hand, drawn in draws[part]:
            ballots.append((hand, *member(problem, hand, allowed, _resampled(problem, drawn))))
            if deadline.passed:
                break

    in_parts(cast, members, members * PASSES * len(problem.y) * min(n_columns, SHORTLIST))
    for hand, columns, coef in ballots:
        votes.offered[hand] += 1
        votes.plus[columns] += coef > 0
        votes.minus[columns] += coef < 0
        votes.net[columns] += coef
    return votes


def _hands(n_columns: int, members: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each member's columns. They are dealt like cards, so all are offered about equally often."""
    n_hands = max(1, min(HANDS, members, n_columns // LEAST_HAND))
    for first in range(0, members, n_hands):
        deck = rng.permutation(n_columns)
        for hand in range(min(n_hands, members - first)):
            yield np.sort(deck[hand::n_hands])


def _drawn(classes: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Which rows are in a draw from each class."""
    drawn = np.zeros(sum(map(len, classes)), dtype=bool)
    for rows in classes:
        drawn[rng.permutation(rows)[: math.ceil(ROW_SHARE * len(rows))]] = True
    return drawn


def _resampled(problem: Problem, drawn: np.ndarray) -> np.ndarray:
    """The rows' shares in a draw, in which each class keeps its total."""
    kept = problem.share_by_class * drawn
    factors = problem.share_by_class.sum(axis=1) / kept.sum(axis=1)
    return kept[0] * factors[0] + kept[1] * factors[1]


def _full_member(
    problem: Problem, hand: np.ndarray, allowed: np.ndarray, share: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The hand, and a signature on it that is relaxed and rounded, but not polished."""
    rows = np.flatnonzero(share)
    upper, lower = allowed[:, hand].astype(int)
    if not (upper.any() or lower.any()):
        return hand, upper
    matrix = problem.matrix.part(rows, hand)
    part = Problem(matrix, problem.y[rows], share[rows], Limits(-lower, upper, TERMS))
    return hand, relax_and_round(part, wide_margin(part), Settings(polish=False))[1].coef


def _quick_member(
    problem: Problem, hand: np.ndarray, allowed: np.ndarray, share: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns that one member looked at, and the votes that its two signatures give them."""
    centred = share * (problem.y - (share * problem.y).sum())
    covariances = problem.matrix.correlate_some(centred, hand)
    gains = np.maximum(covariances * allowed[0, hand], -covariances * allowed[1, hand])
    # Gains are compared in single precision, so that ties stay ties in another unit.
    gains = (gains / (gains.max() or 1)).astype(np.float32)
    best = rising_order(-gains)[:SHORTLIST]
    best = best[gains[best] > 1e-6]
    rows, columns = share.nonzero()[0], hand[best]
    table = *problem.matrix.block(columns), rows.astype(np.uint64), problem.y[rows], share[rows]
    signs = allowed.take(columns, axis=1)
    return columns, two_signatures(*table, signs, covariances[best], WIDE, TERMS, RELAXED)
