import numpy as np
import pandas as pd
import pytest
from made_up import gut_counts, gut_percent
from oracles import hinge, planted
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

from tallyrule import DiscreteLinearClassifier, InputError, SignatureClassifier, TallyruleWarning
from tallyrule.rule.terms import Log, Presence, Raw, Standard


def points_of(model):
    return {term.column: term.points for term in model.rule_.terms}


@pytest.mark.parametrize("table", [gut_counts, gut_percent])
def test_finds_the_planted_species(table):
    model = SignatureClassifier(3, positive="case").fit(*table())
    assert points_of(model) == {"s0": 1, "s1": 1, "s2": -1}
    assert model.coef_[0, :4].tolist() == [-1, -1, 1, 0]  # toward classes_[1], "control"


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda rng: gut_percent()[0], Log),
        (lambda rng: rng.lognormal(6, 1, (120, 40)), Log),
        (lambda rng: rng.normal(0, 1, (120, 40)), Standard),
        (lambda rng: rng.normal(9, 1, (120, 200)), Standard),  # already logged
        (lambda rng: load_breast_cancer().data[:120], Standard),
        (lambda rng: rng.integers(0, 2, (120, 40)), Presence),
    ],
)
def test_the_automatic_scale(make, expected):
    model = SignatureClassifier().fit(make(np.random.default_rng(0)), np.arange(120) % 2)
    assert {type(term) for term in model.rule_.terms} == {expected}


@pytest.mark.parametrize(
    ("scale", "term"), [("log", Log), ("raw", Raw), ("presence", Presence), ("standard", Standard)]
)
def test_the_reported_fit_is_that_of_the_printed_rule(scale, term):
    X, y = gut_percent()
    model = SignatureClassifier(5, scale).fit(X, y)
    scores, signs = model.rule_.score(X), np.where(y == "control", 1, -1)
    assert isinstance(model.rule_.terms[0], term)
    assert model.rule_.training.auc == pytest.approx(roc_auc_score(signs, scores))
    risks = [hinge(scores + b, signs, model.margin_) for b in signs * model.margin_ - scores]
    assert model.risk_ == pytest.approx(min(risks))


@pytest.mark.parametrize("unit", [1e-10, 0.37, 1e6])
@pytest.mark.parametrize("style", ["normal", "binary", "patchy"])
def test_the_unit_does_not_change_the_terms(unit, style):
    X, y = planted(90, 40, style=style)
    plain, scaled = (
        DiscreteLinearClassifier().fit(X, y),
        DiscreteLinearClassifier().fit(X * unit, y),
    )
    assert (plain.coef_ == scaled.coef_).all()
    assert scaled.margin_ / unit == pytest.approx(plain.margin_)
    assert scaled.risk_ == pytest.approx(plain.risk_)


def test_percent_and_fractions_give_one_signature():
    X, y = gut_percent()
    percent, fraction = SignatureClassifier().fit(X, y), SignatureClassifier().fit(X / 100, y)
    assert (percent.rule_.unit, fraction.rule_.unit) == ("percent", "fraction")
    assert points_of(percent) == points_of(fraction)
    assert (percent.predict(X) == fraction.predict(X / 100)).all()


def test_counts_become_proportions_so_depth_does_not_matter():
    X, y = gut_counts()
    rule = SignatureClassifier().fit(X, y).rule_
    assert rule.score(X * 7) == pytest.approx(rule.score(X))
    assert rule.score(X.assign(age=50)) == pytest.approx(rule.score(X))
    own = X[list(rule.columns)]
    assert rule.score(own.assign(sample_total=X.sum(axis=1))) == pytest.approx(rule.score(X))
    with pytest.raises(InputError, match="whole abundance table"):
        rule.score(own)


@pytest.mark.parametrize("max_terms", [2, 5, 10])
def test_a_balanced_signature_is_a_log_ratio(max_terms):
    X, y = gut_counts()
    X = X + 20.5  # a ratio is exact far above the pseudocount, which these two columns set
    X.iloc[:, -2:] = 1e-6 * (1 + X.iloc[:, -2:])
    model = SignatureClassifier(max_terms, "log", balanced=True, unit=None).fit(X, y)
    assert model.coef_.sum() == 0
    assert 0 < np.count_nonzero(model.coef_) <= max_terms
    assert model.rule_.score(X[1:] * 50) == pytest.approx(model.rule_.score(X[1:]), abs=1e-4)


def test_a_rare_class_still_gets_a_signature():
    X, _ = planted(2000, 20)
    y = X[:, 0] - X[:, 1] + 2 * np.random.default_rng(1).normal(size=2000) > 4.5
    assert points_of(SignatureClassifier(2).fit(X, y)) == {"x0": 1, "x1": -1}


def test_the_callers_array_is_left_alone():
    X, y = planted(50, 6, style="patchy")
    for order in "CF":
        given = np.array(X, order=order)
        SignatureClassifier(scale="log").fit(given, y)
        assert (given == X).all()


def test_gaps_and_negative_values_are_named():
    X, y = gut_percent()
    model = SignatureClassifier(3).fit(X, y)
    for value, fault in ((np.nan, "NaN"), (-1, "negative")):
        X.loc["S5", "s1"] = value
        with pytest.raises(InputError, match=f"'s1'.*{fault}"):
            SignatureClassifier(scale="log").fit(X, y)
        with pytest.raises(InputError, match=f"'s1', sample 'S5'.*{fault}"):
            model.predict(X)


def test_too_few_samples_for_folds_is_said():
    with pytest.warns(TallyruleWarning, match="Too few samples"):
        SignatureClassifier().fit([[1.0], [2.0], [9.0]], [0, 0, 1])


def test_cirrhosis_carries_over_to_the_second_cohort(shared):
    train, test = (
        pd.read_csv(shared / f"data/cirrhosis_{part}.csv.gz", index_col=0)
        for part in ("train", "test")
    )
    rule = SignatureClassifier(positive="cirrhosis").fit(train.iloc[:, :-1], train.label).rule_
    assert roc_auc_score(test.label == "cirrhosis", rule.score(test)) >= 0.9


def test_a_noisy_rule_narrows_its_margin_to_find_quiet_markers():
    """Five loud columns all repeat one weak cause, and five quiet ones are independent."""
    found = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        sick, logs = rng.random(300) < 0.5, rng.standard_normal((300, 100))
        logs[:, :5] += 0.8 * sick[:, None]
        logs[:, 5:10] += 2.0 * (rng.random(300) < np.where(sick, 0.8, 0.2))[:, None]
        model = SignatureClassifier(5, "log", calibration="train").fit(np.exp(logs), sick)
        found.append(np.count_nonzero(model.coef_[0, :5]))
    assert np.mean(found) > 3
