"""The card for survival, ordered classes, several classes and a number."""

import math
import re
from dataclasses import replace

import pytest
from outcome_rules import OUTCOMES, SCORECARD, SIGNATURE, rule_for, samples

from tallyrule import Rule
from tallyrule.exports.card import WIDTH, card_of
from tallyrule.exports.html import card_html
from tallyrule.rule.evidence import Evidence, Figures, GroupFigures, Recalibration
from tallyrule.rule.outcome import RiskGroup


def words(rule):
    return " ".join(str(rule).split())


def measured(rule, *figures, **more):
    return replace(rule, evidence=Evidence(Figures(*figures, **more)))


@pytest.mark.parametrize("like", [SCORECARD, SIGNATURE])
def test_the_table_of_risks_is_coxs_formula(like):
    header, *rows = card_of(rule_for("survival", like)).tables[0].rows
    assert header[1:] == ("Group", "Risk by 2 years", "Risk by 5 years")
    assert {"3", "6"} < {row[0] for row in rows}
    for total, group, *risks in rows:
        assert group == ["low", "middle", "high"][(float(total) >= 3) + (float(total) >= 6)]
        expected = [100 - 100 * s ** math.exp(0.3 * (float(total) - 4)) for s in (0.9, 0.7)]
        assert [float(risk[:-1]) for risk in risks] == pytest.approx(expected, abs=0.5)


def test_many_totals_share_rows_but_never_across_a_cut():
    items = "".join(f"+{2**k} {name} > 0\n" for k, name in enumerate("abcdef"))
    rule = Rule.from_text(f"positive: a\nnegative: b\nthreshold: 1\n{items}")
    rule = replace(rule, outcome=OUTCOMES["ordinal"])
    rows = card_of(replace(rule, cuts=(7, 30))).tables[0].rows[1:]
    ends = [[int(end) for end in row[0].split(" to ")] for row in rows]
    assert len(rows) < 17
    assert [total for run in ends for total in range(run[0], run[-1] + 1)] == list(range(64))
    assert {7, 30} < {run[0] for run in ends}


def test_what_kaplan_meier_saw_stands_beside_each_group():
    seen = [GroupFigures(50, 5 * k, ((0.2, 0.11, 0.33), None)) for k in (1, 2, 3)]
    rule = measured(rule_for("survival"), 150, (30,), {"concordance": 0.7}, groups=tuple(seen))
    assert "middle 50 10 20% (11 to 33%) past follow-up" in words(rule)
    assert "150 samples (30 events), which flatters the rule: Concordance 0.700" in words(rule)


def test_a_table_of_ten_horizons_is_cut_to_fit():
    baseline = tuple(1 - k / 20 for k in range(1, 11))
    rule = replace(rule_for("survival"), horizons=tuple(range(1, 11)), baseline=baseline)
    assert max(map(len, str(rule).splitlines())) <= WIDTH
    assert len(re.findall("Risk by", str(rule))) == 10


@pytest.mark.parametrize(
    ("like", "cuts", "said"),
    [
        (SCORECARD, (3, 6), "mild if the total is below 3; moderate from 3 to under 6; severe"),
        (SIGNATURE, (3, 3), "below 3; severe from 3. The rule never predicts moderate."),
        (SCORECARD, (7, 8), "below 8; severe from 8. The rule never predicts moderate."),
        (SCORECARD, (0, 10), "moderate at every total. The rule never predicts mild or severe."),
    ],
)
def test_the_cuts_are_given_with_the_grades_that_no_total_gets(like, cuts, said):
    assert said in words(replace(rule_for("ordinal", like), cuts=cuts))


def test_several_classes_can_be_scored_from_the_one_table():
    rule, X = rule_for("multiclass"), samples(30)
    lines = re.findall(r"^ *(\S.*?)  +(\S+) +(\S+) +(\S+)$", str(rule).split("tie")[1], re.M)
    rows = {text: list(map(int, points)) for text, *points in lines if points[0][-1].isdigit()}
    for (_, x), scores in zip(X.iterrows(), rule.score(X), strict=True):
        age = "age < 50" if x.age < 50 else "age >= 70" if x.age >= 70 else "50 <= age < 70"
        met = "Starting points", age, f"smoker = {x.smoker}", f"site = {x.site}"
        assert [sum(each) for each in zip(*map(rows.get, met), strict=True)] == list(scores)


def test_a_number_has_its_line_and_its_values():
    card = card_of(rule_for("continuous"))
    assert card.meaning == "Predicted stay (days) = 1.5 + 0.25 * total"
    assert ("9", "3.75") in card.tables[0].rows


@pytest.mark.parametrize(
    ("outcome", "counts", "measure", "poor", "good"),
    [
        ("survival", (40,), "concordance", 0.58, 0.7),
        ("ordinal", (30, 40, 30), "concordance", 0.56, 0.68),
        ("multiclass", (30, 40, 30), "auc", 0.57, 0.7),
        ("continuous", (), "spearman", 0.2, 0.4),
    ],
)
def test_a_held_out_figure_near_chance_gets_a_caution(outcome, counts, measure, poor, good):
    for value in (poor, good):
        text = words(measured(rule_for(outcome), 100, counts, {measure: 0.9}, {measure: value}))
        assert f"{value:.3f}." in text
        assert ("no better than chance" in text) == (value == poor)


def test_recalibration_and_adjustment_are_stated():
    more = {"recalibration": Recalibration("b.csv", True, False), "adjusted_for": ("site",)}
    text = words(measured(rule_for("continuous"), 80, (), {"r2": 0.5}, **more))
    assert "adjusted for site. Recalibrated on 80 samples from b.csv" in text
    assert "flatters" not in text


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        ("survival", "the same risk. Risk by 2 years Risk by 5 years 3.1% 10%"),
        ("ordinal", "always predicts mild"),
        ("multiclass", "always predicts healthy"),
        ("continuous", "always predicts 1.5 days"),
    ],
)
def test_a_rule_without_terms_says_what_every_sample_gets(outcome, said):
    no_points = {"points": ()} if outcome == "multiclass" else {}
    assert said in words(replace(rule_for(outcome), terms=(), **no_points))


def test_names_stay_text():
    name = "<script>|\n# x"
    changes = {
        "survival": {"event": name, "time_unit": name, "groups": (RiskGroup(name, 0, name),)},
        "ordinal": {"classes": (name, "b", "c"), "name": name},
        "multiclass": {"classes": (name, "b", "c"), "name": name},
        "continuous": {"name": name, "unit": name},
    }
    for outcome, change in changes.items():
        rule = replace(rule_for(outcome), **change)
        assert "<script>" not in card_html(rule)
        assert not re.search(r"(?<!\\)<script|>\||\n# x", rule.export("markdown"))
        assert "\n# x" not in str(rule)
