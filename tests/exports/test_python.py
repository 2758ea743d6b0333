import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from explained_cases import EXPLAINED, check_explained
from export_cases import POINTS, PROPORTIONS, RENAMED, SCRIPT_CASES


def module_of(rule):
    namespace = {}
    exec(rule.export("python"), namespace)
    return namespace


def result_of(module, sample):
    try:
        return tuple(module[name](sample) for name in ("score", "probability", "predict"))
    except ValueError:
        return None


@pytest.mark.parametrize("case", SCRIPT_CASES.values(), ids=SCRIPT_CASES)
def test_agrees_with_the_rule(case):
    module = module_of(case.rule)
    case.check([result_of(module, sample) for sample in case.samples])


def test_refuses_a_renamed_feature_and_names_both_columns():
    for (ours, theirs), case in RENAMED.items():
        assert all(case.expected)
        with pytest.raises(ValueError, match=re.escape(f"{theirs!r} could be the rule's {ours!r}")):
            module_of(case.rule)["score"](case.samples[0])


@pytest.mark.parametrize("case", EXPLAINED.values(), ids=EXPLAINED)
def test_explains_as_the_rule_does(case):
    check_explained(case, pd.DataFrame(map(module_of(case.rule)["explain"], case.samples)))


def test_runs_without_any_installed_package(tmp_path):
    sample = PROPORTIONS.samples[0]
    script = tmp_path / "rule.py"
    script.write_text(PROPORTIONS.rule.export("python") + f"print(score({sample!r}))")
    output = subprocess.check_output([sys.executable, "-I", "-S", script])
    assert json.loads(output) == pytest.approx(PROPORTIONS.rule.score(sample)[0])


@pytest.mark.parametrize("gap", [np.nan, np.float32("nan"), pd.NA, pd.NaT])
def test_reads_rows_of_a_frame_and_their_gaps(gap):
    row = pd.Series({**POINTS.samples[0], "dose": gap, "stage": gap, "smoker": np.True_})
    assert module_of(POINTS.rule)["score"](row) == POINTS.rule.score(row)[0] == 2


def test_an_error_names_the_column_and_the_value():
    with pytest.raises(ValueError, match="'age' holds 'old'"):
        module_of(POINTS.rule)["predict"]({**POINTS.samples[0], "age": "old"})
