"""Run every benchmark in turn. Keep the machine otherwise idle."""

import subprocess
import sys
from pathlib import Path

NAMES = (
    "corpus",
    "solver",
    "survival",
    "peers",
    "signatures",
    "checklists",
    "scorecards",
    "fasterrisk_peer",
    "commands",
    "reading",
    "evaluation",
    "validation",
    "confounders",
)

for name in NAMES:
    print(f"\n## {name}.py\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
