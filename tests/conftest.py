import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import Phase, settings

# Parallel workers already fill the cores. This must come before numpy is imported.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

# With its usual threshold, the garbage collector takes nearly a tenth of the time.
gc.set_threshold(50_000)

# One worker compiles most kernels in the first file, while the others run tests that need few.
# They then find the kernels in numba's cache. The rest follows, with long files before short ones.
ORDER = (
    "estimators/test_conventions.py",
    "tables/",
    "measures/",
    "rule/",
    "exports/",
    "estimators/",
    "evaluation/",
    "test_docs.py",
    "report/",
    "cli/",
    "release/",
)

# Shrinking a failure can take minutes, and the seed finds it again anyway.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    phases=[Phase.explicit, Phase.generate],
)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the tests of it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets and files, which lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data sets (../shared) are not here")
    return folder


def pytest_collection_modifyitems(items):
    def place(item):
        name = item.nodeid.removeprefix("tests/")
        return next((i for i, start in enumerate(ORDER) if name.startswith(start)), len(ORDER))

    items.sort(key=place)
    gc.freeze()  # all that is imported by now stays, and need not be searched for garbage


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None
