"""Run many tasks on the same data, on an existing Dask cluster."""

import operator
import pickle
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from importlib import metadata
from typing import Any

from tallyrule import __version__
from tallyrule.errors import InputError

PATIENCE = 10  # seconds, for the scheduler to answer
PATIENCE_FOR_WORKERS = 120


def on_cluster(
    tasks: Sequence[Callable[[Any], Any]], data: Any, address: str
) -> Generator[tuple[int, Any], None, None]:
    """Each task's position and result, as it finishes. Leaving early cancels the rest."""
    with _connected(address) as client:
        from distributed import KilledWorker, as_completed

        _check_workers(client, address)
        # Scattered data dies with the workers that hold it. As a task it stays with the
        # scheduler, so it is sent once and outlives any of them.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(
                pickle.loads, pickle.dumps(data, protocol=5), key=f"tallyrule-data-{client.id}"
            )
        keys = [f"tallyrule-fit-{client.id}-{position}" for position in range(len(tasks))]
        futures = client.map(operator.call, tasks, [shared] * len(tasks), key=keys)
        positions = {key: position for position, key in enumerate(keys)}
        try:
            for future in as_completed(futures, loop=client.loop):
                yield positions[future.key], future.result()
        except KilledWorker:
            raise InputError(
                f"One fit ended several workers of {address} in turn. They may need more memory."
            ) from None
        except (CancelledError, OSError):
            raise InputError(f"Lost the Dask scheduler at {address} during the run.") from None


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'tallyrule[dask]'") from None
    try:
        return Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Give the address that "
            "`dask scheduler` printed, as tcp://HOST:PORT."
        ) from None


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_FOR_WORKERS)
    except TimeoutError:
        raise InputError(
            f"The scheduler at {address} has no workers. Start some: dask worker {address}"
        ) from None
    for worker, theirs in client.run(metadata.version, "tallyrule", on_error="return").items():
        just_died = isinstance(theirs, OSError)
        if theirs != __version__ and not just_died:
            found = f"tallyrule {theirs}" if isinstance(theirs, str) else "no tallyrule"
            raise InputError(
                f"The Dask worker {worker} has {found}. Install version {__version__} there."
            )
