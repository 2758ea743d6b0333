"""The multinomial model on the classes' totals."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from tallyrule.links.base import ClassLink, shortened
from tallyrule.measures.agreement import balanced_accuracy_of, mean_auc_of
from tallyrule.rule.evidence import Figures
from tallyrule.rule.outcome import SeveralClasses
from tallyrule.solver.likelihoods import Likelihood, Logistic, Multinomial


class SeveralLink(ClassLink):
    """Its scores are samples × classes, without the starts."""

    ranking = "auc"

    @cached_property
    def likelihood(self) -> Multinomial:
        return Multinomial(self.counts, self.truth.codes)

    @property
    def likelihoods(self) -> list[Likelihood]:
        """Each class against the rest."""
        classes = range(len(self.truth.classes))
        return [Logistic(self.counts, 1.0 * (self.truth.codes == k)) for k in classes]

    def slope(self, scores: np.ndarray, ridge: float = 1e-6) -> float:
        return super().slope(_differences(scores), ridge)

    def centred(self, scores: np.ndarray) -> tuple[np.ndarray, float]:
        return super().centred(scores)[0], super().centred(_differences(scores))[1]

    def fitted(
        self, scores: np.ndarray, slope: float, whole: bool, like: Any = None
    ) -> SeveralClasses:
        exact = self.likelihood.intercepts(slope * scores) / slope
        exact = (exact - exact.min()).tolist()
        starts = tuple(float(round(x)) if whole else shortened(x, slope) for x in exact)
        return replace(like, slope=slope, starts=starts)

    def ranked(self, scores: np.ndarray) -> float:
        mean, spread = self.centred(scores)
        leads = special.log_softmax((scores - mean) / (spread or 1), axis=1).round(9)
        return mean_auc_of(self.truth.codes, leads, self.counts)

    def figures(self, outcome: SeveralClasses, scores: np.ndarray) -> Figures:
        totals, codes = scores + outcome.starts, self.truth.codes
        return self._figures(
            self.sizes,
            auc=mean_auc_of(codes, outcome.probability(totals), self.counts),
            balanced_accuracy=balanced_accuracy_of(codes, outcome.places(totals), self.counts),
        )


def _differences(scores: np.ndarray) -> np.ndarray:
    """What all of a sample's totals share says nothing."""
    return scores - scores.mean(axis=1, keepdims=True)
