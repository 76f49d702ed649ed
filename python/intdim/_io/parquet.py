"""Parquet: plain columns, or a column of vectors."""

import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from intdim import _core
from intdim._data.labels import CATEGORY, count_judged_rows
from intdim._extras import import_extra
from intdim._io.matrices import Matrix
from intdim._io.options import Options, spelled
from intdim._io.stored import NoRowsError, Shard
from intdim._io.tables import (
    INDEX,
    OTHER,
    STRUCT,
    WORD,
    Column,
    Table,
    holds_amounts,
    number_column,
    text_column,
)

#: Decoding takes several times the memory of the values.
_BATCH_VALUES = 1 << 22
_ROWS_TO_FIND_A_WIDTH = 16


class ParquetTable(Table):
    def __init__(self, path: Path, options: Options) -> None:
        self.name, self._path = str(path), path.absolute()
        self._dataset = import_extra("pyarrow.dataset", "files").dataset(self._path)
        self.names = self._dataset.schema.names
        self._types = self._dataset.schema.types
        self.n_rows = self._dataset.count_rows()
        if not self.n_rows:
            raise NoRowsError("the file holds no rows")

    def columns(self) -> list[Column]:
        has_vectors = any(_is_list(kind) and _is_number(_innermost(kind)) for kind in self._types)
        head = self._head(
            [at for at, kind in enumerate(self._types) if _is_number(kind) or _is_string(kind)]
        )
        written = self._dataset.schema.pandas_metadata or {}
        categories = {
            column["field_name"]
            for column in written.get("columns", ())
            if column["pandas_type"] == "categorical"
        }

        def judge(name: str, kind: Any) -> Column:
            if name in written.get("index_columns", ()):
                return Column(INDEX)
            if name in categories or hasattr(kind, "index_type"):
                return Column(CATEGORY)
            if _is_list(kind) and _is_number(_innermost(kind)):
                return Column(None, is_vector=True)
            # Beside vectors, flags and digits that are stored as text describe the rows.
            if _is_string(kind):
                cells = _as_text(head[name])
                if has_vectors or not holds_amounts(cells):
                    return text_column(cells)
                return number_column(name, _core.parse_cells(cells, ord(".")))
            if not _is_number(kind) or (has_vectors and kind == "bool"):
                return Column(STRUCT if _innermost(kind).num_fields else OTHER)
            return number_column(name, _as_numbers(head[name]))

        return list(map(judge, self._dataset.schema.names, self._types))

    def select(self, indices: Sequence[int]) -> Shard:
        widths = {self._dataset.schema.names[index]: self._width(index) for index in indices}
        is_single = all(
            str(_innermost(self._types[at])) in ("float", "halffloat") for at in indices
        )
        dtype = np.dtype(np.float32 if is_single else np.float64)
        return Shard(self.name, _Columns(self._path, widths, self.n_rows, dtype))

    def cells(self, index: int) -> list[str]:
        return _as_text(self._dataset.to_table(columns=[self.names[index]])[0])

    def _head(self, indices: list[int]) -> Any:
        names, size = [self.names[index] for index in indices], count_judged_rows(len(self.names))
        return next(_batches(self._path, names, size)) if names else None

    def _width(self, index: int) -> int:
        name, kind = self.names[index], self._types[index]
        if not (_is_number(_innermost(kind)) or _is_string(kind) or hasattr(kind, "index_type")):
            raise ValueError(f"column {name!r} holds {kind}, not numbers")
        if not _is_list(kind):
            return 1
        for batch in _batches(self._path, [name], _ROWS_TO_FIND_A_WIDTH):
            if len(vectors := batch[0].drop_null()):
                return int(_flatten(vectors)[1][0])
        return 0


@dataclass(frozen=True)
class _Columns(Matrix):
    path: Path
    widths: dict[str, int]
    n_rows: int
    dtype: np.dtype[Any]

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_rows, sum(self.widths.values())

    def blocks(self, size: int) -> Iterator[Any]:
        start, size = 0, min(size, 1 + _BATCH_VALUES // self.shape[1])
        for batch in _batches(self.path, list(self.widths), size):
            parts = [self._read(name, batch[name], start) for name in self.widths]
            joined = parts[0] if len(parts) == 1 else np.concatenate([p.T for p in parts]).T
            yield joined.astype(self.dtype, copy=False)
            start += len(batch)

    def _read(self, name: str, cells: Any, start: int) -> Any:
        if hasattr(cells.type, "index_type"):
            cells = cells.dictionary_decode()
        if _is_string(cells.type):
            return _parse(_as_text(cells), name, start)[:, None]
        if not _is_list(cells.type):
            return _as_numbers(cells)[:, None]
        (values, lengths), width = _flatten(cells), self.widths[name]
        is_there = cells.is_valid().to_numpy(zero_copy_only=False)
        if (is_wrong := is_there & (lengths != width)).any():
            row = int(is_wrong.argmax())
            raise ValueError(
                f"row {start + row} has {lengths[row]} values, but others have {width}"
            )
        if is_there.all():
            return _as_numbers(values).reshape(-1, width)
        rows = np.full((len(cells), width), np.nan)
        rows[is_there] = _as_numbers(values).reshape(-1, width)
        return rows


def _batches(path: Path, names: Sequence[str | None], size: int) -> Iterator[Any]:
    """A data set's own scanner would decode the whole file ahead, into memory."""
    parquet = import_extra("pyarrow.parquet", "files")
    # Without a buffer, Arrow reads a whole row group at once.
    with parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
        yield from file.iter_batches(size, columns=names)


def _is_list(kind: Any) -> bool:
    return hasattr(getattr(kind, "storage_type", kind), "value_field")


def _innermost(kind: Any) -> Any:
    return _innermost(getattr(kind, "storage_type", kind).value_type) if _is_list(kind) else kind


def _is_number(kind: Any) -> bool:
    types = import_extra("pyarrow", "files").types
    tests = types.is_integer, types.is_floating, types.is_decimal, types.is_boolean
    return any(test(kind) for test in tests)


def _is_string(kind: Any) -> bool:
    return str(kind) in ("string", "large_string", "string_view")


def _flatten(vectors: Any) -> tuple[Any, Any]:
    """The values of lists that may be nested, and how many each has."""
    ends = np.arange(len(vectors) + 1)
    while _is_list(vectors.type):
        vectors = getattr(vectors, "storage", vectors)
        lengths = import_extra("pyarrow.compute", "files").list_value_length(vectors)
        ends, vectors = np.r_[0, lengths.fill_null(0).to_numpy().cumsum()][ends], vectors.flatten()
    return vectors, np.diff(ends)


def _as_numbers(cells: Any) -> Any:
    """A null becomes NaN."""
    is_float = import_extra("pyarrow", "files").types.is_floating(cells.type)
    return np.asarray(cells if is_float else cells.cast("float64", safe=False))


def _as_text(cells: Any) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells.to_pylist()]


def _parse(cells: list[str], name: str, start: int) -> Any:
    """Numbers that were stored as text, as one bad cell makes pandas do."""
    values = _core.parse_cells(cells, ord("."))
    # A comma may mark decimals or thousands.
    if (is_bad := (values == WORD) | ["," in cell for cell in cells]).any():
        row = int(is_bad.argmax())
        raise ValueError(
            f"row {start + row + 1}, column {name!r}: {reprlib.repr(cells[row])} is not a number. "
            f"Mend it, or leave the column out with {spelled('exclude')}"
        )
    return values
