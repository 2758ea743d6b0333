"""Rules with samples that probe them. Every export is run on these and compared with the Rule."""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
import pytest

from tallyrule import InputError, Rule
from tallyrule.rule.abundances import Abundances
from tallyrule.rule.columns import Column
from tallyrule.rule.evidence import Certificate, Evidence, Tally, Training
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.outcome import Calibration, TwoClasses
from tallyrule.rule.terms import (
    And,
    Band,
    Category,
    Cut,
    Log,
    Missing,
    Or,
    Presence,
    Raw,
    Standard,
    YesNo,
)


@dataclass(frozen=True)
class Case:
    rule: Rule
    samples: list[dict]  # each with the same keys; None is a gap

    @cached_property
    def expected(self):
        """Each sample's score, probability and class, or None where the Rule refuses it."""
        return [
            self._result(pd.DataFrame([sample], dtype=object).infer_objects())
            for sample in self.samples
        ]

    @cached_property
    def explanation(self):
        with warnings.catch_warnings(action="ignore"):
            return self.rule.explain(pd.DataFrame(self.samples, dtype=object))

    def _result(self, frame):
        with warnings.catch_warnings(action="ignore"):
            try:
                score = self.rule.score(frame)
            except InputError:
                return None
        if math.isnan(score.item()):
            return None
        probability = self.rule.calibration and self.rule.calibration.probability(score).item()
        return score.item(), probability, self.rule.classify(score).item()

    def check(self, results):
        """Assert that an export gave these results, with None for a sample that it refused."""
        for sample, result, expected in zip(self.samples, results, self.expected, strict=True):
            if result is None or expected is None:
                assert result == expected, sample
            else:
                close = [x if x is None else pytest.approx(x, 1e-12, 1e-12) for x in expected[:2]]
                assert list(result[:2]) == close, sample
                assert result[2] == expected[2], sample


def rule_of(kind, terms, threshold, *, classes=("healthy", "ill"), abundances=None):
    training = Training(
        samples=200,
        positives=80,
        auc=0.87,
        sensitivity=0.8,
        specificity=0.75,
        certificate=Certificate(risk=0.41, lower_bound=0.38, margin=1.0, optimal=False),
        tallies=(Tally(0, 90, 10), Tally(1, 50, 20), Tally(2, 60, 50)),
    )
    calibration = Calibration(slope=0.9, midpoint=threshold - 0.5, source="train")
    negative, positive = classes
    outcome = TwoClasses(positive, negative, threshold, calibration)
    return Rule(kind, Inputs((), abundances), terms, outcome, Evidence(training))


def varied(usual, changes):
    """The usual sample, then that sample with one value changed at a time."""
    return [usual, *({**usual, name: v} for name, values in changes.items() for v in values)]


def without(samples, *names):
    return [{name: v for name, v in sample.items() if name not in names} for sample in samples]


POINTS = Case(
    rule_of(
        "points",
        [
            Cut("age", 2, False, ">", 54),
            Cut("age", 1, False, ">=", 70.5),
            Cut("ST slope", -3, True, "<=", -0.1),
            Cut("dose", 1, True, "<", 5e-6),
            Missing("dose", -2, True),
            Category("odor", 3, True, ("foul", "very musty"), False, ("Foul", "foul", "none")),
            Category("stage", 1, True, ("2", "2.5"), True, ("1", "2", "2.5", "3")),
            YesNo("smoker", 2, True, True, False),
            YesNo("treated", -1, True, False, True),
            Missing("biopsy", 1, True),
        ],
        3,
    ),
    varied(
        {"age": 60, "ST slope": 0.5, "dose": 1, "odor": "none", "stage": 1, "smoker": "no"}
        | {"treated": 1, "biopsy": "done", "unused": "x"},
        {
            "age": [54, 54.0000001, 70.5, 70.4999999, None, " ", "old", "6O"],
            "ST slope": [-0.1, -0.0999999, -2, 0, None],
            "dose": [5e-6, 4.9e-6, 0, None],
            "odor": ["foul", "Foul", "FOUL", " foul ", "very musty", "very  musty", "f*", None],
            "stage": [2, 2.0, "2", "2.0", " 2", 2.5, 3, 20, "IV", None, " "],
            "smoker": ["yes", "YES", " y", "True", True, False, 1, 1.0, "1.0", 0, "maybe", None],
            "treated": [0, 0.0, "0", "No", False, 2, "unknown", None],
            "biopsy": [None, " ", 0],
        },
    ),
)

