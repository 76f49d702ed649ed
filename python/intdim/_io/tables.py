"""Files with named columns, of which only some are features."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from intdim import _core
from intdim._data.labels import CATEGORY, count_judged_rows, is_category, role_of
from intdim._io.matrices import NUMERIC_KINDS, ArrayMatrix
from intdim._io.stored import Shard
from intdim._types import Floats

TEXT, EMPTY, OTHER, INDEX, STRUCT = "text", "empty", "not numbers", "index", "structs"
#: What the core makes of a cell that is no number.
WORD = np.inf

# Without a space or decimals before it, as in "3b" or "10X", a unit is more often part of a label.
_UNIT = re.compile(r"(?:(?<=\d) +|(?<=[.,]\d)|(?<=[.,]\d\d))°?[^\W\d_]{1,5}(?:/\w{1,4})?$")
_VECTOR = re.compile(r"^\[[\[\s]*([^\s,\]]+).*", re.DOTALL)
_FRACTION = re.compile(r"\d\.\d")
_CELLS_TO_SAMPLE = 200


class Column(NamedTuple):
    #: Why it is no feature. None if it is one.
    role: str | None
    is_vector: bool = False
    #: Whether it is no feature, and nearly all its first cells differ, as names do.
    can_name: bool = False


class Table(ABC):
    #: The file's name.
    name: str
    #: None for each column if there is no header.
    names: Sequence[str | None]
    n_rows: int

    @abstractmethod
    def columns(self) -> list[Column]:
        """What each column holds."""

    @abstractmethod
    def select(self, indices: Sequence[int]) -> Shard:
        """Some columns, as numbers."""

    @abstractmethod
    def cells(self, index: int) -> Sequence[str]:
        """One column, as text."""


@dataclass
class FrameTable(Table):
    """A pandas frame, or a NumPy array of records."""

    name: str
    frame: Any
    key: str | None = None
    read_names: Callable[[], Sequence[str]] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.frame, np.ndarray):
            items = [(name, self.frame[name]) for name in self.frame.dtype.names or ()]
        else:
            items = list(self.frame.items())
        self.names, self._series = [str(name) for name, _ in items], [each for _, each in items]
        self.n_rows = len(self.frame)

    def columns(self) -> list[Column]:
        def judge(name: str | None, series: Any) -> Column:
            if is_category(series):
                return Column(CATEGORY)
            head = series[:n_judged]
            if series.dtype.kind not in NUMERIC_KINDS:
                return text_column(as_text(head))
            if series.ndim > 1:
                return Column(None, is_vector=True)
            return number_column(name, _as_numbers(head))

        n_judged = count_judged_rows(len(self.names))
        return list(map(judge, self.names, self._series))

    def select(self, indices: Sequence[int]) -> Shard:
        parts = []
        for index in indices:
            try:
                parts.append(_as_numbers(self._series[index]).reshape(self.n_rows, -1))
            except (ValueError, TypeError):
                raise ValueError(f"column {self.names[index]!r} does not hold numbers") from None
        return Shard(self.name, ArrayMatrix.of(np.hstack(parts)), self.key, self.read_names)

    def cells(self, index: int) -> list[str]:
        return as_text(self._series[index])


def _as_numbers(series: Any) -> Floats:
    if not hasattr(series, "iloc"):
        return np.asarray(series).astype(float, casting="same_kind")
    return np.asarray(series.to_numpy(dtype=float, na_value=np.nan))


def as_text(series: Any) -> list[str]:
    return [
        cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell) for cell in series
    ]


def parse_either(cells: Sequence[str]) -> Floats:
    """The cells' values, each under whichever decimal mark can read it."""
    values = _core.parse_cells(cells, ord("."))
    return np.where(values == WORD, _core.parse_cells(cells, ord(",")), values)


def is_text(n_numbers: Any, n_words: Any) -> Any:
    """A few bad cells do not make a column of numbers one of text."""
    return n_words > 4 * n_numbers


def holds_amounts(cells: Sequence[str]) -> bool:
    """Whether cells are such as "12 kg", "<0.01" or "(0.1,", which must not pass for labels."""
    # An odd step does not fall in with rows that alternate.
    sample = (_VECTOR.sub(r"\1", cell) for cell in cells[:: len(cells) // _CELLS_TO_SAMPLE | 1])
    sample = (cell.strip("(),;") if _FRACTION.search(cell) else cell for cell in sample)
    values = parse_either([_UNIT.sub("", cell).strip(" %°$€£¥<>≤≥~]") for cell in sample])
    n_numbers = np.isfinite(values).sum()
    return bool(n_numbers and not is_text(n_numbers, np.sum(values == WORD)))


def text_column(cells: Sequence[str]) -> Column:
    if not any(cells):
        return Column(EMPTY)
    return Column(TEXT, can_name=_nearly_all_differ(cells))


def number_column(name: str | None, values: Floats) -> Column:
    role = role_of(name, values)
    return Column(role, can_name=role is not None and _nearly_all_differ(values.tolist()))


def _nearly_all_differ(cells: Sequence[object]) -> bool:
    return len(set(cells)) > 0.9 * len(cells)
