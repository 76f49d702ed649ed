"""The default number of threads, and linear algebra that leaves the process as it was."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import intdim
import joblib
import numpy as np
import pytest
from intdim import _core, _threads
from intdim._threads import count_threads, linear_algebra
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits

DEADLINE = 30
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, affinity and signals")
either_way = pytest.mark.parametrize("work", [0, np.inf], ids=["directly", "on a worker"])


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(_core, "available_cores", lambda: 8)
    for name in _threads._LIMIT_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    _threads._available_cores.cache_clear()
    yield
    _threads._available_cores.cache_clear()


@pytest.mark.usefixtures("eight_cores")
@pytest.mark.parametrize("name", ["OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT"])
def test_the_default_follows_the_environment(monkeypatch, name):
    junk = dict.fromkeys(["", "many", "0", "-2", "2.5", "²"], 8)
    for text, expected in {"3": 3, "4,2": 4, " 5 ": 5, "64": 8, **junk}.items():
        monkeypatch.setenv(name, text)
        assert count_threads(None) == expected, text


@pytest.mark.usefixtures("eight_cores")
def test_only_a_positive_count_overrides_the_limit(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    assert [count_threads(n_jobs) for n_jobs in (6, -1, -2, -9)] == [6, 4, 3, 1]


def test_a_worker_of_joblib_keeps_to_its_limit():
    with joblib.parallel_backend("loky", inner_max_num_threads=1):
        counts = joblib.Parallel(2)(joblib.delayed(count_threads)(None) for _ in range(2))
    assert counts == [1, 1]


@on_linux
def test_the_default_follows_a_change_of_affinity():
    cores = os.sched_getaffinity(0)
    before = count_threads(None)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert count_threads(None) == 1
    finally:
        os.sched_setaffinity(0, cores)
    assert count_threads(None) == before


def counts(apis=("blas", "openmp")):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] in apis}


@pytest.fixture
def three_threads():
    with threadpool_limits(3):
        yield


@contextmanager
def call_in_progress(function=counts):
    """Holds a call open on a thread that outlives it. Yields what ends it and gives its result."""
    entered, released = threading.Event(), threading.Event()

    def hold():
        entered.set()
        assert released.wait(DEADLINE)
        return function()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(linear_algebra, hold)
        assert entered.wait(DEADLINE)
        try:
            yield lambda: released.set() or future.result()
        finally:
            released.set()


@either_way
@pytest.mark.usefixtures("three_threads")
def test_the_limit_lasts_as_long_as_the_outermost_call(work):
    def nested():
        return linear_algebra(counts) | counts()

    assert linear_algebra(nested, work=work) == {1}
    assert counts() == {3}


@either_way
@pytest.mark.usefixtures("three_threads")
@pytest.mark.parametrize("error", [np.linalg.LinAlgError, KeyboardInterrupt])
def test_an_error_reaches_the_caller_and_lifts_the_limit(work, error):
    def fail(message):
        raise error(message)

    with pytest.raises(error, match="no luck"):
        linear_algebra(fail, "no luck", work=work)
    assert counts() == {3}


@pytest.mark.usefixtures("three_threads")
def test_overlapping_calls_keep_the_limit_until_the_last_ends():
    def cluster():
        KMeans(2, random_state=0).fit(np.eye(5))
        return counts()

    with call_in_progress(cluster) as end_first, call_in_progress(cluster) as end_second:
        assert linear_algebra(cluster, work=0) == {1}
        assert end_first() == {1}
        assert end_second() == {1}
        assert counts() == {3}
        with threadpool_limits(2):
            assert counts() == {2}


def test_only_long_work_on_the_main_thread_moves():
    here = threading.current_thread()
    assert linear_algebra(threading.current_thread) is not here
    assert linear_algebra(threading.current_thread, work=1e6) is here
    with ThreadPoolExecutor(1) as pool:
        there = pool.submit(threading.current_thread).result()
        assert pool.submit(linear_algebra, threading.current_thread).result() is there


def test_the_worker_has_the_callers_error_state():
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        linear_algebra(np.log, 0.0)


@on_linux
@pytest.mark.usefixtures("three_threads")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_free_of_the_calls_of_other_threads():
    with call_in_progress(), _threads._limit._lock:
        if not (child := os.fork()):
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(DEADLINE)
            try:
                os._exit([counts(), linear_algebra(counts), counts()] != [{3}, {1}, {3}])
            finally:
                os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


@on_linux
@pytest.mark.usefixtures("three_threads")
def test_an_abandoned_call_lifts_the_limit_when_it_ends():
    released, workers = threading.Event(), []

    def interrupt():
        workers.append(threading.current_thread())
        os.kill(os.getpid(), signal.SIGINT)
        released.wait(DEADLINE)

    with pytest.raises(KeyboardInterrupt):
        linear_algebra(interrupt)
    assert linear_algebra(counts) == counts(["blas"]) == {1}
    released.set()
    workers[0].join(DEADLINE)
    assert counts() == {3}


@on_linux
@pytest.mark.parametrize(("handler", "status"), [("raise", -signal.SIGINT), ("sys.exit(7)", 7)])
def test_a_script_interrupted_inside_blas_exits_cleanly(handler, status):
    # Products use OpenBLAS's buffers all the time, and these never end.
    code = f"""
        import os, signal, sys, threading
        import numpy as np
        from intdim._threads import linear_algebra

        def multiply(X):
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            while True:
                X @ X

        try:
            linear_algebra(multiply, np.random.default_rng(0).random((5000, 5000)))
        except KeyboardInterrupt:
            print("interrupted")
            {handler}
    """
    command = [sys.executable, "-c", textwrap.dedent(code)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE, check=False)
    assert (result.returncode, result.stdout) == (status, "interrupted\n")


@on_linux
@pytest.mark.parametrize(
    ("name", "routine"),
    [
        ("PCA", "eigvalsh"),
        ("PPCA", "eigvalsh"),
        ("FisherS", "eigh"),
        ("InformationDimension", "svd"),
    ],
)
def test_ctrl_c_does_not_wait_for_an_estimator_s_decomposition(name, routine, monkeypatch):
    released, decompose, workers = threading.Event(), getattr(np.linalg, routine), []

    def deaf_to_signals(*args, **options):
        workers.append(threading.current_thread())
        os.kill(os.getpid(), signal.SIGINT)
        released.wait(DEADLINE)
        return decompose(*args, **options)

    monkeypatch.setattr(np.linalg, routine, deaf_to_signals)
    estimator = intdim.all_estimators()[name]()
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(np.random.default_rng(0).random((1100, 1000)))
    released.set()
    assert workers[0] is not threading.main_thread()
    workers[0].join(DEADLINE)
    assert vars(estimator) == estimator.get_params()


@pytest.mark.usefixtures("three_threads")
def test_fits_in_parallel_threads_leave_blas_as_it_was(base):
    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(lambda _: intdim.PCA().fit(base).dimension_, range(200)))
    assert (answers, counts()) == ({5}, {3})
