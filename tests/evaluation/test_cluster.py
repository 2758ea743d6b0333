"""Against a real scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from evaluation_cases import measurements
from programs import unavailable

from tallyrule import InputError, SignatureClassifier, TallyruleWarning, evaluate
from tallyrule.cli import main
from tallyrule.errors import listening
from tallyrule.evaluation import cluster as module
from tallyrule.evaluation.workers import run_all

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    try:
        from distributed import Client
    except ImportError:
        unavailable("dask is not installed")
    folder = tmp_path_factory.mktemp("dask")
    contact, started = folder / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        return started[-1]

    try:
        start("scheduler", "--port", "0", "--scheduler-file", contact)
        deadline = time.monotonic() + 120
        while not (contact.exists() and contact.read_text().rstrip().endswith("}")):
            assert started[0].poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        options = ["--no-nanny", "--nthreads", "2", "--local-directory", folder]
        workers = [start("worker", address, *options) for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield SimpleNamespace(
                address=address, scheduler=started[0], workers=workers, client=client
            )
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_the_data_is_sent_once(cluster):
    sent = []

    class Data:
        def __reduce__(self):
            sent.append(self)
            return list, ([3, 1, 2],)

    assert run_all([len, sum, min] * 5, Data(), None, cluster.address, None) == [3, 6, 1] * 5
    assert len(sent) == 1


def test_stopping_early_leaves_no_task_behind(cluster):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_all([time.sleep] * 2_000, 0.2, None, cluster.address, interrupt)
    deadline = time.monotonic() + 30
    while any(cluster.client.processing().values()):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_workers_need_the_same_version(cluster, monkeypatch):
    monkeypatch.setattr(module, "__version__", "0.0.1")
    with pytest.raises(InputError, match=r"Install version 0\.0\.1 there"):
        run_all([len], [], None, cluster.address, None)


def test_a_tasks_own_error_is_not_blamed_on_the_scheduler(cluster, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        run_all([Path.read_text], tmp_path / "absent", None, cluster.address, None)


def test_the_command_prints_what_it_does_without_a_cluster(cluster, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = measurements()
    facts = {"site": ["north"] * 40 + ["south"] * 40, "sex": [0, 0, 1, 1] * 20, "age": range(80)}
    X.assign(status=y, **facts).to_csv("t.csv", index_label="sample")
    Path("r.txt").write_text(f"positive: sick\nnegative: well\nthreshold: 1\n+1 {X.columns[0]} > 0")
    command = (
        "evaluate t.csv --target status --kind consensus --members 4 --terms 2 --no-forest --json "
        "--cohort site --adjust age --by sex --compare r.txt --permutations 2"
    )
    outputs = []
    for where in (["--jobs", "1"], ["--scheduler", cluster.address]):
        assert main([*command.split(), *where]) == 0
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1]


def test_a_worker_killed_mid_run_changes_nothing(cluster):
    def kill_one(done, total):
        if done == 2:
            assert all(cluster.client.processing().values())  # both still have work
            cluster.workers[0].kill()

    task = SignatureClassifier(2, calibration="train"), *measurements()
    options = {"folds": 3, "repeats": 2, "permutations": 20, "forest": False}
    remote = evaluate(*task, **options, scheduler=cluster.address, progress=kill_one)
    assert len(cluster.client.nthreads()) == 1
    assert remote.to_json() == evaluate(*task, **options, n_jobs=1).to_json()


# The next two use the cluster up.
def test_a_run_that_loses_every_worker_says_how_long_it_waits(cluster, monkeypatch):
    def kill_all(done, total):
        if done == 1:
            monkeypatch.setattr(module, "PATIENCE_FOR_WORKERS", 2)
            for worker in cluster.workers:
                worker.kill()

    with (
        pytest.warns(TallyruleWarning, match="no workers. Waiting 2 s"),
        pytest.raises(InputError, match="none came within 2 s"),
    ):
        run_all([time.sleep] * 200, 0.05, None, cluster.address, kill_all)


def test_a_lost_scheduler_is_named(cluster):
    def kill_it(warning):
        cluster.scheduler.kill()
        return True

    for worker in cluster.workers:
        worker.kill()
        worker.wait()
    while cluster.client.nthreads():
        time.sleep(0.05)
    cluster.client.close()
    with listening(kill_it), pytest.raises(InputError, match="Lost the Dask scheduler"):
        run_all([len], [], None, cluster.address, None)


def test_a_scheduler_that_does_not_answer_is_named(cluster, monkeypatch):
    monkeypatch.setattr(module, "PATIENCE", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            run_all([len], [], None, address, None)


def test_without_dask_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'tallyrule\[dask\]'"):
        module._connected("unused")
