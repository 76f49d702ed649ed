"""The rows of a data set, wherever they lie, and an account of how they were found."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from intdim import _core
from intdim._data.arrays import is_sparse
from intdim._errors import RowError
from intdim._io.matrices import Matrix, Selection, Storage, join
from intdim._text import abridge
from intdim._types import Indices

#: The name of rows that came as an object, and not from a file.
IN_MEMORY = "X"
OTHER_FILE = "another kind of file"


class NoRowsError(ValueError):
    """A file is empty, as some parts of a data set may be."""


class NamedError(ValueError):
    """An error that already names its file."""


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Make any error in reading a file name it."""
    try:
        yield
    except (MemoryError, ImportError, NamedError):
        raise
    # Each format's library has its own errors for a damaged file.
    except Exception as error:
        raise NamedError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


@dataclass(frozen=True)
class Shard(Matrix):
    """One array or file of a data set."""

    name: str
    matrix: Matrix
    #: The array that is read, if the file may hold several.
    key: str | None = None
    #: Reads a name for each of the file's rows, those in `gaps` included.
    read_names: Callable[[], Sequence[str]] | None = None
    #: The file's rows that the matrix lacks: the empty ones, and those with missing cells.
    gaps: Indices = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    n_empty_rows: int = 0
    n_dropped_rows: int = 0
    #: For each row of a text table, the line on which it begins.
    lines: Indices | None = None
    #: The names of the columns, if it has such.
    features: Sequence[str] = ()
    #: The columns that were not read, each with its reason.
    left_out: dict[str, str] = field(default_factory=dict)
    #: Where a text table's first missing cell is, and what it holds.
    first_missing: str | None = None
    #: Reads the names of the genes, which are the columns of single cells.
    read_genes: Callable[[], Sequence[str]] | None = None
    #: The metric that Scanpy recorded, if this is its graph.
    recorded_metric: str | None = None
    #: Whether each row is a file of its own.
    is_of_vectors: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @property
    def n_nonzero(self) -> int | None:
        return self.matrix.n_nonzero

    @property
    def storage(self) -> Storage:
        return self.matrix.storage

    @property
    def file_rows(self) -> Indices:
        """The file's row that each of the matrix's is."""
        return np.delete(np.arange(self.shape[0] + len(self.gaps)), self.gaps)

    def blocks(self, size: int) -> Iterator[Any]:
        with blaming(self.name):
            yield from self.matrix.blocks(size)

    def take(self, rows: Indices) -> Any:
        with blaming(self.name):
            return self.matrix.take(rows)

    def load(self) -> Any:
        with blaming(self.name):
            return self.matrix.load()

    def without(self, rows: Indices) -> "Shard":
        if not len(rows):
            return self
        kept = Selection(self.matrix, np.delete(np.arange(self.shape[0]), rows))
        gaps = np.union1d(self.gaps, self.file_rows[rows])
        return replace(self, matrix=kept, gaps=gaps, n_dropped_rows=len(rows))


