"""Matrices that give their rows on demand. None keeps a file open between two readings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from intdim import _core
from intdim._data.arrays import as_floats, is_sparse
from intdim._types import Indices

NUMERIC_KINDS = "biuf"
# A block is large enough that its index pays, and small enough to keep memory well under 1 GB.
_BLOCK_VALUES = 1 << 24
_BLOCK_ROWS = 1 << 20
#: Before version 3.16, h5py is very slow to read a long list of rows at once.
_ROWS_PER_INDEX = 256


class Storage(Enum):
    MEMORY = "in memory, or in the care of Dask"
    PLAIN = "on disk, where any row is quickly found"
    ENCODED = "on disk, where scattered rows cost about as much as all"


class Matrix(ABC):
    """Rows of numbers. Its blocks are NumPy arrays, or SciPy's compressed rows."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def blocks(self, size: int) -> Iterator[Any]:
        """All rows in order, up to about `size` at a time."""

    @property
    def n_nonzero(self) -> int | None:
        """None if it is dense."""
        return None

    @property
    def storage(self) -> Storage:
        return Storage.ENCODED

    def numbered_blocks(self) -> Iterator[tuple[range, Any]]:
        """Blocks of the usual size, each after its rows."""
        n_rows, width = self.shape
        if self.n_nonzero is not None:
            width = 1 + self.n_nonzero // max(n_rows, 1)
        start = 0
        for block in self.blocks(rows_per_block(width)):
            yield range(start, start + block.shape[0]), block
            start += block.shape[0]

    def take(self, rows: Indices) -> Any:
        """Some rows, which must ascend."""
        return stack([block[within(rows, span)] for span, block in self.numbered_blocks()])

    def load(self) -> Any:
        """All rows. They may still be mapped from a file."""
        return join([self])

    def transposed(self) -> "Matrix":
        return ArrayMatrix.of(self.load().T)


