"""Rows that are read a block at a time: from arrays of any kind, and from files."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from intdim import _core
from intdim._errors import RowError
from intdim._extras import import_extra
from intdim._io import containers
from intdim._text import abridge
from intdim._types import Indices


class NotInBlocksError(ValueError):
    """The file may be sound, but can only be read whole."""


class Shard(Protocol):
    """One array or file of a data set."""

    @property
    def name(self) -> str: ...

    @property
    def key(self) -> str | None:
        """The array or column that is read, if the file may hold several."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def blocks(self, size: int) -> Iterator[Any]:
        """All rows in order, up to about `size` at a time."""

    def take(self, rows: Indices) -> Any:
        """Some rows, which must ascend."""


@contextmanager
def blaming(name: str, rows: Sequence[int] | Indices) -> Iterator[None]:
    """Make an error about some rows of a shard name the shard, and count rows from its start."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except RowError as error:
        raise RowError(f"{name}: {error.before}", int(rows[error.row]), error.after) from error
    # Each format's library has its own errors for a damaged file.
    except Exception as error:
        span = f", in rows {rows[0]} to {rows[-1]}" if len(rows) else ""
        kind = NotInBlocksError if isinstance(error, NotInBlocksError) else ValueError
        raise kind(f"{name}{span}: {error}") from error


@dataclass(frozen=True)
class ArrayShard:
    """Anything that can be sliced: NumPy, SciPy, h5py, Zarr or Dask. Images become rows."""

    array: Any
    name: str
    key: str | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.array.shape[0], math.prod(self.array.shape[1:])

    def blocks(self, size: int) -> Iterator[Any]:
        # A block that ends inside a stored chunk would have it decoded twice.
        chunk = (getattr(self.array, "chunks", None) or (1,))[0]
        size -= size % chunk if chunk <= size else 0
        starts = range(0, self.shape[0], size)
        return (self._flat(self.array[start : start + size]) for start in starts)

    def take(self, rows: Indices) -> Any:
        with blaming(self.name, rows):
            taken = self.array[(rows, *[slice(None)] * (len(self.array.shape) - 1))]
        return self._flat(taken.compute() if hasattr(taken, "compute") else taken)

    def _flat(self, block: Any) -> Any:
        return block if block.ndim == 2 else block.reshape(len(block), -1)


@dataclass(frozen=True)
class ParquetShard:
    """A column of vectors."""

    name: str
    key: str
    shape: tuple[int, int]

    _BATCH_VALUES = 1 << 22

    @classmethod
    def open(cls, path: Path, column: str | None) -> "ParquetShard":
        with cls._file(path) as file:
            column = cls._pick(file.schema_arrow, column)
            first = next(iter(file.iter_batches(1, columns=[column])), None)
            width = 0 if first is None else len(first[0][0].as_py() or ())
            return cls(str(path), column, (file.metadata.num_rows, width))

    @staticmethod
    def _pick(schema: Any, column: str | None) -> str:
        vectors = [field.name for field in schema if hasattr(field.type, "value_field")]
        if not vectors:
            raise NotInBlocksError(
                "only a column of vectors can be read in blocks, and it has none"
            )
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        types = import_extra("pyarrow", "files").types
        other_columns = [
            field.name
            for field in schema
            if (types.is_floating(field.type) or types.is_integer(field.type))
            and not (field.name in index or containers.INDEX_NAMES.fullmatch(field.name))
        ]
        if column in vectors or (column is None and len(vectors + other_columns) == 1):
            return column or str(vectors[0])
        raise ValueError(
            f"name the column of vectors to read (key=, or --array): one of {abridge(vectors)}"
        )

    @staticmethod
    def _file(path: Path | str) -> Any:
        # Without a buffer, Arrow reads a whole row group at once.
        parquet = import_extra("pyarrow.parquet", "files")
        return parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)

    def blocks(self, size: int) -> Iterator[Any]:
        # Decoding takes several times the memory of the values.
        size = min(size, max(1, self._BATCH_VALUES // self.shape[1]))
        with self._file(self.name) as file:
            for batch in file.iter_batches(size, columns=[self.key]):
                yield self._as_rows(batch[0])

    def take(self, rows: Indices) -> Any:
        blocks = numbered_blocks(self, self.shape[0])
        return np.concatenate([block[within(rows, span)] for span, block in blocks])

    def _as_rows(self, vectors: Any) -> Any:
        compute = import_extra("pyarrow.compute", "files")
        lengths = compute.list_value_length(vectors).fill_null(0).to_numpy()
        if (wrong := lengths != self.shape[1]).any():
            row = int(wrong.argmax())
            raise RowError("", row, f" has {lengths[row]} values, but others have {self.shape[1]}")
        return vectors.flatten().to_numpy(zero_copy_only=False).reshape(len(vectors), -1)


def within(rows: Indices, span: range) -> Indices:
    """Those of some ascending rows that lie in `span`, counted from its start."""
    return rows[slice(*np.searchsorted(rows, [span.start, span.stop]))] - span.start


def numbered_blocks(shard: Shard, size: int) -> Iterator[tuple[range, Any]]:
    """Each block after its rows. An error in reading one names the shard and the rows."""
    blocks, start = shard.blocks(size), 0
    while start < shard.shape[0]:
        with blaming(shard.name, range(start, min(start + size, shard.shape[0]))):
            block = next(blocks)
        yield range(start, start + block.shape[0]), block
        start += block.shape[0]


class StoredRows:
    """The rows of some files, one file after another. `open_rows` makes one."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = [shard for shard in shards if shard.shape[0]] or list(shards[:1])
        first = self.shards[0]
        for shard in self.shards:
            if not shard.shape[1]:
                raise ValueError(f"{shard.name}: row 0 has no values")
            if shard.shape[1] != first.shape[1]:
                raise ValueError(
                    f"{shard.name}: row 0 has {shard.shape[1]} features, not the {first.shape[1]} "
                    f"of {first.name}"
                )
        #: The first row of each shard.
        self.starts: list[int] = np.cumsum([0, *(s.shape[0] for s in self.shards)]).tolist()
        self.shape: tuple[int, int] = (self.starts.pop(), first.shape[1])

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """All rows, for whatever needs them in memory."""
        _core.require_memory(
            16.0 * self.shape[0] * self.shape[1], "all rows at once (try n_queries)"
        )
        blocks = [block for s in self.shards for _, block in numbered_blocks(s, s.shape[0])]
        return np.concatenate(blocks, dtype=dtype) if blocks else np.empty(self.shape, dtype)

    def __repr__(self) -> str:
        return f"StoredRows(shape={self.shape}, n_files={len(self.shards)})"


