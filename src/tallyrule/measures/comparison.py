"""Two rules on the same samples: the first one's measures less the second's."""

import math
from dataclasses import replace

import pandas as pd

from tallyrule.errors import InputError
from tallyrule.measures.estimates import Statistic, as_table, sum_of_squares
from tallyrule.measures.intervals import Ends, Z, unseen
from tallyrule.measures.scored import Measure, Scored
from tallyrule.measures.summary import suite_of


def differences(first: Scored, second: Scored) -> pd.DataFrame:
    """A table like that of `measures`, of paired differences. The groups are those of `first`."""
    names = suite_of(first).compared
    return as_table({name: first.estimate(lead_over(second, name)) for name in names})


def lead_over(second: Scored, name: str) -> Measure:
    """The measure "how far ahead of `second` in `name`". For the AUC this is DeLong's test."""

    def lead(first: Scored) -> Statistic:
        if not first.shares_truth_with(second):
            raise InputError("Rules can be compared only on the same samples, in the same order.")
        other = second if first.folds is None else replace(second, folds=first.folds)
        suite = suite_of(first)
        ours, theirs = suite.measures[name](first), suite.measures[name](other)
        value, influence = ours.value - theirs.value, ours.influence - theirs.influence
        variance, span = sum_of_squares(influence), suite.span(name)

        def ends(effect: float) -> Ends:
            # Rules that seldom disagree on these samples may still do so on others.
            reach = Z * math.sqrt(variance * effect)
            if name in ("sensitivity", "specificity"):
                # As Bonett and Price do, imagine one more disagreement in each direction.
                (positives,) = first.counts
                trials = (positives if name == "sensitivity" else len(first) - positives) / effect
                reach = math.hypot(reach, Z * math.sqrt(2) / trials)
            elif name in ("auc", suite.leading):
                averaged = len(first.counts) if name == "auc" else 1  # over so many classes
                reach = max(reach, unseen(first.rarer / effect) / 2 / averaged)
            return max(value - reach, -span), min(value + reach, span)

        return Statistic(value, influence, ends)

    return lead
