import io
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from made_up import clinic, gut_percent

from tallyrule import PointScoreClassifier, load


@pytest.mark.parametrize(
    ("table", "options", "kind"),
    [
        ("gut", "--target group", "signature"),
        ("clinic", "--target status", "points"),
        ("clinic", "--target status --kind checklist --terms auto", "checklist"),
    ],
)
def test_fit_prints_the_card_of_the_rule_that_predict_applies(run, table, options, kind):
    card = run(f"fit {table}.csv {options} -o rule.json").out
    rule, samples = load("rule.json"), pd.read_csv(f"{table}.csv", index_col=0)
    assert (rule.kind, card) == (kind, f"{rule}\n")
    written = pd.read_csv(io.StringIO(run(f"predict rule.json {table}.csv").out))
    assert list(written) == ["sample", "score", "probability", "prediction"]
    assert written["sample"].tolist() == samples.index.tolist()
    assert written.probability.to_numpy() == pytest.approx(rule.probability(samples))
    assert written.prediction.tolist() == rule.predict(samples).tolist()

    samples.iloc[[4], -2::-1].to_csv("one.csv")
    run("predict rule.json one.csv -o out.csv")
    assert pd.read_csv("out.csv").values.tolist() == written.iloc[[4]].values.tolist()


def test_flags_give_the_rule_that_python_gives(run):
    run(
        "fit clinic.csv --target status --positive ill --terms 6 --max-points 3 --require ward "
        "--exclude sample --exclude smoker "
        "--sign noise=- --at-most creatinine,albumin --at-most 2:age,pain,noise "
        "--cut 'age>=56,70' --cut albumin=35,38 --min-sensitivity 0.9 --class-weight ill=2 "
        "-o r.json"
    )
    model = PointScoreClassifier(
        6,
        3,
        positive="ill",
        require=["ward"],
        exclude=["smoker"],
        signs={"noise": -1},
        at_most=[["creatinine", "albumin"], (2, ["age", "pain", "noise"])],
        cuts={"age": [">=56", ">=70"], "albumin": [35, 38]},
        min_sensitivity=0.9,
        class_weight={"ill": 2},
    )
    assert load("r.json") == model.fit(*clinic()).rule_


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv --target status", "absent.csv"),
        ("fit clinic.csv --target status --terms none", "--terms takes a whole number"),
        ("fit clinic.csv --target status --scale log", "--scale does not apply to --kind points"),
        ("fit clinic.csv --target status --require agee", "--require. Did you mean 'age'"),
        ("fit clinic.csv --target status --sign age", "--sign takes"),
        ("fit clinic.csv --target status --cut 50", "--cut takes"),
        ("fit clinic.csv --target status --kind signature", "where a number is needed"),
        ("fit clinic.csv --target status -o clinic.csv", "one of the inputs"),
        ("fit clinic.csv --target status -o nowhere/rule.json", "does not exist"),
        ("fit clinic.csv --tagret status", "--tagret"),
        ("predict clinic.csv clinic.csv", "not a rule file"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(run, line, message):
    result = run(line, status=2)
    assert message in result.err
    assert not result.out


def test_predictions_stay_text_in_a_spreadsheet(run):
    X, y = clinic(50)
    replace(PointScoreClassifier().fit(X, y).rule_, positive="=1+1", negative="-1").save("r.json")
    X.rename(index={"P0": '=HYPERLINK("x")', "P1": "@a,b"}).to_csv("new.csv", index_label="sample")
    written = pd.read_csv(io.StringIO(run("predict r.json new.csv").out), dtype=str)
    assert written["sample"][:3].tolist() == ['\'=HYPERLINK("x")', "'@a,b", "P2"]
    assert set(written.prediction) == {"'=1+1", "-1"}


def test_the_demo_and_the_commands_that_it_suggests(run):
    shown = run("demo").out
    assert "Held-out result" in shown
    for line in shown.split("Next, try:\n")[1].splitlines():
        last = run(line.strip().removeprefix("tallyrule ")).out
    assert last.startswith("Checklist for malignant")


@pytest.mark.parametrize(
    ("line", "unneeded"),
    [
        ("--help", "numpy numba sklearn highspy"),
        ("predict rule.json gut.csv", "numba sklearn highspy scipy.special"),
        ("fit gut.csv --target group", "sklearn scipy.stats"),
    ],
)
def test_commands_load_only_what_they_need(run, line, unneeded):
    run("fit gut.csv --target group -o rule.json")
    script = (
        f"import sys; from tallyrule.cli import main; assert main({line.split()}) == 0; "
        f"assert not {set(unneeded.split())} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_species_match_under_short_names_and_in_another_unit(run):
    X, y = gut_percent()
    X = X.add_prefix("s__Genus_")
    X.add_prefix("k__Bacteria|g__Genus|").join(y).to_csv("full.csv", index_label="sample")
    (X / 100).to_csv("short.csv", index_label="sample")
    card = run("fit full.csv --target group --terms 4 --require s__Genus_s40 -o r.json").out
    assert "log(Genus s40 " in card
    full, short = (run(f"predict r.json {name}.csv").out for name in ("full", "short"))
    pd.testing.assert_frame_equal(*(pd.read_csv(io.StringIO(text)) for text in (full, short)))


def test_categories_match_in_another_case(run):
    X = clinic()[0]
    X.assign(pain=X.pain.str.upper()).to_csv("loud.csv", index_label="sample")
    assert "pain" in run("fit clinic.csv --target status -o r.json").out
    loud = run("predict r.json loud.csv")
    assert loud.out == run("predict r.json clinic.csv").out
    assert "took 'BURNING'" in loud.err


def test_constraints_on_columns_that_reading_leaves_out(run):
    X, y = clinic()
    X = X.assign(**{f"site{n}": 1 for n in range(7)}, notes=X["ward"], status=y)
    X.to_csv("extra.csv", index_label="sample")
    run("fit extra.csv --target status --exclude site6 --require notes -o r.json")
    assert "notes" in [term.column for term in load("r.json").terms]
    error = run("fit extra.csv --target status --require notess", status=2).err
    assert "--require. Did you mean 'notes'" in error


def test_several_tables_with_a_taxonomy_give_a_rule_that_sums_new_samples(run):
    X, y = gut_percent()
    X.columns = [f"Otu{n}" for n in range(X.shape[1])]
    ranks = {"Phylum": "Firmicutes", "Genus": [f"Genus{n // 3}" for n in range(X.shape[1])]}
    pd.DataFrame(ranks, X.columns).to_csv("taxa.csv")
    X.join(y)[:60].to_csv("north.csv", index_label="sample")
    (X / 100).join(y)[60:].to_csv("south.csv", index_label="sample")
    X.to_csv("new.csv", index_label="sample")
    reading = "north.csv south.csv --target group --taxonomy taxa.csv --rank genus --terms 2"
    assert "from fraction to percent" in run(f"fit {reading} -o r.json").err
    quick = "--no-forest --jobs 1 --group table --leave-one-group-out"
    assert "south" in run(f"evaluate {reading} {quick} --by table --compare r.json").out

    rule = load("r.json")
    genera = X.T.groupby([f"p__Firmicutes|g__{name}" for name in ranks["Genus"]]).sum().T
    scores = pd.read_csv(io.StringIO(run("predict r.json new.csv --taxonomy taxa.csv").out)).score
    assert scores.to_numpy() == pytest.approx(rule.score(genera))
    assert "give --taxonomy" in run("predict r.json new.csv", status=2).err
