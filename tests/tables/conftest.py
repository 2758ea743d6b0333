import numpy as np
import pandas as pd
import pytest

from tallyrule import read_table


@pytest.fixture
def save(tmp_path):
    """Write a file whose name says nothing about its format."""

    def save(content, name="table"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Read a table, and perhaps its labels, from their content."""

    def read(content, labels=None, **options):
        return read_table(save(content), labels=labels and save(labels, "labels"), **options)

    return read


@pytest.fixture
def clinic():
    """Twelve patients as a right reading gives them, with the outcome as the last column."""
    return pd.DataFrame(
        {
            "age": [61.0, 45, 70, 52, 38, 66, 59, 47, 73, 55, 64, 41],
            "crp": [1.5, 0.25, np.nan, 1234.5, -3.75, 8, 0.1, 2.2, 19.5, 0.7, 4.25, 6.5],
            "ward": ["north wing", "café", "east"] * 4,
            "outcome": ["case", "control"] * 6,
        },
        index=pd.Index([f"P{n:02}" for n in range(12)], name="sample"),
    )


@pytest.fixture
def counts():
    """Samples × taxa."""
    random = np.random.default_rng(0)
    values = random.integers(1, 900, (8, 30)) * (random.random((8, 30)) < 0.5)
    values[:, 3] = 0
    ids = pd.Index([f"gut{n}" for n in range(8)], name="sample")
    return pd.DataFrame(values.astype(float), ids, [f"Bug {n}" for n in range(30)])