SIGNATURE = Case(
    rule_of(
        "signature",
        [Raw("a", 1), Log("b", -1, 1e-5), Presence("c", 1), Standard("d", -1, -2.5, 4)],
        -1.5,
        classes=(0, 1),
    ),
    varied(
        {"d": 1, "c": 0, "b": 3, "a": 0.25},
        {
            "a": [7, -1e6, 1e6, None, "high"],
            "b": [0, 1e-7, -1e-7, -4, None],
            "c": [1e-9, -1, None],
            "d": [-2.5, -30, None],
        },
    ),
)

AT_THRESHOLD = Case(
    rule_of("signature", [Raw("a", 1), Standard("b", -1, 1, 2)], 1.5, classes=(False, True)),
    varied({"a": 2, "b": 2}, {"a": [1.9999999, 2.0000001]}),
)

LINEAGE = "k__Bacteria|p__Firmicutes|c__Negativicutes|o__Selenomonadales|f__Veillonellaceae|"
A, B, C, D, E = (f"{LINEAGE}g__Veillonella|s__Veillonella_{name}" for name in "abcde")
FEATURES = (A, B, C, D, E)

PERCENT = Case(
    rule_of(
        "signature",
        [Log(A, 1, 1e-3), Log(B, -1, 1e-3)],
        0.5,
        abundances=Abundances("percent", False, 100, FEATURES),
    ),
    varied({A: 30, B: 10, C: 55}, {A: [0, 28.5, None], B: [0, 12]}),
)

COUNTS = Abundances("counts", True, 1000, FEATURES)
PROPORTIONS = Case(
    rule_of("signature", [Log(A, 1, 1e-5), Raw(B, -1)], -2, abundances=COUNTS),
    [
        *varied(
            {"age": 61, E: 0, A: 300, B: 100, C: 500, D: 100},
            {A: [0, 7, None], C: [0, 90_000, None, "many", -5000], "age": [None]},
        ),
        {"age": 61, E: 0, A: 0, B: 0, C: 0, D: 0},
    ],
)
GIVEN_TOTALS = varied({A: 300, B: 100, "sample_total": 1000}, {"sample_total": [9000, 0, -1, None]})

PROPORTION_CHECKLIST = Case(
    rule_of(
        "checklist",
        [Cut(A, 1, False, ">", 0.3), Cut(B, 1, False, "<=", 0.1)],
        2,
        abundances=COUNTS,
    ),
    varied({A: 300, B: 100, C: 500, D: 100, E: 0}, {A: [301], C: [499, 501], B: [None]}),
)

# As typed in: no probabilities and no evidence.
TYPED = Case(
    Rule(
        "points",
        Inputs(
            (
                Column("urea", "number", range=(1, 50), label="Blood urea", unit="mmol/L"),
                Column("sbp", "number", missing=("-1", "n/a"), label="Systolic", unit="mmHg"),
                Column("age", "number", missing=("999", "Inconnu"), unit="years"),
                Column("confusion", "yes_no", missing=("9",)),
                Column("ward", "category", missing=("Ünknown", "0")),
            )
        ),
        [
            YesNo("confusion", 1, False, True, True),
            Cut("urea", 1, False, ">", 7),
            Or(1, (Cut("sbp", 1, False, "<", 90), Cut("dbp", 1, False, "<=", 60))),
            Band("age", 1, False, 65, 75, True, False),
            Cut("age", 2, False, ">=", 75),
            And(
                -3,
                (
                    Band("sbp", 1, False, 100, 140, False, True),
                    Category("ward", 1, False, ("Réa", "ΟΔΟΣ", "TRUE"), True, ()),
                ),
            ),
            Or(2, (Missing("age", 1, True), Missing("confusion", 1, True))),
        ],
        TwoClasses("died", "survived", 2),
    ),
    varied(
        {"confusion": 0, "urea": 8, "sbp": 120, "dbp": 80, "age": 70, "ward": "other"},
        {
            "confusion": [1, 9, "9.0", None],
            "sbp": [89, 90, 100, 140, 141, -1, "N/A", "none", None],
            "dbp": [60, None],
            "age": [64.9, 65, 75, 999, "999.0", "9.99e2", "INCONNU", 998, None],
            "ward": ["Réa", "RÉA", "réa", "Rea", "οδος", "true", True, "üNKNOWN", 0, "0.00", None],
        },
    ),
)

