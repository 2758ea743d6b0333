import numpy as np
import pandas as pd
import pytest
from paper_data import fake_openml, made_up, save
from sklearn.utils import Bunch

from tallyrule.paper.datasets import load_all
from tallyrule.paper.published import table_3_says_poisonous


def test_fetched_classes_are_known_by_their_sizes_whatever_their_coding(monkeypatch):
    monkeypatch.setattr("tallyrule.paper.datasets.fetch_openml", fake_openml)
    found, missing = load_all(None)
    assert list(missing) == ["obesity"]
    assert ((found["colon"].y > 0) == (found["colon"].features.x_0 > 6)).all()
    assert ((found["mushroom"].y > 0) == (found["mushroom"].features.x_0 == "f")).all()


def test_without_a_network_each_set_is_named_with_its_remedy():
    found, missing = load_all(None)
    assert not found
    assert "45087 failed (no route to host)" in missing["colon"]
    assert all(f"{name}.csv.gz" in missing[name] for name in ("obesity", "colon", "mushroom"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda X, y: (X[1:], y[1:]), "sizes [22, 40]"),
        (lambda X, y: (X.iloc[:, 1:], y), "has 1,999"),
        (lambda X, y: (X.mask(X > 1000, np.inf), y), "'x_0' holds something other than numbers"),
        (lambda X, y: (X, None), "without labels"),
    ],
)
def test_a_set_that_is_not_the_papers_is_left_out(monkeypatch, damage, message):
    data, target = damage(*made_up("colon"))
    fetch = lambda **_: Bunch(data=data, target=target)  # noqa: E731
    monkeypatch.setattr("tallyrule.paper.datasets.fetch_openml", fetch)
    found, missing = load_all(None)
    assert not found
    assert message in missing["colon"]


def test_a_folder_gives_what_it_has_and_nothing_is_fetched(tmp_path):
    save(tmp_path, "colon.csv", *made_up("colon"))
    (tmp_path / "obesity.csv.gz").write_bytes(b"\x1f\x8b broken")
    found, missing = load_all(tmp_path)
    assert found["colon"].features.shape == (62, 2000)
    assert f"not in {tmp_path}" in missing["mushroom"]
    assert list(missing) == ["obesity", "mushroom"]


def test_the_real_sets_load_and_the_printed_rule_is_not_the_accurate_one(shared):
    found, missing = load_all(shared / "data")
    assert not missing
    features, y = found["mushroom"]
    assert np.mean(table_3_says_poisonous(features) == (y > 0)) == pytest.approx(0.375, abs=5e-4)


def test_the_printed_rule_reads_letter_codes_and_declines_other_spellings():
    names = [
        "bruises",
        "odor",
        "gill_attachment",
        "gill_spacing",
        "stalk_root",
        "stalk_color_above_ring",
        "stalk_color_below_ring",
        "ring_number",
        "ring_type",
        "spore_print_color",
    ]
    rows = pd.DataFrame(map(list, ["tfawrppoln", "tfacbwwtew", "tffcbwwtew"]), columns=names)
    assert table_3_says_poisonous(rows).tolist() == [True, True, False]
    assert table_3_says_poisonous(rows.drop(columns="odor")) is None
