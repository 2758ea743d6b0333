"""The final rule's terms across the samples. These describe; nothing in them is held out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tallyrule.evaluation.splits import is_informative
from tallyrule.exports.card import display_names, notation_of
from tallyrule.measures.discrimination import auc
from tallyrule.measures.predictions import Predictions
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import Measure, Term, total_of

ALL = "All samples"
MOST_TERMS = 30
MOST_BINS = 300
QUANTILES = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}


@dataclass(frozen=True, eq=False)
class Profiles:
    rule: Rule
    samples: Samples  # as the rule reads them
    positive: np.ndarray
    cohorts: dict[str, np.ndarray]  # a mask for each

    def effects(self) -> pd.DataFrame:
        """Each term's AUC in each cohort, and the share of each class in which it is present."""
        rows = []
        for name, term in self._terms().items():
            values, amounts = term.values(self.samples), self._amounts(term)
            present = values > 0 if amounts is None else amounts > 0
            countable = amounts is not None or not isinstance(term, Measure)
            for cohort, chosen in [(ALL, np.ones_like(self.positive)), *self.cohorts.items()]:
                truth = self.positive[chosen]
                effect = Predictions(truth, values[chosen], None, truth).estimate(auc)
                shares = [
                    present[chosen][side].mean() if countable and side.any() else np.nan
                    for side in (truth, ~truth)
                ]
                rows.append(
                    (
                        name,
                        cohort,
                        term.points,
                        *effect[:3],
                        _p_value(values[chosen], truth),
                        *shares,
                    )
                )
        columns = "term cohort points auc low high p_value prevalence_positive prevalence_negative"
        return pd.DataFrame(rows, columns=columns.split()).set_index(["term", "cohort"])

    def abundances(self) -> pd.DataFrame:
        """Quantiles in each class, for the terms that read abundances."""
        rows = [
            (name, label, *np.quantile(amounts[side], list(QUANTILES.values())))
            for name, term in self._terms().items()
            if (amounts := self._amounts(term)) is not None
            for label, side in self._classes()
        ]
        return pd.DataFrame(rows, columns=["term", "class", *QUANTILES]).set_index(
            ["term", "class"]
        )

    def heat_map(self) -> pd.DataFrame:
        """Standard scores by class, cohort and total. Many samples are averaged in small bins."""
        values = pd.DataFrame({n: t.values(self.samples) for n, t in self._terms().items()})
        standard = ((values - values.mean()) / values.std()).fillna(0).to_numpy()
        totals, width = total_of(self.rule.terms, self.samples), -(-len(self.positive) // MOST_BINS)
        keys: list[Any] = []
        means = []
        for label, side in self._classes() if self.rule.terms else ():
            for cohort, chosen in (self.cohorts or {ALL: side}).items():
                rows = np.flatnonzero(side & chosen)
                rows = rows[np.argsort(totals[rows], kind="stable")]
                for part in np.array_split(rows, max(len(rows) // width, 1)) if len(rows) else ():
                    keys.append((label, cohort, len(part)))
                    means.append(standard[part].mean(axis=0))
        index = pd.MultiIndex.from_tuples(keys, names=["class", "cohort", "samples"])
        return pd.DataFrame(means, index, values.columns)

    def _classes(self) -> list[tuple[str, np.ndarray]]:
        return [(str(self.rule.negative), ~self.positive), (str(self.rule.positive), self.positive)]

    def _terms(self) -> dict[str, Term]:
        """The terms with the most points, in the card's order, by their short names."""
        short, terms = display_names(self.rule), self.rule.terms
        kept = sorted(np.argsort([-abs(t.points) for t in terms], kind="stable")[:MOST_TERMS])
        notation = replace(
            notation_of(self.rule), name=lambda column: short.get(column, column), clade=None
        )
        named = {}
        for term in (terms[j] for j in kept):
            name = notation.name(term.column) if isinstance(term, Measure) else None
            named[name if name and name not in named else term.describe(notation)] = term
        return named

    def _amounts(self, term: Term) -> np.ndarray | None:
        types = {self.rule.inputs[column].type for column in term.columns}
        if not isinstance(term, Measure) or types != {"abundance"}:
            return None
        return np.sum([self.samples.numbers(column) for column in term.columns], axis=0)


def profiles_of(rule: Rule, samples: Samples, truth: Any, cohorts: dict) -> dict[str, pd.DataFrame]:
    """The tables by name. They compare two classes, so they are empty for any other outcome."""
    names = "term_effects", "term_abundances", "heat_map"
    if not isinstance(truth, np.ndarray):
        return {name: pd.DataFrame() for name in names}
    profiles = Profiles(rule, samples, truth, cohorts)
    tables = profiles.effects(), profiles.abundances(), profiles.heat_map()
    return dict(zip(names, tables, strict=True))


def _p_value(values: np.ndarray, positive: np.ndarray) -> float:
    """Mann and Whitney's test, which is more cautious than the AUC's interval for a rare taxon."""
    if not is_informative(positive):
        return np.nan
    if not np.ptp(values):
        return 1.0
    return float(stats.mannwhitneyu(values[positive], values[~positive]).pvalue)
