"""The report and its plots for survival, ordered classes, several classes and numbers."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from matplotlib.figure import Figure
from outcome_rules import drawn, rule_for, samples
from scipy import stats
from sklearn.metrics import confusion_matrix, roc_auc_score

from tallyrule import InputError, Rule, ScoreRegressor, SurvivalScore, evaluate, report, validate
from tallyrule.report.figures import drawings_of
from tallyrule.rule.outcome import RiskGroup

X = samples(300)
HOSTILE = r"_<b>$\nosuch{$"


@cache
def case(outcome):
    rule = rule_for(outcome)
    y = drawn(rule, X)
    return validate(rule, X, y, by="sex"), rule, y


def plotted(plot, result, **options):
    ax = Figure().subplots()
    assert plot(result, ax, **options) is ax
    return ax


def areas(ax):
    return [np.trapezoid(*line.get_data()[::-1]) for line in ax.lines[1:]]


def kaplan_meier(y, times):
    follow_up = stats.CensoredData.right_censored(y["time"], y["event"] == 0)
    return stats.ecdf(follow_up).sf.evaluate(times)


def test_each_groups_curve_is_kaplan_and_meiers_over_its_numbers_at_risk():
    result, rule, y = case("survival")
    ax, groups = plotted(report.plot_survival, result), rule.predict(X)
    texts = [text.get_text() for text in ax.texts]
    for k, name in enumerate(["low", "middle", "high"]):
        own, (curve, diamonds) = y[groups == name], ax.lines[2 * k : 2 * k + 2]
        assert curve.get_ydata() == pytest.approx(kaplan_meier(own, curve.get_xdata()))
        assert diamonds.get_ydata() == pytest.approx(
            1 - rule.probability(X[groups == name]).mean(0)
        )
        counts = [str((own["time"] >= time).sum()) for time in ax.get_xticks()]
        assert texts[texts.index(name) + 1 :][: len(counts)] == counts


def test_risks_that_are_too_low_lie_above_the_diagonal_and_are_called_so(tmp_path):
    _, rule, y = case("survival")
    y = y.assign(time=y["time"] / 2)
    ax = plotted(report.plot_calibration, validate(rule, X, y), horizon=2)
    report.write_report(validate(rule, X, y, horizons=2), tmp_path / "report.html")
    assert "<strong>Risks too low" in (tmp_path / "report.html").read_text()
    assert ax.get_ylabel() == "Observed risk by 2 years"
    assert np.mean(ax.lines[1].get_ydata() - ax.lines[1].get_xdata()) > 0.1
    seen = [1 - kaplan_meier(y[rule.predict(X) == g], 2) for g in ("low", "middle", "high")]
    assert [dot.get_ydata()[0] for dot in ax.lines[2:]] == pytest.approx(seen)


def test_curves_at_a_horizon_allow_for_censoring():
    result, _, y = case("survival")
    aucs = result.by_horizon["auc"].tolist()
    assert areas(plotted(report.plot_roc, result)) == pytest.approx(aucs, abs=0.002)
    for horizon in (2, 5):
        treat_all = plotted(report.plot_decision_curve, result, horizon=horizon).lines[1]
        spared = kaplan_meier(y, horizon)
        assert np.interp(0.2, *treat_all.get_data()) == pytest.approx(1 - 1.25 * spared)


def test_each_class_has_its_roc_curve_and_its_row_of_the_matrix():
    result, rule, y = case("multiclass")
    risks = rule.probability(X).round(11).T
    aucs = [roc_auc_score(y == c, p) for c, p in zip(rule.outcome.classes, risks, strict=True)]
    assert areas(plotted(report.plot_roc, result)) == pytest.approx(aucs, abs=0.002)
    cells = [int(text.get_text()) for text in plotted(report.plot_confusion, result).texts]
    assert cells == confusion_matrix(y, rule.predict(X)).ravel().tolist()
    curve = plotted(report.plot_calibration, result, classes="copd").lines[1]
    assert curve.get_xdata()[[0, -1]] == pytest.approx([risks[1].min(), risks[1].max()], abs=0.1)


def test_grades_have_their_totals_and_a_roc_curve_at_each_cut():
    result, rule, y = case("ordinal")
    totals, ax = rule.score(X), plotted(report.plot_scores, result)
    assert list(ax.lines[0].get_xdata()) == [
        np.median(totals[y == c]) for c in rule.outcome.classes
    ]
    assert [cut.get_xdata()[0] for cut in ax.lines[1:]] == [2.5, 5.5]
    aucs = [roc_auc_score(above, totals) for above in (y != "mild", y == "severe")]
    assert areas(plotted(report.plot_roc, result)) == pytest.approx(aucs, abs=0.002)


def test_a_number_is_plotted_against_its_prediction_but_not_without_end():
    result, rule, y = case("continuous")
    dots = plotted(report.plot_calibration, result).lines[0]
    assert dots.get_xydata() == pytest.approx(np.column_stack([rule.predict(X), y]))
    many = validate(rule, large := samples(5000), drawn(rule, large))
    assert len(plotted(report.plot_calibration, many).lines[0].get_xdata()) == 1000


@pytest.mark.parametrize(
    ("outcome", "plot", "options", "message"),
    [
        ("survival", "scores", {}, "plot_scores does not apply to survival. These do: plot_surv"),
        ("survival", "roc", {"horizon": 3}, "horizon 3, only at 2, 5"),
        ("survival", "subgroups", {"metric": "ppv"}, "concordance"),
        ("ordinal", "survival", {}, "plot_survival does not apply to ordered classes"),
        ("ordinal", "roc", {"horizon": 2}, "horizon= does not apply to ordered classes"),
        ("multiclass", "decision_curve", {}, "does not apply to several classes"),
        ("multiclass", "calibration", {"classes": ["flu"]}, "among 'asthma'"),
        ("continuous", "confusion", {}, "plot_confusion does not apply to a number"),
    ],
)
def test_what_does_not_apply_is_refused_by_name(outcome, plot, options, message):
    with pytest.raises(InputError, match=message):
        getattr(report, f"plot_{plot}")(case(outcome)[0], Figure().subplots(), **options)


FIGURES = {
    "survival": "survival calibration decision_curve calibration_at_2 decision_curve_at_2 roc",
    "ordinal": "scores confusion roc calibration",
    "multiclass": "confusion roc calibration",
    "continuous": "calibration",
}
NAMES = {
    "survival": {"event": HOSTILE, "time_unit": HOSTILE, "groups": (RiskGroup(HOSTILE, 0),)},
    "ordinal": {"classes": (HOSTILE, "b", "c")},
    "multiclass": {"classes": (HOSTILE * 9, "b", "c")},
    "continuous": {"name": HOSTILE, "unit": HOSTILE},
}


@pytest.mark.parametrize("outcome", FIGURES)
def test_the_page_has_the_outcomes_figures_and_names_stay_text(outcome, tmp_path):
    plain = rule_for(outcome)
    rule = Rule(plain.kind, plain.inputs, plain.terms, replace(plain.outcome, **NAMES[outcome]))
    result = validate(rule, X, drawn(rule, X))
    report.write_report(result, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    figures = re.findall('<figure id="(.*?)"', page)
    assert figures == FIGURES[outcome].split()
    assert set(figures) == set(drawings_of(result))
    assert f"<b>{result.overall.lead.estimate:.2f}</b>" in page
    assert "<b>$" not in page
    assert 'id="calculator"' in page
    assert len(report.write_tables(result, tmp_path)) == len(result.tables())


def test_subgroups_show_the_leading_measure_and_only_small_ones_are_marked(tmp_path):
    result = case("continuous")[0]
    marks = plotted(report.plot_subgroups, result).lines[:3]
    assert [m.get_xdata()[0] for m in marks] == [result.spearman, *result.subgroups["spearman"]]
    report.write_report(result, tmp_path / "report.html")
    assert "A hollow mark" not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("outcome", "unset", "figures"),
    [
        ("survival", {"baseline": ()}, {"survival", "roc"}),
        ("survival", {"baseline": (), "horizons": (), "groups": ()}, {"survival"}),
        ("multiclass", {}, {"roc", "confusion"}),
    ],
)
def test_a_rule_without_probabilities_has_no_calibration(outcome, unset, figures):
    _, rule, y = case(outcome)
    rule = Rule(rule.kind, rule.inputs, rule.terms, replace(rule.outcome, slope=None, **unset))
    result = validate(rule, X, y)
    assert set(drawings_of(result)) == figures
    with pytest.raises(InputError, match=r"no probabilities|needs a horizon"):
        report.plot_calibration(result)


@pytest.mark.parametrize(
    ("outcome", "model"), [("continuous", ScoreRegressor), ("survival", SurvivalScore)]
)
def test_an_evaluation_is_drawn_in_its_leading_measure(outcome, model, tmp_path):
    y, columns = case(outcome)[2], X[["age", "smoker"]]
    options = {"cohorts": X["sex"], "permutations": 1, "forest": False, "n_jobs": 1}
    test = columns[200:], y[200:]
    result = evaluate(model(1, calibration="train"), columns, y, test=test, **options)
    lead = result.overall.suite.leading
    guide, *points = plotted(report.plot_baselines, result).lines
    assert guide.get_xdata()[0] == {"concordance": 0.5, "spearman": 0}[lead]
    assert [point.get_xdata()[0] for point in points] == result.baselines[lead].tolist()
    assert list(plotted(report.plot_sizes, result).lines[1].get_ydata()) == list(result.sizes[lead])
    assert sum(bar.get_height() for bar in plotted(report.plot_permutations, result).patches) == 1
    cells = [float(text.get_text()) for text in plotted(report.plot_transfer, result).texts]
    assert cells[-2:] == pytest.approx(result.cohorts[lead].tolist(), abs=0.005)
    assert {"calibration", "test_calibration", "stability"} <= set(drawings_of(result))
    with pytest.raises(InputError, match="plot_heat_map compares two classes"):
        report.plot_heat_map(result)
    if outcome == "continuous":  # which has the fewest figures to draw
        report.write_report(result, tmp_path / "report.html")
        assert '<figure id="test_calibration"' in (tmp_path / "report.html").read_text()
