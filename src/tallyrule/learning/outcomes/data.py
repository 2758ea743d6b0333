"""Training samples with what happened to them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from tallyrule.errors import InputError
from tallyrule.frames import group_codes
from tallyrule.learning.adjustment import Confounders, standardised
from tallyrule.learning.data import Rows, check_table
from tallyrule.links import Link, link_for
from tallyrule.rule.samples import Samples
from tallyrule.solver.api import checked_weights
from tallyrule.solver.problem import sample_size
from tallyrule.truth import Truth, Values


@dataclass(frozen=True, eq=False)
class Observed(Rows):
    """`y` numbers the distinct pairs of an outcome and the confounders' values."""

    truth: Truth

    @classmethod
    def checked(
        cls,
        samples: Samples,
        truth: Truth,
        sample_weight: Any = None,
        groups: Any = None,
        confounders: Confounders | None = None,
    ) -> "Observed":
        check_table(samples)
        if len(truth) != len(samples):
            raise InputError(f"There are {len(samples):,} samples but {len(truth):,} outcomes.")
        if not (known := truth.known).all():
            first = samples.ids[known.argmin()]
            raise InputError(f"The outcome of sample {first} is missing (NaN).")
        if groups is not None:
            groups = group_codes(groups, len(samples))[0]
        weight = checked_weights(sample_weight, len(samples))
        data = cls(samples, 0 * weight, weight, groups, truth, confounders=confounders)
        data = data.reweighted(weight)
        beside = np.nan_to_num(data.confounders.values.T, nan=np.inf) if data.confounders else ()
        return replace(data, y=_numbered([*beside, *data.truth.columns]))

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), truth=self.truth.take(rows))

    @cached_property
    def counts(self) -> np.ndarray:
        """How many samples each row stands for."""
        return self.weight * ((self.size or sample_size(self.weight)) / self.weight.sum())

    @cached_property
    def link(self) -> Link:
        return link_for(self.truth, self.counts)

    @cached_property
    def strata(self) -> np.ndarray:
        """There is only one if any is too small to deal, as of a single censored sample."""
        # The quantiles of a number would differ between weights and repeats.
        strata = self.truth.strata * (not isinstance(self.truth, Values))
        return strata * (np.bincount(strata, self.counts).min() > 1.5)

    @property
    def sides(self) -> np.ndarray:
        return np.where(leanings(self.link) > 0, 1.0, -1.0)

    def merged(self, y: np.ndarray, counts: np.ndarray) -> tuple[Link, np.ndarray]:
        """For merged rows with these codes: their link, and the base that no term may follow."""
        codes, firsts = np.unique(self.y, return_index=True)
        rows = firsts[np.searchsorted(codes, y)]
        beside = self.confounders.values[rows] if self.confounders else np.empty((len(y), 0))
        return link_for(self.truth.take(rows), counts), standardised(beside, counts)


def leanings(link: Link) -> np.ndarray:
    """Which way each sample pulls a score that says nothing yet."""
    likelihood = link.likelihoods[0]
    return likelihood.at(np.full(len(link.counts), likelihood.start)).residuals / link.counts


def _numbered(columns: list[np.ndarray]) -> np.ndarray:
    """Each row's rank among the distinct rows."""
    order = np.lexsort(columns)
    ordered, ranks = np.array(columns)[:, order], np.zeros(len(order))
    ranks[order[1:]] = np.cumsum((ordered[:, 1:] != ordered[:, :-1]).any(axis=0))
    return ranks
