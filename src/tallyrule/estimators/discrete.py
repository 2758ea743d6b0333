"""The paper's classifier: weights of -1, 0 and +1 on the columns as they are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np

from tallyrule.decimals import simplest
from tallyrule.errors import InputError, check_choice, check_positive, check_whole
from tallyrule.estimators.base import RuleClassifier, finite_matrix, seed_of
from tallyrule.estimators.scored import Scored
from tallyrule.rule.model import Rule
from tallyrule.rule.terms import Raw, total_of
from tallyrule.solver.api import Weights, array_problem, check_jobs, class_factors
from tallyrule.solver.pipeline import METHODS, Method, Settings, solve
from tallyrule.solver.runtime import Deadline, threads


class DiscreteLinearClassifier(RuleClassifier):
    """Minimise the hinge risk over whole weights: relax, round, polish and, on request, prove.

    Parameters
    ----------
    weights : "ternary" (-1, 0, +1) or "binary" (0, 1)
    max_terms : the most non-zero weights; None for no limit
    margin : of the hinge loss, in the unit of X; "auto" chooses it from the data
    method : "greedy" or "randomized" rounding, or "exact" to prove the optimum
    n_draws : how many randomized roundings to take the best of
    polish : improve the rounded rule by adding, dropping and swapping terms
    fit_intercept : whether the score has a free constant
    time_limit : seconds after which the best rule so far is kept
    random_state : seeds the randomized rounding; the other methods do not depend on it
    class_weight : None, "balanced", or a dict from class to weight
    n_jobs : threads for large problems; the result does not depend on it

    Attributes
    ----------
    coef_, intercept_ : the score is `X @ coef_[0] + intercept_[0]`, toward `classes_[1]`
    margin_, risk_ : the margin that was used, and the rule's training hinge risk at it
    lower_bound_ : no allowed rule has a lower risk
    optimal_ : whether the two are proven to meet
    rule_ : the `Rule`
    """

    weights: Weights
    max_terms: int | None
    margin: float | Literal["auto"]
    method: Method
    n_draws: int
    polish: bool
    fit_intercept: bool
    time_limit: float | None
    random_state: Any
    class_weight: Any
    n_jobs: int | None

    def __init__(
        self,
        weights: Weights = "ternary",
        max_terms: int | None = 10,
        margin: float | Literal["auto"] = "auto",
        method: Method = "greedy",
        n_draws: int = 20,
        polish: bool = True,
        fit_intercept: bool = True,
        time_limit: float | None = None,
        random_state: Any = 0,
        *,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_settings(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        settings = self._settings()
        data = self._labelled(X, y, sample_weight)
        values = finite_matrix(data.samples, self._names)
        if self.fit_intercept and _all_rows_equal(values):
            raise InputError("No usable column: every one is constant.")
        with threads(self.n_jobs):
            problem, columns = array_problem(
                values,
                data.y,
                data.weight,
                self.weights,
                self.max_terms,
                self.fit_intercept,
                self._names,
            )
            factors = class_factors(self.class_weight, self.classes_.tolist(), data.y, data.weight)
            solution = solve(problem.with_class_weights(factors), settings)

        # Shortened only so far that the risk stays what it was.
        slack = 1e-10 * (solution.margin or 1)
        threshold = simplest(-solution.intercept - slack, -solution.intercept + slack)
        self.coef_ = solution.coef[np.argsort(columns)][None, :]
        self.intercept_ = np.array([0.0 - threshold])
        terms = [Raw(self._names[j], int(self.coef_[0, j])) for j in np.flatnonzero(self.coef_)]
        terms.sort(key=lambda term: (-term.points, term.column))
        scores = total_of(terms, data.samples)
        if ((threshold - slack < scores) & (scores < threshold)).any():
            # In floating point 0.7 - 0.3 falls short of 0.4, though by hand it does not.
            threshold = simplest(threshold - 20 * slack, threshold - slack)
        scored = Scored.of(scores, data.y > 0, data.weight)
        calibration = scored.calibration()
        if terms:
            calibration = replace(calibration, midpoint=threshold)
        training = scored.training(threshold, solution, whole=False)
        self._adopt(
            Rule("signature", *self._class_names(), tuple(terms), threshold, calibration, training)
        )
        return self

    def _settings(self) -> Settings:
        check_positive("margin", self.margin, also=["auto"])
        check_choice("method", self.method, METHODS)
        check_whole("n_draws", self.n_draws)
        check_choice("polish", self.polish, [True, False])
        check_positive("time_limit", self.time_limit, also=[None])
        check_jobs(self.n_jobs)
        return Settings(
            margin=None if self.margin == "auto" else float(self.margin),
            method=self.method,
            n_draws=self.n_draws,
            polish=self.polish,
            seed=seed_of(self.random_state),
            deadline=Deadline(self.time_limit),
        )


def _all_rows_equal(X: Any) -> bool:
    # The first rows nearly always settle it.
    return not any((part.max(axis=0) != part.min(axis=0)).sum() for part in (X[:20], X))