# A table may hold a level's code or its name.
NAMED_LEVELS = Case(
    Rule(
        "points",
        Inputs(
            (
                Column("ward", "category", level_names=(("1", "Réa"), ("2", "Surgery"))),
                Column("pain", "category", level_codes=(("1", "mild"), ("2", "severe"))),
                Column("sex", "yes_no", level_names=(("0", "Female"), ("1", "Mâle"))),
            )
        ),
        [
            Category("ward", 1, False, ("1",), False, ("1", "2")),
            Category("pain", 2, False, ("mild",), True, ("mild", "severe")),
            YesNo("sex", 4, False, True, True),
        ],
        TwoClasses("ill", "healthy", 3),
    ),
    varied(
        {"ward": 2, "pain": "mild", "sex": 0},
        {
            "ward": [1, "Réa", "RÉA", "surgery"],
            "pain": [1, 2, "1", "severe"],
            "sex": [1, "Mâle", "female", "unknown"],
        },
    ),
)

GENUS = f"{LINEAGE}g__Veillonella"
COVARIATES = Case(
    Rule(
        "signature",
        Inputs(
            (
                Column("age", "number", missing=("999",), label="Age", unit="years"),
                Column(B, "abundance", missing=("-1",)),
            ),
            COUNTS,
        ),
        [
            Log(GENUS, 2, 1e-5, members=(A, B)),
            Raw(f"{B} + {C}", -3, members=(B, C)),
            Presence(f"{A} + {C}", 1, members=(A, C)),
            Standard("age", 1, 60, 10),
            And(2, (YesNo("fobt", 1, True, True, False), Cut(A, 1, False, ">", 0.2))),
            Category("sex", -1, False, ("female",), False, ("female", "male")),
        ],
        TwoClasses("ill", "healthy", 0.5, Calibration(0.7, 0.5)),
    ),
    varied(
        {A: 300, B: 100, C: 500, D: 100, E: 0, "age": 70, "fobt": "yes", "sex": "male"},
        {
            A: [0, 100, -50],
            B: [-1, None],
            D: [9000],
            "age": [45, 999, None],
            "fobt": ["no", None],
            "sex": ["female", "FEMALE"],
        },
    ),
)

# It lists no features, so it cannot add them up.
TOTALS_ONLY = Case(
    replace(
        PROPORTIONS.rule,
        inputs=Inputs((Column(A, "abundance"), Column(B, "abundance")), Abundances("counts", True)),
        evidence=None,
    ),
    GIVEN_TOTALS,
)

HOSTILE_TEXTS = (
    'it\'s "quoted" \'\'\'"""',
    "back\\slash\\",
    "two\nlines",
    "<b>bold</b> &amp;",
    "</script><script>alert(1)</script><!--",
    "$x$ ${y} `z` {{ 7 * 7 }} %s",
    "*/ -- ; DROP TABLE samples",
    "=1+1",
    "<r>a & <t>b</r>",
    "{=2+2}",
    "größe µ 腸 🦠",
    "[a](b) | *c* _d_ ~e~? #",
    "long " * 60 + "name",
)
HOSTILE = Case(
    rule_of(
        "checklist",
        [Category(text, 1, True, (text,), False, (text, "plain")) for text in HOSTILE_TEXTS],
        1,
        classes=("=SUM(1,2) 'a' \\", '</script><b>"ü"\n$1$ -- */ #'),
    ),
    varied(dict.fromkeys(HOSTILE_TEXTS, "plain"), {text: [text] for text in HOSTILE_TEXTS}),
)

EMPTY = Case(rule_of("signature", [], 0.5), [{"a": 1}, {"a": None}])

NAMED = dict.fromkeys([A, E, "ASV1", "ASV10", "asv_1", "16S é", "PWY-5: x", "NM_000546.6"], 5)
NAMES = rule_of(
    "signature",
    [Raw(name, 1) for name in (A, "ASV1", "ASV10", "PWY-5: x")],
    0.4,
    abundances=Abundances("counts", True, 40, tuple(NAMED)),
)


