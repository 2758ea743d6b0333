"""A small rule for each outcome other than two classes, and samples that they can all score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tallyrule import Rule
from tallyrule.rule.outcome import Number, OrderedClasses, RiskGroup, SeveralClasses, Survival

_HEAD = "positive: a\nnegative: b\nthreshold: 1\n"
SCORECARD = Rule.from_text(
    _HEAD + "kind: scorecard\ncolumn site: levels {colon, rectum}\n"
    "+2 50 <= age < 70\n+5 age >= 70\n+3 smoker = yes\n+1 site = colon"
)
SIGNATURE = Rule.from_text(_HEAD + "+2 log(A + 0.5)\n-1 log(B + 0.5)\n+1 log(C + 0.5)")

_GROUPS = RiskGroup("low", 0), RiskGroup("middle", 3), RiskGroup("high", 6, "Refer")
OUTCOMES = {
    "survival": Survival((2, 5), 0.3, 4, (0.9, 0.7), _GROUPS, "death", "years"),
    "ordinal": OrderedClasses(("mild", "moderate", "severe"), (3, 6), 0.6, (2.5, 5.5), "stage"),
    "multiclass": SeveralClasses(
        ("asthma", "copd", "healthy"),
        ((0, 2, 0), (0, 5, 1), (1, 3, 0), (2, 0, 0)),
        (1, 0, 3),
        0.5,
        "diagnosis",
    ),
    "continuous": Number(1.5, 0.25, "stay", "days"),
}


def rule_for(outcome, like=SCORECARD):
    outcome, terms = OUTCOMES[outcome], like.terms
    if isinstance(outcome, SeveralClasses):
        terms = [replace(term, points=1) for term in terms]
        if like is SIGNATURE:
            outcome = replace(outcome, points=((2, 0, -1), (0, 1, 0), (-1, 0, 1)))
    return Rule(like.kind, like.inputs, terms, outcome)


def samples(n=200, seed=0):
    rng = np.random.default_rng(seed)
    clinical = {
        "age": rng.integers(30, 90, n).astype(float),
        "smoker": rng.choice(["yes", "no"], n),
        "site": rng.choice(["colon", "rectum"], n),
        "sex": rng.choice(["f", "m"], n),
    }
    return pd.DataFrame(clinical | {name: rng.lognormal(size=n).round(2) for name in "ABC"})


def drawn(rule, X, seed=0):
    """Outcomes for which the rule is the true model. Times are tied, and partly censored."""
    rng, outcome, scores = np.random.default_rng(seed), rule.outcome, rule.score(X)
    if isinstance(outcome, Number):
        return pd.Series(rule.predict(X) + rng.normal(0, 0.5, len(X)), X.index, name=outcome.name)
    if isinstance(outcome, Survival):
        hazards = rng.exponential(size=len(X)) / np.exp(outcome.slope * (scores - outcome.centre))
        knots = [0, *-np.log(outcome.baseline), 100], [0, *outcome.horizons, 1000]
        time = np.ceil(10 * np.interp(hazards, *knots)) / 10
        end = rng.integers(10, 120, len(X)) / 10
        return pd.DataFrame({"time": np.minimum(time, end), "event": 1 * (time <= end)}, X.index)
    places = (rule.probability(X).cumsum(axis=1) < rng.random((len(X), 1))).sum(axis=1)
    return pd.Series(np.array(outcome.classes)[places], X.index, name=outcome.name)
