"""Measures of the two-by-two table: who is positive, against who was called so."""

import math
from dataclasses import dataclass

import numpy as np

from tallyrule.errors import InputError
from tallyrule.measures.estimates import Reason, Statistic, Undefined
from tallyrule.measures.intervals import Ends, ratio_interval, wilson
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.scored import effective_size, weighted_mean


def share(hits: np.ndarray, weights: np.ndarray) -> Statistic:
    value, influence = weighted_mean(hits, weights)
    trials = effective_size(weights)
    return Statistic(value, influence, lambda effect: wilson(value, trials / effect))


def accuracy(predictions: Predictions) -> Statistic:
    weights = predictions.weights(np.ones(len(predictions), bool), Reason.NO_SAMPLES)
    return share(predictions.called == predictions.positive, weights)


def sensitivity(predictions: Predictions) -> Statistic:
    return share(predictions.called, predictions.weights(predictions.positive, Reason.ONE_CLASS))


def specificity(predictions: Predictions) -> Statistic:
    return share(~predictions.called, predictions.weights(~predictions.positive, Reason.ONE_CLASS))


def balanced_accuracy(predictions: Predictions) -> Statistic:
    right = predictions.called == predictions.positive
    first, second = (share(right, weights) for weights in predictions.class_weights())
    return Statistic(
        (first.value + second.value) / 2,
        (first.influence + second.influence) / 2,
        lambda effect: mean_of_two(
            first.value, first.ends(effect), second.value, second.ends(effect)
        ),
    )


def mean_of_two(first: float, first_ends: Ends, second: float, second_ends: Ends) -> Ends:
    """The interval of the mean of two independent shares, by Newcombe's squaring and adding."""
    down, up = np.hypot(np.subtract(first_ends, first), np.subtract(second_ends, second))
    return float(first + second - down) / 2, float(first + second + up) / 2


@dataclass(frozen=True)
class Call:
    """One of the two answers that a rule gives. The measures of what it is worth pool the folds."""

    positive: bool

    def predictive_value(self, predictions: Predictions) -> Statistic:
        """The share of these calls that are right."""
        weights = predictions.weights(predictions.called == self.positive, self.unused, pooled=True)
        return share(predictions.positive == self.positive, weights)

    def likelihood_ratio(self, predictions: Predictions) -> Statistic:
        """How many times more often positives get this call than negatives do."""
        ratio = self._ratio(predictions)
        if math.isinf(ratio.value):
            raise Undefined(self.infinite)
        return ratio

    def predictive_value_at(self, predictions: Predictions, prevalence: float) -> Statistic:
        """The predictive value in a population with this share of positives, by Bayes' rule."""
        if not 0 < prevalence < 1:
            raise InputError(f"prevalence must lie between 0 and 1, as 0.05; got {prevalence}.")

        def value(ratio: float) -> float:
            negative = 1 / (1 + ratio * prevalence / (1 - prevalence))
            return 1 - negative if self.positive else negative

        def ends(effect: float) -> Ends:
            low, high = sorted(map(value, ratio.ends(effect)))
            return low, high

        ratio = self._ratio(predictions)
        # By the chain rule: how fast the value moves with the ratio.
        slope = value(ratio.value) * (1 - value(ratio.value)) / (ratio.value or 1)
        influence = ratio.influence * (slope if self.positive else -slope)
        return Statistic(value(ratio.value), influence, ends)

    @property
    def unused(self) -> Reason:
        """What is wrong if nobody got this call."""
        return Reason.NONE_CALLED_POSITIVE if self.positive else Reason.NONE_CALLED_NEGATIVE

    @property
    def infinite(self) -> Reason:
        """What is wrong if only positives got this call."""
        return Reason.NO_FALSE_POSITIVES if self.positive else Reason.NO_TRUE_NEGATIVES

    def _ratio(self, predictions: Predictions) -> Statistic:
        got, positive = predictions.called == self.positive, predictions.positive
        weights = [
            predictions.weights(side, Reason.ONE_CLASS, True) for side in (positive, ~positive)
        ]
        if not got.any():
            raise Undefined(self.unused)
        (top, on_top), (bottom, on_bottom) = (weighted_mean(got, side) for side in weights)
        m, n = map(effective_size, weights)
        value = top / bottom if bottom else math.inf
        return Statistic(
            value,
            (on_top - value * on_bottom) / bottom if bottom else on_bottom,
            lambda effect: ratio_interval(top, m / effect, bottom, n / effect),
        )


POSITIVE, NEGATIVE = Call(True), Call(False)
