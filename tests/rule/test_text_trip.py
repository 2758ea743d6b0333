"""Any rule comes back from its text."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import clinic, gut_counts

from tallyrule import (
    ChecklistClassifier,
    InputError,
    PointScoreClassifier,
    Rule,
    SignatureClassifier,
    load,
)
from tallyrule.abundance import UNITS
from tallyrule.rule import terms as t
from tallyrule.rule.abundances import Abundances
from tallyrule.rule.blocks import overlapping
from tallyrule.rule.columns import Column
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.kinds import STYLES
from tallyrule.rule.outcome import Calibration, TwoClasses

pytestmark = pytest.mark.filterwarnings("ignore::tallyrule.TallyruleWarning")
FORMAT_1 = sorted((Path(__file__).parents[1] / "release" / "format_1").glob("*.json"))
WORDS = "log or IN and not is missing threshold column sum called to yes No true 1 0 2.0 -1 007 1e5"
HOSTILE = [
    *WORDS.split(),
    *"\n\"'\0\\#×*,{}:“−\u2028\ufeff🦠",
    "",
    " a",
    "a + b",
    "a",
    "b",
    "A",
    "-0",
]

texts = st.sampled_from(HOSTILE) | st.text(max_size=4) | st.text("ae1.-+# '/:", max_size=4)
numbers = st.sampled_from([0.0, -0.0, 1.0, 2.0]) | st.floats(-1e299, 1e299)
positives = st.floats(0, 1e299, exclude_min=True)
flags = st.booleans()


def tuples(elements, **how):
    return st.lists(elements, max_size=3, **how).map(tuple)


@st.composite
def any_term(draw, names, levels):
    one, points = st.just(1), draw(st.sampled_from([1, 1, 1, -1, 100, -100]))
    low, high = sorted(draw(st.lists(numbers, min_size=2, max_size=2, unique=True)))
    conditions = st.one_of(
        st.builds(t.Cut, names, one, flags, st.sampled_from([">", ">=", "<", "<="]), numbers),
        st.builds(t.Band, names, one, flags, st.just(low), st.just(high), flags, flags),
        st.builds(t.Category, names, one, flags, tuples(levels), flags, tuples(levels)),
        st.builds(t.YesNo, names, one, flags, flags, flags),
        st.builds(t.Missing, names, one, flags),
    )
    members = draw(tuples(names, unique=True))
    column = names | st.just(" + ".join(members)) if members else names
    summed, several = {"members": st.just(members)}, tuples(conditions, min_size=2)
    term = st.one_of(
        conditions,
        st.builds(t.And, one, several),
        st.builds(t.Or, one, several),
        st.builds(t.Raw, column, one, **summed),
        st.builds(t.Presence, column, one, **summed),
        st.builds(t.Log, column, one, positives, **summed),
        st.builds(t.Standard, column, one, numbers, positives, **summed),
    )
    return replace(draw(term), points=points)


@st.composite
def any_rule(draw):
    names = draw(st.lists(texts, min_size=1, max_size=5, unique=True))
    name, maybe_text = st.sampled_from(names), st.none() | texts
    terms = draw(st.lists(any_term(name, texts), max_size=5))
    features = tuples(name | texts, unique=True)
    abundances = draw(
        st.none()
        | st.builds(Abundances, st.sampled_from(UNITS), flags, st.none() | positives, features)
    )
    types = ["number", "category", "yes_no", "any"]
    types += ["abundance"] * bool(abundances and not abundances.features)
    ends = st.none() | st.tuples(numbers, numbers).map(lambda pair: tuple(sorted(pair)))
    facts = (
        st.sampled_from(types),
        tuples(texts),
        tuples(texts),
        flags,
        ends,
        maybe_text,
        maybe_text,
        flags,
        tuples(st.tuples(texts, texts), unique_by=lambda pair: pair[0]),
        st.none() | st.floats(-1e299, 0),
        st.none() | positives,
        tuples(st.tuples(texts, texts), unique_by=lambda pair: pair[0]),
    )
    columns = draw(tuples(st.builds(Column, name, *facts), unique_by=lambda column: column.name))
    label = texts | flags | numbers | st.integers(-(2**63), 2**63 - 1)
    classes = draw(st.lists(label, min_size=2, max_size=2, unique=True))
    calibration = draw(st.none() | st.builds(Calibration, positives, numbers))
    kinds = [kind for kind, style in STYLES.items() if not any(map(style.objection, terms))]
    kinds = [kind for kind in kinds if not (STYLES[kind].banded and overlapping(terms))]
    outcome = TwoClasses(*classes, draw(numbers), calibration)
    return Rule(draw(st.sampled_from(kinds)), Inputs(columns, abundances), terms, outcome)


def by_column(rule):
    """The terms, with the gaps and known levels of their columns, which is how text has them."""

    def settled(term):
        if isinstance(term, t.Compound):
            return replace(term, conditions=tuple(map(settled, term.conditions)))
        if isinstance(term, t.Category):
            term = replace(term, known=rule.inputs[term.column].levels)
        if isinstance(term, t.Condition):
            term = replace(term, had_gaps=rule.inputs[term.column].had_gaps)
        return term

    return tuple(map(settled, rule.terms))


def answers(rule, samples):
    try:
        with np.errstate(all="ignore"):
            return [rule.score(samples), rule.probability(samples)]
    except InputError as error:
        return str(error)


def after_trip(rule, samples):
    text = rule.export("text")
    back = Rule.from_text(text)
    assert back.fingerprint == rule.fingerprint
    assert (back.kind, back.inputs.columns, back.evidence) == (rule.kind, rule.inputs.columns, None)
    assert back.abundances == (rule.abundances and replace(rule.abundances, shares=()))
    assert repr((back.positive, back.negative)) == repr((rule.positive, rule.negative))
    np.testing.assert_equal(answers(back, samples), answers(rule, samples))
    assert back.export("text") == text
    assert text.replace("\n", "").isprintable()
    return back


@settings(max_examples=150)
@given(any_rule())
def test_any_rule(rule):
    samples = pd.DataFrame({name: [0, 1, 2, 7] for name in rule.columns}, index=range(4))
    assert after_trip(rule, samples).terms == by_column(rule)


@pytest.mark.parametrize("file", FORMAT_1, ids=lambda file: file.stem)
def test_files_of_format_1(file):
    rule, samples = load(file), pd.read_csv(file.with_suffix(".csv"), index_col="sample")
    assert np.isfinite(rule.score(samples)).all()
    assert after_trip(rule, samples).terms == rule.terms


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (ChecklistClassifier, clinic),
        (PointScoreClassifier, clinic),
        (SignatureClassifier, gut_counts),
    ],
)
def test_learned_rules_come_back_and_look_plain(model, data):
    X, y = data()
    rule = model().fit(X, y).rule_
    assert after_trip(rule, X).terms == rule.terms
    lines = rule.export("text").splitlines()
    assert {f"{x.points:+} {x.describe(t.Notation())}" for x in rule.terms} < set(lines)
    assert '"' not in "".join(lines)
