"""A cohort has numbers where a rule has levels."""

from dataclasses import replace

import pytest

from tallyrule import InputError
from tallyrule.tables import Needs, read_samples

LEVELS = ["<=20", "20-50", ">50"]
NEEDS = Needs(text=["size"], levels={"size": {level: level for level in LEVELS}})


@pytest.fixture
def sizes(save):
    def sizes(cells, rows):
        table = "id;mm\n" + "".join(f"P{row};{cell}\n" for row, cell in enumerate(cells))
        rename = "column;from;to\n;mm;size\n" + "".join(f"size;{row}\n" for row in rows)
        found = read_samples(save(table), NEEDS, rename=save(rename, "rename"))
        return found.features["size"].fillna("").tolist()

    return sizes


def test_a_shared_end_goes_to_the_range_with_a_sign(sizes):
    cells = [3, 20, "20,5", 50, "50,1", "", ">60", "<5"]
    expected = ["<=20", "<=20", "20-50", "20-50", ">50", "", ">50", "<=20"]
    assert sizes(cells, ["20 to 50;20-50", "<=20;<=20", ">50;>50"]) == expected
    assert sizes([20, 50], ["<20;<=20", "20-50;20-50", "≥ 50;>50"]) == ["20-50", ">50"]


def test_otherwise_it_goes_to_the_first_row_and_a_single_value_goes_before_all(sizes):
    rows = ["-1 to 20,5;<=20", "20,5 to 50;20-50", ">50;>50", "999;"]
    assert sizes(["20,5", 21, 999, -1], rows) == ["<=20", "20-50", "", "<=20"]


def test_overlapping_ranges_are_refused(sizes):
    with pytest.raises(InputError, match="'5' in column 'size' lies in both '<=20' and '<=50'"):
        sizes([5, 30], ["<=20;<=20", "<=50;20-50"])


def test_the_error_without_ranges_spells_out_a_file_that_works(save):
    table = save("id,size\nP1,18\nP2,20\nP3,35\nP4,80\n")
    with pytest.raises(InputError, match=r"holds numbers, such as '18'.*--rename") as error:
        read_samples(table, NEEDS)
    rename = save("\n".join(str(error.value).splitlines()[1:]), "rename")
    found = read_samples(table, NEEDS, rename=rename).features["size"]
    assert found.tolist() == ["<=20", "<=20", "20-50", ">50"]


@pytest.mark.parametrize(
    ("levels", "cells"),
    [
        (["1", "2", "3"], ["4"]),
        (["0", "1-2", "3"], ["4"]),
        (LEVELS, ["<=20"] * 5 + ["97", "98", "99"]),
        (LEVELS, ["huge", "tiny", "99"]),
        (["left", "right"], ["left"] * 20 + [str(code) for code in range(12)]),
    ],
)
def test_stray_codes_are_only_unseen_levels(save, levels, cells):
    table = save("id,size\n" + "".join(f"P{row},{cell}\n" for row, cell in enumerate(cells)))
    needs = Needs(text=["size"], levels={"size": {level: level for level in levels}})
    assert read_samples(table, needs).features["size"].tolist() == cells


def test_a_rules_own_code_for_a_gap_is_no_measurement(save):
    needs = replace(NEEDS, gap_codes={"size": ["99"]})
    assert read_samples(save("id,size\nP1,99\n"), needs).features["size"].tolist() == ["99"]


def test_bands_with_signs_are_categories_and_no_censored_numbers(read):
    table = read("id,size\n" + "".join(f"P{row},{LEVELS[row % 3]}\n" for row in range(9)))
    assert table.features["size"].tolist() == LEVELS * 3
    assert not any("censored" in note for note in table.notes)
