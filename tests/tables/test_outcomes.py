"""Outcomes other than two classes: a time to an event, several classes, and a number."""

import numpy as np
import pandas as pd
import pytest

from tallyrule import InputError, read_table
from tallyrule.tables import Needs, read_samples
from tallyrule.truth import FollowUp, Values

TIMES = [5.5, 12, 0, 30, 7, 19, 3.25, 44, 8, 21, 15, 9]
EVENTS = [1, 0, 0] * 4
SURVIVAL = {"time": "t", "event": "status"}
GRADES = ["mild", "severe", "moderate"] * 4


@pytest.fixture
def table(clinic):
    """The patients' features with further columns, as CSV."""
    return lambda **columns: clinic[["age", "ward"]].assign(**columns).to_csv()


def said(table):
    return " ".join(table.notes)


@pytest.mark.parametrize(
    ("name", "event", "censored", "called"),
    [
        ("status", "1", "0", "event"),
        ("relapse", "yes", "no", "relapse"),
        ("died", "TRUE", "FALSE", "death"),
        ("vital_status", "Dead", "Alive", "death"),
        ("OS_STATUS", "1:DECEASED", "0:LIVING", "death"),
        ("DFS_STATUS", "1:Recurred", "0:DiseaseFree", "recurred"),
        ("status", "event", "censored", "event"),
        ("status", "graft loss", "none", "graft loss"),
        ("status", "2", "1", "event"),
        ("relapse", "+", "-", "relapse"),
        ("censored", "0", "1", "event"),
        ("is_alive", "no", "yes", "event"),
        ("censored", "dead", "alive", "death"),
    ],
)
def test_the_event_is_found_and_told(name, event, censored, called, table, read):
    cells = np.where(EVENTS, event, censored)
    found = read(table(t=TIMES, **{name: cells}), time="t", event=name)
    assert found.labels.to_dict("list") == {"time": TIMES, "event": EVENTS}
    assert (list(found.features), found.outcome) == (["age", "ward"], "survival")
    assert FollowUp.of(found.labels).name == called
    assert f"took {event!r} in {name!r} as the event (4 samples)".lower() in said(found).lower()


@pytest.mark.parametrize(
    ("name", "cells"), [("cens", "100"), ("censored", "211"), ("status", "abb"), ("s", "222")]
)
def test_an_unclear_event_must_be_named(name, cells, table, read):
    content = table(t=TIMES, **{name: list(cells * 4)})
    with pytest.raises(InputError, match=r"not clear which is the event.*--positive"):
        read(content, time="t", event=name)
    events = read(content, time="t", event=name, positive=cells[0]).labels["event"]
    assert events.tolist() == [cell == cells[0] for cell in cells * 4]


def test_competing_events_are_censored_only_on_request(table, read):
    content = table(t=TIMES, status=[2, 0, 1] * 4)
    with pytest.raises(InputError, match=r"3 values.*Competing risks.*--positive"):
        read(content, **SURVIVAL)
    found = read(content, **SURVIVAL, positive=2)
    assert found.labels["event"].tolist() == EVENTS
    assert "'0', '1' as censored. If one of those is a competing event" in said(found)
    assert read(content, **SURVIVAL, positive="1,2").labels["event"].tolist() == [1, 0, 1] * 4


def test_samples_without_an_outcome_are_left_out(table, read):
    status = ["dead", "alive", "[Unknown]", "", *["dead", "alive"] * 4]
    found = read(table(t=[-99, *TIMES[1:]], status=status), **SURVIVAL, missing="t=-99")
    assert found.labels.index.equals(found.features.index) and len(found.labels) == 9
    assert "3 samples without an outcome: 'P00', 'P02', 'P03'" in said(found)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"t": [1, -2] * 6}, r"negative time: '-2' \(row 3, sample 'P01'\) and 5 more.*'t=-2'"),
        ({"t": ["2020-03-01", "2021-11-30"] * 6}, "holds dates.*row 2.*subtract"),
        ({"t": range(43000, 43012)}, "holds dates"),
        ({"t": ["12+", *TIMES[1:]]}, r"should hold numbers, but has '12\+' \(row 2"),
        ({"t": [20200131, 20211201] * 6}, "holds dates"),
        ({"status": ["1", ""] * 6}, "is empty in 6 samples with a time.*fill in 0"),
        ({"status": TIMES}, "12 values.*whether the event happened"),
        ({"t": 0}, "no time above 0"),
        ({"status": 0}, r"no event.*'0' \(12\)"),
        ({"status": ""}, "is empty"),
    ],
)
def test_bad_follow_up_is_refused(columns, message, table, read):
    with pytest.raises(InputError, match=f"table: column .*{message}"):
        read(table(**{"t": TIMES, "status": EVENTS} | columns), **SURVIVAL)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "t"}, "needs both --time"),
        ({"event": "status", "target": "t"}, "take the place of --target"),
        ({"time": "t", "event": "T"}, "both name"),
        (SURVIVAL | {"negative": 0}, "--negative does not apply to survival"),
        (SURVIVAL | {"outcome": "ordinal"}, "--time does not apply to ordered classes"),
        (SURVIVAL | {"covariates": "t"}, "is the target"),
        (SURVIVAL | {"adjust": "status"}, "is the target"),
        ({"time": "t", "event": "stat"}, "no column 'stat' for --event"),
        ({"target": "t", "outcome": "multiclass", "order": "a,b"}, "--order does not apply"),
        ({"target": "t", "time_unit": "days"}, "--time-unit does not apply to two classes"),
        ({"outcome": "continuous"}, "need --target"),
    ],
)
def test_options_that_do_not_go_together(options, message, table, read):
    with pytest.raises(InputError, match=message):
        read(table(t=TIMES, status=EVENTS), **options)


