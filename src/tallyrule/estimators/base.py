"""What all the classifiers share: taking samples in, and predicting through their Rule."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from tallyrule.errors import InputError, listing, warn
from tallyrule.rule.model import Label, Rule
from tallyrule.rule.samples import Samples, as_frame
from tallyrule.solver.api import checked_weights, first_non_finite, generator


@dataclass(frozen=True, eq=False)
class Labelled:
    """Training samples. `y` is +1 for `classes_[1]` and -1 for `classes_[0]`."""

    samples: Samples
    y: np.ndarray
    weight: np.ndarray
    groups: np.ndarray | None = None

    def reweighted(self, weight: np.ndarray) -> "Labelled":
        """With new weights, and without the samples whose weight is zero."""
        if weight.all():
            return replace(self, weight=weight)
        rows = np.flatnonzero(weight)
        groups = None if self.groups is None else self.groups[rows]
        return Labelled(self.samples.take(rows), self.y[rows], weight[rows], groups)


class RuleClassifier(ClassifierMixin, BaseEstimator):
    rule_: Rule
    _needs_numbers = True

    def predict(self, X: Any) -> np.ndarray:
        """Each sample's class, as the card gives it."""
        rising = self.decision_function(X) > 0
        return self.classes_[rising.astype(int)]

    def decision_function(self, X: Any) -> np.ndarray:
        """How far the score lies past the threshold, toward `classes_[1]`. It is never 0."""
        scores = self._scores(X)
        # Whole totals change class halfway between two of them.
        past = scores - self.rule_.threshold + (0 if self.rule_.kind == "signature" else 0.5)
        return self._orientation * np.where(past == 0, np.finfo(float).tiny, past)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each sample's probability of each of `classes_`."""
        scores = self._scores(X)
        positive = self.rule_.calibration.probability(scores)
        # A score right at the midpoint counts as positive, so it must win the tie.
        positive = np.where(positive == 0.5, np.nextafter(0.5, 1), positive)
        return np.column_stack([1 - positive, positive])[:, :: self._orientation]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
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
        return self.rule_.score(self._new_samples(X))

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

    def _labelled(
        self, X: Any, y: Any, sample_weight: Any, groups: Any = None, positive: Any = None
    ) -> Labelled:
        """Check the training data, and note its columns and classes."""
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
        if not len(samples) or not samples.names:
            raise InputError("No usable column or sample: the table is empty.")
        if samples.repeated_names:
            samples.position(min(samples.repeated_names))
        self._names = samples.names

        codes = self._class_codes(y, samples)
        self._orientation = 1 if positive is None or self._class_index(positive) else -1
        if groups is not None:
            groups = group_codes(groups, len(samples))[0]
        weight = checked_weights(sample_weight, len(samples))
        data = Labelled(samples, 2.0 * codes - 1, weight, groups).reweighted(weight)
        if data.y.min() == data.y.max():
            raise InputError("Only one class has samples with a weight above zero.")
        return data

    def _class_codes(self, y: Any, samples: Samples) -> np.ndarray:
        if y is None:
            raise InputError("This classifier requires y to be passed, but the target y is None.")
        labels = column_or_1d(np.asarray(y), warn=True)
        if len(labels) != len(samples):
            raise InputError(f"There are {len(samples):,} samples but {len(labels):,} labels.")
        if isinstance(y, pd.Series) and self._by_name and _reordered(y.index, samples.ids):
            warn(
                "y has the same identifiers as X in another order, but they are paired by "
                "position. To pair them by identifier, pass y.loc[X.index]."
            )
        codes, classes = pd.factorize(labels, sort=True)
        if codes.min() < 0:
            raise InputError(f"The label of sample {samples.ids[codes.argmin()]} is missing (NaN).")
        if len(classes) == 1:
            raise InputError(f"There is only one class, {listing(classes)}; a rule needs two.")
        if classes.dtype.kind == "f":
            check_classification_targets(classes)
        if len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported. There are {len(classes):,} classes: "
                f"{listing(classes)}. Keep two of them, or set one against the rest."
            )
        self.classes_ = np.asarray(classes, dtype=labels.dtype)
        return codes

    def _class_index(self, label: Any) -> int:
        for index, known in enumerate(self.classes_.tolist()):
            if label == known or str(label) == str(known):
                return index
        raise InputError(f"positive is {label!r}, but the classes are {listing(self.classes_)}.")

    def _class_names(self) -> tuple[Label, Label]:
        """The positive class and the negative one, as values that JSON can hold."""
        plain = [
            label.item() if isinstance(label, np.generic) else label for label in self.classes_
        ]
        negative, positive = [x if isinstance(x, Label) else str(x) for x in plain][
            :: self._orientation
        ]
        return positive, negative

    def _adopt(self, rule: Rule) -> None:
        certificate = rule.training.certificate
        self.risk_, self.lower_bound_ = certificate.risk, certificate.lower_bound
        self.margin_, self.optimal_ = certificate.margin, certificate.optimal
        self.rule_ = rule
        if not rule.terms:
            warn("Found nothing: no term improves on always predicting one class.")
        elif rule.training.one_sided:
            warn(
                "The rule puts every training sample in one class, as happens when the other is "
                "rare or the signal is weak. For a threshold that tells them apart, give balanced "
                "class weights."
            )


def group_codes(groups: Any, n_samples: int) -> tuple[np.ndarray, list[object]]:
    """Each sample's group as a position in the groups' sorted names, and those names."""
    codes, names = pd.factorize(np.ravel(groups), sort=True)
    if len(codes) != n_samples or codes.min() < 0:
        raise InputError("groups must give a group for every sample.")
    return codes, list(names)


def _reordered(first: pd.Index, second: pd.Index) -> bool:
    return not first.equals(second) and first.is_unique and set(first) == set(second)


def finite_matrix(samples: Samples, names: list[str]) -> Any:
    """The named columns as floats. A cell that holds no finite number is an error that names it."""
    X = samples.matrix(names)
    if cell := first_non_finite(X):
        row, column, fault = cell
        raise InputError(
            f"{samples.cell(names[column], row)} is {fault}, where a number is needed. Fill it in "
            "or leave the column out. Checklists and point scores can take gaps."
        )
    return X


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return int(generator(random_state).integers(2**31))
