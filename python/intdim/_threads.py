"""How many threads to use, and linear algebra whose bits do not depend on that."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from intdim._parameters import integer

_T = TypeVar("_T")
_MAX_THREADS = 1024


def count_threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        return _count_cores()
    integer(-_MAX_THREADS, _MAX_THREADS)("n_jobs", n_jobs)
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0: use None or -1 for all cores")
    return int(n_jobs) if n_jobs > 0 else max(1, _count_cores() + 1 + int(n_jobs))


def linear_algebra(function: Callable[..., _T], *args: Any, work: float = math.inf) -> _T:
    """Call `function` with BLAS and OpenMP at one thread, since their bits depend on the count."""
    with _libraries().limit(limits=1):
        return function(*args)


@cache
def _count_cores() -> int:
    # joblib knows of CPU affinity and of a container's quota.
    return int(joblib.cpu_count())


@cache
def _libraries() -> Any:
    # The controller sees only libraries that are loaded.
    import scipy.linalg  # noqa: F401
    import sklearn  # noqa: F401

    return ThreadpoolController()
