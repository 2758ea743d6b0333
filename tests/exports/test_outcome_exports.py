"""Every export of survival, ordered classes, several classes and a number, run beside the Rule."""

import io
import subprocess
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from databases import duck, postgres, sqlite  # noqa: F401
from explained_cases import check_explained, explanation_of
from export_cases import Case
from outcome_rules import OUTCOMES, SIGNATURE, rule_for
from programs import ENTER, offline_tab, page, program  # noqa: F401
from workbooks import calculate, paste, rows_of

from tallyrule import Rule
from tallyrule.exports.xlsx import samples_sheet
from tallyrule.rule.outcome import RiskGroup

# ruff: noqa: F811
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ODD = "=1+'\"</script>{0}\\ é"
PATIENTS = [
    {"age": age, "smoker": smoker, "site": site}
    for age, smoker, site in product([40, 60, 80, None], ["yes", "no", None], ["colon", None])
]
AMOUNTS = [
    {"A": a, "B": b, "C": 0.5} for a, b in [(0.5, 0.5), (9, 0), (0, 40), (1e200, 2), (0, 1e200)]
]
GAPS = {"age": "", "smoker": "(missing)", "site": "(missing)"}  # as the calculator takes them
ENTER_AND_SEE_DOUBT = f"""(root, samples) => samples.map((texts) =>
  [({ENTER})(root, [texts])[0], root.classList.contains("undecided")])"""
LINKED = Rule.from_text("""
    outcome: multiclass
    classes: 3, 1, 2, 0
    {1, 0, -1, 0} age >= 50 and smoker = yes
    {0, 1, 2, 0} age < 70 or site = colon
    {0, 2, 0, 3} smoker is missing
""")
# In floating point, 0.1 + 0.2 is above 0.3. The class listed first must win all the same.
TIED = Rule.from_text("outcome: multiclass\nclasses: a, b\nstart: 0.3, 0.1\n{0, 1} A")
CASES = {
    **{name: Case(rule_for(name), PATIENTS) for name in OUTCOMES},
    **{
        f"steep {name}": Case(replace(rule_for(name, SIGNATURE), slope=3), AMOUNTS)
        for name in OUTCOMES
    },
    "odd groups": Case(
        replace(rule_for("survival"), groups=(RiskGroup(ODD, 0, ODD),), event=ODD, time_unit=ODD),
        PATIENTS[:6],
    ),
    "no risks": Case(replace(rule_for("survival"), slope=None, baseline=(), groups=()), PATIENTS),
    "odd grades": Case(
        replace(
            rule_for("ordinal"), classes=(ODD, "b", "c"), cuts=(3, 3), slope=None, midpoints=()
        ),
        PATIENTS,
    ),
    "odd classes": Case(replace(rule_for("multiclass"), classes=("low", ODD, "high")), PATIENTS),
    "linked": Case(LINKED, PATIENTS),
    "tied": Case(TIED, [{"A": 0.2}, {"A": 0.2001}]),
    "no terms": Case(replace(rule_for("multiclass"), terms=(), points=()), PATIENTS[:1]),
}
EACH = pytest.mark.parametrize("name", CASES)


def about(value):
    return value if isinstance(value, str) else pytest.approx(value, 1e-12, 1e-12)


def answers_of(case):
    return case.rule.outcome.answers(case.rule.score(pd.DataFrame(case.samples)))


@EACH
def test_python(name):
    case, module = CASES[name], {}
    exec(case.rule.export("python"), module)
    check_explained(case, pd.DataFrame(map(module["explain"], case.samples)))
    sample = case.samples[0]
    assert list(module["answers"](sample)) == list(answers_of(case))
    assert module["predict"](sample) == pytest.approx(case.rule.predict(sample)[0])
    if case.rule.outcome.has_probabilities:
        shares = list(module["probability"](sample).values())
        assert shares == pytest.approx(case.rule.probability(sample)[0])


