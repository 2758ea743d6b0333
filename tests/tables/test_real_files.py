"""The readings that were checked with pandas, biom-format and h5py for public example files."""

import numpy as np
import pandas as pd
import pytest

from tallyrule import read_table


@pytest.mark.parametrize(
    ("name", "labels", "target", "shape", "total", "stored", "classes"),
    [
        (
            "biom1_adhd.biom",
            "biom1_adhd.metadata.csv",
            "Treatment",
            (27, 151),
            485_932,
            1534,
            {"ADHD": 13, "Control": 14},
        ),
        (
            "qiime2_table.qza",
            "qiime2_table.metadata.tsv",
            "reported-antibiotic-usage",
            (34, 770),
            153_884,
            2325,
            {"Yes": 7, "No": 27},
        ),
        ("mothur.shared", "mothur.design", "drug", (100, 100), 48_953, None, {"A": 47, "B": 53}),
    ],
)
def test_count_tables_with_metadata(name, labels, target, shape, total, stored, classes, shared):
    folder = shared / "formats"
    table = read_table(folder / name, labels=folder / labels, target=target)
    assert (table.features.shape, table.unit) == (shape, "counts")
    assert table.features.to_numpy().sum() == total
    assert stored is None or table.features.sparse.to_coo().nnz == stored
    assert table.labels.value_counts().to_dict() == classes
    metadata = pd.read_csv(folder / labels, sep=None, engine="python", index_col=0)
    assert table.labels.tolist() == metadata.loc[table.features.index, target].tolist()


def test_metaphlan(shared):
    table = read_table(shared / "formats/metaphlan3_merged.txt")
    assert (table.features.shape, table.unit) == ((6, 16), "percent")
    assert np.allclose(table.features.sum(axis=1), 100, atol=1e-3)


def test_humann(shared):
    table = read_table(shared / "formats/humann_genefamilies.tsv")
    assert table.features.shape == (2, 25)
    assert table.features.sum(axis=1).round(4).tolist() == [94.6578, 95.2153]


def test_gpredomics(shared):
    folder = shared / "formats"
    table = read_table(folder / "gpredomics_X.tsv", labels=folder / "gpredomics_y.tsv")
    assert table.features.shape == (30, 10)
    assert table.labels.value_counts().to_dict() == {"0": 15, "1": 15}
    assert table.features.sum(axis=1).max() == pytest.approx(0.45, abs=0.01)


@pytest.mark.parametrize(
    ("name", "positive", "unit", "constant"),
    [
        ("cirrhosis_train", "cirrhosis", "percent", []),
        ("obesity", "obese", "percent", []),
        ("colon", "tumor", None, []),
        ("mushroom", "poisonous", None, ["veil_type"]),
        ("heart", "disease", None, []),
        ("adult", ">50K", None, []),
        ("mammo", "malignant", None, []),
        ("spambase", "spam", None, []),
    ],
)
def test_data_sets_read_as_pandas_reads_them(name, positive, unit, constant, shared):
    path = shared / f"data/{name}.csv.gz"
    table = read_table(path, target="label")
    expected = pd.read_csv(path, index_col=0, engine="pyarrow")
    assert table.labels.tolist() == expected.pop("label").tolist()
    assert (
        table.features.to_numpy(object, na_value=None).tolist()
        == expected.drop(columns=constant).to_numpy(object, na_value=None).tolist()
    )
    assert (table.positive, table.unit) == (positive, unit)
