import json
from pathlib import Path

import pytest
from evaluation_cases import confounded


@pytest.fixture
def files(run):
    X, y, facts = confounded()
    tables = {"x": X, "xy": X.join(y), "all": X.join(y).join(facts), "facts": facts}
    for name, table in (tables | {"meta": facts.join(y)}).items():
        table.to_csv(f"{name}.csv", index_label="sample")


def test_the_columns_may_be_in_either_file(run, files):
    flags = "--cohort study --adjust drug --adjust age --positive sick"
    sources = (
        "all.csv --target status",
        "x.csv --labels meta.csv --target status",
        "xy.csv --labels facts.csv",
    )
    cards = {run(f"fit {source} {flags}").out for source in sources}
    assert len(cards) == 1 and "adjusted for study, age, drug." in cards.pop()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--adjust status", "is the target"),
        ("--adjust age --covariate age", "wanted as a feature"),
        ("--cohort age", "Give every sample a cohort"),
        ("--adjust drugs", "Did you mean 'drug'"),
    ],
)
def test_mistakes(run, files, flags, message):
    assert message in run(f"fit all.csv --target status {flags}", status=2).err


def test_inspect_and_evaluate_name_what_predicts_the_class(run, files):
    source = "x.csv --labels meta.csv --target status"
    assert "Give --cohort study." in run(f"inspect {source}").out
    flags = "--cohort study --no-forest --jobs 1 --json --report r.html --tables t"
    found = json.loads(run(f"evaluate {source} {flags}").out)
    assert [row["column"] for row in found["suspects"]] == ["drug", "age"]
    assert "--adjust drug" in found["verdict"] and len(found["cohorts"]) == 3
    page = Path("r.html").read_text()
    for name in ("transfer", "term_effects", "heat_map"):
        assert f'<figure id="{name}"' in page and Path(f"t/{name}.csv").exists()
