import pytest
from evaluation_cases import measurements, patients
from programs import browser, page  # noqa: F401

from tallyrule import PointScoreClassifier, SignatureClassifier, evaluate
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
    assert " ".join(figures) == "roc scores calibration sizes permutations stability baselines"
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
    for part in ("h1", "#card", "#performance table >> nth=1", "#settings"):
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
