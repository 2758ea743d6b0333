"""The targets for survival, ordered classes, several classes and numbers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.ensemble import RandomForestRegressor

from tallyrule.evaluation.targets.base import N_TREES, Parts, Target, forest_votes
from tallyrule.measures.outcomes.classes import ClassPredictions, GradePredictions
from tallyrule.measures.outcomes.number import NumberPredictions
from tallyrule.measures.scored import Scored
from tallyrule.rule.outcome.base import as_array
from tallyrule.solver.likelihoods import Likelihood, Quadratic
from tallyrule.validation.judges import judge_of


class SurvivalTarget(Target):
    regression, needs = "cox", "events"

    @property
    def kinds(self) -> list[str]:
        return ["the event"]

    def labels(self, truth: Any) -> pd.DataFrame:
        return pd.DataFrame({"time": truth.time, "event": truth.event})

    def settings(self, truth: Any) -> dict[str, Any]:
        """A fold gives no risk by a horizon that its own follow-up cannot show."""
        horizons = self._like(truth).horizons
        return super().settings(truth) | {"horizons": horizons or None, "risk_groups": None}

    def _like(self, truth: Any) -> Any:
        first, last = truth.time[truth.event > 0].min(initial=np.inf), truth.time.max()
        shown = tuple(horizon for horizon in self.outcome.horizons if first <= horizon <= last)
        return replace(self.outcome, horizons=shown, slope=None, baseline=())

    def _answers(self, parts: Parts) -> Scored:
        like = self._like(parts.truth)
        if like.horizons:
            return super()._answers(parts).at(self.outcome.horizons)
        ranks = judge_of(self.rule).predictions(like, parts.X_new, parts.truth_new)
        return ranks.at(self.outcome.horizons)


class OrderedTarget(Target):
    regression = "ordinal"

    def labels(self, truth: Any) -> pd.Series:
        return pd.Series(pd.Categorical.from_codes(truth.codes, list(truth.classes), ordered=True))

    def forest(self, parts: Parts, seed: int) -> Scored:
        shares = _shares(parts, seed)
        grade = (shares * np.arange(shares.shape[1])).sum(axis=1)
        return GradePredictions(parts.truth_new, grade, shares, shares.argmax(axis=1))


class SeveralTarget(Target):
    regression, has_sides = "multinomial", False

    def labels(self, truth: Any) -> np.ndarray:
        return as_array(truth.classes)[truth.codes]

    def forest(self, parts: Parts, seed: int) -> Scored:
        return _of_shares(parts, _shares(parts, seed))

    @property
    def _totals(self) -> tuple[int, ...]:
        return (len(self.outcome.classes),)

    def _answers(self, parts: Parts) -> Scored:
        likelihood: Any = self._likelihood(parts.truth)
        eta = parts.X_new + likelihood.intercepts(parts.X)
        return _of_shares(parts, special.softmax(eta, axis=1))


@dataclass(frozen=True, eq=False)
class NumberTarget(Target):
    regression, needs = "linear", "different values"

    unit: float = 1.0  # of the linear predictors

    @property
    def kinds(self) -> list[str]:
        return ["a high value", "a low value"]

    def on(self, truth: Any) -> "NumberTarget":
        return replace(self, unit=float(truth.values.std()) or 1.0)

    def labels(self, truth: Any) -> np.ndarray:
        return truth.values

    def forest(self, parts: Parts, seed: int) -> Scored:
        forest = RandomForestRegressor(
            N_TREES, max_features=1 / 3, min_samples_leaf=5, random_state=seed
        )
        values = forest.fit(parts.X, parts.truth.values).predict(parts.X_new)
        return NumberPredictions(parts.truth_new, values, None, values)

    def _likelihood(self, truth: Any) -> Likelihood:
        ones = np.ones(len(truth))
        return Quadratic(ones, (truth.values - truth.values.mean()) / self.unit, ones)

    def _eta(self, outcome: Any, answers: Scored) -> np.ndarray:
        return answers.called / self.unit

    def _answers(self, parts: Parts) -> Scored:
        values = parts.truth.values.mean() + self.unit * (parts.X_new - parts.X.mean())
        return NumberPredictions(parts.truth_new, values, None, values)


def _of_shares(parts: Parts, shares: np.ndarray) -> ClassPredictions:
    return ClassPredictions(parts.truth_new, shares, shares, shares.argmax(axis=1))


def _shares(parts: Parts, seed: int) -> np.ndarray:
    votes = forest_votes(parts.X, parts.truth.codes, parts.X_new, seed)
    return votes / votes.sum(axis=1, keepdims=True)
