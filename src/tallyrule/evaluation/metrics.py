"""Measures of held-out performance, and their 95% intervals. docs/evaluation.md has the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tallyrule.evaluation.splits import has_both

METRICS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "brier": "Brier score",
    "log_loss": "Log loss",
}
Z = float(stats.norm.ppf(0.975))
SIGNIFICANT = 0.05
# With fewer shuffles than this, no p-value can be significant.
ENOUGH_PERMUTATIONS = 19

Interval = tuple[float, float, float]  # the estimate, then its low and high ends


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model said of held-out samples, beside the truth."""

    positive: np.ndarray
    score: np.ndarray
    probability: np.ndarray
    called: np.ndarray  # predicted positive

    def losses(self) -> dict[str, np.ndarray]:
        of_truth = np.where(self.positive, self.probability, 1 - self.probability)
        return {"brier": (1 - of_truth) ** 2, "log_loss": -np.log(np.maximum(of_truth, 1e-15))}

    def metrics(self) -> dict[str, float]:
        """NaN stands for a measure that needs a class that is absent."""
        sensitivity, specificity = (
            _mean(self.called[self.positive]),
            _mean(~self.called[~self.positive]),
        )
        return {
            "auc": auc(self.positive, self.score),
            "accuracy": _mean(self.called == self.positive),
            "balanced_accuracy": (sensitivity + specificity) / 2,
            "sensitivity": sensitivity,
            "specificity": specificity,
        } | {name: _mean(losses) for name, losses in self.losses().items()}


def auc(positive: np.ndarray, score: np.ndarray) -> float:
    """The chance that a positive outscores a negative, with ties as half. It is never flipped."""
    if not has_both(positive):
        return math.nan
    m, n = int(positive.sum()), int((~positive).sum())
    return float((stats.rankdata(score)[positive].sum() - m * (m + 1) / 2) / (m * n))


def summary(folds: Sequence[Answers], positive: np.ndarray) -> pd.DataFrame:
    """Each measure's mean over `folds`, with its interval. `positive` covers every sample once."""
    by_fold = pd.DataFrame([fold.metrics() for fold in folds])
    losses = [fold.losses() for fold in folds]
    overlap = overlap_of(folds, len(positive))
    rows = {}
    for name in METRICS:
        values = by_fold[name].to_numpy()
        if name in losses[0]:
            spread = np.concatenate([loss[name] for loss in losses]).std()
            least = Z * spread / math.sqrt(len(positive))
            mean, low, high = mean_interval(values, overlap, least)
            rows[name] = mean, max(low, 0.0), min(high, 1.0) if name == "brier" else high
        else:
            rows[name] = share_interval(name, values, overlap, positive)
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["estimate", "low", "high"])
    return table.rename_axis("metric")


def overlap_of(folds: Sequence[Answers], n_samples: int) -> float:
    """Held-out samples for each training sample: Nadeau and Bengio's allowance for overlap."""
    held_out = float(np.mean([len(fold.positive) for fold in folds]))
    return held_out / (n_samples - held_out) if held_out < n_samples else 0.0


def mean_interval(values: np.ndarray, overlap: float, least: float = 0.0) -> Interval:
    """The corrected resampled t interval, reaching at `least` so far to each side."""
    values = values[~np.isnan(values)]
    mean, reach = _mean(values), least
    if len(values) > 1:
        error = math.sqrt((1 / len(values) + overlap) * values.var(ddof=1))
        reach = max(least, float(stats.t.ppf(0.975, len(values) - 1)) * error)
    return mean, mean - reach, mean + reach


def share_interval(name: str, values: np.ndarray, overlap: float, positive: np.ndarray) -> Interval:
    """A Wilson interval as wide as the folds' spread demands, or else as the sample size does.

    Folds that happen to agree, as when all are perfect, must not give an interval of no width.
    """
    mean, low, _ = mean_interval(values, overlap)
    if math.isnan(mean):
        return mean, mean, mean
    doubt = Z**2 / _trials(name, mean, int(positive.sum()), int((~positive).sum()))
    if 0 < mean < 1:
        doubt = max(doubt, (mean - low) ** 2 / (mean * (1 - mean)))
    return mean, *wilson(mean, doubt)


def wilson(share: float, doubt: float) -> tuple[float, float]:
    """The ends of Wilson's interval, where `doubt` is z² over the number of trials."""
    centre = share + doubt / 2
    reach = math.sqrt(doubt * share * (1 - share) + doubt**2 / 4)
    low, high = (centre - reach) / (1 + doubt), (centre + reach) / (1 + doubt)
    return float(np.clip(low, 0, share)), float(np.clip(high, share, 1))


def _trials(name: str, value: float, m: int, n: int) -> float:
    """The coin tosses that would be as precise as `m` positives and `n` negatives are."""
    if name == "auc":  # Hanley and McNeil's variance, in Newcombe's symmetric form
        shared = (1 - value) / (2 - value) + value / (1 + value)
        return m * n / (1 + ((m + n) / 2 - 1) * shared)
    balanced = 4 * m * n / (m + n)
    return {"sensitivity": m, "specificity": n, "balanced_accuracy": balanced}.get(name, m + n)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else math.nan
