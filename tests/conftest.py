import os
import signal
from pathlib import Path

import intdim
import numpy as np
import pytest
from hypothesis import settings

from tests.expected_failures import EXPECTED_FAILURES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
# A shell makes its background jobs ignore Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.name in EXPECTED_FAILURES:
            raises, reason = EXPECTED_FAILURES[item.name]
            item.add_marker(pytest.mark.xfail(strict=True, raises=raises, reason=reason))


@pytest.fixture(scope="session")
def data_folder():
    if "INTDIM_DATA" not in os.environ:
        pytest.skip("set INTDIM_DATA to the folder of the real data sets")
    return Path(os.environ["INTDIM_DATA"])


@pytest.fixture(scope="session")
def real_data(data_folder):
    def load(name, key="X"):
        with np.load(data_folder / f"{name}.npz") as archive:
            return archive[key]

    return load


@pytest.fixture(scope="session")
def base():
    """400 rows of a 5-dimensional Gaussian in 30 features. Writing to it fails."""
    X = intdim.datasets.make("gaussian", 400, dimension=5, n_features=30).X
    X.flags.writeable = False
    return X


@pytest.fixture(scope="module")
def tied_rows():
    """Tied distances, and duplicates that lie far apart in the file."""
    X = intdim.datasets.make("gaussian", 3000, dimension=4, n_features=6).X
    rows = np.round(3 * X).astype(np.float32)
    return np.vstack([rows, rows[:500]])
