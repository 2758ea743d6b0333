"""Time of whole commands: at first use, when numba compiles, and afterwards."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, header, row, timed

COMMANDS = {
    "--help": "--help",
    "demo": "demo",
    "fit, signature (cirrhosis)": "fit cirrhosis_train.csv.gz --target label -o RULE",
    "predict (cirrhosis)": "predict RULE cirrhosis_test.csv.gz",
    "fit, checklist (adult)": "fit adult.csv.gz --target label --kind checklist",
    "fit, points (adult)": "fit adult.csv.gz --target label --kind points",
    "evaluate with a report (t2d)": "evaluate t2d.csv.gz --target label --report PAGE",
}
FIT, PREDICT = "fit, signature (cirrhosis)", "predict (cirrhosis)"


def cpu_time(command, how):
    """The seconds that a command works for, over all its threads."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, **how)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    """Arguments choose among the commands, as in `commands.py cirrhosis`."""
    header("Command", "First use (s)", "Afterwards (s)")
    with tempfile.TemporaryDirectory() as folder:
        files = {"RULE": Path(folder, "rule.json"), "PAGE": Path(folder, "report.html")}
        runs = {}
        for number, (name, line) in enumerate(COMMANDS.items()):
            if not all(word in name for word in sys.argv[1:]):
                continue
            command = [sys.executable, "-m", "tallyrule", *(files.get(w, w) for w in line.split())]
            empty_cache = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/{number}"}
            how = {"cwd": DATA, "env": empty_cache, "check": True, "capture_output": True}
            row(name, *(f"{timed(subprocess.run, command, runs=n, **how)[0]:.1f}" for n in (1, 2)))
            runs[name] = command, how
        if {FIT, PREDICT} <= runs.keys():
            pairs = [[cpu_time(*runs[name]) for name in (FIT, PREDICT)] for _ in range(7)]
            fit, predict = np.median(pairs, axis=0)
            print(f"\nCPU time: fit {fit:.2f} s, predict {predict:.2f} s, {fit / predict:.1f}×")


if __name__ == "__main__":
    main()
