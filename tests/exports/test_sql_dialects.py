"""Each dialect runs on its own database, on that database's column types, beside the Rule."""

import math
from collections import defaultdict
from dataclasses import replace

import pandas as pd
import pytest
from databases import duck, postgres, sqlite  # noqa: F401
from explained_cases import EXPLAINED, check_explained, explanation_of
from export_cases import COMPLETE, COUNTS, FEATURES, LINEAGE, Case, rule_of

from tallyrule import InputError, Rule
from tallyrule.rule.terms import Category, Cut, Log, Missing, Raw, YesNo

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ON_POSTGRES = pytest.mark.parametrize("database", ["postgres"], indirect=True)


@pytest.fixture(params=["sqlite", "duck", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["duck", "postgres"])
def strictly_typed(request):
    return request.getfixturevalue(request.param)


def check(database, case, column_type):
    database.load(case.samples, defaultdict(lambda: column_type))
    case.check(database.results(case.rule))


def scores(database, terms, column_type, values):
    """What the query makes of a column `x`."""
    database.load([{"x": value} for value in values], {"x": column_type})
    return [result and result[0] for result in database.results(rule_of("points", terms, 1))]


def agreed(database, terms, column_type, values, dtype):
    """The query's scores, which must be the Rule's on the same values."""
    found = scores(database, terms, column_type, values)
    frame = pd.DataFrame({"x": pd.Series(values, dtype=dtype)})
    assert found == rule_of("points", terms, 1).score(frame).tolist()
    return found


def level(*levels, known=(), points=1):
    return Category("x", points, True, levels, False, known)


def without_lineages(case):
    """PostgreSQL could not hold these names."""
    if not any(LINEAGE in column for column in case.rule.columns):
        return case
    rule = Rule.from_text(case.rule.export("text").replace(LINEAGE, ""))
    return Case(rule, [{k.replace(LINEAGE, ""): v for k, v in s.items()} for s in case.samples])


SCORED = {name: without_lineages(case) for name, case in COMPLETE.items()}
WITH_REASONS = {name: without_lineages(case) for name, case in EXPLAINED.items()}


def column_type_of(values):
    kinds = {type(value) for value in values} - {type(None)}
    return "BIGINT" if kinds <= {int} else "DOUBLE PRECISION" if kinds <= {int, float} else "TEXT"


@pytest.mark.parametrize("as_text", [False, True], ids=["typed", "as text"])
@pytest.mark.parametrize("name", COMPLETE)
def test_agrees_with_the_rule(database, name, as_text):
    case = SCORED[name]
    types = {
        column: "TEXT" if as_text else column_type_of(row[column] for row in case.samples)
        for column in case.samples[0]
    }
    database.load(case.samples, types)
    case.check(database.results(case.rule))


@pytest.mark.parametrize("name", EXPLAINED)
def test_explains_as_the_rule_does(database, name):
    case = WITH_REASONS[name]
    types = {x: column_type_of(row[x] for row in case.samples) for x in case.samples[0]}
    database.load(case.samples, types)
    rows = database.run(case.rule.export("sql", dialect=database.dialect, explain=True))
    check_explained(
        case, pd.DataFrame([row[1:] for row in rows], None, explanation_of(case).columns)
    )


def test_a_refused_sample_has_no_explanation(database):
    database.load([{"x": -1, "y": None}], defaultdict(lambda: "INTEGER"))
    rule = rule_of("signature", [Log("x", 1, 0.5), Cut("y", 1, True, ">", 0)], 1)
    (row,) = database.run(rule.export("sql", dialect=database.dialect, explain=True))
    assert set(row[1:]) == {None}


@pytest.mark.parametrize("column_type", ["DECIMAL(6, 2)", "REAL", "DOUBLE PRECISION", "SMALLINT"])
def test_a_number_is_an_answer_or_a_code_whatever_its_type(database, column_type):
    answers = [YesNo("x", 1, True, True, True), YesNo("x", 2, True, False, True)]
    assert agreed(database, answers, column_type, [1, 0, 2, None], float) == [1, 2, 0, 0]
    codes = [level("1"), level("02", points=2), level("10", points=4)]
    assert agreed(database, codes, column_type, [1, 2, 10, 100], float) == [1, 2, 4, 0]


@pytest.mark.parametrize(("column_type", "dtype"), [("REAL", "float32"), ("DECIMAL(9, 6)", float)])
def test_a_value_on_a_cut_is_not_above_it(database, column_type, dtype):
    cuts = [Cut("x", 1, False, ">", 0.1), Cut("x", 2, False, ">=", 0.7)]
    assert agreed(database, cuts, column_type, [0.1, 0.100001, 0.7], dtype) == [0, 1, 3]


def test_a_cut_keeps_all_its_digits(database):
    cut = 0.9999999999999999
    values = [math.nextafter(cut, 0), cut, 1]
    cuts = [Cut("x", 1, False, ">", cut), Cut("x", 2, False, ">=", cut)]
    assert agreed(database, cuts, "DOUBLE PRECISION", values, float) == [0, 2, 3]


def test_a_boolean_is_an_answer_a_number_and_a_level(strictly_typed):
    for term in (YesNo("x", 1, True, True, True), Cut("x", 1, True, ">", 0.5), level("TRUE")):
        assert agreed(strictly_typed, [term], "BOOLEAN", [True, False, None], "boolean") == [
            1,
            0,
            0,
        ]


@pytest.mark.parametrize("column_type", ["REAL", "DOUBLE PRECISION"])
def test_nan_is_a_gap(strictly_typed, column_type):
    for term in (Cut("x", 1, True, ">", 7), Category("x", 1, True, ("1",), True, ("1", "8"))):
        terms = [term, Missing("x", 2, True)]
        assert agreed(strictly_typed, terms, column_type, [math.nan, 8, None], float) == [2, 1, 2]


def test_what_is_no_finite_number_is_refused_and_the_other_rows_are_scored(database):
    values = ["8", "\t+8.e0\xa0", "1e-999", "NaN", "1e999", "Infinity", "8 mg", "-", "true", "0x10"]
    found = scores(database, [Cut("x", 1, True, ">", 7)], "TEXT", values)
    assert found == [1, 1, 0, 0, *[None] * 6]


@pytest.mark.parametrize("column_type", ["TEXT", "VARCHAR(20)", "CHAR(20)"])
def test_text_codes_keep_their_spelling_but_not_their_case(database, column_type):
    terms = [level("02", "250.10", "I", "TRUE", "é", known=("2", "250.1", "FALSE", "unsure"))]
    values = ["02", "250.10", "i", "TRUE", "true", "É", "2", "250.1", "FALSE", "unsure", "1"]
    assert agreed(database, terms, column_type, values, object) == [1] * 6 + [0] * 5


def test_a_number_that_could_be_two_codes_is_refused(database):
    assert scores(database, [level("02", "3", known=("2",))], "INTEGER", [2, 3]) == [None, 1]


@pytest.mark.parametrize("column_type", ["REAL", "DOUBLE PRECISION"])
def test_codes_with_an_exponent(database, column_type):
    terms = [level("1e-05"), level(str(10**22), points=2)]
    assert agreed(database, terms, column_type, [1e-5, 1e22, 1e-4], float) == [1, 2, 0]


def test_long_codes_are_not_rounded(database):
    code = 900000000000207008
    assert scores(database, [level(str(code))], "BIGINT", [code, code + 1]) == [1, 0]
    both = [level(str(code), known=(str(code + 1),))]
    assert scores(database, both, "BIGINT", [code, code + 1]) == [1, 0]


@pytest.mark.parametrize("name", ["sqlite", "duck"])
def test_levels_that_differ_in_case_stay_apart_under_any_collation(request, name):
    terms, database = [level("Aa", known=("AA",))], request.getfixturevalue(name)
    assert agreed(database, terms, "TEXT COLLATE NOCASE", ["Aa", "AA"], object) == [1, 0]


def test_enumerations(strictly_typed):
    strictly_typed.run("CREATE TYPE stage AS ENUM ('I', 'II', '02', '2')")
    terms = [level("II", "02", known=("I", "2"))]
    assert agreed(strictly_typed, terms, "stage", ["I", "II", "02", "2"], object) == [0, 1, 1, 0]


@ON_POSTGRES
def test_a_domain_is_read_as_its_type(database):
    database.run("CREATE DOMAIN flag AS DECIMAL(3, 2)")
    assert agreed(database, [YesNo("x", 1, True, True, True)], "flag", [1, 0], float) == [1, 0]


def test_a_long_name_is_read_if_no_other_starts_like_it(database):
    names = ["é" * 40, "a" * 62 + "b and so on", "a" * 62 + "c and so on"]
    rule = rule_of("signature", [Raw(name, 1) for name in names], 0)
    check(database, Case(rule, [dict(zip(names, [1, 20, 300], strict=True))]), "INTEGER")


@pytest.mark.parametrize("read", [FEATURES[:2], FEATURES[:1]], ids=["both read", "one read"])
def test_postgres_refuses_names_that_it_would_cut_to_one(read):
    percent = replace(COUNTS, unit="percent", proportions=False)
    rule = rule_of("signature", [Raw(name, 1) for name in read], 0, abundances=percent)
    with pytest.raises(InputError, match=r"63 bytes.*Veillonella_a.*Veillonella_b.*Rename"):
        rule.export("sql", dialect="postgres")


@ON_POSTGRES
def test_only_postgres_tells_names_apart_by_case(database):
    case = Case(rule_of("signature", [Raw("pH", 1), Raw("PH", -1)], 0), [{"pH": 7, "PH": 30}])
    check(database, case, "INTEGER")
    for dialect in ("sqlite", "duckdb"):
        with pytest.raises(InputError, match=r"ignores the case.*'pH' from 'PH'"):
            case.rule.export("sql", dialect=dialect)


def test_columns_may_share_the_names_that_the_query_uses(database):
    names = ("score", "total", "c", "value", "cell_0", "number_1", "row_order", "s")
    counts = replace(COUNTS, features=names)
    rule = rule_of("signature", [Raw(name, 1) for name in names[:-1]], 0, abundances=counts)
    check(database, Case(rule, [{name: i for i, name in enumerate(names)}]), "INTEGER")


@pytest.mark.parametrize(
    ("name", "n_features", "whole"),
    [
        ("postgres", 1599, True),
        ("postgres", 1700, False),
        ("sqlite", 1700, True),
        ("duck", 2100, True),
    ],
)
def test_totals_are_summed_if_a_table_can_hold_the_features(request, name, n_features, whole):
    features = tuple(f"otu{i}" for i in range(n_features))
    terms = [Log(feature, 1, 1e-5) for feature in features[:5]]
    rule = rule_of("signature", terms, -40, abundances=replace(COUNTS, features=features))
    sample = {feature: i % 7 for i, feature in enumerate(features[: None if whole else 5])}
    case = Case(rule, [sample if whole else sample | {"sample_total": 5000}])
    check(request.getfixturevalue(name), case, "INTEGER")


@ON_POSTGRES
def test_postgres_reads_more_than_half_of_the_widest_table(database):
    rule = rule_of("checklist", [Cut(f"x{i}", 1, False, ">", 3) for i in range(900)], 400)
    check(database, Case(rule, [{f"x{i}": i % 7 for i in range(900)}]), "INTEGER")


def test_an_absent_column_is_an_error(database):
    with pytest.raises(Exception, match="absent"):
        scores(database, [Cut("absent", 1, False, ">", 1)], "INTEGER", [1])


def test_an_unknown_dialect_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="'sqlite', 'postgres', 'duckdb'"):
        COMPLETE["points"].rule.export("sql", dialect="mysql")
