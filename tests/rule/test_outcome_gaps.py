"""What gaps could change for each other outcome, against filling them in every way."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from outcome_rules import OUTCOMES, rule_for

from tallyrule.exports.predictions import predictions_csv

pytestmark = pytest.mark.filterwarnings("ignore::tallyrule.TallyruleWarning")

VALUES = {"age": [40, 60, 80], "smoker": ["yes", "no"], "site": ["colon", "rectum"]}
EVERY = pd.DataFrame(product(*([None, *values] for values in VALUES.values())), columns=[*VALUES])


def check(rule):
    table, scores = rule.explain(EVERY), rule.score(EVERY)
    predictions = rule.predict(EVERY)
    lows, highs = (
        table.filter(regex="^(score_low|lowest)"),
        table.filter(regex="^(score_high|high)"),
    )
    for i, row in EVERY.iterrows():
        filled = (EVERY[row.dropna().index] == row.dropna()).all(axis=1)
        assert np.all(lows.loc[i] == scores[filled].min(axis=0))
        assert np.all(highs.loc[i] == scores[filled].max(axis=0))
        assert table.settled[i] == (len(set(predictions[filled])) == 1)
        assert table.settled[i] == (not table.to_measure[i])


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_ranges_and_settled_are_exact(outcome):
    check(rule_for(outcome))


@pytest.mark.parametrize("seed", range(4))
def test_several_classes_are_settled_just_where_no_filling_changes_the_winner(seed):
    rng = np.random.default_rng(seed)
    points = rng.permuted(rng.integers(0, 3, (4, 3)) + np.array([1, 0, 0]), axis=1).tolist()
    check(replace(rule_for("multiclass"), points=tuple(map(tuple, points)), starts=(0, 1, 0)))


def test_survival_without_groups_is_settled_only_where_the_total_is():
    table = replace(rule_for("survival"), groups=()).explain(EVERY)
    assert list(table.settled) == list(EVERY.notna().all(axis=1))


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_predict_writes_the_outcomes_answers(outcome):
    rule = rule_for(outcome)
    answers = rule.outcome.answers(rule.score(EVERY))
    assert predictions_csv(rule, EVERY).split("\n")[0].split(",") == ["sample", *answers]
    assert list(rule.explain(EVERY))[: len(answers)] == list(answers)
