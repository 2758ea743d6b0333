import pandas as pd
import pytest

from tallyrule import InputError

CLASSES = dict(
    zip([f"gut{n}" for n in range(8)], ["ibd", "ibd", "healthy", "ibd"] * 2, strict=True)
)


def metadata(classes=CLASSES, header="sample,status\n"):
    return header + "".join(f"{sample},{name}\n" for sample, name in reversed(classes.items()))


def labelled(*classes):
    return "id,x,y\n" + "".join(f"s{n},{n * 7 % 5}.5,{name}\n" for n, name in enumerate(classes))


@pytest.mark.parametrize("turn", [lambda f: f, lambda f: f.T], ids=["rows", "columns"])
@pytest.mark.parametrize("header", ["sample,status\n", ",0\n", "#SampleID,status\n", ""])
def test_labels_join_by_identifier_either_way_round(turn, header, counts, read):
    table = read(turn(counts).to_csv(index_label=""), metadata(header=header))
    pd.testing.assert_frame_equal(table.features, counts)
    assert table.labels.to_dict() == CLASSES


def test_what_does_not_match_is_reported_for_both_files(counts, read):
    classes = {**CLASSES, "gut99": "ibd", "gut2": ""}
    del classes["gut0"]
    table = read(counts.to_csv(), metadata(classes))
    assert table.features.index.tolist() == ["gut1", "gut3", "gut4", "gut5", "gut6", "gut7"]
    assert "Left out 1 sample not in the labels file: 'gut0'." in table.notes
    assert "The labels file has 1 sample not in the table: 'gut99'." in table.notes
    assert "Left out 1 sample without a label: 'gut2'." in table.notes


@pytest.mark.parametrize(
    ("in_table", "in_labels"),
    [
        ("LD.{}", "LD-{}"),
        ("X{}a", "{}a"),
        ("1{}", "001{}"),
        ("s{}", "S{}"),
        ("S{}_profile", "S{}"),
        ("S{}", "S{}.fastq.gz"),
    ],
)
def test_identifiers_that_a_program_altered_still_match(in_table, in_labels, counts, read):
    counts.index = [in_table.format(n) for n in range(8)]
    classes = {in_labels.format(n): name for n, name in enumerate(CLASSES.values())}
    table = read(counts.T.to_csv(index_label="taxon"), metadata(classes))
    assert table.labels.tolist() == list(CLASSES.values())
    assert any(note.startswith("Matched") for note in table.notes)


def test_the_names_of_features_need_not_come_first(counts, read):
    turned = counts.T.reset_index(names="taxon")
    for text in (turned.to_csv(), turned[[*counts.index, "taxon"]].to_csv(index=False)):
        assert read(text, metadata()).features.equals(counts)
    with pytest.raises(InputError, match="no column names the features"):
        read(counts.T.to_csv(index=False), metadata())


def test_a_first_row_that_names_a_sample_is_no_header(read):
    table = read("id,x\nabe,3\nbob,4\ncy,9\n", "abe,case\nbob,control\ncy,control\n")
    assert table.labels.to_dict() == {"abe": "case", "bob": "control", "cy": "control"}


def test_a_repeated_code_is_reported_under_any_heading(clinic, read):
    text = clinic.rename({"P07": "P01"}).to_csv(index_label="tube")
    with pytest.raises(InputError, match="'P01' is repeated in column 'tube'"):
        read(text)
    assert len(read(text, id_column="none").features) == 12


def test_identifiers_are_text(read):
    table = read("id,x\n1.10,5\n1.1,6\n007,7\n7,9\n", "id,y\n7,d\n007,c\n1.1,b\n1.10,a\n")
    assert table.labels.to_dict() == {"1.10": "a", "1.1": "b", "007": "c", "7": "d"}


def test_row_counters_are_never_the_key(counts, read):
    labels = pd.Series(CLASSES, name="status").rename_axis("tube")[::-1].reset_index()
    table = read(counts.reset_index().to_csv(), labels.to_csv())
    assert table.labels.to_dict() == CLASSES


def test_the_matching_one_of_several_identifier_columns_is_used(counts, read):
    labels = pd.DataFrame({"sample_id": range(50, 58), "run": list(CLASSES), "y": CLASSES.values()})
    assert read(counts.to_csv(), labels.to_csv(index=False), target="y").labels.to_dict() == CLASSES


@pytest.mark.parametrize(
    ("table", "labels", "message"),
    [
        ("a,b\n1.5,2\n3.5,4\n", "id,y\n1,u\n2,v\n", "never matched by position"),
        ("id,a\np,2\nq,4\n", "y\nu\nv\n", "never matched by position"),
        ("id,a\np,2\nq,4\n", "id,y\nr,u\ns,v\n", r"none of its samples \('p', 'q'\).*'r', 's'"),
        ("id,a\np,2\nq,4\n", "id,y\np,u\nq,v\np,v\n", r"labels: .*'p' is repeated \(rows 2 and 4"),
        ("id,p,q\np,2,3\nq,4,5\n", "id,y\np,u\nq,v\n", "--samples-in"),
    ],
)
def test_a_doubtful_join_is_refused(table, labels, message, read):
    with pytest.raises(InputError, match=message):
        read(table, labels)


