from dataclasses import replace

import pytest
from explained_cases import EXPLAINED, explanation_of
from export_cases import (
    CASES,
    COUNTS,
    HOSTILE,
    HUGE_CODES,
    PERCENT,
    POINTS,
    PROPORTIONS,
    RENAMED,
    A,
    B,
    C,
    Case,
    D,
    E,
    rule_of,
)
from workbooks import calculate, paste, rows_of, workbook_of

from tallyrule import InputError
from tallyrule.exports.card import card_of, display_names
from tallyrule.exports.xlsx import formulas, samples_sheet
from tallyrule.rule.terms import Raw

MAX_SUMMED = 20
WIDE = replace(COUNTS, features=(A, B, *(f"otu{i}" for i in range(MAX_SUMMED))))
SHEET_CASES = CASES | {
    "too wide to sum": Case(
        rule_of("signature", PROPORTIONS.rule.terms, -2, abundances=WIDE),
        [{A: 300, B: 100, "sample_total": 1000}],
    )
}
GROUPS = EXPLAINED["made up scorecard"]
SHOWN = {name: EXPLAINED[name] for name in ("made up bedside", "made up covariates", "linked 0")}


@pytest.fixture(scope="module")
def calculated(tmp_path_factory):
    """The result columns of each workbook, once LibreOffice has worked them out."""
    folder = tmp_path_factory.mktemp("xlsx")
    usual = POINTS.samples[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(formulas, "SPARE_COLUMNS", 10)
        patch.setattr(formulas, "MAX_SUMMED", MAX_SUMMED)
        refused = {f"renamed {i}": case for i, case in enumerate(RENAMED.values())}
        for name, case in (SHEET_CASES | refused | HUGE_CODES | SHOWN | {"groups": GROUPS}).items():
            patch.setattr(samples_sheet, "PREPARED_ROWS", len(case.samples) + 1)
            rows = [sample.values() for sample in case.samples]
            paste(folder / f"{name}.xlsx", case.rule, case.samples[0], rows)
        paste(folder / "twice.xlsx", POINTS.rule, [*usual, "age"], [[*usual.values(), 20]])
        paste(folder / "error.xlsx", POINTS.rule, usual, [{**usual, "odor": "#N/A"}.values()])
        far = {A: 1, B: 2, C: 3, E: 0, **dict.fromkeys("abcdefghijklmno", 0), D: 4}
        paste(folder / "far.xlsx", PROPORTIONS.rule, far, [far.values()])
        del far[A]
        paste(folder / "far and absent.xlsx", PERCENT.rule, far, [far.values()])
    PROPORTIONS.rule.export("xlsx", folder / "untouched.xlsx")
    calculate(folder)

    def read(name, width=4):
        return [row[:width] for row in rows_of(folder, name)[1:]]

    return read


@pytest.mark.parametrize("name", SHEET_CASES)
def test_agrees_with_the_rule(calculated, name):
    case, rows = SHEET_CASES[name], calculated(name)
    filled, rest = rows[: len(case.samples)], rows[len(case.samples) :]
    results = [[None if cell == "" else cell for cell in row] for row in filled]
    case.check([None if row[3] and row[:3] == [None] * 3 else row[:3] for row in results])
    assert all(row == ["", "", "", ""] for row in rest)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("twice", "exactly one column named age"),
        ("error", "odor must be"),
        ("absent column", "exactly one column named smoker"),
        ("no species", "none of the rule's columns"),
        ("no total", "sample_total"),
        ("far", "sample_total"),
        ("far and absent", "Cannot check for renamed features"),
        *((f"renamed {i}", f"{b} could be the rule's {a}.") for i, (a, b) in enumerate(RENAMED)),
    ],
)
def test_names_the_problem_instead_of_a_result(calculated, name, cause):
    *results, problem = calculated(name)[0]
    assert results == ["", "", ""]
    assert cause in problem


@pytest.mark.parametrize("name", HUGE_CODES)
def test_refuses_a_code_that_may_have_lost_digits(calculated, name):
    rows = [(row[0], row[3]) for row in calculated(name)[:3]]
    assert rows == [("", "code must be pasted as text."), (1, ""), (0, "")]


@pytest.mark.parametrize("name", SHOWN)
def test_says_what_cannot_be_decided_and_what_is_out_of_range(calculated, name):
    case, names = SHOWN[name], display_names(SHOWN[name].rule)

    def sentence(start, columns):
        return columns and f"{start} {'; '.join(names[x] for x in columns.split('; '))}."

    for row, want in zip(calculated(name, 6), explanation_of(case).itertuples(), strict=False):
        assert [row[0], *row[4:]] == pytest.approx([want.score, want.score_low, want.score_high])
        measure = sentence("cannot be decided: measure", want.to_measure)
        assert row[3] == f"{measure} {sentence('Out of range:', want.out_of_range)}".strip()
    assert len(calculated(name)) >= len(case.samples)


def test_gives_a_risk_group_and_its_action_only_where_gaps_could_not_change_it(calculated):
    expected = explanation_of(GROUPS)
    rows = calculated("groups", 6)[: len(expected)]
    for row, want in zip(rows, expected.itertuples(), strict=True):
        shown = [want.group, want.action] if want.group_settled else ["cannot be decided", ""]
        assert (row[4:], "measure" in row[3]) == (shown, bool(want.to_measure))


def test_shows_no_result_before_samples_are_entered(calculated):
    assert {cell for row in calculated("untouched") for cell in row} == {""}


def test_users_text_is_in_text_cells_and_in_no_formula(monkeypatch):
    monkeypatch.setattr(samples_sheet, "PREPARED_ROWS", 2)
    book = workbook_of(HOSTILE.rule)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    texts = {cell.value for cell in cells if cell.data_type == "s"}
    code = "".join(getattr(c.value, "text", c.value) for c in cells if c.data_type == "f")
    card = card_of(HOSTILE.rule)
    for text in (*HOSTILE.rule.columns, HOSTILE.rule.positive, HOSTILE.rule.negative):
        assert text in texts
        assert text not in code
    assert {card.title, card.decision, *(line.text for line in card.sections[0].lines)} <= texts


def test_the_card_has_room_for_groups_beside_measured_risks_and_prints_on_one_page(monkeypatch):
    monkeypatch.setattr(samples_sheet, "PREPARED_ROWS", 1)
    evidence = replace(POINTS.rule.evidence, fingerprint=None)
    rule = replace(POINTS.rule, groups=GROUPS.rule.outcome.groups, evidence=evidence)
    sheet = workbook_of(rule)["Rule"]
    assert (
        set(card_of(rule).tables[0].rows)
        >= {row for row in sheet.values if row[1] == "low"}
        != set()
    )
    assert sheet.sheet_properties.pageSetUpPr.fitToPage and sheet.page_setup.fitToHeight != 0


def test_refuses_a_rule_too_long_for_a_sheet():
    with pytest.raises(InputError, match="up to 200 terms"):
        rule_of("signature", [Raw(f"x{i}", 1) for i in range(201)], 0).export("xlsx")
