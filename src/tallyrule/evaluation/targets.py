"""What learning on part of the samples takes for each outcome: labels, settings and baselines."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from tallyrule.estimators.base import RuleEstimator, recipe_of
from tallyrule.evaluation.regression import lasso, logistic_lasso, ridge
from tallyrule.learning.adjustment import logistic_fit
from tallyrule.learning.data import Labelled
from tallyrule.links import link_for
from tallyrule.measures.outcomes.classes import ClassPredictions, GradePredictions
from tallyrule.measures.outcomes.number import NumberPredictions
from tallyrule.measures.predictions import Predictions
from tallyrule.measures.scored import Scored
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome.base import as_array
from tallyrule.rule.samples import Samples
from tallyrule.solver.likelihoods import Likelihood, Quadratic
from tallyrule.validation.judges import judge_of

N_TREES = 100
RIDGE = 1.0  # a normal prior of one unit of log odds for each standard deviation


class Parts(NamedTuple):
    """Numbers and the truth, of the samples to learn from and of the new ones."""

    X: Any
    truth: Any
    X_new: Any
    truth_new: Any


@dataclass(frozen=True, eq=False)
class Target(ABC):
    regression: ClassVar[str]  # the names of its baselines
    null: ClassVar[str] = "null"
    needs: ClassVar[str] = "two classes or more"  # in samples that a rule is to be measured on
    has_sides: ClassVar[bool] = True  # a term counts for one total, or against it

    rule: Rule  # learned from all the samples

    @property
    def outcome(self) -> Any:
        return self.rule.outcome

    @property
    def kinds(self) -> list[str]:
        """What messages call each of the `essentials`."""
        return [repr(str(label)) for label in self.outcome.classes]

    def truth(self, y: Any) -> Any:
        return judge_of(self.rule).truth(y)[0]

    @abstractmethod
    def labels(self, truth: Any) -> Any:
        """As an estimator takes them."""

    def settings(self, truth: Any) -> dict[str, Any]:
        """Those with which a rule from these samples speaks in the final rule's terms."""
        return {"kind": self.rule.kind, "order": None}

    def data(self, model: RuleEstimator, samples: Samples, y: Any, adjust: Any) -> Any:
        return recipe_of(model).data(samples, y, confounders=adjust)

    def form(self, model: RuleEstimator, samples: Samples) -> Any:
        return recipe_of(model).form(samples)

    def apparent(self, rule: Rule) -> Any:
        """How a rule did on its own samples."""
        return rule.figures and rule.figures.measures

    def on(self, truth: Any) -> "Target":
        """Ready to fit baselines to these samples."""
        return self

    def lasso(self, parts: Parts, groups: Any, seed: int) -> Scored:
        coef = lasso(parts.X, parts.truth, self._likelihood, groups, seed, self._totals)
        return self._answers(parts._replace(X=parts.X @ coef, X_new=parts.X_new @ coef))

    def forest(self, parts: Parts, seed: int) -> Scored | None:
        return None

    def constant(self, parts: Parts) -> Scored:
        X, X_new = (np.zeros((len(each), *self._totals)) for each in parts[1::2])
        return self._answers(parts._replace(X=X, X_new=X_new))

    def beside(self, parts: Parts, outcome: Any, seen: Any, new: Any) -> Scored:
        """A regression on confounders, with what a rule said of both parts added if it is given."""
        own, their = (np.zeros((len(each), *self._totals)) for each in parts[1::2])
        if outcome:
            own, their = (self._eta(outcome, each) for each in (seen, new))
        coef = ridge(self._likelihood(parts.truth), parts.X, RIDGE, own)
        # A product of matrices may round equal rows differently, which would break their ties.
        X, X_new = (np.einsum("ij,j...->i...", x, coef).round(10) for x in (parts.X, parts.X_new))
        return self._answers(parts._replace(X=X + own, X_new=X_new + their))

    @property
    def _totals(self) -> tuple[int, ...]:
        return ()

    def _likelihood(self, truth: Any) -> Likelihood:
        return link_for(truth).likelihood

    def _eta(self, outcome: Any, answers: Scored) -> np.ndarray:
        return outcome.slope * answers.score

    def _answers(self, parts: Parts) -> Scored:
        """From linear predictors in place of the numbers."""
        outcome = link_for(parts.truth).fitted(parts.X, 1.0, False, self._like(parts.truth))
        return judge_of(self.rule).predictions(outcome, parts.X_new, parts.truth_new)

    def _like(self, truth: Any) -> Any:
        return None


