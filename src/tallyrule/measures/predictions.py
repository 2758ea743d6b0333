"""What a rule for two classes said of some samples, beside the truth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tallyrule.errors import InputError
from tallyrule.measures.estimates import Reason
from tallyrule.measures.scored import LEAST_RISK, Scored


@dataclass(frozen=True, eq=False)
class Predictions(Scored):
    """The truth is whether each sample is positive, and the call whether it was said to be."""

    _arrays = Scored._arrays | {"truth": bool, "called": bool}

    def __post_init__(self) -> None:
        super().__post_init__()
        risks = self.probability
        if risks is not None and not ((risks >= 0) & (risks <= 1)).all():
            raise InputError("Probabilities must lie from 0 to 1. Pass None if there are none.")

    @property
    def positive(self) -> np.ndarray:
        return self.truth

    @property
    def strata(self) -> np.ndarray:
        return self.positive.astype(int)

    @property
    def counts(self) -> tuple[int, ...]:
        return (int(np.count_nonzero(self.positive)),)

    @property
    def rarer(self) -> int:
        return min(self.counts[0], len(self) - self.counts[0])

    @cached_property
    def levels(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct scores in rising order, and which of them each sample has."""
        return np.unique(self.score, return_inverse=True)

    @cached_property
    def log_odds(self) -> np.ndarray:
        risks = self.risks().clip(LEAST_RISK, 1 - LEAST_RISK)
        return np.log(risks / (1 - risks))

    def class_weights(self) -> tuple[np.ndarray, np.ndarray]:
        """Weights for the positives, then for the negatives, of the folds that hold both."""
        sides = self.positive, ~self.positive
        if self.folds is not None:
            both = holds_both(self.positive, self.folds)[self.folds]
            sides = sides[0] & both, sides[1] & both
        return self.weights(sides[0], Reason.ONE_CLASS), self.weights(sides[1], Reason.ONE_CLASS)


def holds_both(positive: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each fold or group, whether it has samples of both classes."""
    return (np.bincount(codes, positive) > 0) & (np.bincount(codes, ~positive) > 0)
