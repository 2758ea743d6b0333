"""The printed card is the model: these tests score samples from its text alone."""

import itertools
import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from export_cases import COVARIATES, FEATURES, TYPED, rule_of
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import clinic, gut_counts, gut_percent
from scipy.stats import binomtest
from sklearn.metrics import log_loss

from tallyrule import (
    ChecklistClassifier,
    PointScoreClassifier,
    ScorecardClassifier,
    SignatureClassifier,
)
from tallyrule.exports.card import totals
from tallyrule.rule.columns import Column
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.names import quoted, short_names
from tallyrule.rule.outcome import Calibration
from tallyrule.rule.terms import And, Band, Category, Cut, Missing, Or, Raw, YesNo

pytestmark = pytest.mark.filterwarnings("ignore::tallyrule.TallyruleWarning")


def item_is_true(item, row):
    if " or " in item or " and " in item:
        word, join = (" or ", any) if " or " in item else (" and ", all)
        return join(item_is_true(part, row) for part in item.split(word))
    if band := re.fullmatch(r"([\d.]+) <(=?) ((\w+) <.+)", item):
        return item_is_true(f"{band[4]} >{band[2]} {band[1]} and {band[3]}", row)
    column, test, operand = re.fullmatch(r"(.+?) (not in|in|is|[<>=!]+) (.+)", item).groups()
    value = row[column]
    if test == "is" or pd.isna(value):
        return test == "is" and pd.isna(value)
    if test in ("in", "not in", "=", "!="):
        text = value if isinstance(value, str) else f"{value:g}"
        return (text in operand.strip("{}").split(", ")) == (test in ("in", "="))
    number, *_unit = operand.split()
    return eval(f"{float(value)!r} {test} {number}")


def as_the_notes_say(card, row):
    """The row under the card's names, with its gaps, proportions and named sums."""
    prose = " ".join(card.split())

    def listed(heading, separator):
        found = re.search(rf"{heading}: (.+?)\.( |$)", prose)
        return found[1].split(separator) if found else []

    if names := dict(pair.split(" for ") for pair in listed("Column names in a file", "; ")):
        row = row.rename(names)
    for codes, column in (e.split(" in ") for e in listed("Codes for a missing value", "; ")):
        if str(row[column]).removesuffix(".0") in codes.split(" or "):
            row[column] = np.nan
    if re.search("divide each (feature's )?value by the sample's total", prose):
        features = row.index.difference(listed("not divided", ", "))
        row = row.astype(object)
        row[features] = row[features] / row[features].sum()
    for name, members in re.findall(r"\b(\w+) stands for (.+?)\.", prose):
        row[name] = row[members.split(" + ")].sum()
    for genus, others in re.findall(r"all species of (\w+) \(\d+ known\) but (.+?)\.", prose):
        species = [name for name in row.index if name.startswith(f"{genus} ")]
        row[f"{genus} (genus)"] = row[species].drop(others.split(", ")).sum()
    return row


def read_off(card, row):
    """The class and probability that a person would get from the card."""
    row, total = as_the_notes_say(card, row), 0
    for mark, text in re.findall(r"^  +(\[ \]|[+-]\d*) (\S.*)$", card, re.MULTILINE):
        points = 1 if mark == "[ ]" else int(f"{mark}1" if mark in "+-" else mark)
        if re.search("[<=>{]| is missing", text):
            total += points * item_is_true(text, row)
        else:
            functions = {"log": math.log, "present": lambda x: x > 0}
            for name in (name for name in row.index if " " in name):
                text = text.replace(name, f"row[{name!r}]")
            total += points * eval(text, functions, row.to_dict() | {"row": row})
    positive, least, negative = re.search(
        r"Predict (\w+) if .*at least ([-\d.e]+).*; otherwise (\w+)", card
    ).groups()
    formula = re.search(r"Probability of \w+ = (.+)", card)
    names = {"exp": math.exp, "score": total, "total": total}
    probability = eval(formula[1], names) if formula else np.nan
    return positive if total >= float(least) else negative, probability


def check_card(rule, samples):
    card = str(rule)
    by_hand = [read_off(card, row) for _, row in samples.iterrows()]
    assert [label for label, _ in by_hand] == rule.predict(samples).tolist()
    assert [p for _, p in by_hand] == pytest.approx(
        rule.probability(samples), rel=1e-9, nan_ok=True
    )


