"""Rule files of format 2, one of each kind and outcome, keep opening and giving their answers."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from tallyrule import load

FILES = sorted((Path(__file__).parent / "format_2").glob("*.json"))
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


@each_file
def test_nothing_is_lost(path, tmp_path):
    load(path).save(tmp_path / "again.json")
    before, after = (json.loads(file.read_text()) for file in (path, tmp_path / "again.json"))
    del before["format_version"]
    assert before["training"] and before.items() <= after.items()


@each_file
def test_the_command_gives_the_same_answers(path, run):
    printed = run(f"tallyrule predict {path} {path.with_suffix('.csv')}")
    expected = pd.read_csv(path.with_suffix(".expected.csv"))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), expected, rtol=1e-9)
