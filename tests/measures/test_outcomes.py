"""The measures of the other outcomes, against other libraries and against the jackknife."""

import numpy as np
import pytest
from outcome_rules import OUTCOMES, SIGNATURE, drawn, rule_for, samples
from scipy import stats
from sklearn import metrics
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight
from statsmodels.miscmodels.ordinal_model import OrderedModel

from tallyrule.measures.estimates import Reason
from tallyrule.measures.outcomes import survival, survival_tables
from tallyrule.measures.summary import measures, suite_of
from tallyrule.validation.cohort import Cohort


def predictions(outcome, n=300, **like):
    rule, X = rule_for(outcome, **like), samples(n)
    return Cohort.of(rule, X, drawn(rule, X, seed=1)).predictions


def test_survival_agrees_with_statsmodels():
    answers = predictions("survival")
    (time, event), ours = answers.truth.columns, measures(answers)
    cox = PHReg(time, 0.3 * answers.score[:, None], event, ties="breslow").fit()
    slope = ours.loc["calibration_slope"].iloc[:3].astype(float)
    np.testing.assert_allclose(slope, [*cox.params, *cox.conf_int()[0]], rtol=1e-4)
    curve = SurvfuncRight(time, event)
    last = np.flatnonzero(curve.surv_times <= 5)[-1]
    risk, risks = 1 - curve.surv_prob[last], answers.probability[:, -1]
    assert ours.estimate["observed_over_expected"] == pytest.approx(risk / risks.mean())
    shifted = 1 - (1 - risks) ** np.exp(ours.estimate["calibration_intercept"])
    assert shifted.mean() == pytest.approx(risk)
    # The influences allow for censoring, so they give Greenwood's variance.
    error = np.linalg.norm(survival.observed(answers).influence)
    assert error == pytest.approx(curve.surv_prob_se[last])
    treat_all = survival_tables.decision_curves(answers).loc[(5, 0.2), "treat_all"]
    assert treat_all == pytest.approx(risk - (1 - risk) / 4)


def test_survival_agrees_with_scikit_survival():
    theirs = pytest.importorskip("sksurv.metrics")
    answers = predictions("survival")
    time, event = answers.truth.columns
    harrell = theirs.concordance_index_censored(event > 0, time, answers.score)[0]
    assert measures(answers).estimate["concordance"] == pytest.approx(harrell)
    # Its weights take censoring to come before a tied event, unless it is put just after.
    y = np.rec.fromarrays([event > 0, time + 0.01 * (1 - event)])
    for horizon, risks in zip(answers.horizons, answers.probability.T, strict=True):
        ours = measures(answers.at([horizon])).estimate
        auc = theirs.cumulative_dynamic_auc(y, y, answers.score, horizon)[0]
        assert ours["auc"] == pytest.approx(auc[0])
        assert ours["brier"] == pytest.approx(theirs.brier_score(y, y, 1 - risks, horizon)[1][0])


def test_net_benefit_without_censoring_is_a_count():
    answers = predictions("survival")
    answers = answers.take((answers.truth.event > 0) | (answers.truth.time > 5))
    treated, happened = answers.probability[:, 1] >= 0.3, answers.truth.time <= 5
    expected = np.mean(treated * np.where(happened, 1, -3 / 7))
    curves = survival_tables.decision_curves(answers)
    assert curves.loc[(5, 0.3), "net_benefit"] == pytest.approx(expected)


def test_ordered_classes_agree_with_other_libraries():
    answers = predictions("ordinal")
    grade, ours = answers.truth.codes, measures(answers).estimate
    assert ours["concordance"] == pytest.approx(
        (1 + stats.somersd(grade, answers.score).statistic) / 2
    )
    kappa = metrics.cohen_kappa_score(grade, answers.called, weights="quadratic")
    assert ours["weighted_kappa"] == pytest.approx(kappa)
    model = OrderedModel(grade, 0.6 * answers.score, distr="logit").fit(method="newton", disp=False)
    slope = measures(answers).loc["calibration_slope"].iloc[:3].astype(float)
    np.testing.assert_allclose(slope, [model.params[0], *model.conf_int()[0]], rtol=1e-3)


def test_several_classes_agree_with_scikit_learn():
    answers = predictions("multiclass")
    label, risks, ours = answers.truth.codes, answers.probability, measures(answers).estimate
    expected = {
        "auc": metrics.roc_auc_score(label, risks.round(12), multi_class="ovr"),
        "accuracy": metrics.accuracy_score(label, answers.called),
        "balanced_accuracy": metrics.balanced_accuracy_score(label, answers.called),
        "brier": metrics.brier_score_loss(label, risks),
        "log_loss": metrics.log_loss(label, risks),
    }
    assert dict(ours[list(expected)]) == pytest.approx(expected)


def test_probabilities_that_are_too_extreme_have_a_slope_below_one():
    answers = predictions("multiclass")
    extreme = answers.rescored(2 * np.log(answers.probability))
    slopes = [measures(each).estimate["calibration_slope"] for each in (answers, extreme)]
    assert slopes[0] == pytest.approx(2 * slopes[1], rel=1e-4)
    assert 0.5 < slopes[0] < 1.5


def test_a_number_agrees_with_other_libraries():
    answers = predictions("continuous")
    seen, said = answers.truth.values, answers.called
    expected = {
        "spearman": stats.spearmanr(seen, said).statistic,
        "rmse": metrics.root_mean_squared_error(seen, said),
        "mae": metrics.mean_absolute_error(seen, said),
        "r2": metrics.r2_score(seen, said),
        "calibration_slope": stats.linregress(said, seen).slope,
        "calibration_intercept": np.mean(seen - said),
    }
    assert dict(measures(answers).estimate) == pytest.approx(expected)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_samples_influence_is_what_leaving_it_out_changes(outcome):
    answers = predictions(outcome, like=SIGNATURE)
    rows = np.arange(0, len(answers), 15)
    for name, measure in suite_of(answers).measures.items():
        if name.startswith("calibration") and outcome != "continuous":
            continue  # these serve only to compare groups, and are approximate
        whole = measure(answers)
        changes = [whole.value - measure(answers.take(np.arange(300) != i)).value for i in rows]
        error = np.linalg.norm(whole.influence[rows] - changes)
        assert error < 0.06 * np.linalg.norm(changes), name


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_no_samples_give_no_measures(outcome):
    nobody = predictions(outcome, 30).take(np.zeros(30, bool))
    assert set(measures(nobody).reason) == {Reason.NO_SAMPLES}
