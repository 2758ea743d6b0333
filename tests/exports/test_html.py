import re
from dataclasses import replace

import pytest
from explained_cases import BEDSIDE, EXPLAINED, SCORECARD, explanation_of
from export_cases import (
    AT_THRESHOLD,
    CASES,
    COVARIATES,
    EMPTY,
    HOSTILE,
    PERCENT,
    POINTS,
    PROPORTION_CHECKLIST,
    SIGNATURE,
    TOTALS_ONLY,
    TYPED,
    A,
    B,
    C,
    Case,
    rule_of,
    varied,
)
from programs import ENTER, offline_tab, page  # noqa: F401

from tallyrule import Rule
from tallyrule.exports.card import card_of, display_names
from tallyrule.exports.html import calculator_html, card_html
from tallyrule.rule.names import quoted
from tallyrule.rule.terms import Cut, Log

# ruff: noqa: F811

# A list offers each level in one spelling, and these for the rest.
CHOICES = {"another": "(another value)", "done": "(recorded)"}
CHOSEN_POINTS = Case(
    POINTS.rule,
    varied(
        {"age": 60, "ST slope": 0.5, "dose": 1, "odor": "none", "stage": 1, "smoker": "no"}
        | {"treated": 1, "biopsy": "done"},
        {
            "age": [54, 54.0000001, 70.5, 70.4999999, None, "old", "54,5", "1e999", "0x40"],
            "ST slope": [-0.1, -0.0999999, None],
            "dose": [5e-6, 4.9e-6, None],
            "odor": ["foul", "Foul", "very musty", "another", None],
            "stage": [2, 2.5, 3, "another", None],
            "smoker": ["yes", None],
            "treated": [0, None],
            "biopsy": [None],
        },
    ),
)
TOTALS = varied({A: 300, B: 100, "sample_total": 1000}, {"sample_total": [999, 1001], B: [None]})
PAGE_CASES = {
    "points": CHOSEN_POINTS,
    "signature": SIGNATURE,
    "at threshold": AT_THRESHOLD,
    "percent": PERCENT,
    "proportions": CASES["given total"],
    "proportion checklist": Case(PROPORTION_CHECKLIST.rule, TOTALS),
    "typed": Case(
        TYPED.rule,
        varied(
            TYPED.samples[0] | {"ward": "another"},
            {
                "confusion": [1, None],
                "sbp": [89, 100, 140, -1, "N/A", "none"],
                "dbp": [60],
                "age": [64.9, 65, 75, "999.0", "INCONNU", None],
                "ward": ["Réa", None],
            },
        ),
    ),
    "covariates": Case(
        COVARIATES.rule,
        varied(
            {A: 300, B: 100, C: 500, "age": 70, "fobt": "yes", "sex": "male", "sample_total": 1000},
            {A: [100, -50], "age": [999], "sex": ["female"], "sample_total": [9000, 0]},
        ),
    ),
    "totals only": TOTALS_ONLY,
    "hostile": HOSTILE,
    "empty": EMPTY,
}


def typed(value, in_list):
    if value is None:
        return "(missing)" if in_list else ""
    return CHOICES.get(value, quoted(str(value))) if in_list else str(value)


def texts_for(calculator, case):
    in_list = calculator.locator("input, select").evaluate_all("all => all.map(c => !!c.options)")
    columns = [*case.rule.columns, "sample_total"][: len(in_list)]
    return [list(map(typed, (sample[c] for c in columns), in_list)) for sample in case.samples]


def results_of(calculator, case):
    labels = {quoted(str(label)): label for label in (case.rule.negative, case.rule.positive)}
    return [
        (float(score), float(*probability) if probability else None, labels[label])
        if label
        else None
        for score, *probability, label in calculator.evaluate(ENTER, texts_for(calculator, case))
    ]