@settings(max_examples=18)
@given(
    kind=st.sampled_from([ChecklistClassifier, PointScoreClassifier, ScorecardClassifier]),
    positive=st.sampled_from(["ill", "well"]),
    size=st.integers(2, 10),
    seed=st.integers(0, 1000),
)
def test_item_cards_give_the_predictions_at_cuts_and_gaps(kind, positive, size, seed):
    X, y = clinic(300, seed)
    rule = kind(size, positive=positive, cuts={"age": [">=56", 70]}).fit(X, y).rule_
    some = X.head(12)
    probes = [X.head(60), some.assign(pain="unheard of")]
    for term in rule.terms:
        cut = getattr(term, "value", getattr(term, "low", None))
        near = [] if cut is None else [cut, np.nextafter(cut, np.inf), np.nextafter(cut, -np.inf)]
        probes += [some.assign(**{term.column: value}) for value in [np.nan, *near]]
    check_card(rule, pd.concat(probes).drop_duplicates())


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_a_sample_meets_exactly_one_line_in_each_block_of_a_scorecard(positive):
    rule = ScorecardClassifier(positive=positive).fit(*clinic(1500)).rule_
    blocks = re.findall(r"pick one line\n((?:  .*\n)+)", str(rule))
    assert len(blocks) == len(rule.columns) == 6
    samples = clinic(80, seed=1)[0].dropna()
    for (_, row), score in zip(samples.iterrows(), rule.score(samples), strict=True):
        lines = [[line.split(maxsplit=1) for line in block.splitlines()] for block in blocks]
        met = [[int(points) for points, text in each if item_is_true(text, row)] for each in lines]
        assert {*map(len, met)} == {1} and sum(map(sum, met)) == score


@pytest.mark.parametrize("scale", ["log", "raw", "presence", "standard"])
@pytest.mark.parametrize("table", [gut_counts, gut_percent])
def test_signature_cards_give_the_predictions(scale, table):
    check_card(SignatureClassifier(6, scale).fit(*table()).rule_, table(seed=1)[0])


def drawn(choices, size=150):
    generator = np.random.default_rng(0)
    return pd.DataFrame({name: generator.choice(among, size) for name, among in choices.items()})


def test_a_typed_card_gives_the_predictions():
    samples = drawn(
        {
            "confusion": [0, 1, 9],
            "urea": [7, 7.1, np.nan],
            "sbp": [-1, 89, 90, 100, 140, 141],
            "dbp": [60, 61, np.nan],
            "age": [64, 65, 75, 999],
            "ward": ["Réa", "other", None],
        }
    )
    check_card(TYPED.rule, samples)
    check_card(replace(TYPED.rule, calibration=Calibration(1, 2)), samples)


def test_a_card_with_sums_and_covariates_gives_the_predictions():
    covariates = {"age": [30, 71], "fobt": ["yes", "no", None], "sex": ["female", "male"]}
    samples = drawn(dict.fromkeys(FEATURES, (0, 3, 40, 500)) | covariates, 40)
    # As the card shortens them.
    short = samples.rename(columns=lambda name: name.split("s__")[-1].replace("_", " "))
    check_card(COVARIATES.rule, short)


def test_a_card_claims_no_figures_that_the_rule_lacks():
    bare, given = str(TYPED.rule), str(replace(TYPED.rule, calibration=Calibration(1, 2)))
    assert bare.endswith("No measured figures come with this rule.")
    assert not re.search("(?i)probabilit|training|%", bare)
    assert given.endswith("Its probabilities are as given.")
    assert "Total  Probability\n" in given
    assert "no terms, so it always predicts survived" in str(replace(TYPED.rule, terms=()))


def test_labels_that_two_columns_would_share_are_not_used():
    columns = [Column(name, "number", label=label) for name, label in ("ab", "cX", "dX", "eY")]
    terms = [Raw(name, 1) for name in "abcde"]
    card = str(replace(TYPED.rule, kind="signature", inputs=Inputs(tuple(columns)), terms=terms))
    assert re.findall(r"^  \+ (.)$", card, re.MULTILINE) == list("abcdY")


