import os
import subprocess

import pandas as pd
import pytest
from explained_cases import EXPLAINED, check_explained
from export_cases import COVARIATES, POINTS, RENAMED, SCRIPT_CASES, Case, coded
from programs import program

R_CASES = SCRIPT_CASES | RENAMED

# Text goes in and comes out as code points, so that the test shares no quoting with the export.
SHOW = """
show <- function(sample) tryCatch({
  result <- suppressWarnings(predict_rule(sample))
  cat(sprintf("%.17g", c(result$score, result$probability)), class(result$prediction),
      utf8ToInt(as.character(result$prediction)), "\\n")
}, error = function(error) cat("refused:", deparse(conditionCall(error)),
                              utf8ToInt(enc2utf8(conditionMessage(error))), "\\n"))
"""


def in_r(value):
    if isinstance(value, str):
        return f"intToUtf8(c({', '.join(str(ord(character)) for character in value)}))"
    return {"None": "NA", "True": "TRUE", "False": "FALSE", "inf": "Inf"}.get(
        str(value), str(value)
    )


def frame_in_r(sample):
    values, names = (",\n".join(map(in_r, part)) for part in (sample.values(), sample))
    return f"setNames(data.frame({values}), c({names}))"


def parsed(line):
    if line.startswith("refused"):
        assert line.split()[1] == "NULL", "an error of R's own, not one that the export words"
        return None
    score, probability, kind, *points = line.split()
    text = "".join(chr(int(point)) for point in points)
    label = {"character": str, "numeric": float, "logical": "TRUE".__eq__}[kind](text)
    return float(score), None if probability == "NA" else float(probability), label


def run_r(folder, script, locale="C"):
    (folder / "test.R").write_text(script)
    command = [program("Rscript"), "--vanilla", "--default-packages=stats,utils", "test.R"]
    # Compiling each rule's functions takes R longer than running them.
    environment = os.environ | {"LC_ALL": locale, "R_ENABLE_JIT": "0"}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("r"), [SHOW]
    for i, case in enumerate(R_CASES.values()):
        case.rule.export("r", folder / f"{i}.R")
        lines.append(f'source("{i}.R")')
        lines += [f"show({frame_in_r(sample)})" for sample in case.samples]
    output = iter(run_r(folder, "\n".join(lines)).splitlines())
    return {name: [next(output) for _ in case.samples] for name, case in R_CASES.items()}


@pytest.mark.parametrize("name", SCRIPT_CASES)
def test_agrees_with_the_rule(results, name):
    R_CASES[name].check([parsed(line) for line in results[name]])


@pytest.mark.parametrize("case", [POINTS, COVARIATES], ids=["points", "covariates"])
def test_scores_a_whole_file_with_factors_and_keeps_row_names(tmp_path, case):
    samples = [sample for sample, result in zip(case.samples, case.expected, strict=True) if result]
    ids = [f"s{i}" for i in range(len(samples))]
    pd.DataFrame(samples, index=ids, dtype=object).to_csv(tmp_path / "in.csv")
    script = """
    samples <- read.csv("in.csv", row.names = 1, check.names = FALSE, stringsAsFactors = TRUE)
    stopifnot(nrow(predict_rule(samples[0, ])) == 0)
    stopifnot(predict_rule(as.list(samples[1, ]))$score == predict_rule(samples)$score[1])
    write.csv(predict_rule(samples), "out.csv")
    """
    run_r(tmp_path, case.rule.export("r") + script)
    table = pd.read_csv(tmp_path / "out.csv", index_col=0)
    assert list(table.index) == ids
    Case(case.rule, samples).check(list(table.itertuples(index=False)))


def test_refuses_a_renamed_feature_and_names_both_columns(results):
    for names in RENAMED:
        message = "".join(chr(int(point)) for point in results[names][0].split()[2:])
        # In this locale, R spells a letter beyond ASCII by its number.
        ours, theirs = (name.replace("é", "<U+00E9>") for name in names)
        assert f"'{theirs}' could be the rule's '{ours}'" in message
        assert "check.names = FALSE" in message


def test_explains_files_as_the_rule_does(tmp_path):
    # read.csv takes a column of F and T for logical values.
    cases = [*EXPLAINED.values(), coded("F", ["M"], "FF"), coded("T", ["F"], "TF")]
    lines = []
    for i, case in enumerate(cases):
        case.rule.export("r", tmp_path / f"{i}.R")
        pd.DataFrame(case.samples, dtype=object).to_csv(tmp_path / f"{i}.csv")
        lines.append(f"""
            source("{i}.R")
            samples <- read.csv("{i}.csv", row.names = 1, check.names = FALSE, encoding = "UTF-8")
            stopifnot(nrow(predict_rule(samples[0, , drop = FALSE], explain = TRUE)) == 0)
            write.csv(predict_rule(samples, explain = TRUE), "{i}.out")""")
    run_r(tmp_path, "\n".join(lines), locale="C.UTF-8")
    for i, case in enumerate(cases):
        check_explained(case, pd.read_csv(tmp_path / f"{i}.out", index_col=0))
