import subprocess
import sys

import numpy as np
import pytest
from evaluation_cases import measurements, patients
from programs import offline_tab, page  # noqa: F401
from report_cases import CLASSES, RIVAL, TYPED, calibrated

from tallyrule import (
    InputError,
    PointScoreClassifier,
    Rule,
    SignatureClassifier,
    evaluate,
    validate,
)
from tallyrule.report import write_report

HOSTILE = "</script><b>$x^$ \"é'中\x01<img src=x onerror=alert(1)>" + "_very_long" * 12
QUICK = {"folds": 2, "repeats": 1, "forest": False, "n_jobs": 1}


@pytest.fixture
def opened(page, tmp_path):  # noqa: F811
    def open_report(result):
        write_report(result, tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page

    return open_report


def test_the_page_has_every_part_and_its_calculator_agrees_with_the_rule(opened):
    X, y = patients()
    new = [part.rename(index=str.lower) for part in patients(n=40, seed=1)]
    result = evaluate(PointScoreClassifier(3), X, y, test=new, permutations=2, **QUICK)
    tab = opened(result)
    figures = tab.eval_on_selector_all("figure", "all => all.map(figure => figure.id)")
    assert " ".join(figures) == (
        "roc scores calibration decision_curve permutations heat_map stability baselines sizes"
    )
    assert "The external cohort" in tab.inner_text("#participants")
    assert "matched to the card's by risk" in " ".join(tab.text_content("#performance").split())
    assert f"{result.auc:.2f}" in tab.inner_text("#verdict .tiles")
    assert f"{result.test.loc['auc', 'estimate']:.3f}" in tab.inner_text("#performance")
    assert "PointScoreClassifier(max_terms=3)" in tab.inner_text("#settings")
    for _, sample in X.dropna().head(5).iterrows():
        for column in result.rule.columns:
            field = tab.locator("label.field", has_text=column).locator("input, select")
            (field.select_option if column == "cough" else field.fill)(str(sample[column]))
        shown = {
            name: tab.get_attribute(f"output[name={name}]", "data-value")
            for name in ("score", "probability", "prediction")
        }
        assert float(shown["score"]) == result.rule.score(sample)[0]
        assert float(shown["probability"]) == pytest.approx(result.rule.probability(sample)[0])
        assert shown["prediction"] == result.rule.predict(sample)[0]


def test_users_text_stays_text_and_never_widens_the_page(opened):
    X, y = measurements()
    model = SignatureClassifier(2, calibration="train", require=[f"m0{HOSTILE}"])
    groups = [f"{HOSTILE}{row // 40}" for row in range(80)]
    options = QUICK | {"groups": groups, "leave_one_group_out": True}
    tab = opened(evaluate(model, X.add_suffix(HOSTILE), y + HOSTILE, **options))
    assert tab.locator("img:not([src^='data:'])").count() == 0
    for part in ("h1", "#card", "#by-subgroup table >> nth=0", "#settings"):
        assert "</script><b>$x^$" in tab.inner_text(part)
    for width, media in ((1200, "screen"), (400, "screen"), (680, "print")):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media=media)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.filterwarnings("ignore:Found nothing")
def test_a_rule_with_no_terms_gets_a_warning_and_no_calculator(opened):
    X, y = measurements(p=2, shift=9)
    model = SignatureClassifier(2, positive="sick", signs={"m0": -1, "m1": 1})
    tab = opened(evaluate(model, X, y, **QUICK))
    assert tab.inner_text("#verdict.chance h2").startswith("No better than chance")
    assert "Found nothing" in tab.inner_text("#notes")
    assert tab.locator("#calculator").count() == 0


def cells(tab, place):
    """The rows of the first table in `place`, whether it is folded or not."""
    script = "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))"
    rows = tab.locator(f"{place} table").first.evaluate(script)
    return [[cell.replace("\xa0", " ") for cell in row] for row in rows]


