"""Wall time of whole commands: at first use, when numba compiles, and afterwards."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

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


def main():
    header("Command", "First use (s)", "Afterwards (s)")
    with tempfile.TemporaryDirectory() as folder:
        files = {"RULE": Path(folder, "rule.json"), "PAGE": Path(folder, "report.html")}
        for number, (name, line) in enumerate(COMMANDS.items()):
            command = [sys.executable, "-m", "tallyrule", *(files.get(w, w) for w in line.split())]
            empty_cache = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/{number}"}
            how = {"cwd": DATA, "env": empty_cache, "check": True, "capture_output": True}
            row(name, *(f"{timed(subprocess.run, command, runs=n, **how)[0]:.1f}" for n in (1, 2)))


if __name__ == "__main__":
    main()
