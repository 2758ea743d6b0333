import os
import signal
import subprocess
import sys

import psutil
import pytest
from evaluation_cases import confounded, read_counts

from tallyrule import InputError, SignatureClassifier, evaluate
from tallyrule.evaluation import workers


def test_results_do_not_depend_on_the_number_of_workers():
    model = SignatureClassifier(3, method="randomized", random_state=None)
    X, y = read_counts()
    one, two = (
        evaluate(model, X, y, folds=2, repeats=1, permutations=3, n_jobs=n_jobs)
        for n_jobs in (1, 2)
    )
    assert one.to_json() == two.to_json()
    assert one.predictions.equals(two.predictions)


def test_nor_do_those_by_cohort():
    X, y, facts = confounded(n=120, p=5)
    options = {"cohorts": facts["study"], "adjust": facts[["drug"]], "permutations": 2}
    one, two = (
        evaluate(SignatureClassifier(2), X, y, **options, repeats=1, forest=False, n_jobs=n_jobs)
        for n_jobs in (1, 2)
    )
    assert one.to_json() == two.to_json()


def test_only_a_long_run_starts_workers_unasked(monkeypatch):
    def processes():
        return workers.run_all([lambda _: os.getpid()] * 3, None, None, None, None)

    assert processes() == [os.getpid()] * 3
    monkeypatch.setattr(workers, "SECONDS_WORTH_WORKERS", -1)
    monkeypatch.setattr(workers, "effective_n_jobs", lambda _: 2)
    assert os.getpid() not in processes()[1:]


def test_an_error_in_a_worker_keeps_its_message():
    def refuse(data):
        raise InputError(f"No {data}.")

    with pytest.raises(InputError, match="No samples"):
        workers.run_all([refuse] * 4, "samples", 2, None, None)


def test_a_killed_worker_is_explained():
    with pytest.raises(InputError, match=r"2 worker processes was killed.*--jobs"):
        workers.run_all([signal.raise_signal] * 2, signal.SIGKILL, 2, None, None)


def test_workers_end_when_their_parent_is_killed_outright():
    code = """if True:
        import time
        from tallyrule.evaluation.workers import run_all
        def task(_):
            print(flush=True)
            time.sleep(600)
        run_all([task] * 2, None, 2, None, None)
    """
    parent = psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
    parent.stdout.readline()
    children = parent.children(recursive=True)
    assert len(children) >= 2
    parent.kill()
    try:
        parent.communicate(timeout=60)  # the pipe closes when the last of them has ended
    except subprocess.TimeoutExpired:
        for child in children:
            child.kill()
        raise