def renamed(ours, theirs):
    return {theirs if name == ours else name: value for name, value in NAMED.items()}


# The Rule matches each of these names. An export must refuse, and name both columns.
NEW_PHYLUM = A.replace("Firmicutes", "Bacillota")
RENAMED = {
    (A, NEW_PHYLUM): Case(PERCENT.rule, [{NEW_PHYLUM: 30, B: 10, C: 55}]),
    **{
        pair: Case(NAMES, [renamed(*pair)])
        for pair in [
            (E, "Veillonella e"),
            ("16S é", "X16S.é"),
            ("PWY-5: x", "PWY-5: another text"),
            ("NM_000546.6", "NM_000546.7"),
        ]
    },
}


def coded(level, others, values):
    term = Category("code", 1, False, (level,), False, (level, *others))
    return Case(rule_of("checklist", [term], 1), [{"code": value} for value in values])


# Codes that reading a file has turned into numbers. They are restored where only one level fits.
CODES = {
    "leading zero": coded("02", ["10"], ["02", 2, 2.0, 10, 3, "2", None]),
    "trailing zero": coded("401.90", ["038.9"], [401.9, 38.9, "401.90", "401.9"]),
    "two codes fit": coded("007", ["7", "012"], ["007", "7", 7, 12]),
    "tiny code": coded("1e-05", ["0.1"], [1e-5, "1e-05", 0.1]),
}
HUGE_CODES = {
    "huge code": coded("1e22", ["3"], [1e22, "1e22", 3]),
    "huge code in full": coded(str(10**22), ["3"], [1e22, str(10**22), 3]),
}

# Tables that hold every column that the rule could read.
COMPLETE = {
    "points": POINTS,
    "signature": SIGNATURE,
    "at threshold": AT_THRESHOLD,
    "percent": PERCENT,
    "proportions": PROPORTIONS,
    "proportion checklist": PROPORTION_CHECKLIST,
    "typed": TYPED,
    "named levels": NAMED_LEVELS,
    "covariates": COVARIATES,
    "totals only": TOTALS_ONLY,
    "hostile": HOSTILE,
    "empty": EMPTY,
}
# Tables that lack some, for the targets that can see which columns are there.
PARTIAL = {
    "absent column": replace(POINTS, samples=without(POINTS.samples[:1], "smoker")),
    "absent species": replace(PERCENT, samples=without(PERCENT.samples, B)),
    "no species": replace(PERCENT, samples=[{"s__Another_database": 55}]),
    "absent from total": replace(PROPORTIONS, samples=without(PROPORTIONS.samples, B, E)),
    "no total": replace(PROPORTIONS, samples=without(PROPORTIONS.samples[:1], C, D, E)),
    "given total": replace(PROPORTIONS, samples=GIVEN_TOTALS),
    "absent covariate": replace(COVARIATES, samples=without(COVARIATES.samples[:1], "age")),
    "absent member": replace(COVARIATES, samples=without(COVARIATES.samples[:1], C)),
    "absent among namesakes": Case(NAMES, [{**without([NAMED], "ASV1", A)[0], "ASV100": 7}]),
    "renamed but not summed": Case(NAMES, [renamed(E, "Veillonella e") | {"sample_total": 99}]),
}
CASES = COMPLETE | PARTIAL | CODES

INFINITE = replace(POINTS, samples=[{**POINTS.samples[0], "age": math.inf}])
LONG_CODE = "1234567890123456"
# A script also knows the features that the rule does not read.
SCRIPT_CASES = (
    CASES
    | HUGE_CODES
    | {
        "infinite": INFINITE,
        "other species only": Case(PERCENT.rule, varied({C: 55, D: 40, "age": 3}, {C: [None]})),
        "nothing counted": Case(PERCENT.rule, varied({A: 0, B: 0, C: 0}, {C: [None, 99]})),
        "own columns all zero": Case(PERCENT.rule, [{A: 0, B: 0}]),
        "no totals given": replace(TOTALS_ONLY, samples=[{A: 3, B: 1}]),
        "long code": Case(
            rule_of("checklist", [Category("code", 1, False, (LONG_CODE,), False, ())], 1),
            [{"code": int(LONG_CODE)}, {"code": int(LONG_CODE) + 1}],
        ),
    }
)
