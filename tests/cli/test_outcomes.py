"""The commands with outcomes other than two classes."""

import json

import pytest
from outcome_rules import OUTCOMES, drawn, rule_for, samples

SURVIVAL = "--time years --event status"


@pytest.fixture(autouse=True)
def studies(run):
    """A table for each outcome, named after it."""
    X = samples()[["age", "smoker", "site", "sex"]]
    for outcome in OUTCOMES:
        table = X.join(drawn(rule_for(outcome), X))
        if outcome == "survival":
            table["status"] = table.pop("event").map({1: "dead", 0: "alive"})
        table.rename(columns={"time": "years"}).to_csv(f"{outcome}.csv", index_label="sample")


def test_inspect_describes_the_outcome(run):
    X = samples()
    follow_up, stay = (drawn(rule_for(outcome), X) for outcome in ("survival", "continuous"))
    events, time = follow_up["event"].sum(), follow_up["time"]
    shown = run(f"inspect survival.csv {SURVIVAL}").out
    assert f"{events} events (death), {200 - events} censored" in shown
    assert f"to {time.max():g} years, median {time.median():g}" in shown
    facts = json.loads(run("inspect continuous.csv --target stay --outcome continuous --json").out)
    assert facts["values"]["median"] == pytest.approx(stay.median())
    ordered = run("inspect ordinal.csv --target stage --order severe,moderate,mild --json").out
    assert list(json.loads(ordered)["classes"]) == ["severe", "moderate", "mild"]
