from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from outcome_rules import OUTCOMES, drawn, rule_for, samples
from statsmodels.miscmodels.ordinal_model import OrderedModel

from tallyrule import InputError, TallyruleWarning, recalibrate, validate
from tallyrule.rule.outcome import Survival

X = samples(1500)


def test_survival_gets_the_cohorts_slope_and_baseline():
    rule = rule_for("survival")
    y = drawn(replace(rule, slope=0.2, baseline=(0.7, 0.4)), X)
    new = recalibrate(rule, X, y, horizons=[1, 5], cohort_name="south")
    model = sm.PHReg(y["time"], rule.score(X)[:, None] - new.outcome.centre, y["event"])
    (slope,) = model.fit().params
    times, _, survival = model.baseline_cumulative_hazard(np.array([slope]))[0]
    assert new.outcome.slope == pytest.approx(slope, rel=1e-3)
    assert new.outcome.baseline == pytest.approx(survival[times.searchsorted([1.05, 5.05])], 1e-3)
    assert (new.terms, new.outcome.groups) == (rule.terms, rule.outcome.groups)
    assert validate(rule, X, y).observed_over_expected > 1.5
    with pytest.warns(TallyruleWarning, match="may be the samples"):
        assert validate(new, X, y).observed_over_expected == pytest.approx(1, abs=0.03)
    assert "Recalibrated on 1,500 samples" in str(new) and "south" in str(new)


def test_a_score_with_only_points_gets_risks():
    rule = rule_for("survival")
    bare, y = replace(rule, outcome=Survival()), drawn(rule, X)
    assert recalibrate(bare, X, y).outcome.horizons == (1, 2, 5)
    with pytest.raises(InputError, match="no slope to keep"):
        recalibrate(bare, X, y, intercept_only=True)


def test_grades_get_the_proportional_odds_model_and_keep_their_cuts():
    rule = rule_for("ordinal")
    y = drawn(replace(rule, midpoints=(1, 7)), X)
    model = OrderedModel(y.map(rule.outcome.classes.index), rule.score(X)[:, None], distr="logit")
    theirs, new = model.fit(method="newton", disp=False).predict(), recalibrate(rule, X, y)
    assert new.probability(X) == pytest.approx(theirs, abs=2e-3)
    assert new.outcome.cuts == rule.outcome.cuts


def test_several_classes_get_new_starts():
    rule = rule_for("multiclass")
    new = recalibrate(rule, X, drawn(replace(rule, starts=(4, 0, 1)), X), intercept_only=True)
    assert (new.outcome.starts, new.outcome.slope) == ((4, 0, 1), 0.5)


def test_a_number_gets_the_least_squares_line():
    rule = rule_for("continuous")
    y = 3 * drawn(rule, X) - 2
    line = recalibrate(rule, X, y).outcome
    assert (line.slope, line.intercept) == pytest.approx(np.polyfit(rule.score(X), y, 1), abs=0.01)
    with pytest.raises(InputError, match="wrong way"):
        recalibrate(rule, X, -y)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_threshold_is_refused(outcome):
    rule = rule_for(outcome)
    with pytest.raises(InputError, match=f"does not apply to {rule.outcome.noun}"):
        recalibrate(rule, X, drawn(rule, X), threshold=2)
