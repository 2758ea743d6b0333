import math
from dataclasses import replace

import numpy as np
import pytest
from outcome_rules import OUTCOMES, SCORECARD, SIGNATURE, rule_for, samples

from tallyrule import InputError, TallyruleWarning, load
from tallyrule.rule.evidence import Evidence, Figures, GroupFigures

SMOKER = {"age": 72, "smoker": "yes", "site": "rectum"}  # 8 points


def test_survival_by_hand():
    rule = rule_for("survival")
    ratio = math.exp(0.3 * (8 - 4))
    assert rule.probability(SMOKER)[0] == pytest.approx([1 - 0.9**ratio, 1 - 0.7**ratio])
    assert rule.predict(SMOKER) == ["high"]
    assert rule.outcome.score_at(1 - 0.7**ratio) == pytest.approx(8)


def test_ordered_classes_by_hand():
    rule = rule_for("ordinal")
    first, second = (1 / (1 + math.exp(-0.6 * (8 - midpoint))) for midpoint in (2.5, 5.5))
    assert rule.probability(SMOKER)[0] == pytest.approx([1 - first, first - second, second])
    grades = rule.classify(np.array([2, 3, 5, 6, np.nan]))
    assert grades.tolist() == ["mild", "moderate", "moderate", "severe", None]


def test_several_classes_by_hand():
    rule = rule_for("multiclass")
    assert rule.score(SMOKER).tolist() == [[2, 8, 4]]
    odds = np.exp([1, 4, 2])
    assert rule.probability(SMOKER)[0] == pytest.approx(odds / odds.sum())
    tied = {"age": 40, "smoker": "no", "site": "colon"}
    assert rule.score(tied).tolist() == [[3, 0, 3]]
    assert rule.predict(tied) == ["asthma"]


def test_a_number_by_hand():
    assert rule_for("continuous").predict(SMOKER) == [3.5]
    with pytest.raises(InputError, match="no probabilities"):
        rule_for("continuous").probability(SMOKER)


@pytest.mark.parametrize("like", [SCORECARD, SIGNATURE], ids=["scorecard", "signature"])
@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_saved_rule_is_the_same_rule(outcome, like, tmp_path):
    groups = (GroupFigures(9, 2, ((0.1, 0.05, 0.3), None)),)
    figures = Figures(9, (2,), {"concordance": 0.7}, groups=groups)
    rule = replace(rule_for(outcome, like), evidence=Evidence(figures))
    rule.save(tmp_path / "rule.json")
    again = load(tmp_path / "rule.json")
    assert again == rule and again.figures == figures and again.training is None
    assert np.array_equal(again.score(samples()), rule.score(samples()))
    with pytest.raises(InputError, match=f"is for {rule.outcome.noun}"):
        again.threshold  # noqa: B018


def test_figures_go_with_a_change_of_points_but_not_of_words():
    rule = replace(rule_for("multiclass"), evidence=Evidence(Figures(9, (3, 3, 3), {})))
    assert replace(rule, name="illness").figures
    with pytest.warns(TallyruleWarning, match="dropped"):
        assert not replace(rule, points=rule.outcome.points[::-1]).figures


@pytest.mark.parametrize(
    ("outcome", "change", "message"),
    [
        ("survival", {"horizons": (5, 2)}, "later than"),
        ("survival", {"baseline": (0.7, 0.9)}, "cannot rise"),
        ("survival", {"baseline": (0.7,)}, "at each horizon"),
        ("survival", {"baseline": (1.5, 0.7)}, "cannot hold"),
        ("ordinal", {"cuts": (6, 3)}, "cannot fall"),
        ("ordinal", {"classes": ("a", "b", "a")}, "the same"),
        ("multiclass", {"starts": (0.5, 0, 0)}, "whole number"),
        ("multiclass", {"points": ((1, 0, 0),)}, "a row"),
        ("continuous", {"slope": -1}, "cannot hold"),
    ],
)
def test_an_impossible_outcome_is_refused(outcome, change, message):
    with pytest.raises(InputError, match=message):
        replace(rule_for(outcome), **change)
