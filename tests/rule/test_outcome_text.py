"""The text form of survival, ordered classes, several classes and a number."""

import math
import re
from dataclasses import replace
from pathlib import Path

import pytest
from outcome_rules import OUTCOMES, SCORECARD, SIGNATURE, rule_for

from tallyrule import InputError, Rule, load
from tallyrule.rule.outcome import RiskGroup

NAMES = ["", "true", "2", "-1", "a, b", "}", "x # y", 'a"\n', "and", "two words", "a:b", "µg/L"]


def check_trip(rule):
    back = Rule.from_text(rule.export("text"))
    assert (back.outcome, back.kind, back.terms) == (rule.outcome, rule.kind, rule.terms)
    assert back.fingerprint == rule.fingerprint


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("like", [SCORECARD, SIGNATURE])
def test_a_rule_comes_back_from_its_text(outcome, like, tmp_path):
    rule = rule_for(outcome, like)
    check_trip(rule)
    check_trip(replace(rule, terms=(), **{"points": ()} if outcome == "multiclass" else {}))
    rule.export("text", tmp_path / "rule")
    assert load(tmp_path / "rule").fingerprint == rule.fingerprint


@pytest.mark.parametrize(
    ("outcome", "changes"),
    [
        ("survival", {"slope": None, "baseline": ()}),
        ("survival", {"slope": None, "baseline": (), "horizons": (), "centre": -0.0}),
        ("survival", {"horizons": (1e-7, 1e22), "groups": (), "time_unit": None}),
        ("ordinal", {"slope": None, "midpoints": (), "cuts": (-0.0, 0.1 + 0.2)}),
        ("ordinal", {"classes": (-1, 2.5, 1e22)}),
        ("multiclass", {"classes": (True, "True ", 3), "slope": None, "starts": (-0.0, -2, 0)}),
        ("continuous", {"intercept": -1e-9, "unit": None}),
    ],
)
def test_odd_numbers_and_classes_come_back(outcome, changes):
    check_trip(replace(rule_for(outcome), **changes))


@pytest.mark.parametrize("name", NAMES)
def test_any_name_comes_back(name):
    groups = (RiskGroup(f"{name}.", 1, name),)
    check_trip(replace(rule_for("survival"), event=name, time_unit=name, groups=groups))
    check_trip(replace(rule_for("multiclass"), classes=(name, "b", f"c{name}"), name=name))
    check_trip(replace(rule_for("continuous"), name=name, unit=name))


def test_the_manuals_examples_load():
    manual = (Path(__file__).parents[2] / "docs" / "text-rules.md").read_text(encoding="utf-8")
    rules = map(Rule.from_text, re.findall(r"```text\n(outcome:.*?)```", manual, re.S))
    assert [rule.outcome.type for rule in rules] == list(OUTCOMES)


def test_a_published_score_can_be_typed():
    text = "outcome: survival\n+2 age >= 60\n+1 stage in {III, IV}\n"
    sample = {"age": 70, "stage": "IV"}
    assert Rule.from_text(text).score(sample) == [3]
    text += "horizon 5: survival 0.82\nhorizon 1: survival 0.95\nslope: 0.5\ncentre: 1"
    risks = Rule.from_text(text).probability(sample)[0]
    assert risks == pytest.approx([1 - 0.95**math.e, 1 - 0.82**math.e])
    text = "outcome: multiclass\nclasses: 0,1,2\n{0,2,-1} 50 <= age < 75\n{1, 0, 0} age > 0"
    assert Rule.from_text(text).score(sample).tolist() == [[1, 2, -1]]


SURVIVAL, ORDINAL = (
    "outcome: survival\n+1 x > 1\n",
    "outcome: ordinal\n+1 x > 1\nclasses: a, b, c\n",
)
SEVERAL = "outcome: multiclass\nclasses: a, b, c\n"


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("outcome: survivl", 1, "Did you mean 'survival'"),
        (SURVIVAL + "threshold: 2", 3, "`threshold` does not apply to survival"),
        ("+1 x > 1\nhorizon 5", 2, "does not apply to two classes.*`outcome: survival`"),
        (SURVIVAL + "horizon 5: survival 82", 3, "between 0 and 1"),
        (SURVIVAL + "horizon 5 years: survival 0.8", 3, "time unit: years"),
        (SURVIVAL + "horizon: 5", 3, "Expected a time"),
        (SURVIVAL + "horizon 0", 3, "above 0"),
        (SURVIVAL + "horizon 5: survival 0.8", 3, "Risks need `slope:`"),
        (SURVIVAL + "slope: 1", 3, "horizon 5"),
        (SURVIVAL + "horizon 5\nhorizon 5.0", 4, "already given in line 3"),
        (SURVIVAL + "slope: 1\nhorizon 5: survival .9\nhorizon 2: survival .8", 4, "cannot rise"),
        (SURVIVAL + "{1, 2} y > 1", 3, "outcome: multiclass"),
        (ORDINAL, 1, "no `cuts:`"),
        (ORDINAL + "cuts: 1", 4, "one cut between each class"),
        (ORDINAL + "cuts: 2, 1", 4, "cannot fall"),
        (ORDINAL + "cuts: 1, 2\nslope: 1", 5, "`midpoints:`"),
        (ORDINAL + "cuts: 1, 2\ngroup low: from 0", 5, "does not apply to ordered classes"),
        ("outcome: multiclass\nclasses: a, a", 2, "the same"),
        (SEVERAL + "+1 x > 1", 3, "each of the 3 classes"),
        (SEVERAL + "{0, 0, 0} x > 1", 3, "cannot all be 0"),
        (SEVERAL + "{0, 0.5, 0} x > 1", 3, "whole numbers"),
        (SEVERAL + "{0, -1, 0} x > 1\nkind: scorecard", 3, "from 0 to 100"),
        (SEVERAL + "{0, 1, 0} x > 1\nkind: checklist", 4, "one count"),
        (SEVERAL + "{0, 1, 0} x > 1\nstart: 1, 2", 4, "There are 3 classes"),
        (SEVERAL + "{0, 1, 0} x > 1\nstart: 1, 2, 0.5", 4, "whole number"),
        ("outcome: continuous\n+1 x\nslope: 2", 1, "no `intercept:`"),
    ],
)
def test_a_mistake_is_shown_in_its_line(text, line, said):
    with pytest.raises(InputError, match=f"line {line}, .*{said}"):
        Rule.from_text(text)
