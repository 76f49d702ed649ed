"""Finished fits on disk, so that an interrupted run can resume."""

import dis
import io
import sqlite3
import sysconfig
import uuid
from functools import _lru_cache_wrapper
from importlib.util import find_spec
from os import PathLike
from os.path import getmtime
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
import joblib

#: Not the file, which a notebook names anew in each process.
_CODE_PARTS = ("code", "consts", "names", "varnames", "argcount", "exceptiontable")
#: Python's own entries in classes and modules, which cannot be pickled or change by themselves.
_BOOKKEEPING = {"_abc_impl", "__builtins__", "__firstlineno__", "__slotnames__"}


class Outcome(NamedTuple):
    """What one fit gave."""

    estimate: float | None
    failure: str
    seconds: float
    search_seconds: float


class Checkpoint:
    """Outcomes by key, in an SQLite file, or in memory if there is no path."""

    def __init__(self, path: str | PathLike[str] | None) -> None:
        try:
            self._database = sqlite3.connect(":memory:" if path is None else path)
            self._database.execute(
                f"CREATE TABLE IF NOT EXISTS fits (key PRIMARY KEY, {', '.join(Outcome._fields)})"
            )
        except sqlite3.Error as error:
            raise ValueError(f"{path} cannot serve as a checkpoint: {error}") from error

    def get(self, key: str) -> Outcome | None:
        found = self._database.execute("SELECT * FROM fits WHERE key = ?", [key]).fetchone()
        return None if found is None else Outcome(*found[1:])

    def put(self, key: str, outcome: Outcome) -> None:
        with self._database:
            self._database.execute("REPLACE INTO fits VALUES (?, ?, ?, ?, ?)", [key, *outcome])

    def close(self) -> None:
        self._database.close()


def hash_state(value: Any) -> str:
    """A hash of an object, and of all the user's code and state that it reaches."""
    stream = io.BytesIO()
    try:
        _Pickler(stream).dump(value)
    # Objects refuse pickling with any error. A state that is unknown must match no other.
    except Exception:
        return uuid.uuid4().hex
    return str(joblib.hash(stream.getvalue()))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle alone omits importable code, and its bytes differ between processes."""

    def persistent_id(self, value: Any) -> Any:
        if not isinstance(value, CodeType):
            return sorted(value, key=repr) if type(value) in (set, frozenset) else None
        # cloudpickle cannot follow what a function imports, or what a class inside it reads.
        steps = dis.get_instructions(value)
        unseen = [step.argval for step in steps if step.opname in ("IMPORT_NAME", "LOAD_NAME")]
        parts = [getattr(value, f"co_{part}", None) for part in _CODE_PARTS]
        return parts, [_installation(name) or uuid.uuid4() for name in unseen]

    def reducer_override(self, value: Any) -> Any:
        is_class = isinstance(value, type) and "__module__" in vars(value)  # Not built in.
        if not (is_class or isinstance(value, FunctionType | ModuleType | _lru_cache_wrapper)):
            return super().reducer_override(value)
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        installed = _installation(module)
        # Nothing is ever loaded, so `id` serves as the constructor.
        if installed and super().reducer_override(value) is NotImplemented:
            return id, (module, getattr(value, "__qualname__", None), installed)
        if isinstance(value, FunctionType):
            return self._dynamic_function_reduce(value)
        members = {name: each for name, each in vars(value).items() if name not in _BOOKKEEPING}
        return id, (value.__name__, type(value), getattr(value, "__bases__", None)), members


def _installation(module: str | None) -> str | float | None:
    """What stands for a library's code: mostly, when it was installed. None for the user's code."""
    package = (module or "__main__").partition(".")[0]
    origin = "" if package == "__main__" else getattr(find_spec(package), "origin", None) or ""
    if package in ("intdim", "cloudpickle") or origin in ("built-in", "frozen"):
        return package
    is_installed = "site-packages" in origin or "dist-packages" in origin
    is_standard = origin.startswith(sysconfig.get_path("stdlib"))
    return getmtime(origin) if is_installed or is_standard else None
