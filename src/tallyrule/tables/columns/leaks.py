"""Warn of features that are only known with the outcome."""

from itertools import pairwise

import numpy as np
import pandas as pd

from tallyrule.errors import listing
from tallyrule.tables.columns.screening import follow_up_times, leaking_columns, near_edge
from tallyrule.tables.sources.source import Source

# From this rank correlation on, a column is the outcome again, as in another unit.
_SAME_RANKS = 0.995
_FEWEST_SAMPLES, _MOST_SAMPLES = 20, 1000


def note_leaks(features: pd.DataFrame, labels: pd.Series | pd.DataFrame, source: Source) -> None:
    """`labels` are those of a Table, with nothing in the way of learning from them."""
    if isinstance(labels, pd.DataFrame):
        suspects = _parting(features, labels["event"]) + _copies(features, labels["time"])
    else:
        suspects = (_copies if labels.dtype.kind == "f" else _parting)(features, labels)
    if suspects:
        source.note(
            f"Beware: {listing(suspects)} alone give{'s' * (len(suspects) == 1)} the label "
            "away. A column that is only known with the outcome should go: give --ignore."
        )


def note_follow_up_times(features: pd.DataFrame, outcome: str, source: Source) -> None:
    if times := follow_up_times(features):
        offer = " To learn a score for survival, give --time and --event in place of --target."
        source.note(
            f"Beware: {listing(times)} may be follow-up time, which is only known with the "
            f"outcome. If so, give --ignore.{offer * (outcome != 'survival')}"
        )


def _parting(features: pd.DataFrame, classes: pd.Series) -> list[str]:
    """The columns that part each class from the next."""
    codes, names = pd.factorize(classes, sort=True)
    for pair in pairwise(range(len(names))):
        rows = np.isin(codes, pair)
        found = leaking_columns(features if rows.all() else features[rows], codes[rows] == pair[1])
        if not found:
            return []
        features = features[found]
    return list(features) if len(names) > 1 else []


def _copies(features: pd.DataFrame, values: pd.Series) -> list[str]:
    """The columns that rank the samples as the outcome does, or in reverse."""
    rows = slice(None, None, 1 + len(values) // _MOST_SAMPLES)
    some = features.iloc[rows][near_edge(features)].select_dtypes(float)
    ours = values.to_numpy()[rows]
    return [name for name in some if _ranks_alike(some[name].to_numpy(float), ours)]


def _ranks_alike(theirs: np.ndarray, ours: np.ndarray) -> bool:
    known = ~np.isnan(theirs)
    if known.sum() < _FEWEST_SAMPLES or not (np.ptp(theirs[known]) and np.ptp(ours[known])):
        return False
    ranks = [pd.Series(side[known]).rank() for side in (theirs, ours)]
    return abs(np.corrcoef(ranks)[0, 1]) >= _SAME_RANKS