@pytest.mark.parametrize("name", PAGE_CASES)
def test_calculator_agrees_with_the_rule(page, tmp_path, name):
    case = PAGE_CASES[name]
    case.rule.export("html", tmp_path / "rule.html")
    page.goto((tmp_path / "rule.html").as_uri())
    case.check(results_of(page.locator(".tallyrule-calculator"), case))


@pytest.mark.parametrize("name", ["made up bedside", "linked 0", "linked 5"])
def test_says_what_cannot_be_decided_and_what_to_measure(page, name):
    case, names = EXPLAINED[name], display_names(EXPLAINED[name].rule)
    page.set_content(case.rule.export("html"))
    calculator = page.locator(".tallyrule-calculator")
    seen = ENTER.replace("output.dataset.value", "output.textContent").replace(
        '"output"', '".results :is(output, small, p)"'
    )
    shown = calculator.evaluate(seen, texts_for(calculator, case))
    for texts, want in zip(shown, explanation_of(case).itertuples(), strict=True):
        score, aside, *_, prediction, _, measure = (text.replace("−", "-") for text in texts)
        span = f"{want.score_low:g} to {want.score_high:g}"
        if want.settled:
            assert (score, prediction, measure) == (f"{want.score:g}", want.prediction, "")
            assert aside == (f"Gaps allow {span}" if want.score_low < want.score_high else "")
        else:
            assert (score, prediction) == (span, "cannot be decided")
            listed = measure.removeprefix("To decide, measure: ").removesuffix(".").split("; ")
            assert set(listed) == {names[column] for column in want.to_measure.split("; ")}


def test_leads_with_the_risk_group_and_gives_no_action_while_gaps_could_change_it(page):
    page.set_content(SCORECARD.export("html"))
    group = page.locator(".results .group :is(output, small)")
    page.get_by_label("age").fill("70")
    page.get_by_label("temperature").fill("37")
    assert group.all_inner_texts() == ["cannot be decided", "Gaps allow low to it's <b>raised</b>"]
    assert page.locator(".measure").inner_text() == "To decide, measure: shock."
    page.get_by_label("shock").select_option("yes")
    assert group.all_inner_texts() == ["it's <b>raised</b>", "=Repeat in 1 h"]
    assert group.first.bounding_box()["y"] < page.locator("output").first.bounding_box()["y"]


def test_leads_with_the_range_of_the_risk_where_the_outcome_is_rare(page):
    rule = rule_of("points", [Cut(name, 1, True, ">", 0) for name in "abc"], 3)
    rare = replace(rule.evidence, training=replace(rule.training, positives=10))
    page.set_content(replace(rule, evidence=rare).export("html"))
    page.locator("input").first.fill("0")
    score, risk, _ = page.locator("output").all()
    assert page.locator("output").all_inner_texts() == ["0 to 2", "9.5% to 38.9%", "healthy"]
    assert page.locator(".measure").inner_text() == "To narrow the range, measure: b; c."
    assert risk.bounding_box()["x"] < score.bounding_box()["x"]


def test_offers_levels_by_their_names_and_warns_outside_the_valid_range(page):
    named = BEDSIDE.export("text").replace("column ward:", "column ward: names {01 = East},")
    page.set_content(Rule.from_text(named).export("html"))
    assert page.locator("option").all_inner_texts()[1:3] == ["East", "02"]
    page.get_by_label("Blood urea").fill("101")
    assert "range of at most 100." in "".join(page.locator(".warning").all_inner_texts())


def test_typing_shows_results_and_faults_and_clear_starts_again(page):
    page.set_content(AT_THRESHOLD.rule.export("html"))
    outputs, status = page.locator("output"), page.locator(".status")
    page.locator("input").first.fill("1.9999")
    assert status.inner_text() == "Enter a value for b."
    page.locator("input").last.fill("2,0")
    assert status.inner_text() == "Enter a number such as 12.5 for b."
    page.locator("input").last.fill("2")
    page.keyboard.press("Enter")
    # Rounded to 1.50, the score would seem to reach the threshold of 1.5.
    assert outputs.all_inner_texts() == ["1.4999", "61.1%", "False"]
    page.get_by_role("button", name="Clear").click()
    assert outputs.all_inner_texts() == ["–", "–", "–"]


