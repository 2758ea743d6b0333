import warnings

import numpy as np
import pytest
from made_up import gut_counts, gut_percent

from tallyrule import ChecklistClassifier, InputError, SignatureClassifier, TallyruleWarning

COUNTS, y = gut_counts()
PERCENT = gut_percent()[0]
TABLES = {"percent": PERCENT, "fraction": PERCENT / 100, "counts": COUNTS, "cpm": PERCENT * 1e4}


@pytest.mark.parametrize("kind", [SignatureClassifier, ChecklistClassifier])
@pytest.mark.parametrize("rows", [slice(None), slice(1)], ids=["table", "one sample"])
@pytest.mark.parametrize(
    ("trained", "new"), [(a, b) for a in ("percent", "fraction") for b in TABLES if a != b]
)
def test_other_units_are_converted_with_a_note(kind, rows, trained, new):
    rule = kind(3).fit(TABLES[trained], y).rule_
    with pytest.warns(TallyruleWarning, match="converted"):
        scores = rule.score(TABLES[new][rows].assign(age=61.5))
    assert scores == pytest.approx(rule.score(TABLES[trained][rows]), abs=0.01)


def test_shares_cannot_be_turned_back_into_counts():
    rule = SignatureClassifier(proportions=False).fit(COUNTS, y).rule_
    with pytest.raises(
        InputError, match="trained on counts, but these samples add up to about 100"
    ):
        rule.score(PERCENT)


def test_the_rules_own_columns_are_taken_as_they_are_unless_they_cannot_be():
    rule = SignatureClassifier(3).fit(PERCENT, y).rule_
    with warnings.catch_warnings(action="error"):
        score = rule.score({"s0": 0.5, "s1": 0.25, "s2": 0.25})  # adds up to 1 by chance
    logs = np.log(np.array([0.5, 0.25, 0.25]) + rule.terms[0].pseudocount)
    assert score == pytest.approx(logs @ [-1, -1, 1])
    with pytest.raises(InputError, match="trained on percent"):
        rule.score({"s0": 5000, "s1": 20, "s2": 3})


def test_an_absent_species_counts_as_zero_but_not_all_of_them():
    rule = SignatureClassifier(3).fit(PERCENT, y).rule_
    with pytest.warns(TallyruleWarning, match="counted as zero: 's1'"):
        assert (rule.score(PERCENT.drop(columns="s1")) == rule.score(PERCENT.assign(s1=0))).all()
    with pytest.raises(InputError, match="none of the rule's features"):
        rule.score(PERCENT.add_prefix("other_"))


def test_a_sample_that_lacks_every_marker_is_scored_if_its_other_species_are_known():
    rule = SignatureClassifier(3).fit(PERCENT, y).rule_
    others = PERCENT.iloc[0].drop(list(rule.columns))
    with pytest.warns(TallyruleWarning, match="counted as zero"):
        score = rule.score(others[others > 0] * 100 / others.sum())
    assert score == pytest.approx(-np.log(rule.terms[0].pseudocount))


def test_fractions_among_percent_earn_a_warning():
    rule, mixed = SignatureClassifier(3).fit(PERCENT, y).rule_, PERCENT.copy()
    mixed.loc["S7"] /= 100
    with pytest.warns(TallyruleWarning, match="'S7' add up to 1 or less"):
        rule.score(mixed)


def test_cuts_on_raw_counts_warn_of_depth():
    with pytest.warns(TallyruleWarning, match="depend on sequencing depth"):
        rule = ChecklistClassifier(3).fit(COUNTS, y).rule_
    with pytest.warns(TallyruleWarning, match="another depth"):
        rule.score(COUNTS * 20)
