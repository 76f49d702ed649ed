"""How to read some files."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """The parameters of `open_rows`, which the command line has as flags."""

    key: str | None = None
    columns: Sequence[str | int] | None = None
    exclude: Sequence[str | int] = ()
    transpose: bool = False
    drop_missing: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    n_jobs: int | None = None


#: The options that only a text table has.
TEXT_OPTIONS = ("encoding", "delimiter", "decimal", "header", "skip_lines")


def spelled(option: str) -> str:
    """An option as a message names it, for the command line and for Python."""
    flag = "array" if option == "key" else option.replace("_", "-")
    return f"--{flag} ({option}= in Python)"


def check_key(key: object) -> None:
    if key is not None and not isinstance(key, str):
        raise TypeError(f"key must be the name of a matrix, not {key!r}")