def test_r(tmp_path):
    lines = []
    for i, case in enumerate(CASES.values()):
        case.rule.export("r", tmp_path / f"{i}.R")
        pd.DataFrame(case.samples).to_csv(tmp_path / f"{i}.csv")
        lines.append(f"""
            source("{i}.R")
            samples <- read.csv("{i}.csv", row.names = 1)
            stopifnot(nrow(predict_rule(samples[0, , drop = FALSE], explain = TRUE)) == 0)
            stopifnot(ncol(predict_rule(samples)) == {len(answers_of(case))})
            write.csv(predict_rule(samples, explain = TRUE), "{i}.out")""")
    (tmp_path / "all.R").write_text("\n".join(lines))
    command = ["env", "LC_ALL=C.UTF-8", "R_ENABLE_JIT=0", program("Rscript"), "all.R"]
    subprocess.run(command, cwd=tmp_path, check=True)
    for i, case in enumerate(CASES.values()):
        check_explained(case, pd.read_csv(tmp_path / f"{i}.out", index_col=0))


@pytest.mark.parametrize(
    ("server", "named"), [("sqlite", False), ("sqlite", True), ("duck", True), ("postgres", True)]
)
def test_sql(server, named, request):
    database = request.getfixturevalue(server)
    dialect = database.dialect if named else None
    for case in CASES.values():
        types = {x: "TEXT" if x in ("smoker", "site") else "FLOAT8" for x in case.samples[0]}
        database.load(case.samples, types)
        headings = ["sample", *explanation_of(case)]
        rows = database.run(case.rule.export("sql", dialect=dialect, explain=True))
        check_explained(case, pd.DataFrame(rows, columns=headings).drop(columns="sample"))
        plain = database.run(case.rule.export("sql", dialect=dialect))
        width = 1 + len(answers_of(case))
        assert [list(row) for row in plain] == [list(row[:width]) for row in rows]


def test_sql_names_its_columns_and_gives_a_refused_sample_nothing(duck):
    for name in OUTCOMES:
        case = CASES[f"steep {name}"]
        duck.load([{"A": -1, "B": 1, "C": 1}], dict.fromkeys("ABC", "FLOAT8"))
        query = case.rule.export("sql", dialect="duckdb", explain=True)
        assert set(duck.run(query)[0][1:]) == {None}
        assert [row[0] for row in duck.run(f"DESCRIBE {query}")][1:] == list(explanation_of(case))


def test_excel(tmp_path, monkeypatch):
    for name, case in CASES.items():
        monkeypatch.setattr(samples_sheet, "PREPARED_ROWS", len(case.samples))
        paste(tmp_path / f"{name}.xlsx", case.rule, case.samples[0], map(dict.values, case.samples))
    calculate(tmp_path)
    for name, case in CASES.items():
        header, *rows = rows_of(tmp_path, name)
        found, expected = pd.DataFrame(rows, columns=header), explanation_of(case)
        assert header[: len(answers_of(case))] == list(answers_of(case))
        assert list(found.problem == "") == list(expected.settled), name
        for heading in {*header} & {*expected.filter(regex="^(?!action|points)")}:
            cells = ["" if pd.isna(cell) else about(cell) for cell in expected[heading]]
            assert list(found[heading]) == cells, (name, heading)


def test_the_calculator(page):
    for name, case in CASES.items():
        page.set_content(case.rule.export("html"))
        form, expected = page.locator(".tallyrule-calculator"), explanation_of(case)
        given = expected[list(answers_of(case))].dropna(axis=1)
        texts = [
            [GAPS[x] if sample[x] is None else str(sample[x]) for x in case.rule.columns]
            for sample in case.samples
        ]
        seen = form.evaluate(ENTER_AND_SEE_DOUBT, texts)
        for i, (shown, in_doubt) in zip(given.index, seen, strict=True):
            for text, value in zip(shown, given.loc[i].tolist(), strict=True):
                assert text == value or float(text) == about(value), name
            assert in_doubt != expected.settled[i], name


@pytest.mark.parametrize("name", [*OUTCOMES, "steep multiclass"])
def test_cases_hold_the_rules_answers(name):
    rule = CASES[name].rule
    cases = pd.read_csv(io.StringIO(rule.export("cases")))
    for heading, values in rule.outcome.answers(rule.score(cases)).items():
        assert list(cases[f"expected_{heading}"]) == pytest.approx(list(values))
    assert len(set(rule.predict(cases))) >= (2 if "steep" in name else 3)
