"""`evaluate` for survival, ordered classes, several classes and numbers."""

import json

import numpy as np
import pandas as pd
import pytest
from outcome_rules import OUTCOMES, drawn, rule_for, samples
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.linear_model import Lasso
from statsmodels.duration.hazard_regression import PHReg

import tallyrule
from tallyrule import InputError, evaluate, validate
from tallyrule.evaluation.regression import _lasso_at, ridge
from tallyrule.evaluation.splits import shuffled
from tallyrule.solver.likelihoods import Cox, Quadratic
from tallyrule.truth import Values

pytestmark = pytest.mark.filterwarnings("ignore::tallyrule.TallyruleWarning")

X = samples(300)[["age", "smoker", "site"]]
SITE = pd.Series(np.arange(len(X)) % 2, name="hospital")
MODELS = {
    "survival": tallyrule.SurvivalScore(2, [2, 5]),
    "ordinal": tallyrule.OrdinalScoreClassifier(2, ["mild", "moderate", "severe"]),
    "multiclass": tallyrule.MulticlassScoreClassifier(2),
    "continuous": tallyrule.ScoreRegressor(2),
}
QUICK = {"folds": 2, "repeats": 1, "forest": False, "n_jobs": 1}
each_outcome = pytest.mark.parametrize("outcome", OUTCOMES)


@each_outcome
def test_each_cohorts_figures_are_those_of_a_rule_from_the_other(outcome):
    rule, model = rule_for(outcome), MODELS[outcome]
    y, first = drawn(rule, X), SITE == 0
    result = evaluate(model, X, y, cohorts=SITE, compare={"true": rule}, permutations=1, n_jobs=1)
    lead, other = result.metrics.index[0], clone(model)
    by_hand = validate(other.fit(X[~first], y[~first]).rule_, X[first], y[first]).metrics.estimate
    assert result.cohorts.loc["0", lead] == pytest.approx(by_hand[lead], abs=0.01)
    assert result.transfer.loc["1", "0"] == pytest.approx(by_hand[lead], abs=0.01)
    assert result.metrics.estimate[lead] == pytest.approx(result.cohorts[lead].mean())
    _, lasso, *_, null = result.baselines[lead]
    assert null == result.overall.suite.chance < result.shuffled_aucs[0] + 0.15 < lasso + 0.1
    assert lasso == pytest.approx(result.metrics.estimate[lead], abs=0.08)
    assert ("forest" in result.baselines.index) == (outcome != "survival")
    assert json.loads(result.to_json())["intervals"][lead][0] > null
    assert "did not clearly differ from true" in str(result).replace("\n ", "")
    assert {"sizes", "stability", "calibration_curve"} <= result.tables().keys()


@each_outcome
def test_a_rule_adds_nothing_to_the_confounder_that_it_follows(outcome):
    rule = rule_for(outcome)
    y, totals = drawn(rule, X), pd.DataFrame(rule.score(X)).add_prefix("total")
    noise = pd.Series(np.random.default_rng(5).normal(size=len(X)), name="noise")
    explained = evaluate(MODELS[outcome], X, y, adjust=totals, **QUICK).adjustment
    screen = totals.assign(noise=noise)
    result = evaluate(MODELS[outcome], X, y, adjust=noise, screen=screen, **QUICK)
    added, alone = (table.estimate for table in (result.adjustment, explained))
    assert alone["confounders"] == pytest.approx(added["confounders_and_rule"], abs=0.08)
    assert abs(alone["added"]) < 0.03 < 0.1 < added["added"]
    assert len(result.suspects) and "noise" not in result.suspects.index


def test_held_out_numbers_are_measured_fold_by_fold():
    y, groups = drawn(rule_for("continuous"), X), np.arange(len(X)) // 3
    result = evaluate(MODELS["continuous"], X, y, groups=groups, test=(X, y), **QUICK)
    rows = result.predictions
    assert (rows.groupby(rows["sample"] // 3).fold.nunique() == 1).all()
    np.testing.assert_array_equal(rows.observed, y[rows["sample"]])
    by_fold = [
        stats.spearmanr(part.observed, part.prediction)[0] for _, part in rows.groupby("fold")
    ]
    assert result.spearman == pytest.approx(np.mean(by_fold))
    assert result.external.rmse == pytest.approx(result.rule.figures.measures["rmse"])


def test_a_fold_gives_no_risk_past_its_own_follow_up():
    y = drawn(rule_for("survival"), X)
    short = (SITE == 1) & (y.time > 4)
    y.loc[short, ["time", "event"]] = 4, 0
    result = evaluate(MODELS["survival"], X, y, cohorts=SITE, n_jobs=1)
    assert list(result.by_horizon.brier.isna()) == [False, True]
    assert result.auc == pytest.approx(result.folds.auc[0])  # the other stops short of 5
    assert result.by_horizon.auc[2] > 0.5
    assert result.better_than_chance and "give no risk by time 5" in result.verdict


def test_what_cannot_be_cross_validated_is_refused():
    y = drawn(rule_for("survival"), X)
    with pytest.raises(InputError, match="does not apply to survival"):
        evaluate(MODELS["survival"], X, y, prevalence=0.1)
    with pytest.raises(InputError, match="the event occurs in only 1 group"):
        evaluate(MODELS["survival"], X, y, groups=np.where(y.event, -1, X.index))
    y = drawn(rule_for("multiclass"), X)
    with pytest.raises(InputError, match="'copd' occurs in one cohort only"):
        evaluate(MODELS["multiclass"], X, y.mask((y == "copd") & SITE, "asthma"), cohorts=SITE)


def test_patients_trade_their_series_of_values_whole():
    groups = np.arange(40) % 10
    values = shuffled(Values(100.0 * groups + np.arange(40)), groups, seed=0).values
    owners = pd.Series(values // 100).groupby(groups).unique().explode()
    assert sorted(owners) == list(range(10)) != list(owners)
    assert len(set(values)) == 40


def test_the_penalised_fits_are_those_of_other_libraries():
    rng, ones = np.random.default_rng(0), np.ones(80)
    design = rng.normal(size=(80, 120)) * (rng.random((80, 120)) < 0.5)
    values = design[:, :3].sum(axis=1) + rng.normal(size=80)
    ours = _lasso_at(
        Quadratic(ones, values - values.mean(), ones), sparse.csr_array(design), 8, np.zeros(120)
    )
    np.testing.assert_allclose(ours, Lasso(8 / 80, tol=1e-8).fit(design, values).coef_, atol=0.01)
    time, event = np.ceil(5 * rng.exponential(np.exp(-values / 2))), rng.random(80) < 0.7
    ours = ridge(Cox(ones, time, event), design[:, :4], 0, 0 * ones)
    np.testing.assert_allclose(ours, PHReg(time, design[:, :4], event).fit().params, atol=0.002)
