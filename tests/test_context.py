"""Signals, forks, threads, progress bars and memory. Most tests run in a process of their own."""

import os
import subprocess
import sys
import textwrap

import intdim
import numpy as np
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, pty and /proc")

# The search takes many minutes, so a test that fails to stop it runs into its time limit.
PRELUDE = """
import os, signal, sys, threading
import numpy as np
import intdim

small = intdim.datasets.make("M7", 500).X
large = np.random.default_rng(0).random((200_000, 200), dtype=np.float32)

def interrupt(work, after):
    threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        work()
    except KeyboardInterrupt:
        print("interrupted")

def long_search(method="scan"):
    intdim.neighbor_graph(large, method=method, n_jobs=1)
"""


def run(code, **options):
    options = {"stderr": subprocess.PIPE, **options}
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, timeout=60, check=True, **options
    )


def test_ctrl_c_stops_the_work_and_leaves_the_package_usable():
    # The timer's thread can only send the signal if the GIL is free.
    result = run("""
        interrupt(long_search, after=0.5)
        interrupt(lambda: long_search("blocked"), after=1)
        slow = intdim.DANCo(100, max_dimension=10**5, full_scan=True)
        interrupt(lambda: slow.fit(large[:500]), after=1)
        interrupt(lambda: intdim.profile([large] * 9, intdim.MLE(method="scan")), after=1)
        print(intdim.FastDANCo().fit(small).dimension_)
    """)
    assert result.stdout.split() == ["interrupted"] * 4 + ["2.0"]


def test_a_forked_child_works():
    result = run("""
        import multiprocessing

        def fit(_):
            return intdim.DANCo().fit(small).dimension_

        print(fit(0))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.map(fit, range(2)))
    """)
    assert result.stdout.split() == ["2.0"] * 3


def test_a_log_gets_no_progress_bar():
    assert run("interrupt(long_search, after=2.6)").stderr == ""


def on_a_terminal(code):
    import pty
    import termios

    screen, terminal = pty.openpty()
    if hasattr(termios, "tcsetwinsize"):
        termios.tcsetwinsize(terminal, (24, 80))
    run(f"{code}; print('end', file=sys.stderr)", stderr=terminal)
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    return shown


@pytest.mark.parametrize(("seconds", "has_bar"), [(0.3, False), (3, True)])
def test_a_terminal_gets_a_progress_bar_for_long_work(seconds, has_bar):
    assert (b"Neighbours:" in on_a_terminal(f"interrupt(long_search, after={seconds})")) == has_bar


@pytest.mark.parametrize(
    ("members", "shown"), [("[small] * 25", b"left"), ("(small for _ in range(25))", b"25 done")]
)
def test_a_profile_has_one_bar_for_all_its_members(members, shown):
    slow = "lambda X: threading.Event().wait(0.1) + 1"
    output = on_a_terminal(f"intdim.profile({members}, {slow}, n_jobs=1)")
    assert b"Profile:" in output
    assert shown in output


def test_a_result_too_large_for_memory_gives_its_size():
    X = np.random.default_rng(0).random((10**6, 2))
    with pytest.raises(MemoryError, match=r"900000 neighbours.* 14400\.\d GB"):
        intdim.neighbor_graph(X, 900_000)


def test_a_copy_too_large_for_memory_gives_its_size():
    with pytest.raises(MemoryError, match=r"copy of X.* 4000\.0 GB"):
        intdim.neighbor_graph(np.broadcast_to(np.uint8(1), (10**6, 10**6)))


def test_a_limit_on_the_address_space_is_no_abort():
    result = run("""
        import resource

        intdim.neighbor_graph(small)
        used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (used + 10**9, used + 10**9))
        try:
            intdim.neighbor_graph(large[:20_000], 10_000, n_jobs=2)
        except MemoryError as error:
            print(error)
    """)
    assert "3.2 GB" in result.stdout


def test_importing_loads_nothing_heavy():
    code = "import sys, intdim; print(*{'numpy', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_estimate_needs_none_of_the_slow_imports():
    code = (
        "import sys, intdim, numpy as np; intdim.estimate(np.random.rand(300, 250));"
        "print(*{'sklearn', 'pandas', 'scipy.optimize', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
