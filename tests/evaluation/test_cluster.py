"""Against a real scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from evaluation_cases import measurements
from programs import unavailable

from tallyrule import InputError, SignatureClassifier, evaluate
from tallyrule.cli import main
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
            yield SimpleNamespace(address=address, workers=workers, client=client)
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


def test_the_command_prints_what_it_does_without_a_cluster(cluster, tmp_path, capsys):
    X, y = measurements()
    X.assign(status=y).to_csv(tmp_path / "t.csv", index_label="sample")
    command = f"evaluate {tmp_path}/t.csv --target status --terms 2 --folds 2 --repeats 2 --json"
    outputs = []
    for where in (["--jobs", "1"], ["--scheduler", cluster.address]):
        assert main([*command.split(), "--no-forest", *where]) == 0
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