@dataclass(frozen=True)
class ArrayMatrix(Matrix):
    """Anything that can be sliced: NumPy, SciPy, h5py, Zarr or xarray. Images become rows."""

    open: Callable[[], Any]
    full_shape: tuple[int, ...]
    #: The shape of the parts in which it is stored, if it has such.
    chunks: tuple[int, ...] | None
    nnz: int | None
    is_in_memory: bool
    #: The axis that counts the rows.
    axis: int = 0

    @classmethod
    def of(cls, array: Any, reopen: Callable[[], Any] | None = None) -> "ArrayMatrix":
        """With `reopen`, it does not hold on to `array`."""
        if array.dtype.kind not in NUMERIC_KINDS or not array.shape:
            raise ValueError(
                f"an array of {array.dtype} and shape {array.shape} is no table of numbers"
            )
        array = array.tocsr() if is_sparse(array) else array
        reopen, nnz = reopen or partial(_itself, array), array.nnz if is_sparse(array) else None
        is_in_memory = nnz is not None or type(array) is np.ndarray
        return cls(reopen, tuple(array.shape), getattr(array, "chunks", None), nnz, is_in_memory)

    @property
    def shape(self) -> tuple[int, int]:
        others = self.full_shape[: self.axis] + self.full_shape[self.axis + 1 :]
        return self.full_shape[self.axis], math.prod(others)

    @property
    def n_nonzero(self) -> int | None:
        return self.nnz

    @property
    def storage(self) -> Storage:
        if self.is_in_memory:
            return Storage.MEMORY
        return Storage.PLAIN if self.chunks is None else Storage.ENCODED

    def blocks(self, size: int) -> Iterator[Any]:
        # A block that ends inside a stored chunk would have it decoded twice.
        chunk = self.chunks[self.axis] if self.chunks else 1
        size = max(size - size % chunk, chunk if chunk <= _BLOCK_VALUES // self.shape[1] else size)
        return (self._rows(slice(start, start + size)) for start in range(0, self.shape[0], size))

    def take(self, rows: Indices) -> Any:
        if isinstance(self.open(), np.ndarray):
            return self._rows(rows)
        starts = range(0, len(rows), _ROWS_PER_INDEX)
        return stack([self._rows(rows[start : start + _ROWS_PER_INDEX]) for start in starts])

    def load(self) -> Any:
        array = self.open()
        if is_sparse(array):
            return array
        if not isinstance(array, np.ndarray):
            require_rows(math.prod(self.shape) * array.dtype.itemsize)
        return self._rows(slice(None))

    def transposed(self) -> Matrix:
        """The last axis counts the rows, as in MATLAB's stacks of images."""
        if self.nnz is not None or len(self.full_shape) == 1:
            return super().transposed()
        return replace(self, axis=len(self.full_shape) - 1)

    def unwrapped(self) -> "ArrayMatrix":
        """Without the leading axes of length 1, which a batch of one or a row vector has."""
        is_long = [length != 1 for length in self.full_shape]
        return self if self.nnz is not None else replace(self, axis=int(np.argmax(is_long)))

    def _rows(self, rows: slice | Indices) -> Any:
        axes = range(len(self.full_shape))
        index = tuple(rows if axis == self.axis else slice(None) for axis in axes)
        return flattened(self.open()[index], self.axis)


@dataclass(frozen=True)
class CompressedRows(Matrix):
    """A sparse matrix whose values and columns are on disk."""

    open: Callable[[], tuple[Any, Any]]
    starts: Indices
    n_columns: int
    is_mapped: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.n_columns

    @property
    def n_nonzero(self) -> int:
        return int(self.starts[-1])

    @property
    def storage(self) -> Storage:
        return Storage.PLAIN if self.is_mapped else Storage.ENCODED

    def blocks(self, size: int) -> Iterator[Any]:
        for first in range(0, self.shape[0], size):
            starts = self.starts[first : first + size + 1]
            yield self._rows(slice(starts[0], starts[-1]), starts - starts[0])

    def take(self, rows: Indices) -> Any:
        if not self.is_mapped:
            return super().take(rows)
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = np.r_[0, lengths.cumsum()]
        entries = np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
        return self._rows(entries, starts)

    def load(self) -> Any:
        require_rows(16 * self.n_nonzero)
        return self._rows(slice(self.n_nonzero), self.starts)

    def _rows(self, entries: slice | Indices, starts: Indices) -> Any:
        from scipy.sparse import csr_matrix

        values, columns = (part[entries] for part in self.open())
        # Unlike csr_array, this keeps columns of 32 bits as they are.
        rows = csr_matrix((as_floats(values), columns, starts), (len(starts) - 1, self.n_columns))
        rows.check_format()
        return rows


@dataclass(frozen=True)
class Selection(Matrix):
    """Some rows or columns of another matrix. None is all of them."""

    whole: Matrix
    rows: Indices | None = None
    columns: Indices | None = None

    @property
    def shape(self) -> tuple[int, int]:
        n_rows, n_columns = self.whole.shape
        return (
            n_rows if self.rows is None else len(self.rows),
            n_columns if self.columns is None else len(self.columns),
        )

    @property
    def n_nonzero(self) -> int | None:
        return self.whole.n_nonzero

    @property
    def storage(self) -> Storage:
        return self.whole.storage

    def blocks(self, size: int) -> Iterator[Any]:
        # A block of few columns must not call for a huge one of all.
        for span, block in self.whole.numbered_blocks():
            kept = self._cut(block if self.rows is None else block[within(self.rows, span)])
            yield from (kept[start : start + size] for start in range(0, kept.shape[0], size))

    def take(self, rows: Indices) -> Any:
        return self._cut(self.whole.take(rows if self.rows is None else self.rows[rows]))

    def _cut(self, block: Any) -> Any:
        return block if self.columns is None else block[:, self.columns]


def rows_per_block(width: int) -> int:
    return min(_BLOCK_ROWS, 1 + _BLOCK_VALUES // max(width, 1))


def flattened(block: Any, axis: int = 0) -> Any:
    """What some library gave for a slice, as a matrix of ours."""
    block = block.to_scipy_sparse() if hasattr(block, "to_scipy_sparse") else block
    if is_sparse(block):
        return block.tocsr()
    is_masked = isinstance(block, np.ndarray) and hasattr(block, "mask")
    block = np.moveaxis(as_floats(block) if is_masked else np.asarray(block), axis, 0)
    return block.reshape(len(block), math.prod(block.shape[1:]))


def stack(blocks: Sequence[Any]) -> Any:
    if len(blocks) == 1:
        return blocks[0]
    if not is_sparse(blocks[0]):
        return np.concatenate(blocks)
    from scipy.sparse import vstack

    return vstack(blocks, format="csr")


def join(matrices: Sequence[Matrix]) -> Any:
    """All rows of some matrices, in memory. Each block is let go before the next is read."""
    shape = sum(matrix.shape[0] for matrix in matrices), matrices[0].shape[1]
    blocks = (block for matrix in matrices for _, block in matrix.numbered_blocks())
    if shape[0] and matrices[0].n_nonzero is not None:
        require_rows(32 * sum(matrix.n_nonzero or 0 for matrix in matrices))
        return stack(list(blocks))
    joined, start = np.empty((0, shape[1]), dtype=bool), 0
    for block in blocks:
        if (dtype := np.result_type(joined.dtype, block.dtype)) != joined.dtype or not start:
            require_rows(math.prod(shape) * dtype.itemsize)
            joined, earlier = np.empty(shape, dtype), joined
            joined[:start] = earlier[:start]
        joined[start : start + len(block)] = block
        start += len(block)
    return joined


def within(rows: Indices, span: range) -> Indices:
    """Those of some ascending rows that lie in `span`, counted from its start."""
    return rows[slice(*np.searchsorted(rows, [span.start, span.stop]))] - span.start


def require_rows(n_bytes: int) -> None:
    _core.require_memory(float(n_bytes), "all rows at once (try n_queries)")


def _itself(array: Any) -> Any:
    return array