def test_follow_up_from_a_labels_file_with_decimal_commas(clinic, table, read):
    facts = pd.DataFrame({"OS_MONTHS": TIMES, "dead": np.array(EVENTS, float)}, clinic.index)
    labels = facts[::-1].to_csv(sep=";", decimal=",")
    found = read(table(dead=EVENTS), labels, time="os months", event="dead")
    assert found.labels.to_dict("list") == {"time": TIMES, "event": EVENTS}
    assert found.labels.attrs == {"event": "death", "time_unit": "months"}
    assert list(found.features) == ["age", "ward"] and found.metadata is None


def test_a_dictionary_names_the_event_and_the_unit(table, read, save):
    words = "column,label,unit,levels\nt,,Year,\nstatus,State,,1=Relapse | 2=Censored\n"
    options = SURVIVAL | {"dictionary": save(words, "words")}
    content = table(t=TIMES, status=[1, 2, 2] * 4)
    for positive in (None, 1, "relapse"):
        labels = read(content, **options, positive=positive).labels
        assert labels["event"].tolist() == EVENTS
        assert labels.attrs == {"event": "relapse", "time_unit": "years"}


def test_durations_are_converted_to_the_unit_that_is_asked_for(clinic, read):
    content = clinic.assign(t=pd.to_timedelta(TIMES, "D"), status=EVENTS).to_parquet()
    assert read(content, **SURVIVAL).labels.attrs["time_unit"] == "hours"
    in_days = read(content, **SURVIVAL, time_unit="days").labels
    assert in_days["time"].tolist() == TIMES and in_days.attrs["time_unit"] == "days"