CONDITIONS = st.sampled_from(
    [
        *(Cut(name, 1, False, sign, 2) for name in "ab" for sign in ("<", ">=", ">")),
        *(Band(name, 1, False, 1, 3, True, False) for name in "ab"),
        *(Category("c", 1, False, (level,), no, ()) for level in "pq" for no in (False, True)),
        *(YesNo("d", 1, False, answer, True) for answer in (False, True)),
        *(Missing(name, 1, True) for name in "ac"),
    ]
)
ITEMS = CONDITIONS | st.builds(
    lambda join, parts: join(1, tuple(parts)),
    st.sampled_from([And, Or]),
    st.lists(CONDITIONS, min_size=2, max_size=3),
)


@settings(max_examples=40)
@given(st.lists(st.tuples(ITEMS, st.sampled_from([-7, -1, 1, 2, 4, 16])), min_size=1, max_size=6))
def test_reachable_totals_are_those_of_every_possible_sample(items):
    terms = [replace(item, points=points) for item, points in items]
    rule = replace(TYPED.rule, inputs=Inputs(), terms=terms)
    numbers = [np.nan, *np.arange(0, 4, 0.5)]
    grid = itertools.product(numbers, numbers, [None, *"pqr"], [np.nan, 0, 1])
    reachable = sorted(set(rule.score(pd.DataFrame(grid, columns=list("abcd")))))
    assert totals.reachable_totals(rule) == reachable
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(totals, "MAX_COMBINATIONS", 3)
        assert set(totals.reachable_totals(rule)) >= set(reachable)


def test_a_long_chain_of_linked_columns_is_not_enumerated():
    cuts = [Cut(f"x{i}", 1, False, ">", 0) for i in range(101)]
    rule = replace(TYPED.rule, terms=[Or(2, pair) for pair in itertools.pairwise(cuts)])
    assert totals.reachable_totals(rule) == list(range(0, 201, 2))


def test_the_risk_table_has_each_reachable_total_with_its_count_and_interval():
    X, y = clinic(600)
    X = X[["age", "albumin", "pain"]]
    rule = PointScoreClassifier(7, positive="ill").fit(X, y).rule_
    rows = re.findall(r"^ +(-?\d+) +\S+% +(.*)$", str(rule), re.MULTILINE)
    grid = itertools.product(
        [np.nan, *range(100)], [np.nan, *np.arange(20, 60, 0.1)], X.pain.unique()
    )
    reachable = set(rule.score(pd.DataFrame(grid, columns=X.columns)))
    assert [int(total) for total, _ in rows] == sorted(reachable)
    for total, text in rows:
        here = y[rule.score(X) == int(total)]
        if here.empty:
            assert text == "no samples"
            continue
        ill, count = int((here == "ill").sum()), len(here)
        low, high = binomtest(ill, count).proportion_ci(method="wilson")
        shown = [float(number) for number in re.findall(r"[\d.]+", text)]
        assert shown == pytest.approx(
            [ill, count, 100 * ill / count, 100 * low, 100 * high], abs=0.51
        )


def test_lineages_are_shortened_only_where_that_is_unambiguous():
    names = [
        "k__Bacteria|g__Dorea|s__Dorea_longicatena",
        "k__Bacteria; g__Escherichia; s__coli",
        "k__Bacteria; f__Rikenellaceae; g__; s__",
        "k__Bacteria|g__A|s__Twin",
        "ratio a|b",
    ]
    short = short_names(names, others=["k__Bacteria|g__B|s__Twin"])
    assert [short[name] for name in names] == [
        "Dorea longicatena",
        "Escherichia coli",
        "unclassified Rikenellaceae",
        "Twin (in A)",
        "ratio a|b",
    ]


def test_text_that_could_pass_for_the_cards_own_is_quoted():
    assert quoted("a, b", special=",") == '"a, b"'
    assert quoted("two\nlines\x1b[0m") == '"two\\nlines\\u001b[0m"'
    assert quoted("größe") == "größe"


def test_the_log_loss_is_that_of_the_cards_probabilities_under_any_class_weights():
    X, y = clinic()
    rule = PointScoreClassifier(positive="ill", class_weight={"ill": 9}).fit(X, y).rule_
    assert f"Log loss {log_loss(y == 'ill', rule.probability(X)):.3f}" in str(rule)


def test_a_signatures_card_shows_terms_of_more_than_one_point():
    rule = rule_of("signature", [Raw("a", 3), Raw("b", 1), Raw("c", -2)], 0)
    assert re.findall(r"^ +([+-]\d*) (\w)$", str(rule), re.MULTILINE) == [
        ("+3", "a"),
        ("+1", "b"),
        ("-2", "c"),
    ]
