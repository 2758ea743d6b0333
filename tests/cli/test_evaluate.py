import json
import os
import pty
import select
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from evaluation_cases import measurements
from sklearn.metrics import roc_auc_score

import tallyrule
from tallyrule.cli import main

QUICK = "--kind signature --terms 2 --calibration train --folds 3 --no-forest --jobs 1"


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = measurements()
    X.assign(status=y).to_csv("train.csv", index_label="sample")
    X.assign(status=y, site=np.repeat(["north", "south"], 40)).to_csv("sites.csv", index_label="id")
    X, y = (part.rename(index=str.lower) for part in measurements(n=40, seed=1))
    X.to_csv("new.csv", index_label="sample")
    y[::-1].to_csv("new_labels.csv", index_label="sample")
    y.replace("well", "fine").to_csv("other_labels.csv", index_label="sample")


def run(capsys, arguments):
    status = main(["evaluate", *arguments.split(), "--target", "status", *QUICK.split()])
    return status, *capsys.readouterr()


def test_json_matches_the_function_and_the_files_are_written(capsys, tmp_path):
    status, out, _ = run(
        capsys,
        "train.csv --repeats 1 --seed 4 --json -o rule.json --report out.html "
        "--test new.csv --test-labels new_labels.csv",
    )
    content, rule = json.loads(out), tallyrule.load("rule.json")
    model = tallyrule.SignatureClassifier(2, positive="sick", calibration="train", random_state=4)
    expected = tallyrule.evaluate(
        model, *measurements(), folds=3, repeats=1, forest=False, n_jobs=1, random_state=4
    )
    assert (status, content["auc"], content["accuracy"]) == (0, expected.auc, expected.accuracy)
    assert rule == expected.rule
    X, y = measurements(n=40, seed=1)
    assert content["test"]["auc"] == pytest.approx(roc_auc_score(y == "sick", rule.score(X)))
    assert "new_labels.csv" in (tmp_path / "out.html").read_text()


def test_text_leads_with_the_card_and_notes_go_to_standard_error(capsys):
    status, out, err = run(capsys, "sites.csv --group site --leave-one-group-out")
    assert status == 0
    assert out.startswith("Signature for sick")
    assert "leaving out each of 2 groups" in out
    assert "south" in out
    assert "Note:" in err
    assert "Note:" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--leave-one-group-out", "needs --group"),
        ("--test-labels new_labels.csv", "needs --test"),
        ("--report train.csv", "one of the inputs"),
        ("--report nowhere/out.html", "does not exist"),
        ("--report same -o same", "Give each its own file"),
        ("--permutations -1", "permutations must be"),
        ("--test new.csv --report out.html", "--test new.csv"),
        ("--test new.csv --test-labels other_labels.csv", "'well' is not a class"),
    ],
)
def test_bad_requests_write_nothing(capsys, tmp_path, arguments, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = run(capsys, f"train.csv {arguments}")
    assert (status, out) == (2, "")
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_ctrl_c_leaves_no_file_process_or_traceback(tmp_path):
    before = set(tmp_path.iterdir())
    screen, terminal = pty.openpty()
    arguments = "train.csv --target status --repeats 1 --permutations 9999 --jobs 2 --report r.html"
    process = psutil.Popen(
        [sys.executable, "-m", "tallyrule", "evaluate", *arguments.split()],
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    shown = b""

    def watch(until):
        nonlocal shown
        deadline = time.monotonic() + 120
        while not until():
            assert time.monotonic() < deadline, shown
            if select.select([screen], [], [], 0.1)[0]:
                shown += os.read(screen, 65536)

    def alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    try:
        watch(lambda: sum(sum(child.cpu_times()[:2]) > 0.5 for child in process.children()) >= 2)
        children = process.children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        watch(lambda: b"Interrupted." in shown and process.poll() is not None)
        watch(lambda: not any(map(alive, children)) and not select.select([screen], [], [], 0)[0])
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        os.close(screen)
        os.close(terminal)
    assert process.returncode == 130
    assert b"Evaluating" in shown
    assert b"Traceback" not in shown
    assert b"Warning" not in shown
    assert set(tmp_path.iterdir()) == before
