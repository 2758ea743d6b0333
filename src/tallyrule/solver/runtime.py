"""How the solver's loops run: compiled, on threads, and against the clock."""

import math
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import pairwise
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Below this many cells, starting threads costs more than they save.
CELLS_WORTH_THREADS = 2_000_000

_threads: ContextVar[int] = ContextVar("threads", default=1)


class _OptionalCache(FunctionCache):
    """numba's cache, but a full disk costs only the time to compile again."""

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            with suppress(OSError):
                self.flush()  # the index is written first, and may now point at older code


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a loop. Kernels that call each other must share a file, or their cache goes stale."""
    options["no_cfunc_wrapper"] = True  # nothing calls it from C, and compiling is quicker without
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # there is nowhere to write the cache
        compiled._cache = _OptionalCache(function)
    return compiled


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a loop whose sums may be regrouped, which vectorises them.

    The grouping is fixed at compile time, so equal inputs still give equal sums.
    """
    return kernel(function, fastmath={"reassoc", "nsz"})


def finite_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a loop that never meets NaN, which vectorises its minima and maxima."""
    return kernel(function, fastmath={"nnan", "nsz"})


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Let large loops use `n_jobs` threads: -1 is every core, None as `OMP_NUM_THREADS` allows."""
    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    if n_jobs is None:
        allowed = os.environ.get("OMP_NUM_THREADS", "")
        n_jobs = min(cores, int(allowed)) if allowed.isdigit() else cores
    token = _threads.set(max(1, n_jobs if n_jobs > 0 else cores + 1 + n_jobs))
    try:
        yield
    finally:
        _threads.reset(token)


def in_parts(work: Callable[[slice], None], n_items: int, cells: int) -> None:
    """Run `work` on slices of `range(n_items)`.

    One thread does the whole of each item, so results do not depend on the number of threads.
    """
    n_parts = min(_threads.get(), n_items, 1 + cells // CELLS_WORTH_THREADS)
    if n_parts <= 1:
        work(slice(0, n_items))
        return
    edges = [n_items * part // n_parts for part in range(n_parts + 1)]
    with ThreadPoolExecutor(n_parts) as pool:
        list(pool.map(work, (slice(*pair) for pair in pairwise(edges))))


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def passed(self) -> bool:
        return self.remaining == 0


NO_DEADLINE = Deadline()
