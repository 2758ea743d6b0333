"""Run every trial, and turn the results into files."""

import tempfile
from collections.abc import Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from tallyrule.errors import InputError
from tallyrule.evaluation.workers import Progress, run_all
from tallyrule.files import check_writable, write_atomically
from tallyrule.paper.datasets import Dataset
from tallyrule.paper.experiments import Plan, SyntheticTrial, Trial, trials
from tallyrule.paper.figure import figure_2
from tallyrule.paper.writeup import FIGURE_FILE

RESULTS_FILE, FITS_FILE = "results.md", "fits.csv"
FILES = (RESULTS_FILE, FIGURE_FILE, FITS_FILE)


def run_trials(
    datasets: Mapping[str, Dataset], plan: Plan, n_jobs: int | None, progress: Progress | None
) -> pd.DataFrame:
    """One row for each method on each split."""
    tasks = [partial(_run, trial) for trial in trials(datasets, plan)]
    results = run_all(tasks, data=None, n_jobs=n_jobs, scheduler=None, progress=progress)
    return pd.DataFrame(chain.from_iterable(results))


def _run(trial: Trial | SyntheticTrial, _shared_data: None) -> list[dict[str, Any]]:
    return trial.run()


def prepare_folder(folder: Path) -> None:
    """Make the folder now, so that a hopeless one is refused before minutes are spent."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot write to the folder {folder}: {reason}.") from None
    for name in FILES:
        check_writable(folder / name)


def save(folder: Path, fits: pd.DataFrame, text: str) -> None:
    figure = figure_2(fits)
    write_atomically(folder / FITS_FILE, fits.to_csv(index=False, lineterminator="\n"))
    write_atomically(folder / FIGURE_FILE, figure)
    write_atomically(folder / RESULTS_FILE, text)