class StoredRows:
    """The rows of some files, one file after another. `open_rows` makes one.

    ``np.asarray`` reads them all.

    Attributes
    ----------
    shape : (int, int)
        The numbers of rows and of features.
    key : str or None
        The array that is read, in files that may hold several.
    feature_names : list of str
        The columns that are read, in a table.
    left_out : dict
        The other columns, and the other files of a folder, each with its reason.
    skipped_rows : ndarray of int
        The rows of the files that are not among these: the empty ones, and any that were dropped.
    splits : list of str
        The splits, such as train and test, that a folder's files were joined from.
    """

    def __init__(
        self,
        shards: Sequence[Shard],
        other_files: Sequence[str] = (),
        splits: Sequence[str] = (),
        n_files: int | None = None,
    ) -> None:
        self.shards = [shard for shard in shards if shard.shape[0]] or list(shards[:1])
        first = self.shards[0]
        for shard in self.shards:
            _check_alike(shard, first)
        _check_genes([shard for shard in self.shards if shard.read_genes])
        #: The first row of each shard.
        self.starts: list[int] = np.cumsum([0, *(s.shape[0] for s in self.shards)]).tolist()
        self.shape: tuple[int, int] = (self.starts.pop(), first.shape[1])
        self.n_files, self.splits = n_files or len(self.shards), list(splits)
        self.key = ", ".join({shard.key: None for shard in self.shards if shard.key}) or None
        self.feature_names = list(first.features)
        self.left_out = first.left_out | dict.fromkeys(other_files, OTHER_FILE)
        self.n_empty_rows = sum(shard.n_empty_rows for shard in shards)
        self.n_dropped_rows = sum(shard.n_dropped_rows for shard in shards)
        # A file whose rows were all dropped still has its place in the count.
        self._all_shards = list(shards)
        offsets = np.cumsum([0, *(shard.shape[0] + len(shard.gaps) for shard in shards[:-1])])
        self.skipped_rows: Indices = np.concatenate(
            [shard.gaps + offset for shard, offset in zip(shards, offsets, strict=True)]
        )

    @property
    def width(self) -> float:
        """The number of values that a typical row holds."""
        if self.shards[0].n_nonzero is None:
            return self.shape[1]
        return sum(shard.n_nonzero or 0 for shard in self.shards) / max(1, self.shape[0])

    def row_names(self) -> list[str] | None:
        """A name for each row of the files, skipped ones included; or None if they have none."""
        names: list[str] = []
        for shard in self._all_shards:
            if shard.read_names is None:
                return None
            with blaming(shard.name):
                names += shard.read_names()
        return names

    def load(self) -> Any:
        """All rows, as an array or a sparse matrix."""
        return self.shards[0].load() if len(self.shards) == 1 else join(self.shards)

    def locate(self, row: int) -> tuple[Shard, int]:
        """The shard that holds a row, and the row within it."""
        at = bisect_right(self.starts, row) - 1
        return self.shards[at], row - self.starts[at]

    def located(self, error: RowError) -> RowError:
        """The same error, naming the file, and the row in that file."""
        shard, row = self.locate(error.row)
        before = error.before if shard.name == IN_MEMORY else f"{shard.name}: {error.before}"
        return RowError(before, int(shard.file_rows[row]) if len(shard.gaps) else row, error.after)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        values = self.load()
        _core.require_memory(8.0 * self.shape[0] * self.shape[1], "a dense copy of all rows")
        return np.array(values.toarray() if is_sparse(values) else values, dtype=dtype)

    def __repr__(self) -> str:
        key = f", key={self.key!r}" * (self.key is not None)
        return f"StoredRows(shape={self.shape}, n_files={self.n_files}{key})"


def describe_left_out(left_out: dict[str, str]) -> str:
    return abridge([f"{name} ({reason})" for name, reason in left_out.items()])


def _check_genes(shards: Sequence[Shard]) -> None:
    genes = (shard.read_genes and shard.read_genes() for shard in shards)
    first = next(genes) if len(shards) > 1 else None
    for shard, names in zip(shards[1:], genes, strict=False):
        if names != first:
            raise ValueError(
                f"{shard.name} has other genes than {shards[0].name}, or has them in another "
                "order: join the files with anndata.concat"
            )


def _check_alike(shard: Shard, first: Shard) -> None:
    if not shard.shape[1]:
        raise ValueError(f"{shard.name}: row 0 has no values")
    if shard.shape[1] != first.shape[1]:
        raise ValueError(
            f"{shard.name}: row 0 has {shard.shape[1]} features, not the {first.shape[1]} of "
            f"{first.name}"
        )
    if (shard.n_nonzero is None) != (first.n_nonzero is None):
        raise ValueError(f"only one of {first.name} and {shard.name} is sparse: save both alike")