@pytest.mark.filterwarnings("ignore:Left out 3")
def test_a_validation_has_its_parts_and_prints_its_folded_tables(opened):
    X, y = patients(n=200)
    y.iloc[:3] = None
    by = {"ward": ["east"] * 190 + ["west"] * 10}
    result = validate(calibrated(), X, y, by=by, compare={"old": RIVAL}, groups=np.arange(200) // 2)
    tab = opened(result)
    assert " ".join(tab.eval_on_selector_all("figure", "all => all.map(figure => figure.id)")) == (
        "roc scores calibration decision_curve subgroups calibration_by_subgroup"
    )
    assert tab.locator("#fit").bounding_box()["y"] < tab.locator("#verdict").bounding_box()["y"]
    assert "Left out: 3 samples" in tab.inner_text("#participants")
    counts = ["197", str((y == "sick").sum()), str((y == "well").sum())]
    assert cells(tab, "#participants")[1][2:] == counts
    assert f"slope {result.calibration_slope:.2f}" in tab.inner_text("#calibration")
    assert f"{result.paired.estimate:.1%}" in tab.inner_text("#paired")
    lead = result.auc - validate(RIVAL, X, y).auc
    assert cells(tab, "#comparisons")[1][-1].startswith(f"{lead:+.3f}")
    assert [row[0] for row in cells(tab, "#by-subgroup")[1:]] == ["ward = east", "ward = west *"]
    assert not any(sample in tab.text_content("main") for sample in X.index[3:])
    shown = "all => all.map(table => table.checkVisibility())"
    assert not all(tab.eval_on_selector_all("details table", shown))
    tab.emulate_media(media="print")
    assert all(tab.eval_on_selector_all("details table", shown))


def test_a_cohort_that_fits_takes_one_line(opened):
    X, y = patients()
    tab = opened(validate(TYPED, X, y))
    assert tab.inner_text("#fit > p").startswith("Every column of the rule is there")
    assert ["Brier score", "n/a (no probabilities)"] in cells(tab, "#performance")
    assert "no calibration curve" in tab.inner_text("#performance")


@pytest.mark.filterwarnings("ignore:Column 'age' is missing")
def test_a_cohort_with_gaps_gets_their_count(opened):
    X, y = patients()
    X.iloc[:4, 0] = np.nan
    assert cells(opened(validate(TYPED, X, y)), "#fit")[1] == ["age", "", "4", "", ""]


@pytest.mark.parametrize("label", ["sick", "well"])
def test_a_cohort_of_one_class_gets_reasons_and_no_made_up_number(opened, label):
    X, y = patients()
    tab = opened(validate(calibrated(), X[y == label], y[y == label], by="cough", compare=[RIVAL]))
    assert tab.inner_text("#verdict .tiles").count("one class only") == 2
    assert "no ROC curve" in tab.inner_text("#performance")
    assert "nan" not in tab.text_content("#performance") + tab.text_content("#by-subgroup")


def test_a_hundred_subgroups_come_in_plots_that_fit_a_page(opened):
    X, y = patients(n=300)
    tab = opened(validate(calibrated(), X, y, by=[f"{HOSTILE}{row // 3}" for row in range(300)]))
    assert tab.locator("#by-subgroup figure").count() == 3
    rows = cells(tab, "#by-subgroup")[1:]
    assert len(rows) == 100
    assert "n/a (one class only)" in [row[2] for row in rows]
    assert tab.locator("img:not([src^='data:'])").count() == 0


def test_a_continuous_score_is_not_listed_sample_by_sample(opened):
    rule = Rule.from_text(CLASSES + "threshold: 0\n+1 m0\n-1 m1")
    rows = cells(opened(validate(rule, *measurements())), "#performance details")[1:]
    assert [row[1].split(" of ")[1] for row in rows] == ["8"] * 10


def test_only_a_result_has_a_report(tmp_path):
    with pytest.raises(InputError, match="what evaluate or validate returns; got Rule"):
        write_report(TYPED, tmp_path / "report.html")


def test_a_validations_tables_load_neither_a_solver_nor_matplotlib(tmp_path):
    script = f"""
import sys, pandas as pd
from tallyrule import Rule, report, validate
rule = Rule.from_text({CLASSES + "threshold: 1" + chr(10) + "+1 age > 60"!r})
result = validate(rule, pd.DataFrame({{"age": [50, 70, 55, 80]}}), ["well", "sick"] * 2, by="age")
report.write_tables(result, "tables")
assert not {{"matplotlib", "sklearn", "numba", "highspy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
