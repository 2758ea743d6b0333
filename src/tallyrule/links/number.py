"""The least-squares line from the score to a number."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tallyrule.decimals import simplest
from tallyrule.errors import InputError
from tallyrule.links.base import TOLERANCE, Link
from tallyrule.measures.agreement import spearman_of
from tallyrule.rule.evidence import Figures
from tallyrule.rule.outcome import Number
from tallyrule.solver.likelihoods import Normal
from tallyrule.truth import Values


class NumberLink(Link):
    ranking = "spearman"

    truth: Values

    def check(self, fewest: int = 1) -> None:
        if not self._spread:
            some = "There is only 1 sample" if len(self.truth) == 1 else "The outcome is constant"
            raise InputError(f"{some}, so there is nothing to learn.")

    @cached_property
    def likelihood(self) -> Normal:
        return Normal(self.counts, self.truth.values)

    @property
    def least_slope(self) -> float:  # type: ignore[override]
        return self._spread / 50

    def slope(self, scores: np.ndarray, ridge: float = 0) -> float:
        (mean, spread), usual = self.centred(scores), self.centred(self.truth.values)[0]
        products = (scores - mean) * (self.truth.values - usual)
        return spread and float(np.average(products, weights=self.counts)) / spread**2

    def fitted(self, scores: np.ndarray, slope: float, whole: bool, like: Any = None) -> Number:
        exact = float(np.average(self.truth.values - slope * scores, weights=self.counts))
        reach = TOLERANCE * self._spread
        like = like or Number(0, 1, self.truth.name or Number.name, self.truth.unit)
        return replace(like, intercept=simplest(exact - reach, exact + reach), slope=slope)

    def ranked(self, scores: np.ndarray) -> float:
        return spearman_of(self.truth.values, scores, self.counts)

    def figures(self, outcome: Number, scores: np.ndarray) -> Figures:
        errors = self.truth.values - outcome.classify(scores)
        rmse = math.sqrt(np.average(errors**2, weights=self.counts))
        r2 = 1 - (rmse / self._spread) ** 2
        return self._figures([], rmse=rmse, r2=r2, spearman=self.ranked(scores))

    @cached_property
    def _spread(self) -> float:
        return self.centred(self.truth.values)[1]
