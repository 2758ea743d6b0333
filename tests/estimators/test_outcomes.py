"""Survival, ordered classes, several classes and numbers, on data with a known model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from outcome_rules import OUTCOMES, SIGNATURE, drawn, rule_for, samples
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from tallyrule import (
    InputError,
    MulticlassScoreClassifier,
    OrdinalScoreClassifier,
    ScoreRegressor,
    SurvivalScore,
    TallyruleWarning,
)

pytestmark = pytest.mark.filterwarnings("ignore::tallyrule.TallyruleWarning")
STAGES = ["mild", "moderate", "severe"]
MODELS = {
    "survival": SurvivalScore(horizons=[2, 5]),
    "ordinal": OrdinalScoreClassifier(order=STAGES),
    "multiclass": MulticlassScoreClassifier(),
    "continuous": ScoreRegressor(),
}
each_outcome = pytest.mark.parametrize("outcome", OUTCOMES)
each_kind = pytest.mark.parametrize("kind", ["scorecard", "signature"])


def model_for(outcome, **settings):
    return clone(MODELS[outcome]).set_params(**{"calibration": "train"} | settings)


def true_rule(outcome, kind):
    rule = rule_for(outcome, SIGNATURE) if kind == "signature" else rule_for(outcome)
    return replace(rule, centre=0) if (outcome, kind) == ("survival", "signature") else rule


def study(outcome, kind="scorecard", n=400):
    """For a signature, three columns of many hold the signal."""
    X = samples(n)
    if kind == "scorecard":
        return X, drawn(rule_for(outcome), X)
    noise = pd.DataFrame(np.random.default_rng(1).lognormal(size=(n, 110))).add_prefix("taxon")
    return X[["A", "B", "C"]].join(noise), drawn(true_rule(outcome, kind), X)


def answers(rule, X):
    return rule.probability(X) if rule.outcome.has_probabilities else rule.predict(X)


@parametrize_with_checks(
    [
        OrdinalScoreClassifier(2, calibration="train"),
        MulticlassScoreClassifier(2, calibration="train"),
        ScoreRegressor(2, calibration="train"),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_kind
@each_outcome
def test_the_true_model_is_found(outcome, kind):
    X, y = study(outcome, kind, n=2000)
    rule = model_for(outcome, max_columns=3).fit(X, y).rule_
    truth = true_rule(outcome, kind)
    assert rule.kind == kind
    assert set(rule.columns) == set(truth.columns)
    limit = 0.1 if outcome == "continuous" else 0.05
    assert np.abs(answers(rule, X) - answers(truth, X)).mean() < limit


@each_kind
@each_outcome
def test_order_and_repeats_do_not_matter(outcome, kind):
    X, y = study(outcome, kind, n=120)
    model, weight = model_for(outcome, max_columns=2, calibration="cv"), 1 + np.arange(120) % 2
    rows = np.random.default_rng(0).permutation(np.repeat(np.arange(120), weight))
    weighted = clone(model).fit(X, y, weight).rule_
    repeated = model.fit(X.iloc[rows, ::-1], y.iloc[rows]).rule_
    assert weighted.terms == repeated.terms
    assert answers(weighted, X) == pytest.approx(answers(repeated, X), abs=1e-3)
    assert weighted.figures.held_out == pytest.approx(repeated.figures.held_out)


@each_kind
@each_outcome
def test_constraints_hold(outcome, kind):
    X, y = study(outcome, kind)
    noise, best, rivals = ("sex", "age", ["smoker", "site"])
    if kind == "signature":
        noise, best, rivals = ("taxon3", "A", ["B", "C"])
    model = model_for(outcome, require=[noise], exclude=[best], at_most=[rivals], at_least=[rivals])
    columns = set(model.fit(X, y).rule_.columns)
    assert noise in columns and best not in columns and len(columns & set(rivals)) == 1


def test_signs_and_balance():
    X, y = study("continuous", "signature")
    rule = ScoreRegressor(4, balanced=True, signs={"A": -1}).fit(X, y).rule_
    points = {term.column: term.points for term in rule.terms}
    assert sum(points.values()) == 0 and points.get("A", 0) <= 0
    assert (points["B"], points["C"]) == (-1, 1)
    X, y = study("survival")
    assert "age" not in model_for("survival", signs={"age": -1}).fit(X, y).rule_.columns


@each_kind
@each_outcome
def test_a_column_that_only_follows_the_cohort_is_left_off(outcome, kind):
    X, y = study(outcome, kind, n=800)
    cause = X.pop("A" if kind == "signature" else "age")
    X["follower"] = cause * np.random.default_rng(2).lognormal(0, 0.1, len(X))
    sites = pd.qcut(cause, 10) if kind == "signature" else pd.cut(cause, [0, 49, 69, 99])
    model = model_for(outcome, max_columns=2)
    assert "follower" in model.fit(X, y).rule_.columns
    rule = model.fit(X, y, cohorts=sites.astype(str).rename("centre")).rule_
    assert "follower" not in rule.columns and rule.figures.adjusted_for == ("centre",)


def test_a_survival_card_is_the_cox_model_of_its_total():
    X, y = study("survival")
    model = model_for("survival").fit(X, y)
    totals, outcome = model.predict(X), model.rule_.outcome
    cox = sm.PHReg(y["time"], totals[:, None], y["event"], ties="breslow").fit()
    assert outcome.slope == pytest.approx(cox.params[0], rel=0.01)
    for place, group in enumerate(model.rule_.figures.groups):
        inside = y[outcome.group_of(totals) == place]
        curve = sm.SurvfuncRight(inside["time"], inside["event"])
        assert group.risks[0][0] == pytest.approx(
            1 - curve.surv_prob[curve.surv_times <= 2][-1], 1e-4
        )
    assert [group.name for group in outcome.groups] == ["low", "intermediate", "high"]
    assert model.predict_risk(X).shape == (400, 2)


def test_survival_takes_a_structured_array_and_cross_validates():
    X, y = study("survival")
    array = np.array(list(zip(y["event"], y["time"], strict=True)), [("died", "?"), ("days", "f8")])
    model = model_for("survival", horizons=None)
    assert clone(model).fit(X, array).rule_.terms == model.fit(X, y).rule_.terms
    assert model.rule_.outcome.horizons == (1, 2, 5)
    assert cross_val_score(model, X, array, cv=2).min() > 0.6


@each_kind
def test_risk_groups_start_at_the_stated_risks(kind):
    X, y = study("survival", kind)
    rule = model_for("survival", risk_groups={"low": 0, "high": (0.3, "Refer")}).fit(X, y).rule_
    risks, groups = rule.probability(X)[:, -1], rule.predict(X)
    assert risks[groups == "high"].min() >= 0.3 and risks[groups == "low"].max() < 0.32


def test_grades_follow_the_order_and_not_the_alphabet():
    X, y = study("ordinal")
    y = y.map({"mild": "low", "moderate": "medium", "severe": "high"})
    model = OrdinalScoreClassifier(order=["low", "medium", "high"]).fit(X, y)
    assert model.classes_.tolist() == ["high", "low", "medium"]
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()
    assert spearmanr(model.rule_.score(X), y.map({"low": 0, "medium": 1, "high": 2}))[0] > 0.5
    ordered = y.astype(pd.CategoricalDtype(["low", "medium", "high"], ordered=True))
    assert OrdinalScoreClassifier().fit(X, ordered).rule_ == model.rule_
    with pytest.warns(TallyruleWarning, match="alphabetical"):
        OrdinalScoreClassifier().fit(X, y)


@pytest.mark.parametrize("outcome", ["ordinal", "multiclass"])
def test_a_class_weight_finds_more_of_its_class(outcome):
    X, y = study(outcome)
    name = sorted(set(y))[1]
    plain, weighted = (model_for(outcome, class_weight=w).fit(X, y) for w in (None, {name: 8}))
    assert (weighted.predict(X) == name).sum() > (plain.predict(X) == name).sum()


def test_a_weight_for_no_class_is_named_as_such():
    with pytest.raises(InputError, match="class weights include 'grave'"):
        model_for("ordinal", class_weight={"grave": 2}).fit(*study("ordinal"))


@pytest.mark.parametrize("fields", [["died", "days"], ["days", "died"]])
def test_a_structured_array_may_have_its_event_first_or_last(fields):
    X, y = study("survival")
    records = pd.DataFrame({"days": y["time"], "died": y["event"] > 0})[fields]
    model = model_for("survival").fit(X, records.to_records(index=False))
    assert model.rule_.terms == model_for("survival").fit(X, y).rule_.terms


def test_a_number_may_peak():
    X = samples(500)
    model = ScoreRegressor().fit(X, -((X["age"] - 60) ** 2))
    assert model.rule_.columns == ("age",) and model.score(X, -((X["age"] - 60) ** 2)) > 0.85


def test_held_out_folds_flatten_a_rule_from_noise():
    X, y = study("continuous", "signature", n=60)
    X = X.drop(columns=["A", "B", "C"])
    with pytest.warns(TallyruleWarning, match="no better than chance"):
        honest = ScoreRegressor().fit(X, y)
    assert honest.predict(X).std() < model_for("continuous").fit(X, y).predict(X).std() / 2


def test_auto_takes_the_columns_that_matter():
    X, y = study("continuous", "signature", n=150)
    y = y + SIGNATURE.score(X)
    assert set(ScoreRegressor("auto").fit(X, y).rule_.columns) == {"A", "B", "C"}


@pytest.mark.parametrize(
    ("outcome", "settings", "spoil", "message"),
    [
        ("survival", {}, lambda y: y.assign(time=y["time"] - 1), "cannot be negative"),
        ("survival", {}, lambda y: y.assign(event=np.arange(400) % 3), "Competing risks"),
        ("survival", {}, lambda y: y.assign(event=0), "no events"),
        ("survival", {}, lambda y: y.mask(y["time"] > 11), "is missing"),
        ("survival", {}, lambda y: y["time"], "columns 'time' and 'event'"),
        ("survival", {"horizons": [5, 60]}, None, "60 is beyond the follow-up, which ends at 11.9"),
        ("survival", {"horizons": 0.01}, None, "before the first event"),
        ("survival", {"kind": "scorecard", "clades": True}, None, "clades is for a signature"),
        ("ordinal", {"order": STAGES[:2]}, None, "'severe', but the order has only"),
        ("ordinal", {"order": [*STAGES, "fatal"]}, None, "'fatal', which no sample has"),
        ("multiclass", {}, lambda y: ["gout", *y[1:]], "only 1 sample of 'gout'"),
        ("multiclass", {}, lambda y: np.arange(400) % 21, "limit is 20"),
        ("continuous", {}, lambda y: ["tall", *y[1:]], "'tall', which is no finite number"),
        ("continuous", {}, lambda y: 0 * y, "constant"),
    ],
)
def test_bad_input(outcome, settings, spoil, message):
    X, y = study(outcome)
    with pytest.raises(InputError, match=message):
        model_for(outcome, **settings).fit(X, spoil(y) if spoil else y)


def test_a_confounder_that_is_the_outcome_is_refused():
    X, y = study("continuous")
    with pytest.raises(InputError, match="determined by 'copy'"):
        ScoreRegressor().fit(X, y, adjust=(2 * y).rename("copy"))
