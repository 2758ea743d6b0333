"""What all the estimators share: taking samples in, and predicting through their Rule."""

from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from tallyrule.errors import InputError
from tallyrule.frames import warn_if_reordered
from tallyrule.learning.adjustment import Confounders
from tallyrule.learning.data import Labelled
from tallyrule.learning.weakness import warn_of_weakness
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import Samples, as_frame


class RuleEstimator(BaseEstimator):
    rule_: Rule
    _recipe: ClassVar[Any]  # whose fields are the estimator's parameters, with their defaults
    _needs_numbers = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = tags.input_tags.string = not self._needs_numbers
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rule_")

    def _keep_settings(self, arguments: dict[str, Any]) -> None:
        """Store the constructor's arguments untouched, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        # scikit-learn has no way to withhold an answer, so an empty sample gets only the warning.
        return self.rule_.totals(self.rule_.inputs.read(self._new_samples(X)))

    def _new_samples(self, X: Any) -> Samples:
        frame = as_frame(X)
        if frame is not None and self._by_name:
            return Samples(frame)
        X = self._checked_array(X if frame is None else frame, reset=False)
        return Samples(X, self._names)

    def _checked_array(self, X: Any, reset: bool) -> Any:
        if not self._needs_numbers and isinstance(X, list):
            X = np.array(X, dtype=object)  # or NumPy would turn numbers beside text into text
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse=["csc", "csr"],
            dtype=[np.float64, np.float32] if self._needs_numbers else None,
            ensure_all_finite=self._needs_numbers and not reset,  # training names the cell
        )

    def _training_samples(self, X: Any, y: Any) -> Samples:
        """Check the training table, and note its columns."""
        self.__dict__.pop("rule_", None)  # a failed fit must not leave the last rule in place
        frame = as_frame(X)
        self._by_name = frame is not None
        if frame is None:
            samples = Samples(self._checked_array(X, reset=True))
        else:
            samples = Samples(frame)
            self.n_features_in_ = len(samples.names)
            self.__dict__.pop("feature_names_in_", None)
            if frame.columns.inferred_type == "string":
                self.feature_names_in_ = np.array(samples.names, dtype=object)
        if y is None:
            raise InputError("This estimator requires y to be passed, but the target y is None.")
        if self._by_name:
            warn_if_reordered(y, samples.ids)
        self._names = samples.names
        return samples


class RuleClassifier(ClassifierMixin, RuleEstimator):
    """For two classes."""

    def predict(self, X: Any) -> np.ndarray:
        """Each sample's class, as the card gives it."""
        rising = self.decision_function(X) > 0
        return self.classes_[rising.astype(int)]

    def decision_function(self, X: Any) -> np.ndarray:
        """How far the score lies past the threshold, toward `classes_[1]`. It is never 0."""
        scores = self._scores(X)
        # Whole totals change class halfway between two of them.
        past = scores - self.rule_.threshold + 0.5 * self.rule_.style.whole
        return self._orientation * np.where(past == 0, np.finfo(float).tiny, past)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each sample's probability of each of `classes_`."""
        scores = self._scores(X)
        positive = self.rule_.outcome.probability(scores)
        # A score right at the midpoint counts as positive, so it must win the tie.
        positive = np.where(positive == 0.5, np.nextafter(0.5, 1), positive)
        return np.column_stack([1 - positive, positive])[:, :: self._orientation]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _labelled(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any = None,
        positive: Any = None,
        cohorts: Any = None,
        adjust: Any = None,
    ) -> Labelled:
        """Check the training data, and note its classes."""
        samples = self._training_samples(X, y)
        labels = np.asarray(y)
        if labels.ndim != 1 or labels.dtype.kind == "c":  # the check is slow beside a small fit
            labels = column_or_1d(labels, warn=True)
        confounders = Confounders.checked(samples, cohorts, adjust)
        data = Labelled.checked(samples, labels, positive, sample_weight, groups, confounders)
        self.classes_, self._orientation = data.classes, data.orientation
        return data

    def _coefficients(self, rule: Rule) -> np.ndarray:
        """Each column's points, toward `classes_[1]`."""
        points = {term.columns[0]: term.points * self._orientation for term in rule.terms}
        return np.array([[points.get(name, 0) for name in self._names]])

    def _adopt(self, rule: Rule) -> None:
        training = rule.training
        assert training and training.certificate
        certificate = training.certificate
        self.risk_, self.lower_bound_ = certificate.risk, certificate.lower_bound
        self.margin_, self.optimal_ = certificate.margin, certificate.optimal
        self.rule_ = rule
        warn_of_weakness(rule)


def recipe_of(model: RuleEstimator) -> Any:
    """An estimator's way of learning, as a plain value."""
    names = [field.name for field in fields(model._recipe) if field.init]
    return model._recipe(**{name: getattr(model, name) for name in names})
