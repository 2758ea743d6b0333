"""Measures from cross-validation, with intervals for the rule that is learned from all samples.

An interval starts as that of a fixed rule on the held-out predictions, and then allows for the
learning. docs/evaluation.md has the method, and benchmarks/evaluation.py measures its coverage.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import special

from tallyrule.errors import InputError
from tallyrule.measures.comparison import lead_over
from tallyrule.measures.estimates import Estimate, Statistic, Undefined, as_table, sum_of_squares
from tallyrule.measures.intervals import Ends, Z, student
from tallyrule.measures.scored import Scored
from tallyrule.measures.suite import Suite
from tallyrule.measures.summary import measures_at, suite_of

# Each sample both trains and tests, which multiplies the variance by between 1, for a rule that
# never changes, and about 2, for one that fits noise.
LEAST_REUSE, MOST_REUSE = 1.5, 2.0
# The standard error that overfitting adds, per unit of the gap between training and held-out
# results. This and LEAST_REUSE were chosen by simulation.
ERROR_PER_GAP = 0.3
# Student's t is huge for two or three cohorts, in case they agree by luck. Here the variance of
# the samples is a floor, which covers that case.
LEAST_FREEDOM = 4
# Besides the leading measure, these are higher on a rule's own samples the more it overfits.
_OVERFITTED = "accuracy", "balanced_accuracy", "sensitivity", "specificity", "weighted_kappa"


class Fit(Protocol):
    """How a rule for two classes did on its own samples. Other outcomes give measures by name."""

    @property
    def auc(self) -> float: ...
    @property
    def sensitivity(self) -> float: ...
    @property
    def specificity(self) -> float: ...


Apparent = Fit | Mapping[str, float]


class Allowance(NamedTuple):
    """How a measure's interval allows for the learning."""

    below: float = MOST_REUSE  # multiplies the variance, for the low end
    above: float = MOST_REUSE  # and for the high end
    shift: float = 0.0  # the final rule's training result less the folds', as in `_apparent`


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The held-out predictions of all folds and repeats.

    `pooled` also serves the calibration curve, the decision curve and `within_groups`, whose
    intervals then count each sample once but make no allowance for the learning.
    """

    pooled: Any  # a `Scored` of the rule's outcome
    rows: np.ndarray  # which sample each prediction is for
    cohorts: bool  # each fold is a cohort
    allowances: Mapping[str, Allowance]

    @classmethod
    def of(
        cls,
        folds: Sequence[Scored],
        rows: Sequence[np.ndarray],
        *,
        groups: np.ndarray | None = None,
        cohorts: bool = False,
        fits: Sequence[Apparent] = (),
        final: Apparent | None = None,
    ) -> "HeldOut":
        """Join the `folds`, whose samples are at `rows` of the whole table.

        `groups` covers the whole table. `fits` are of the folds' rules, and `final` is of the
        rule from all samples. Without those, every variance is doubled.
        """
        sample = np.concatenate(rows)
        repeat = pd.Series(sample).groupby(sample).cumcount().to_numpy()
        repeats = int(repeat.max()) + 1
        pooled = Scored.joined(
            folds,
            groups=None if groups is None else pd.factorize(groups)[0][sample] * repeats + repeat,
            folds=np.repeat(np.arange(len(folds)), [len(fold) for fold in folds]),
            repeats=repeats,
        )
        allowances = {} if final is None else _allowances(pooled, fits, final)
        return cls(pooled, sample, cohorts, allowances)

    def among(self, chosen: np.ndarray) -> "HeldOut":
        """A subgroup, by a mask over the whole table. It keeps the allowances of the whole."""
        kept = np.asarray(chosen, bool)[self.rows]
        return replace(self, pooled=self.pooled.take(kept), rows=self.rows[kept])

    def recast(self, pooled: Scored) -> "HeldOut":
        """Another view of the same samples, such as one class's, which overfits about as much."""
        unshifted = {name: each._replace(shift=0.0) for name, each in self.allowances.items()}
        return replace(self, pooled=pooled, allowances=unshifted)

    def measures(
        self, names: Iterable[str] | None = None, *, prevalence: float | None = None
    ) -> pd.DataFrame:
        """A table like that of `summary.measures`."""
        names = suite_of(self.pooled).measures if names is None else names
        return as_table({name: self.estimate(name, prevalence=prevalence) for name in names})

    def estimate(self, name: str, *, prevalence: float | None = None) -> Estimate:
        try:
            statistic = measures_at(self.pooled, prevalence)[name](self.pooled)
        except Undefined as undefined:
            return Estimate.undefined(undefined.reason)
        below, above, shift = self.allowances.get(name, Allowance())
        low, high = self._ends(statistic, below, above, self._between_cohorts(statistic))
        suite = suite_of(self.pooled)
        low = _shifted(suite, name, low, min(shift, 0))
        high = _shifted(suite, name, high, max(shift, 0))
        return Estimate(statistic.value, low, high)

    def rescored(self, scores: Sequence[np.ndarray]) -> Estimate:
        """The leading measure of other `scores` for each fold."""
        pooled = self.pooled.rescored(np.concatenate(scores))
        return self.recast(pooled).estimate(suite_of(pooled).leading)

    def differences(self, fixed: Scored) -> pd.DataFrame:
        """The learned rule's lead over a fixed one, whose predictions cover the whole table."""
        if len(fixed) <= self.rows.max(initial=-1):
            raise InputError("The rule to compare with needs a prediction for every sample.")
        paired = fixed.take(self.rows)
        names = suite_of(paired).compared
        return as_table({name: self._difference(name, paired) for name in names})

    def _difference(self, name: str, paired: Scored) -> Estimate:
        suite = suite_of(paired)
        try:
            lead, own = lead_over(paired, name)(self.pooled), suite.measures[name](self.pooled)
        except Undefined as undefined:
            return Estimate.undefined(undefined.reason)
        below, above, shift = self.allowances.get(name, Allowance())

        def squared_reach(statistic: Statistic, *factors: float) -> np.ndarray:
            return np.subtract(self._ends(statistic, *factors), statistic.value) ** 2

        # Pairing cancels noise that the rules share, but none of what overfitting adds to one.
        least = LEAST_REUSE, LEAST_REUSE
        added = squared_reach(own, below, above) - squared_reach(own, *least)
        down, up = np.sqrt(squared_reach(lead, *least, self._between_cohorts(lead)) + added)
        low, high = lead.value - down + min(shift, 0), lead.value + up + max(shift, 0)
        span = suite.span(name)
        return Estimate(lead.value, float(max(low, -span)), float(min(high, span)))

    def _ends(self, statistic: Statistic, below: float, above: float, least: float = 0) -> Ends:
        effect = self.pooled.design_effect(statistic.influence)
        low = statistic.ends(max(effect * below, least))[0]
        return low, statistic.ends(max(effect * above, least))[1]

    def _between_cohorts(self, statistic: Statistic) -> float:
        """The design effect that gives Nadeau and Bengio's t interval over the cohorts."""
        folds, influence = self.pooled.folds, statistic.influence
        if not self.cohorts or folds is None:
            return 0.0
        count = len(np.unique(folds[influence != 0]))
        if count < 2:
            return 0.0
        variance = sum_of_squares(np.bincount(folds, influence)) * count / (count - 1)
        corrected = variance * (1 + count / (count - 1))
        stretch = student(max(count - 1, LEAST_FREEDOM)) / Z
        return corrected * stretch**2 / sum_of_squares(influence)