def test_an_untouched_form_gives_no_verdict(page):
    page.set_content(POINTS.rule.export("html"))
    assert page.locator("output").all_inner_texts() == ["–", "–", "–"]
    page.get_by_label("smoker").select_option("yes")
    assert page.locator("output").first.inner_text() == "−4 to 11"
    assert page.locator(".status").inner_text() == "Missing: 7 of 8 values."


def test_shows_labels_units_the_points_of_joint_terms_and_values_out_of_range(page):
    page.set_content(TYPED.rule.export("html"))
    page.get_by_label("Blood urea (mmol/L)").fill("120")
    page.get_by_label("dbp").fill("55")
    warnings = list(filter(None, page.locator(".warning").all_inner_texts()))
    assert warnings == ["Outside the rule's range of 1 to 50 mmol/L. Check the value and its unit."]
    assert page.locator(".field .points").all_inner_texts() == ["0", "+1", "", "", "0", ""]
    assert page.locator(".joint .points").all_inner_texts() == ["+1", "0", "+2"]
    assert page.locator("output").all_inner_texts() == ["−1 to 6", "cannot be decided"]


def test_fragments_share_a_page_without_touching_it_or_each_other(page):
    outside = "<h2>a</h2><p class='note'>b</p><table><tr><td>c</td></tr></table><input>"
    styles = "all => all.map(e => [...getComputedStyle(e)].map(p => getComputedStyle(e)[p]))"
    page.set_content(f"<header>{outside}</header>")
    before = page.locator("header *").evaluate_all(styles)
    cases = (CHOSEN_POINTS, SIGNATURE)
    fragments = "".join(card_html(case.rule) + calculator_html(case.rule) for case in cases)
    page.set_content(f"<header>{outside}</header>{fragments}")
    assert page.locator("header *").evaluate_all(styles) == before
    for case, calculator in zip(cases, page.locator(".tallyrule-calculator").all(), strict=True):
        case.check(results_of(calculator, case))


def test_notebook_card_shows_users_text_as_text_and_has_no_script(page):
    page.set_content(HOSTILE.rule._repr_html_())
    card = card_of(HOSTILE.rule)
    assert page.locator("script").count() == 0
    assert page.locator("h2").inner_text() == card.title
    assert page.locator(".decision").inner_text() == card.decision
    assert page.locator(".term").all_inner_texts() == [line.text for line in card.sections[0].lines]
    assert page.locator("th, td").all_inner_texts() == [
        cell for table in card.tables for row in table.rows for cell in row
    ]


def test_card_sets_comparisons_as_in_print(page):
    page.set_content(card_html(POINTS.rule))
    terms = page.locator(".term").all_inner_texts()
    assert terms[:3] == ["age > 54", "age ≥ 70.5", "ST slope ≤ -0.1"]
    assert page.locator(".mark").all_inner_texts()[:3] == ["+2", "+1", "−3"]


@pytest.mark.parametrize("rule", [POINTS.rule, rule_of("signature", [Log("W" * 200, 1, 1)], 0)])
def test_fits_the_width_of_a_phone(page, rule):
    page.set_viewport_size({"width": 340, "height": 700})
    page.set_content(rule.export("html"))
    assert page.evaluate("document.documentElement.scrollWidth") == 340


@pytest.mark.parametrize("size", [5, 15, 36])
def test_prints_on_one_page_until_values_are_entered(page, size):
    rule = rule_of("points", [Cut(f"x{i}", 1, False, ">", 0) for i in range(size)], 3)
    page.set_content(rule.export("html"))
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    page.locator("input").first.fill("1")
    page.emulate_media(media="print")
    assert page.locator(".results").is_visible()
    page.locator("form button").dispatch_event("click")
    assert not page.locator(".results").is_visible()
