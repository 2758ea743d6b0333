"""Rules whose exported test cases every export must explain as `Rule.explain` does."""

import csv
import io
import random

import pandas as pd
import pytest
from export_cases import COVARIATES, EMPTY, PERCENT, POINTS, TYPED, Case
from random_rules import random_rule, random_samples

from tallyrule import Rule
from tallyrule.rule.samples import number_in

BEDSIDE = Rule.from_text("""
    positive: died
    negative: survived
    threshold: 3
    slope: 0.9
    midpoint: 4
    +1 65 <= age < 75
    +3 age >= 75
    +1 urea > 7
    +2 urea is missing
    +1 sbp < 90 or dbp <= 60
    -1 sbp < 80 and ward = 02
    column age: label Age, unit years, range 16 to 110, minimum 0
    column urea: label "Blood urea", maximum 100
    column ward: levels {01, 02}
""")
SCORECARD = Rule.from_text("""
    kind: scorecard
    positive: died
    negative: survived
    threshold: 5
    +1 65 <= age < 75
    +3 age >= 75
    +2 temperature < 36
    +1 temperature >= 39
    +1 temperature is missing
    +2 shock = yes
    group low: from 0
    group "it's <b>raised</b>": from 2, action "=Repeat in 1 h"
    group high: from 5, action "Call a doctor"
""")


def exported_cases(rule):
    """The rows of `export --to cases`, as text."""
    return list(csv.DictReader(io.StringIO(rule.export("cases"))))


def case_of(rule):
    def value(name, text):
        is_number = name not in rule.columns or rule.inputs[name].holds_numbers
        return number if is_number and (number := number_in(text)) is not None else text or None

    rows = exported_cases(rule)
    headings = list(rows[0])
    names = headings[1 : headings.index("expected_score")]
    return Case(
        rule, [{name: value(name, row[name]) for name in names} or {"a": 1} for row in rows]
    )


# These seeds give sets of linked columns that have several ways to be filled.
LINKED = {
    f"linked {seed}": Case(random_rule(random.Random(seed)), random_samples(random.Random(1), 25))
    for seed in (0, 5)
}
MADE_UP = {
    "bedside": BEDSIDE,
    "scorecard": SCORECARD,
    "points": POINTS.rule,
    "typed": TYPED.rule,
    "covariates": COVARIATES.rule,
    "percent": PERCENT.rule,
    "empty": EMPTY.rule,
}
EXPLAINED = {f"made up {name}": case_of(rule) for name, rule in MADE_UP.items()} | LINKED


def explanation_of(case):
    return case.explanation.copy()


def check_explained(case, found):
    """Assert that an export gave the columns of `Rule.explain`, in order, with their values."""
    expected = explanation_of(case)
    assert list(found.columns) == list(expected.columns)
    for name, column in expected.items():
        if column.dtype.kind == "f":
            numbers = found[name].to_numpy(dtype=float, na_value=float("nan"))
            assert numbers == pytest.approx(column.to_numpy(), 1e-12, 1e-12, nan_ok=True), name
        else:
            assert ["" if pd.isna(x) else x for x in found[name]] == list(column), name