def _allowances(pooled: Scored, fits: Sequence[Apparent], final: Apparent) -> dict[str, Allowance]:
    """What the rules' results on their own training samples say about each measure."""
    suite = suite_of(pooled)
    of_folds = pd.DataFrame([_apparent(fit, pooled) for fit in fits]).mean()
    # The final rule is none of the folds' rules. Its threshold, say, may sit a step away.
    shifts = (pd.Series(_apparent(final, pooled)) - of_folds).fillna(0)

    def overfitting(name: str) -> float:
        """The variance that overfitting adds, over that of a fixed rule."""
        try:
            statistic = suite.measures[name](pooled)
        except Undefined:
            return 0.0
        gap = max(of_folds[name] - statistic.value, 0)
        fixed = sum_of_squares(statistic.influence) * pooled.design_effect(statistic.influence)
        return (ERROR_PER_GAP * gap) ** 2 / fixed if fixed > 1e-24 else 0.0

    # A wide gap means that the held-out result was unlucky, or that more samples would help. Both
    # make the final rule better than it looks, so only the high end follows the gap all the way.
    factors = {}
    for name in dict.fromkeys([suite.leading, *(n for n in _OVERFITTED if n in of_folds)]):
        factor = LEAST_REUSE + overfitting(name) if name in of_folds else MOST_REUSE
        factors[name] = min(factor, MOST_REUSE), factor
    others = factors[suite.leading][1], factors[suite.leading][1]
    return {
        name: Allowance(*factors.get(name, others), float(shifts.get(name, 0)))
        for name in suite.measures
    }


def _apparent(fit: Apparent, pooled: Scored) -> dict[str, float]:
    """The measures that follow from a fit, on the scales on which they shift. NaN is undefined."""
    if isinstance(fit, Mapping):
        return dict(fit)
    found, cleared, prevalence = fit.sensitivity, fit.specificity, pooled.counts[0] / len(pooled)
    if_positive, if_negative = (
        math.log(top / bottom) if top > 0 and bottom > 0 else math.nan
        for top, bottom in ((found, 1 - cleared), (1 - found, cleared))
    )
    return {
        "auc": fit.auc,
        "accuracy": prevalence * found + (1 - prevalence) * cleared,
        "balanced_accuracy": (found + cleared) / 2,
        "sensitivity": found,
        "specificity": cleared,
        "positive_likelihood_ratio": if_positive,
        "negative_likelihood_ratio": if_negative,
        # At any prevalence, a predictive value's log odds move as the log of its ratio does.
        "ppv": if_positive,
        "npv": -if_negative,
    }


def _shifted(suite: Suite, name: str, end: float, shift: float) -> float:
    if not shift:
        return end
    if name in ("positive_likelihood_ratio", "negative_likelihood_ratio"):
        return end * math.exp(shift)
    if name in ("ppv", "npv"):
        return float(special.expit(special.logit(end) + shift))
    return suite.clipped(name, end + shift)
