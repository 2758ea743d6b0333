"""`validate` for survival, ordered classes, several classes and numbers."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from outcome_rules import OUTCOMES, SCORECARD, SIGNATURE, drawn, rule_for, samples

from tallyrule import InputError, TallyruleWarning, validate

X = samples(600)
SURVIVAL = rule_for("survival")
FOLLOW_UP = drawn(SURVIVAL, X, seed=1)
PROMISED = "auc sensitivity specificity ppv npv brier calibration_slope calibration_intercept"
each_outcome = pytest.mark.parametrize("outcome", OUTCOMES)


@each_outcome
def test_the_true_model_beats_noise_and_is_calibrated(outcome):
    rule, noise = rule_for(outcome), rule_for(outcome, SIGNATURE)
    result = validate(rule, X, y := drawn(rule, X, 1), compare={"noise": noise}, by="sex")
    assert result.better_than_chance
    assert "It beat noise" in result.verdict
    assert " off." not in result.headline
    men = validate(rule, X[X.sex == "m"], y[X.sex == "m"]).metrics.estimate
    assert dict(result.subgroups.loc[("sex", "m"), men.index]) == pytest.approx(dict(men))
    found = json.loads(result.to_json())
    assert {*PROMISED.split(), *men.index} <= found.keys() & found["intervals"].keys()
    assert found["sensitivity"] is None
    assert found["calibration_slope"] == result.calibration_slope
    assert {"calibration_curve", "metrics_by_subgroup"} <= result.tables().keys()
    assert max(map(len, str(result).splitlines())) <= 100
    assert len(result.predictions) == len(X)


@each_outcome
def test_copies_of_a_patient_add_no_certainty(outcome):
    rule, thrice = rule_for(outcome), np.repeat(np.arange(len(X)), 3)
    y = drawn(rule, X)
    once = validate(rule, X, y).metrics
    copied = validate(rule, X.iloc[thrice], y.iloc[thrice], groups=thrice).metrics
    np.testing.assert_allclose(copied.estimate, once.estimate, rtol=1e-5)
    widths = (copied.high - copied.low) / (once.high - once.low)
    assert widths.between(0.85, 1.2).all(), widths


@each_outcome
@pytest.mark.parametrize("n", [1, 2, 5])
def test_a_handful_of_samples_gets_a_result(outcome, n):
    rule = rule_for(outcome)
    y = drawn(rule, X)
    rows = np.flatnonzero(y.event * (y.time > 5))[:n] if outcome == "survival" else np.arange(n)
    result = validate(rule, X.iloc[rows], y.iloc[rows], by="sex")
    assert not result.better_than_chance
    assert json.loads(result.to_json())["samples"] == n
    assert "Verdict" in str(result)
    assert len(result.tables()["metrics"]) > 5


def test_risk_groups_have_their_curves_and_numbers_at_risk():
    result, high = validate(SURVIVAL, X, FOLLOW_UP), SURVIVAL.predict(X) == "high"
    row = result.risk_groups.loc[("high", 5)]
    assert (row.samples, row.events) == (high.sum(), FOLLOW_UP.event[high].sum())
    assert row.predicted == pytest.approx(SURVIVAL.probability(X)[high, 1].mean())
    assert row.observed == pytest.approx(1 - result.survival_curves.loc["high"].survival.asof(5))
    assert result.at_risk.at_risk["high", 4] == (FOLLOW_UP.time[high] >= 4).sum()


@pytest.mark.parametrize(("pace", "way"), [(2, "low"), (0.5, "high")])
def test_the_headline_says_which_way_the_risks_are_off(pace, way):
    result = validate(SURVIVAL, X, FOLLOW_UP.assign(time=FOLLOW_UP.time / pace), horizons=2)
    assert f"its risks are too {way}." in " ".join(str(result).split())


def test_a_score_without_risks_or_groups_is_judged_by_its_ranks():
    bare = replace(SURVIVAL, horizons=(), slope=None, baseline=(), groups=())
    result = validate(bare, X, FOLLOW_UP, by="sex")
    assert result.undefined["auc"] == "no_horizon"
    totals, samples = bare.score(X), result.risk_groups.samples.droplevel("horizon")
    assert len(samples) == 3
    for name, count in samples.items():
        ends = [int(word) for word in name.split()[1::2]]
        assert count == ((ends[0] <= totals) & (totals <= ends[-1])).sum()
    at_five = validate(bare, X, FOLLOW_UP, horizons=5, compare=SURVIVAL)
    assert at_five.auc == validate(SURVIVAL, X, FOLLOW_UP).auc
    assert at_five.undefined["brier"] == "no_probabilities"
    assert "decision_curve" not in at_five.tables()


def test_a_horizon_that_the_rule_lacks_has_only_an_auc():
    result = validate(SURVIVAL, X, FOLLOW_UP, horizons=[3, 5])
    assert list(result.by_horizon.brier.isna()) == [True, False]
    assert "no risk by 3 years" in result.verdict


@pytest.mark.parametrize(("factor", "words"), [(0.5, "too low"), (2, "too high")])
def test_risks_that_are_off_are_named(factor, words):
    verdict = validate(SURVIVAL, X, FOLLOW_UP.assign(time=FOLLOW_UP.time * factor)).verdict
    assert f"Its risks were {words} on average" in verdict
    assert "unit" not in verdict


def test_times_in_another_unit_are_noticed():
    in_months = FOLLOW_UP.assign(time=FOLLOW_UP.time * 12)
    assert "Are the times in the rule's unit?" in validate(SURVIVAL, X, in_months).verdict
    with pytest.raises(InputError, match=r"beyond the follow-up.*the rule's unit"):
        validate(SURVIVAL, X, FOLLOW_UP.assign(time=FOLLOW_UP.time / 12))
    in_months.attrs["time_unit"] = "months"
    with pytest.raises(InputError, match="counts time in years, but these times are in months"):
        validate(SURVIVAL, X, in_months)


def test_the_rules_later_horizons_are_passed_over_but_not_those_asked_for():
    cut = pd.DataFrame(
        {"time": FOLLOW_UP.time.clip(upper=2), "event": FOLLOW_UP.event * (FOLLOW_UP.time <= 2)}
    )
    with pytest.warns(TallyruleWarning, match="5 years is beyond the follow-up"):
        result = validate(SURVIVAL, X, cut)
    assert result.auc == pytest.approx(validate(SURVIVAL, X, FOLLOW_UP, horizons=2).auc)
    with pytest.raises(InputError, match="5 years is beyond the follow-up, which ends at 2"):
        validate(SURVIVAL, X, cut, horizons=[2, 5])


def test_a_rival_may_list_the_classes_in_another_order():
    rule = rule_for("multiclass")
    turned = {
        name: np.roll(getattr(rule.outcome, name), 1, -1).tolist()
        for name in ("classes", "starts", "points")
    }
    rival = replace(
        rule,
        classes=tuple(turned["classes"]),
        starts=tuple(turned["starts"]),
        points=tuple(map(tuple, turned["points"])),
    )
    result = validate(rule, X, y := drawn(rule, X), compare=rival)
    assert result.comparisons.difference.drop(("rule 2", "balanced_accuracy")).abs().max() < 1e-12
    np.testing.assert_array_equal(result.confusion, pd.crosstab(y, rule.predict(X)))


def test_a_class_that_the_cohort_lacks_is_named():
    rule = rule_for("multiclass")
    y = drawn(rule, X)
    with pytest.warns(TallyruleWarning, match="without a label"):
        result = validate(rule, X, y.mask(y == "copd"))
    assert "no sample of copd" in result.verdict
    assert result.auc == pytest.approx(result.classes.auc.drop("copd").mean())


def test_a_number_that_is_off_is_named():
    rule = rule_for("continuous")
    y = drawn(rule, X)
    assert (
        "Its predictions were too low by 1.0"
        in validate(rule, X, y + 1 - y.mean() + rule.predict(X).mean()).verdict
    )
    assert "in the rule's unit?" in validate(rule, X, 24 * y).verdict
    assert "wrong way" in validate(rule, X, -y).verdict


@pytest.mark.parametrize(
    ("rule", "y", "settings", "words"),
    [
        (SURVIVAL, FOLLOW_UP.assign(event=0), {}, "no events"),
        (SURVIVAL, FOLLOW_UP.event, {}, "'time' and 'event'"),
        (SURVIVAL, FOLLOW_UP[:5], {}, "600 samples and 5 labels"),
        (SURVIVAL, FOLLOW_UP, {"horizons": -1}, "above 0"),
        (SURVIVAL, FOLLOW_UP, {"prevalence": 0.1}, "does not apply to survival"),
        (SURVIVAL, FOLLOW_UP, {"compare": SCORECARD}, "is a rule for two classes"),
        (SCORECARD, ["a", "b"] * 300, {"horizons": 5}, r"--horizon\) does not apply to two"),
        (rule_for("ordinal"), ["mild", "grave"] * 300, {}, "'grave', but the rule has only"),
        (rule_for("continuous"), X.sex, {}, "no finite number"),
        (
            rule_for("ordinal"),
            ["mild", "severe"] * 300,
            {"compare": replace(rule_for("ordinal"), classes=("severe", "moderate", "mild"))},
            "Give both the same",
        ),
    ],
)
def test_bad_requests_are_refused(rule, y, settings, words):
    with pytest.raises(InputError, match=words):
        validate(rule, X, y, **settings)