def test_value_labels_give_events_and_an_order(clinic, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = clinic[["age"]].assign(t=TIMES, status=[1.0, 2, 2] * 4, grade=[1.0, 10, 2] * 4)
    names = {"status": {1: "Dead", 2: "Alive"}, "grade": {1: "mild", 2: "moderate", 10: "bad"}}
    pyreadstat.write_sav(frame, path := tmp_path / "study.sav", variable_value_labels=names)
    assert read_table(path, **SURVIVAL).labels["event"].tolist() == EVENTS
    grades = read_table(path, target="grade", outcome="ordinal").labels
    assert list(grades.cat.categories) == ["mild", "moderate", "bad"]
    assert read_table(path, target="grade", outcome="continuous").labels.tolist() == [1, 10, 2] * 4


def test_follow_up_beside_several_tables_of_counts(counts, save):
    whole = counts.assign(t=TIMES[:8], status=EVENTS[:8])
    paths = [save(whole[:4].to_csv(), "a"), save(whole[4:].to_csv(sep=";", decimal=","), "b")]
    found = read_table(paths, **SURVIVAL, unit="counts")
    assert found.labels.to_dict("list") == {"time": TIMES[:8], "event": EVENTS[:8]}
    assert list(found.features) == list(counts)
    with pytest.raises(InputError, match="c: there is no column 't' for --time"):
        read_table([paths[0], save(whole[4:].drop(columns="t").to_csv(), "c")], **SURVIVAL)


def test_the_outcome_in_another_guise_gets_a_warning(read):
    rng = np.random.default_rng(0)
    t, event, grade = rng.integers(1, 900, 60), rng.integers(0, 2, 60), np.arange(60) % 3
    columns = {"t": t, "status": event, "weeks": t // 7, "copy": event + 1, "x": rng.random(60)}
    content = pd.DataFrame(columns | {"grade": grade, "level": -grade}).to_csv(index=False)
    assert "'copy', 'weeks' alone give" in said(read(content, **SURVIVAL))
    assert "'weeks' alone gives" in said(read(content, target="t", outcome="continuous"))
    assert "'level' alone gives" in said(read(content, target="grade", outcome="multiclass"))


def test_two_classes_offer_the_other_outcomes(table, read):
    content = table(grade=GRADES, time=TIMES, status=EVENTS)
    assert "--outcome multiclass, or ordinal" in read(content, target="grade").obstacle
    assert "--outcome continuous" in read(content, target="time").obstacle
    assert "give --time and --event" in said(read(content, target="status"))


@pytest.mark.parametrize(
    ("cells", "order", "expected"),
    [
        (GRADES, "Mild, moderate,severe", ["mild", "moderate", "severe"]),
        (["a, b", "c", "d"] * 4, "d,a, b,c", ["d", "a, b", "c"]),
        ([1, 2, 3] * 4, [3.0, 2, 1], ["3", "2", "1"]),
        ([10, 9, -1] * 4, None, ["-1", "9", "10"]),
        (["10_late", "2_middle", "1_early"] * 4, None, ["1_early", "2_middle", "10_late"]),
    ],
)
def test_the_order_of_classes(cells, order, expected, table, read):
    found = read(table(grade=cells), target="grade", order=order, outcome="ordinal")
    assert found.labels.cat.ordered and list(found.labels.cat.categories) == expected
    assert found.labels.tolist() == list(map(str, cells)) and found.obstacle is None
    assert ("Ordered the classes by their numbers" in said(found)) == (order is None)


def test_an_ordered_factor_keeps_its_order(clinic, read):
    grades = pd.Categorical(GRADES, ["severe", "unused", "moderate", "mild"], ordered=True)
    found = read(clinic.assign(grade=grades).to_parquet(), target="grade", outcome="ordinal")
    assert list(found.labels.cat.categories) == ["severe", "moderate", "mild"]


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ("mild,severe", "also has 'moderate', which --order misses"),
        ("mild,modrate,severe", "no class 'modrate'.*Did you mean 'moderate'"),
        ("mild,moderate,severe,mild", "repeats 'mild'"),
    ],
)
def test_a_wrong_order_is_refused(order, message, table, read):
    with pytest.raises(InputError, match=message):
        read(table(grade=GRADES), target="grade", order=order)


@pytest.mark.parametrize(
    ("outcome", "cells", "message"),
    [
        ("ordinal", GRADES, "--order 'mild,moderate,severe'"),
        ("ordinal", ["1a", "1b", "2"] * 4, "--order"),
        ("multiclass", ["odd", *GRADES[1:]], "only one sample of 'odd'.*--missing 'y=odd'"),
        ("multiclass", TIMES, "--outcome continuous"),
        ("multiclass", "same", "only one class"),
        ("continuous", 7, "is 7 in every sample"),
    ],
)
def test_what_cannot_be_learned_from(outcome, cells, message, table, read):
    obstacle = read(table(y=cells), target="y", outcome=outcome).obstacle
    assert pd.Series([obstacle]).str.contains(message).all()


def test_a_number_keeps_its_unit_and_refuses_text(table, read, save):
    options = {"target": "stay", "outcome": "continuous"}
    words = save("column,unit\nstay,days\n", "words")
    found = read(table(stay=["unknown", *TIMES[1:]]), **options, dictionary=words)
    values = Values.of(found.labels)
    assert (values.values.tolist(), values.name, values.unit) == (TIMES[1:], "stay", "days")
    with pytest.raises(InputError, match=r"'long' \(row 2, sample 'P00'\).*--missing 'long'"):
        read(table(stay=["long", *TIMES[1:]]), **options)
    with pytest.raises(InputError, match="give --outcome ordinal or multiclass"):
        read(table(stay=GRADES), **options)


def test_a_finished_rule_gets_its_own_classes_and_unit(table, save):
    path, needs = save(table(grade=GRADES, years=TIMES, status=EVENTS)), Needs(numeric=["age"])
    classes = ["None", "Mild", "Moderate", "Severe"]
    grades = read_samples(path, needs, target="grade", outcome="ordinal", classes=classes).labels
    assert grades.cat.codes.tolist() == [1, 3, 2] * 4
    with pytest.raises(InputError, match=r"has 'severe', but the rule's classes.*--rename"):
        read_samples(path, needs, target="grade", outcome="multiclass", classes=classes[:3])
    found = read_samples(path, needs, time="years", event="status", rules_unit="months")
    assert found.labels["time"].tolist() == pytest.approx([12 * time for time in TIMES])
    assert "Converted 'years' from years to months" in said(found)