def open_rows(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], key: str | None = None
) -> StoredRows:
    """Rows in files, to pass as X. With ``n_queries`` they are read a block at a time.

    Parameters
    ----------
    paths : path, or several in order
        ``.npy``, HDF5 (``.h5``, ``.hdf5``), ``.zarr`` or ``.parquet``. A folder that is no Zarr
        store stands for the files of those kinds in it, in order of their names, with 2 before 10.
        An array of more than two axes has each sample flattened.
    key : str or None, default=None
        The HDF5 or Zarr array, or the Parquet column, if the file holds other numbers too.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    ...     for part in "ab":
    ...         np.save(f"{folder}/{part}.npy", np.zeros((50, 3)))
    ...     open_rows(folder)
    StoredRows(shape=(100, 3), n_files=2)
    """
    files: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        files += _shards_in(path) if is_folder(path) else [path]
    if not files:
        raise ValueError(f"found no file that ends in {', '.join(STREAMED)} in {paths}")
    return StoredRows([_open_shard(file, key) for file in files])


def is_folder(path: Path) -> bool:
    """Whether it is a folder of shards. A Zarr store is a folder too, but is one shard."""
    return path.is_dir() and path.suffix.lower() != ".zarr"


def _shards_in(folder: Path) -> list[Path]:
    def in_numeric_order(path: Path) -> list[str | int]:
        parts = re.split(r"([0-9]+)", path.name)
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    entries = [path for path in folder.iterdir() if not path.name.startswith(".")]
    # Skipping these would silently answer for a part of the data.
    for path in entries:
        if path.suffix.lower() == ".npz" or (is_folder(path) and _shards_in(path)):
            raise ValueError(
                f"{path} may hold rows too, but .npz files and inner folders are not read: move "
                "it, or put its rows beside the other shards"
            )
    return sorted(
        (path for path in entries if path.suffix.lower() in STREAMED), key=in_numeric_order
    )


def _open_shard(path: Path, key: str | None) -> Shard:
    path.stat()
    with blaming(str(path), ()):
        if path.suffix.lower() not in STREAMED:
            raise ValueError(f"only {', '.join(STREAMED)} can be read in blocks")
        return STREAMED[path.suffix.lower()](path, key)


def npy_header(file: Any) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """The shape and the type, which leaves the file at the start of the values."""
    formats = np.lib.format
    is_first_version = formats.read_magic(file) == (1, 0)
    read = formats.read_array_header_1_0 if is_first_version else formats.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype


def _open_npy(path: Path, key: str | None) -> Shard:
    containers.refuse_name(key)
    with path.open("rb") as file:
        shape, dtype = npy_header(file)
        fraction = (path.stat().st_size - file.tell()) / max(
            1, int(np.prod(shape)) * dtype.itemsize
        )
    if fraction < 1 and 0 not in shape and not dtype.hasobject:
        raise ValueError(f"the file is cut off after {int(fraction * shape[0])} of {shape[0]} rows")
    return _array_shard(path, None, np.load(path, mmap_mode="r"))


def _open_hdf5(path: Path, key: str | None) -> Shard:
    return _array_shard(path, *containers.open_hdf5(path, key))


def _open_zarr(path: Path, key: str | None) -> Shard:
    return _array_shard(path, *containers.open_zarr(path, key))


def _array_shard(path: Path, key: str | None, array: Any) -> Shard:
    if not getattr(array, "shape", ()) or array.dtype.kind not in containers.NUMERIC_KINDS:
        raise NotInBlocksError("only a dense array of numbers can be read in blocks")
    return ArrayShard(array, str(path), key)


#: The function that opens each kind of file.
STREAMED = {
    ".npy": _open_npy,
    ".h5": _open_hdf5,
    ".hdf5": _open_hdf5,
    ".zarr": _open_zarr,
    ".parquet": ParquetShard.open,
    ".pq": ParquetShard.open,
}
