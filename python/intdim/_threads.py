"""How many threads to use, and running other libraries' numerical code on just one."""

import atexit
import ctypes
import math
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from functools import cache, lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import OpenBLASController, ThreadpoolController

from intdim import _core
from intdim._parameters import integer

_Result = TypeVar("_Result")

_MAX_THREADS = 1024
#: joblib sets the first in its worker processes, and takes the second as the number of cores.
_LIMIT_VARIABLES = ("OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
#: This many multiply-adds end well within a second, and Ctrl-C can wait for that.
_BRIEF_WORK = 1e9


def count_threads(n_jobs: int | None) -> int:
    """A positive `n_jobs` itself. None and -1 are all that the process may use, -2 one fewer."""
    if n_jobs is None:
        return _allowed_threads()
    integer(-_MAX_THREADS, _MAX_THREADS)("n_jobs", n_jobs)
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0: use None or -1 for all cores")
    return int(n_jobs) if n_jobs > 0 else max(1, _allowed_threads() + 1 + int(n_jobs))


def _allowed_threads() -> int:
    affinity = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    count = _available_cores(os.getpid(), affinity)
    for name in _LIMIT_VARIABLES:
        # OpenMP takes a list, with a count for each level of nesting.
        outermost = os.environ.get(name, "").partition(",")[0].strip()
        if outermost.isdecimal() and int(outermost) > 0:
            count = min(count, int(outermost))
    return count


@lru_cache(maxsize=1)
def _available_cores(process: int, affinity: int | None) -> int:
    """Reading the cgroup's files is slow, so it is repeated only when an argument changes."""
    return _core.available_cores()


def linear_algebra(function: Callable[..., _Result], *args: Any, work: float = math.inf) -> _Result:
    """``function(*args)`` with BLAS and OpenMP on one thread, as their bits depend on the count.

    `work` is a rough count of multiply-adds. LAPACK cannot be interrupted, so long work runs on
    another thread, which Ctrl-C leaves behind. `function` must therefore return its results and
    not store them, and a long loop in it must call something that raises once the fit is over.
    """
    call = partial(function, *args)
    if threading.get_ident() in _limit.holders:
        return call()
    # Only the main thread receives signals.
    if work < _BRIEF_WORK or threading.current_thread() is not threading.main_thread():
        return _limit.run(call)
    return _run_interruptibly(partial(_limit.run, call))


def _run_interruptibly(call: Callable[[], _Result]) -> _Result:
    outcome: Future[_Result] = Future()
    # Before NumPy 2, this state belongs to the thread and not to the context.
    error_state: dict[str, Any] = {"call": np.geterrcall(), **np.geterr()}

    def run() -> None:
        try:
            with np.errstate(**error_state):
                outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=copy_context().run, args=[run], name="intdim", daemon=True)
    try:
        worker.start()
        # On Windows, a wait without a timeout ignores Ctrl-C.
        while not outcome.done():
            wait([outcome], timeout=0.1)
    except BaseException:
        atexit.register(_exit_safely, worker)
        raise
    return outcome.result()


def _exit_safely(worker: threading.Thread) -> None:
    """OpenBLAS's exit handler unmaps its buffers, which crashes a thread that still computes."""
    # Windows ends the threads before it runs such handlers.
    if sys.platform == "win32" or not worker.is_alive():
        return
    libc = ctypes.CDLL(None)
    if hasattr(libc, "on_exit"):
        # Once Python has shut down, glibc calls the newest handler first, with the exit status.
        libc.on_exit(libc._exit, None)
    else:
        worker.join()


class _OneThreadLimit:
    """Keeps the libraries at one thread while calls run, and then leaves them as they were.

    Some libraries have one count for the whole process. If each of two overlapping calls put back
    the count that it found, the later would put back 1. So the last call to end restores those.
    """

    def __init__(self) -> None:
        #: The threads that are inside `run`.
        self.holders: set[int] = set()
        self._lock = threading.Lock()
        self._process_counts: dict[Any, int] = {}
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget_other_threads)

    def run(self, call: Callable[[], _Result]) -> _Result:
        libraries = _libraries("sklearn" in sys.modules)
        thread_counts: dict[Any, int] = {}
        try:
            with self._lock:
                self.holders.add(threading.get_ident())
                for library in libraries:
                    if (count := library.num_threads) not in (1, None):
                        counts = thread_counts if _is_per_thread(library) else self._process_counts
                        counts[library] = count
                        _set_threads(library, 1)
            return call()
        finally:
            with self._lock:
                self.holders.discard(threading.get_ident())
                _restore(thread_counts)
                if not self.holders:
                    _restore(self._process_counts)

    def _forget_other_threads(self) -> None:
        self._lock = threading.Lock()
        self.holders &= {threading.get_ident()}
        if not self.holders:
            _restore(self._process_counts)


_limit = _OneThreadLimit()


@cache
def _libraries(has_sklearn: bool) -> list[Any]:
    """The controller sees only libraries that are loaded, and scikit-learn brings its OpenMP."""
    import scipy.linalg  # noqa: F401

    return list(ThreadpoolController().lib_controllers)


def _is_per_thread(library: Any) -> bool:
    """Whether threadpoolctl sets the library's count for the calling thread alone."""
    if library.internal_api == "openblas":
        return bool(library.threading_layer == "openmp")
    # Microsoft's OpenMP has one count for the process.
    return library.internal_api in ("mkl", "openmp") and library.prefix != "vcomp"


def _set_threads(library: Any, count: int) -> None:
    # threadpoolctl ignores every thread but the one that last set OpenBLAS's count. That must
    # shut out neither this call nor the user's next one.
    OpenBLASController.clear_controlling_thread(force=True)
    library.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()


def _restore(counts: dict[Any, int]) -> None:
    for library, count in counts.items():
        _set_threads(library, count)
    counts.clear()
