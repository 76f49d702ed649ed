"""Which columns of a table to use."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from intdim._io.containers import INDEX_NAMES, NUMERIC_KINDS
from intdim._text import abridge
from intdim._types import Floats

_ROW_NUMBER_NAMES = re.compile(r"row|#", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """A column of a table. Its cells are only converted, and so checked, if it is used."""

    #: None if the table has no header.
    name: str | None
    read: Callable[[], Floats]
    #: What it holds, if that is not numbers.
    other_content: str | None = None


@dataclass(frozen=True)
class Data:
    """What a file gave, and an account of it for the user."""

    X: Any
    #: The columns that were used, if the file is a table.
    columns: list[str] = field(default_factory=list)
    #: The others, each with its reason.
    left_out: dict[str, str] = field(default_factory=dict)
    #: The array's name, if the file is a container.
    array: str | None = None
    #: The indices, among all its rows, of the empty ones that a text table had.
    empty_rows: Sequence[int] = ()


def choose(columns: Sequence[Column], wanted: list[str] | None, excluded: list[str]) -> Data:
    """Use the `wanted` columns, or else all that hold numbers other than row numbers."""
    names = [column.name for column in columns]
    counts = Counter(names)
    labels = [
        name if name and counts[name] == 1 else str(index + 1) for index, name in enumerate(names)
    ]
    used, left_out = {}, {}
    for index in locate(names, wanted, excluded):
        column = columns[index]
        if wanted is None and column.other_content:
            left_out[labels[index]] = column.other_content
        else:
            used[index] = column.read()
    if wanted is None:
        for index in [index for index in used if _numbers_rows(names[index], used[index])]:
            if len(used) > 1:
                left_out[labels[index]] = "row numbers"
                del used[index]
        vectors = [labels[index] for index in used if used[index].ndim > 1]
        if vectors and len(used) > 1:
            raise ValueError(
                f"column {vectors[0]!r} holds vectors, and other columns hold numbers too: choose "
                "with --columns"
            )
    if not used:
        raise ValueError(
            "no column holds numbers. If the cells are not split right, pass --delimiter"
        )
    return Data(np.column_stack(list(used.values())), [labels[index] for index in used], left_out)


def locate(names: Sequence[str | None], wanted: list[str] | None, excluded: list[str]) -> list[int]:
    """The indices of the columns that the flags ask for."""
    indices = range(len(names)) if wanted is None else _indices(names, wanted)
    unwanted = set(_indices(names, excluded))
    return [index for index in dict.fromkeys(indices) if index not in unwanted]


def _indices(names: Sequence[str | None], keys: list[str]) -> list[int]:
    return [index for key in keys for index in _indices_of(names, key)]


def _indices_of(names: Sequence[str | None], key: str) -> list[int]:
    """A key is a name, a number or a range. "name:" or "position:" before it says which."""
    kind, _, text = key.partition(":")
    if kind not in ("name", "position") or key in names:
        kind, text = "", key
    numbers = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    first, last = (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else (0, -1)
    by_position = list(range(first - 1, last)) if 1 <= first <= last <= len(names) else []
    by_name = [index for index, name in enumerate(names) if name == text]
    in_range = [
        index
        for index, name in enumerate(names)
        if name and name.isdecimal() and first <= int(name) <= last
    ]
    is_misplaced = any(names[index] != str(index + 1) for index in in_range)
    if not kind and by_position and (by_name != by_position if by_name else is_misplaced):
        raise ValueError(
            f"{key!r} gives other columns by name than by position: write name:{key} or "
            f"position:{key}"
        )
    by_name = by_name or (in_range if len(in_range) == last - first + 1 else [])
    if indices := {"name": by_name, "position": by_position}.get(kind, by_name or by_position):
        return indices
    known = f": {abridge([name for name in names if name])}" if any(names) else ""
    raise ValueError(f"there is no column {key!r}. The file has {len(names)}{known}")


def _numbers_rows(name: str | None, values: Floats) -> bool:
    """Whether the values count up by 1, or are integers under a name that says so."""
    if values.ndim != 1 or len(values) < 3 or (values != np.round(values)).any():
        return False
    if name is not None and INDEX_NAMES.fullmatch(name):
        return True
    is_named = name is not None and _ROW_NUMBER_NAMES.fullmatch(name) is not None
    return bool(
        (np.diff(values) == 1).all() or (is_named and len(np.unique(values)) == len(values))
    )


def unless_numeric(dtype: np.dtype[Any]) -> str | None:
    return None if dtype.kind in NUMERIC_KINDS else "not numbers"


def finite_values(values: Any, name: str) -> Floats:
    if unless_numeric(values.dtype):
        raise ValueError(f"column {name!r} does not hold numbers")
    if not (is_finite := np.isfinite(values)).all():
        raise ValueError(
            f"row {np.argwhere(~is_finite)[0, 0] + 1}, column {name!r}: the value is missing or "
            "infinite. Mend it, or leave the column out with --exclude"
        )
    return np.asarray(values, dtype=float)
