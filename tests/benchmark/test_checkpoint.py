"""A checkpoint resumes what is unchanged, and nothing else."""

import importlib
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from types import ModuleType

import numpy as np
import pytest
from intdim import MLE
from intdim.benchmark import Problem, run
from intdim.datasets import make

LINE = Problem("line", np.random.default_rng(0).random((50, 1)), 1)

PRELUDE = """
import dataclasses, enum, functools
import numpy as np
import intdim
"""
FIT = "\n    def fit(self, X): self.dimension_ = self.k\n"
OURS = "class Own(intdim.MLE):\n    def _estimate(self, neighborhoods, context): return "

#: Each defines a `method` whose answer is the number in place of $.
SOURCES = {
    "code": "def method(X): return $",
    "default": "def method(X, k=$): return k",
    "keyword": "def method(X, *, k=$): return k",
    "closure": "method = (lambda k: lambda X: k)($)",
    "global": "K = $\ndef method(X): return (lambda: K)()",
    "array": "K = np.array([$])\ndef method(X): return K[0]",
    "mask": "K = np.ma.masked_not_equal([1, 2], $)\ndef method(X): return K.sum()",
    "order": "K = dict.fromkeys([$, 1, 2])\ndef method(X): return next(iter(K))",
    "set": "K = {'a', 'b', 'c', '$'}\ndef method(X): return int(min(K - {'x', 'y', 'z'}))",
    "helper": "def f(n): return f(n - 1) if n else $\ndef method(X): return f(2)",
    "cached helper": "@functools.cache\ndef f(): return $\ndef method(X): return f()",
    "function attribute": "def method(X): return method.k\nmethod.k = $",
    "partial": "method = functools.partial(lambda k, X: k, $)",
    "partial's function": "def f(k, X): return $\nmethod = functools.partial(f, 0)",
    "bound method": "class Own:\n    def f(self, X): return $\nmethod = Own().f",
    "instance": f"class Own:{FIT}method = Own()\nmethod.k = $",
    "slots": f"class Own:\n    __slots__ = 'k', 'dimension_'{FIT}method = Own()\nmethod.k = $",
    "class attribute": f"class method:\n    k = ${FIT}",
    "base": f"class Base:\n    k = $\nclass method(Base):{FIT}",
    "property": f"class method:\n    k = property(lambda self: $){FIT}",
    "static method": "class Own:\n    f = staticmethod(lambda: $)\ndef method(X): return Own.f()",
    "dataclass": f"@dataclasses.dataclass\nclass method:\n    k: int = ${FIT}",
    "enum": "class K(enum.Enum):\n    A = $\ndef method(X): return K.A.value",
    "our subclass": f"{OURS}$\nmethod = Own()",
    "our subclass's attribute": f"{OURS}self.k\nmethod = Own()\nmethod.k = $",
}


@pytest.fixture
def fit(tmp_path):
    return lambda method, data=LINE: run({"m": method}, [data], checkpoint=tmp_path / "db").rows[0]


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    """Writes the module `mine`, to be imported afresh, and returns its path."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(source, folder="project"):
        path = tmp_path / folder / "mine.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(source)
        sys.modules.pop("mine", None)
        monkeypatch.syspath_prepend(path.parent)
        return path

    yield write
    sys.modules.pop("mine", None)


@pytest.fixture(params=["module", "notebook"])
def define(request, write_module, monkeypatch):
    def in_module(source):
        write_module(source)
        return importlib.import_module("mine")

    def in_notebook(source):
        main = ModuleType("__main__")
        monkeypatch.setitem(sys.modules, "__main__", main)
        exec(compile(source, f"<cell {os.urandom(4).hex()}>", "exec"), vars(main))
        return main

    return in_module if request.param == "module" else in_notebook


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_only_unchanged_code_and_state_resume(fit, define, source):
    first, changed, again = (fit(define(PRELUDE + source.replace("$", k)).method) for k in "121")
    assert (first.estimate, changed.estimate) == (1, 2)
    assert again == first  # With the seconds that it took.


@pytest.mark.parametrize(
    "source",
    [
        "import mine\ndef method(X): return mine.f()",
        "from mine import f\ndef method(X): return f()",
        "def method(X):\n    import mine\n    return mine.f()",
        "from mine import f\ndef method(X):\n    class Own:\n        k = f()\n    return Own.k",
    ],
)
def test_a_helper_in_another_module_counts(fit, write_module, source):
    for k in (1, 2):
        write_module(f"def f(): return {k}")
        scope = {"__name__": "__main__"}
        exec(source, scope)
        assert fit(scope["method"]).estimate == k


def test_a_library_counts_by_its_installation(fit, write_module):
    rows = []
    for k in (1, 2, 1):
        source = f"import threading\nL = threading.Lock()\ndef f(X):\n    with L: return {k}"
        os.utime(write_module(source, "site-packages"), (k, k))
        rows.append(fit(importlib.import_module("mine").f))
    assert [row.estimate for row in rows] == [1, 2, 1]
    assert rows[2] == rows[0]


def test_other_data_and_parameters_are_fitted_anew(fit):
    one, other = (make("M7", 300, random_state=seed) for seed in (0, 1))
    rows = [fit(MLE(), one), fit(MLE(12), one), fit(MLE(), other)]
    assert len({row.estimate for row in rows}) == 3


def test_a_state_that_cannot_be_pickled_is_fitted_anew(fit):
    state = {"lock": threading.Lock()}
    for k in (1, 2):
        state["k"] = k
        assert fit(lambda X: state["k"]).estimate == k


SCRIPT = """
import os
from intdim import benchmark
import mine

def stop(X):
    if os.getenv("STOP"):
        raise KeyboardInterrupt
    return 1

methods = {"MLE": intdim.MLE(), "DANCo": intdim.FastDANCo, "numpy": np.std}
methods |= {"in the script": method, "in a module": mine.method, "stop": stop}
line = benchmark.Problem("line", np.random.default_rng(0).random((50, 1)), 1)
benchmark.run(methods, [line], checkpoint="db")
"""


def read_rows(path):
    with closing(sqlite3.connect(path)) as database:
        return set(database.execute("SELECT * FROM fits"))


@pytest.mark.parametrize("name", ["set", "dataclass", "our subclass"])
def test_an_interrupted_script_resumes_in_a_new_process(tmp_path, name):
    source = PRELUDE + SOURCES[name].replace("$", "1")
    (tmp_path / "mine.py").write_text(source)
    (tmp_path / "script.py").write_text(source + SCRIPT)

    def run_script(**variables):
        environment = os.environ | variables
        subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=environment, check=False)
        return read_rows(tmp_path / "db")

    interrupted = run_script(PYTHONHASHSEED="1", STOP="yes")
    resumed = run_script(PYTHONHASHSEED="2")
    assert (len(interrupted), len(resumed)) == (5, 6)
    assert interrupted < resumed


def test_a_file_of_version_0_1_0_opens_and_keeps_its_rows(fit, tmp_path):
    old = ("5d41402abc4b2a76b9719d911017c592 7d793037a0760186574b0282f2f435e7", 7.5, "", 0.25, 0.5)
    with closing(sqlite3.connect(tmp_path / "db")) as database, database:
        database.execute(
            "CREATE TABLE fits (key PRIMARY KEY, estimate, failure, seconds, search_seconds)"
        )
        database.execute("INSERT INTO fits VALUES (?, ?, ?, ?, ?)", old)
    assert fit(lambda X: 1).estimate == 1
    assert {old} < read_rows(tmp_path / "db")