@dataclass(frozen=True, eq=False)
class TwoClassesTarget(Target):
    regression, null = "logistic", "majority"
    needs = "both classes"

    classes: np.ndarray  # the negative label, then the positive one, as the user gave them

    @property
    def kinds(self) -> list[str]:
        return super().kinds[::-1]

    def truth(self, y: Any) -> np.ndarray:
        return np.ravel(y) == self.classes[1]

    def labels(self, truth: np.ndarray) -> np.ndarray:
        return self.classes[truth.astype(int)]

    def settings(self, truth: Any) -> dict[str, Any]:
        return {}

    def data(self, model: RuleEstimator, samples: Samples, y: Any, adjust: Any) -> Labelled:
        return Labelled.checked(samples, y, positive=self.classes[1], confounders=adjust)

    def form(self, model: RuleEstimator, samples: Samples) -> Any:
        return recipe_of(model)

    def apparent(self, rule: Rule) -> Any:
        return rule.training

    def lasso(self, parts: Parts, groups: Any, seed: int) -> Scored:
        return _of_risks(parts, logistic_lasso(parts.X, parts.truth, groups, parts.X_new, seed))

    def forest(self, parts: Parts, seed: int) -> Scored:
        return _of_risks(parts, _votes(parts.X, parts.truth, parts.X_new, seed)[:, 1])

    def constant(self, parts: Parts) -> Scored:
        return _of_risks(parts, np.full(len(parts.truth_new), parts.truth.mean()))

    def beside(self, parts: Parts, outcome: Any, seen: Any, new: Any) -> Scored:
        own, their = (seen.log_odds, new.log_odds) if outcome else (0.0, 0.0)
        coef = logistic_fit(parts.X, 1.0 * parts.truth, np.ones(len(parts.X)), RIDGE, own)
        return _of_risks(parts, special.expit((parts.X_new * coef).sum(axis=1) + their))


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


_TARGETS: dict[str, type[Target]] = {
    "survival": SurvivalTarget,
    "ordinal": OrderedTarget,
    "multiclass": SeveralTarget,
    "continuous": NumberTarget,
}


def target_of(fitted: RuleEstimator) -> Target:
    rule = fitted.rule_
    if rule.outcome.type in _TARGETS:
        return _TARGETS[rule.outcome.type](rule)
    classes = fitted.classes_
    return TwoClassesTarget(rule, classes[:: 1 if str(classes[1]) == str(rule.positive) else -1])


def _of_risks(parts: Parts, risks: np.ndarray) -> Predictions:
    return Predictions(parts.truth_new, risks, risks, risks >= 0.5)


def _of_shares(parts: Parts, shares: np.ndarray) -> ClassPredictions:
    return ClassPredictions(parts.truth_new, shares, shares, shares.argmax(axis=1))


def _votes(X: Any, y: np.ndarray, X_new: Any, seed: int) -> np.ndarray:
    votes = RandomForestClassifier(N_TREES, random_state=seed).fit(X, y).predict_proba(X_new)
    # A unanimous vote is not certainty, and one wrong one would swamp the log loss.
    return votes.clip(0.5 / N_TREES, 1 - 0.5 / N_TREES)


def _shares(parts: Parts, seed: int) -> np.ndarray:
    votes = _votes(parts.X, parts.truth.codes, parts.X_new, seed)
    return votes / votes.sum(axis=1, keepdims=True)
