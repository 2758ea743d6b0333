import contextlib
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import clinic

from tallyrule import InputError, PointScoreClassifier, load
from tallyrule.rule import storage

SAVED = Path(__file__).parent / "format_1"
NAMES = ["signature", "checklist", "points"]


@pytest.mark.parametrize("name", NAMES)
def test_version_1_files_keep_opening_whole(name, tmp_path):
    rule, cases = load(SAVED / f"{name}.json"), pd.read_csv(SAVED / f"{name}.csv")
    assert rule.score(cases) == pytest.approx(cases.score)
    assert rule.probability(cases) == pytest.approx(cases.probability)
    assert (rule.predict(cases) == cases.prediction).all()
    rule.save(tmp_path / "again.json")
    assert load(tmp_path / "again.json") == rule


@pytest.mark.parametrize("classes", [("a", "ß"), (0, 1), (False, True), (-1.0, 1.0)])
def test_classes_keep_their_type(classes, tmp_path):
    X, y = clinic(100)
    rule = PointScoreClassifier().fit(X, np.array(classes)[(y == "ill") * 1]).rule_
    rule.save(tmp_path / "rule.json")
    loaded = load(tmp_path / "rule.json")
    assert loaded == rule
    assert type(loaded.positive) is type(classes[1])


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "rule.json").write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space left"):
        load(SAVED / "points.json").save(tmp_path / "rule.json")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "Upgrade"),
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"threshold"', '"treshold"'), "lacks 'threshold'"),
        (lambda text: text.replace('"points": 1', '"points": 1.5'), r"terms\[0\].points"),
        (lambda text: text.replace('"points": 1', '"points": 2'), "does not fit the kind"),
        (lambda text: text.replace('"type": "cut"', '"type": "os.system"'), "unknown type"),
        (lambda text: text.replace('"column": "', '"column": "\\ud800'), "column cannot be"),
        (lambda text: text.replace('"total": 1,', f'"total": {10**400},'), "total cannot be"),
        (lambda text: "[" * 100_000, "nested too deeply"),
        (lambda text: "sample,age\n1,2", "not a rule file"),
        (lambda text: "{}", "not a rule file"),
    ],
)
def test_damage_is_refused_by_name(damage, message, tmp_path):
    (tmp_path / "rule.json").write_text(damage((SAVED / "checklist.json").read_text()))
    with pytest.raises(InputError, match=message):
        load(tmp_path / "rule.json")


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "rule.json").open("wb") as stream:
        stream.truncate(storage.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        load(tmp_path / "rule.json")


def places(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 3)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(max_examples=400)
@given(
    name=st.sampled_from(NAMES),
    where=st.integers(0, 1000),
    value=st.sampled_from([None, True, -1, 0, 10**400, 1e299, float("nan"), "", "x", [], [1], {}]),
)
def test_any_changed_value_gives_a_working_rule_or_a_clear_error(
    name, where, value, tmp_path_factory
):
    document = json.loads((SAVED / f"{name}.json").read_text())
    spots = list(places(document))
    node, key = spots[where % len(spots)]
    node[key] = value
    path = tmp_path_factory.getbasetemp() / "changed.json"
    path.write_text(json.dumps(document))
    with contextlib.suppress(InputError):
        assert "Training fit" in str(load(path))
