import json

import numpy as np
import pandas as pd
import pytest
from evaluation_cases import confounded, measurements, read_counts
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tallyrule import DiscreteLinearClassifier, SignatureClassifier, evaluate
from tallyrule.errors import InputError
from tallyrule.evaluation.splits import shuffled_within

pytestmark = pytest.mark.filterwarnings("ignore::tallyrule.errors.TallyruleWarning")
QUICK = {"forest": False, "n_jobs": 1, "repeats": 1}


def model(size=2):
    return SignatureClassifier(max_terms=size, positive="sick")


@pytest.fixture(scope="module")
def result():
    X, y, facts = confounded()
    roles = {"cohorts": facts["study"], "adjust": facts[["drug"]], "permutations": 2}
    return evaluate(model(), X, y, **roles, **QUICK)


def test_each_cohort_is_scored_by_a_rule_from_the_others_and_from_each_other(result):
    X, y, facts = confounded()
    sick, study, drug = y == "sick", facts["study"], facts[["drug"]]
    new, rest, one = study == "A", study != "A", study == "B"
    rule = model().fit(X[rest], y[rest], cohorts=study[rest], adjust=drug[rest]).rule_
    scores, row = rule.score(X[new]), result.cohorts.loc["A"]
    assert row["auc"] == pytest.approx(roc_auc_score(sick[new], scores))
    assert row["sensitivity"] == pytest.approx((scores[sick[new]] >= rule.threshold).mean())
    assert row["confounders_auc"] == pytest.approx(roc_auc_score(sick[new], drug[new] == "yes"))
    single = model().fit(X[one], y[one], adjust=drug[one]).rule_.score(X[new])
    assert result.transfer.loc["B", "A"] == pytest.approx(roc_auc_score(sick[new], single))
    effect = result.term_effects.loc[("m0", "A"), "auc"]
    assert effect == pytest.approx(roc_auc_score(sick[new], X["m0"][new]))


def test_it_is_all_in_the_summary_the_json_and_the_tables(result):
    assert "leaving out each of 3 cohorts" in str(result) and "Trained on" in str(result)
    assert "confounders alone (drug)" in result.verdict and "threshold" in result.verdict
    assert json.loads(result.to_json())["transfer"]["B"]["A"] == result.transfer.loc["B", "A"]
    assert {"cohorts", "transfer", "adjustment", "heat_map"} <= result.tables().keys()


@pytest.mark.parametrize("effect", [0, 2])
def test_a_rule_adds_to_the_confounders_only_with_a_signal_of_its_own(effect):
    X, y, facts = confounded(effect=effect)
    figures = evaluate(model(), X, y, adjust=facts, **QUICK).adjustment
    alone, both, added = figures["estimate"]
    assert alone > 0.8 and added == pytest.approx(both - alone)
    assert (figures.loc["added", "low"] > 0) == bool(effect)


def test_shuffles_keep_each_cohorts_share_of_positives():
    cohorts, positive = np.repeat([0, 1], 50), np.arange(100) % 50 < np.repeat([10, 40], 50)
    labels = shuffled_within(cohorts, positive, None, 0)
    assert np.bincount(cohorts, labels).tolist() == [10, 40] and (labels != positive).any()


def test_labels_that_follow_only_the_study_have_it_named():
    X, y, facts = confounded(effect=0)
    found = evaluate(model(), X.drop(columns="m1"), y, screen=facts[["study"]], **QUICK)
    assert "may only be following study" in found.headline and "--cohort study" in found.verdict


def test_a_cohort_of_one_class_has_no_auc_and_patients_may_be_given():
    X, y, facts = confounded()
    study = facts["study"].mask((y == "sick") & (X["m5"] > 1), "D")
    found = evaluate(
        model(),
        X,
        y,
        cohorts=study,
        groups=np.arange(len(y)) // 6 * 3 + np.arange(len(y)) % 3,
        **QUICK,
    )
    assert found.cohorts["auc"].isna().tolist() == [False, False, False, True]
    assert found.transfer.loc["D"].isna().all() and "only one class" in " ".join(found.notes)
    assert "nan" not in str(found)


def test_refuses_what_cannot_be_left_out():
    X, y, facts = confounded()
    with pytest.raises(InputError, match="at least two cohorts"):
        evaluate(model(), X, y, cohorts=["one"] * len(y))
    with pytest.raises(InputError, match="takes neither cohorts nor adjust"):
        evaluate(DiscreteLinearClassifier(), X, y, adjust=facts)


def test_a_pipelines_selection_is_refitted_in_the_folds():
    X, y = measurements(n=60, p=1000, shift=0)
    leaked = X.loc[:, SelectKBest(k=5).fit(X, y).get_support()]
    honest = evaluate(make_pipeline(SelectKBest(k=5), model(5)), X, y, **QUICK)
    assert honest.auc < 0.65 < 0.8 < evaluate(model(5), leaked, y, **QUICK).auc
    assert set(honest.rule.columns) <= set(leaked) and "pipeline transforms" in honest.verdict


def test_a_pipeline_transforms_the_external_cohort_too():
    (X, y), (new, truth) = measurements(), measurements(seed=1)
    pipeline = make_pipeline(StandardScaler(), model())
    found = evaluate(pipeline, X + 50, y, test=(new + 50, truth), **QUICK)
    assert found.external.accuracy == pytest.approx(pipeline.fit(X + 50, y).score(new + 50, truth))


def test_abundances_by_class_and_bins_that_hold_every_sample():
    X, y = read_counts(n=700, p=40)
    found = evaluate(model(1), X, y, folds=2, **QUICK)
    shares = (X["t0"] / X.sum(axis=1))[y == "sick"]
    assert found.term_abundances.loc[("t0", "sick"), "median"] == pytest.approx(shares.median())
    sizes = pd.Series(found.heat_map.index.get_level_values("samples"))
    assert sizes.sum() == 700 and sizes.min() > 1