def test_other_columns_of_the_labels_file_are_used_only_on_request(counts, read):
    labels = pd.DataFrame({"status": CLASSES, "age": counts["Bug 0"] + 20}).assign(
        home=list("aabbccdd")
    )
    text = labels.to_csv()
    table = read(counts.to_csv(), text, target="status", group="home")
    assert table.features.columns.equals(counts.columns)
    assert table.groups.tolist() == list("aabbccdd")
    wider = read(counts.to_csv(), text, target="status", covariates="age")
    assert wider.features["age"].tolist() == labels["age"].tolist()
    undecided = read(counts.to_csv(), text)
    assert undecided.labels is None
    assert "--target. It has 'status', 'age', 'home'" in undecided.obstacle


def test_a_copy_of_the_target_in_the_table_is_no_feature(counts, read):
    table = read(counts.assign(status=CLASSES.values()).to_csv(), metadata())
    assert "status" not in table.features


def test_repeated_visits_are_read_with_their_group(read):
    text = "patient_id,x,y\n" + "".join(f"p{n // 2},{n}.5,{n % 2}\n" for n in range(8))
    assert read(text, target="y", group="patient_id").groups.tolist()[:3] == ["p0", "p0", "p1"]
    ungrouped = read(text, target="y")
    assert ungrouped.features.columns.tolist() == ["x"]
    assert any("--group 'patient_id'" in note for note in ungrouped.notes)


def test_case_and_spaces_make_no_new_class(read):
    table = read(labelled("Case", "case ", "case", "CONTROL", "control", "control"), target="Y")
    assert table.labels.tolist() == ["case"] * 3 + ["control"] * 3
    assert any("'Case' as 'case'" in note for note in table.notes)


@pytest.mark.parametrize(
    ("classes", "positive"),
    [
        (["0", "1.0", "1"], "1"),
        (["-1", "1", "1"], "1"),
        (["FALSE", "TRUE", "true"], "True"),
        (["healthy", "crc", "crc"], "crc"),
        (["non-responder", "R", "R"], "R"),
        (["a", "b", "b"], "a"),
    ],
)
def test_the_positive_class_is_guessed_aloud(classes, positive, read):
    table = read(labelled(*classes), target="y")
    assert table.positive == positive
    assert any(f"Took {positive!r} as the positive class" in note for note in table.notes)


def test_three_classes_need_a_choice(read):
    text = labelled("cd", "uc", "healthy", "cd", "healthy")
    obstacle = read(text, target="y").obstacle
    assert "'cd' (2), 'healthy' (2), 'uc' (1)" in obstacle
    assert "--positive 'cd' --negative 'healthy'" in obstacle

    def labels(**choice):
        return read(text, target="y", **choice).labels.tolist()

    assert labels(positive="CD", negative="healthy") == ["cd", "healthy", "cd", "healthy"]
    assert labels(positive="cd") == ["cd", "not cd", "not cd", "cd", "not cd"]
    assert labels(positive="cd", negative="not cd") == labels(positive="cd")
    assert labels(positive="cd,uc")[:3] == ["cd or uc", "cd or uc", "healthy"]


def test_gpredomics_unknowns_never_join_a_class_unasked(read):
    text = labelled(0, 1, 2, 1, 0)
    assert "--positive 1 --negative 0" in read(text, target="y", positive=1).obstacle
    assert read(text, target="y", positive=1, negative=0).labels.tolist() == ["0", "1", "1", "0"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "z"}, "no column 'z' for --target. The columns are 'x', 'y'"),
        ({"target": "y", "positive": "cas"}, "Did you mean 'case'"),
        ({"target": "y", "positive": "case", "negative": "Case"}, "both name"),
        ({"target": "y", "keep": "y"}, "is the target"),
        ({"target": "y", "group": "y"}, "is the target"),
        ({"positive": "case"}, "need --target"),
    ],
)
def test_wrong_names_are_refused(options, message, read):
    with pytest.raises(InputError, match=message):
        read(labelled("case", "control", "case"), **options)


def test_a_sequencers_numbering_is_overlooked(read):
    table = read("id,a\np_S2_L001,1\nq_S1_L001,2\n", labels="id,y\nq,no\np,yes\n")
    assert table.labels.tolist() == ["yes", "no"]


@pytest.mark.parametrize(
    ("ill", "well"), [("Non-survivor", "Survivor"), ("ckd", "notckd"), ("CRC", "Normal tissue")]
)
def test_the_ill_are_positive_even_if_they_are_many(ill, well, read):
    assert read(f"a,y\n1,{ill}\n5,{ill}\n3,{well}\n", target="y").positive == ill
