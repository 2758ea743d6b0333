"""The commands with outcomes other than two classes."""

import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from outcome_rules import OUTCOMES, drawn, rule_for, samples

import tallyrule
from tallyrule import (
    MulticlassScoreClassifier,
    OrdinalScoreClassifier,
    ScoreRegressor,
    SurvivalScore,
    read_table,
)
from tallyrule.cli.learners import LEARNERS
from tallyrule.estimators.base import recipe_of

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


@pytest.mark.parametrize(
    ("outcome", "flags", "reading", "model"),
    [
        (
            "survival",
            f"{SURVIVAL} --terms 2 --horizon 5,1 --horizon 2.5",
            {"time": "years", "event": "status"},
            SurvivalScore(2, [1, 2.5, 5]),
        ),
        (
            "ordinal",
            "--target stage --order mild,moderate,severe --columns 2",
            {"target": "stage", "outcome": "multiclass"},
            OrdinalScoreClassifier(2, ["mild", "moderate", "severe"]),
        ),
        (
            "multiclass",
            "--target diagnosis --outcome multiclass",
            {"target": "diagnosis", "outcome": "multiclass"},
            MulticlassScoreClassifier(),
        ),
        (
            "continuous",
            "--target stay --outcome continuous --max-bands 2",
            {"target": "stay", "outcome": "continuous"},
            ScoreRegressor(max_bands=2),
        ),
    ],
    ids=OUTCOMES,
)
def test_fit_learns_what_the_estimator_does(outcome, flags, reading, model, run):
    table = read_table(f"{outcome}.csv", **reading)
    rule = model.fit(table.features, table.labels).rule_
    assert run(f"fit {outcome}.csv {flags} -o rule.json").out == f"{rule}\n"
    predicted = pd.read_csv(io.StringIO(run(f"predict rule.json {outcome}.csv").out))
    totals = predicted.filter(regex="^score").squeeze().to_numpy()
    assert (totals == rule.score(table.features)).all()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"{SURVIVAL} --min-sensitivity 0.9", "--min-sensitivity does not apply to survival"),
        (f"{SURVIVAL} --kind checklist", "--kind checklist does not apply to survival"),
        (f"{SURVIVAL} --scale log", "--scale does not apply to --kind scorecard"),
        (f"{SURVIVAL} --terms 2 --columns 3", "Give one"),
        (f"{SURVIVAL} --horizon -5", "--horizon takes times above 0"),
        (f"{SURVIVAL} --horizon 500", "survival.csv: .*500"),
        ("--target status --horizon 5", "--horizon does not apply to two classes"),
        ("--target site --outcome multiclass --sign age=+", "--sign does not apply to several"),
    ],
)
def test_flags_that_do_not_apply_are_refused_by_name(flags, message, run):
    assert re.search(f"Error: .*{message}", run(f"fit survival.csv {flags}", status=2).err)


@pytest.mark.parametrize("name", LEARNERS)
def test_the_command_and_the_estimator_have_the_same_defaults(name):
    recipe, estimator = LEARNERS[name]
    assert recipe_of(getattr(tallyrule, estimator)()) == recipe()


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_validate_and_recalibrate_read_what_the_rule_predicts(outcome, run):
    (rule := rule_for(outcome)).save("rule.json")
    X = samples()
    y = drawn(rule, X)
    y.attrs["event"] = "death"
    flags = f"{SURVIVAL} --horizon 2" if outcome == "survival" else f"--target {y.name}"
    how = {"horizons": [2]} if outcome == "survival" else {}
    found = json.loads(run(f"validate rule.json {outcome}.csv {flags} --json").out)
    expected = json.loads(tallyrule.validate(rule, X, y, **how).to_json())
    assert found["intervals"] == expected["intervals"]
    run(f"recalibrate rule.json {outcome}.csv {flags} -o new.json")
    assert tallyrule.load("new.json").outcome == tallyrule.recalibrate(rule, X, y, **how).outcome


def test_a_rule_says_which_flags_its_outcome_takes(run):
    for outcome in OUTCOMES:
        rule_for(outcome).save(f"{outcome}.json")
    for line, message in {
        "survival.json survival.csv --target status": "give --time COLUMN and --event COLUMN",
        f"ordinal.json survival.csv {SURVIVAL}": "--time does not apply to ordered classes",
        "ordinal.json ordinal.csv --target stage --horizon 5": "--horizon does not apply",
    }.items():
        assert message in run(f"validate {line}", status=2).err


def test_a_test_cohort_has_its_event_read_like_the_first(run):
    table = pd.read_csv("survival.csv").replace({"status": {"dead": "B", "alive": "A"}})
    table[:120].to_csv("first.csv", index=False)
    table[120:].to_csv("second.csv", index=False)
    flags = f"{SURVIVAL} --positive B --json"
    quick = "--columns 2 --folds 2 --repeats 1 --no-forest --jobs 1 --calibration train"
    found = json.loads(run(f"evaluate first.csv {flags} {quick} --test second.csv -o r.json").out)
    alone = json.loads(run(f"validate r.json second.csv {flags}").out)
    assert found["test"]["concordance"] == alone["concordance"] > 0.5


def test_a_score_from_rotterdam_is_recalibrated_on_gbsg(run, shared):
    rotterdam, gbsg = (shared / f"corpus/{name}_breast.csv.gz" for name in ("rotterdam", "gbsg"))
    flags = "--time time --event event"
    run(f"fit {rotterdam} {flags} --exclude chemo --require size --horizon 1826 -o rule.json")
    refusal = run(f"validate rule.json {gbsg} {flags}", status=2).err
    Path("sizes.csv").write_text(refusal[refusal.index("column,from,to") :])
    flags += " --rename sizes.csv"
    run(f"recalibrate rule.json {gbsg} {flags} -o new.json")
    before, after = (
        json.loads(run(f"validate {rule}.json {gbsg} {flags} --json").out)
        for rule in ("rule", "new")
    )
    assert before["concordance"] == after["concordance"] > 0.65
    # GBSG counts recurrences as events, and Rotterdam only deaths.
    assert before["observed_over_expected"] > 1.5
    assert after["observed_over_expected"] == pytest.approx(1, abs=0.05)
