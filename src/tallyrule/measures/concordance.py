"""How often scores put two samples in the order that their outcomes had."""

import math
from collections.abc import Callable

import numpy as np

from tallyrule.measures.estimates import Reason, Statistic, sum_of_squares
from tallyrule.measures.intervals import logit_interval
from tallyrule.measures.scored import Scored


def concordance_of(
    outcome: np.ndarray,
    score: np.ndarray,
    event: np.ndarray | None = None,
    weight: np.ndarray | None = None,
) -> float:
    """The share of comparable pairs that are in the right order, with tied scores as half.

    With events it is Harrell's C: the outcome is a time, and a higher score means an earlier
    event. Without them, a higher score means a higher grade or value. It is NaN without a pair.
    """
    weight = np.ones(len(score)) if weight is None else weight
    pairs = Pairs(outcome, score, event)
    right, compared = (float(weight @ count) for count in pairs.led(weight))
    return right / compared if compared else math.nan


def concordance(
    predictions: Scored,
    outcome: np.ndarray,
    event: np.ndarray | None,
    otherwise: Reason,
    weight: np.ndarray | None = None,
    corrected: Callable[[np.ndarray], np.ndarray] = lambda influence: influence,
) -> Statistic:
    """`concordance_of` as a measure. If the weights are estimates, `corrected` allows for that."""
    weight = np.ones(len(predictions)) if weight is None else weight
    shares = np.zeros(len(predictions))  # each sample's part in its fold's pairs

    def of_fold(rows: np.ndarray) -> tuple[float, np.ndarray] | None:
        pairs = Pairs(
            outcome[rows], predictions.score[rows], None if event is None else event[rows]
        )
        right, compared = weight[rows] * np.add(
            pairs.led(weight[rows]), pairs.leading(weight[rows])
        )
        if not (total := compared.sum() / 2) > 1e-9:
            return None
        shares[rows] = compared / total
        value = float(np.clip(right.sum() / 2 / total, 0, 1))
        # As in a jackknife, a sample that is in many of the pairs has pulled the value its way.
        return value, (right - value * compared) / total / np.sqrt((1 - shares[rows]).clip(0.25))

    value, influence = predictions.within_folds(of_fold, otherwise)
    influence = corrected(influence)
    # So many coin tosses vary as much as the concordance of a useless score does.
    variance, trials = sum_of_squares(influence), 3 * (shares.sum() / 2) ** 2 / (shares @ shares)
    return Statistic(
        value, influence, lambda effect: logit_interval(value, variance * effect, trials / effect)
    )


class Pairs:
    """The comparable pairs of samples. One sample *leads* each, and should score higher.

    A sample leads those of a lower grade or, if it had the event, those who outlasted it. Whoever
    was censored at the time of an event outlasted it.
    """

    def __init__(
        self,
        outcome: np.ndarray,
        score: np.ndarray,
        event: np.ndarray | None = None,
    ) -> None:
        self._leads = np.ones(len(score), bool) if event is None else np.asarray(event, bool)
        place = 2 * _ranks(np.negative(outcome, dtype=float) if event is None else outcome)
        self._place = place + ~self._leads
        self._order = np.argsort(self._place, kind="stable")
        self._level = _ranks(score)

    def led(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each sample, the weight of those that it leads: rightly ordered, and in all."""
        lower, compared = self._lower(
            weight, self._place + 1, np.full_like(self._place, 2 * len(weight))
        )
        return lower * self._leads, compared * self._leads

    def leading(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same for those that lead it."""
        lower, compared = self._lower(weight * self._leads, np.zeros_like(self._place), self._place)
        return compared - lower, compared

    def _lower(
        self, weight: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weight between two places that scores below each sample, and all the weight there.

        This is a wavelet matrix. The samples are split stably by each bit of their scores' ranks,
        from the highest, and each sample's range follows those that have matched it so far.
        """
        order = self._order
        own = level = self._level[order]
        weight, ends = (
            weight[order],
            np.searchsorted(self._place[order], [start[order], end[order]]),
        )

        def between(values: np.ndarray) -> np.ndarray:
            sums = np.append(0, np.cumsum(values))
            return sums[ends[1]] - sums[ends[0]]

        lower, compared = np.zeros(len(own)), between(weight)
        for bit in reversed(range(int(own.max(initial=0)).bit_length())):
            low, is_high = level & (1 << bit) == 0, own & (1 << bit) > 0
            lower += is_high * between(weight * low)
            lows = np.append(0, np.cumsum(low))
            ends = np.where(is_high, lows[-1] + ends - lows[ends], lows[ends])
            split = np.argsort(~low, kind="stable")
            level, weight = level[split], weight[split]
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        return (lower + between(weight) / 2)[back], compared[back]


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]
