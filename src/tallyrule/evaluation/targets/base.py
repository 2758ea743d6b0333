"""What every target offers. Its baselines are those of any outcome with a likelihood."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from tallyrule.estimators.base import RuleEstimator, recipe_of
from tallyrule.evaluation.regression import lasso, ridge
from tallyrule.links import link_for
from tallyrule.measures.scored import Scored
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import Samples
from tallyrule.solver.likelihoods import Likelihood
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


def forest_votes(X: Any, y: np.ndarray, X_new: Any, seed: int) -> np.ndarray:
    votes = RandomForestClassifier(N_TREES, random_state=seed).fit(X, y).predict_proba(X_new)
    # A unanimous vote is not certainty, and one wrong one would swamp the log loss.
    return votes.clip(0.5 / N_TREES, 1 - 0.5 / N_TREES)
