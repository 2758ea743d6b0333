"""`tallyrule reproduce`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tallyrule.cli.messages import note
from tallyrule.cli.progress import progress_bar
from tallyrule.errors import InputError

OUTPUT = Path("reproduction")


def reproduce(
    *,
    data_dir: Annotated[Path | None, Parameter(metavar="DIR")] = None,
    output: Annotated[Path, Parameter(name=["--output", "-o"], metavar="DIR")] = OUTPUT,
    quick: Annotated[bool, Parameter(negative="", show_default=False)] = False,
    jobs: int | None = None,
) -> None:
    """Run the experiments of the paper behind tallyrule, and set its figures beside ours.

    Parameters
    ----------
    data_dir
        A folder with obesity.csv.gz, colon.csv.gz and mushroom.csv.gz. Without it, the last two are
        fetched from OpenML. A set that cannot be had is left out.
    output
        The folder for results.md, figure2.png and fits.csv.
    quick
        Fewer points, folds and repeats: seconds instead of minutes, and much wider intervals.
    jobs
        Worker processes; by default one for each core.
    """
    from tallyrule.paper.datasets import load_all
    from tallyrule.paper.experiments import FULL, QUICK, run_trials
    from tallyrule.paper.output import FILES, prepare_folder, save
    from tallyrule.paper.writeup import writeup
    from tallyrule.solver.api import check_jobs

    check_jobs(jobs)
    if data_dir is not None and not data_dir.is_dir():
        raise InputError(f"--data-dir needs a folder, and {data_dir} is not one.")
    prepare_folder(output)
    if data_dir is None:
        note("Fetching colon and mushroom from OpenML, unless scikit-learn has them already.")
    datasets, missing = load_all(data_dir)
    note(*missing.values())

    plan = QUICK if quick else FULL
    with progress_bar("Fitting") as progress:
        fits = run_trials(datasets, plan, jobs, progress)
    text = writeup(fits, datasets, missing, plan)
    save(output, fits, text)
    print(text, end="")
    note(f"Wrote {', '.join(FILES)} to {output}.")
