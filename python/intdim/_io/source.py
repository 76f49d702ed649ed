"""Points that need not fit in memory."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from mmap import PAGESIZE
from typing import Any

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.metric import Metric
from intdim._data.points import Points
from intdim._errors import RowError
from intdim._io.matrices import Storage, rows_per_block, stack, within
from intdim._io.spool import Spool
from intdim._io.stored import StoredRows
from intdim._types import Indices


@dataclass(frozen=True)
class Source:
    """Stored rows and their metric. It yields them as `Points`: all in blocks, or some at once."""

    stored: StoredRows
    metric: Metric
    spool: Spool
    #: The number of the first row, if these rows are a part of a larger array.
    first_row: int = 0

    @classmethod
    def of(cls, stored: StoredRows, metric: Metric, first_row: int = 0) -> "Source":
        return cls(stored, metric, Spool(stored.shards), first_row)

    @property
    def n_rows(self) -> int:
        return self.stored.shape[0]

    @property
    def width(self) -> int:
        """The number of values that a typical row holds."""
        return max(1, int(self.stored.width))

    def blocks(self, context: Context, *, is_last: bool) -> Iterator[tuple[int, Points]]:
        """Each block, after the number of its first row. `is_last`: no other pass will follow."""
        shards = self.spool.for_a_pass(context, is_last=is_last)
        blocks, n_done = (block for shard in shards for _, block in shard.numbered_blocks()), 0
        joined = _joined(blocks, rows_per_block(self.width) // 4)
        is_on_disk = any(shard.storage is not Storage.MEMORY for shard in shards)
        for block in _read_ahead(joined) if is_on_disk and context.n_threads > 1 else joined:
            first = self.first_row + n_done
            with _numbering(range(first, first + block.shape[0])):
                points = Points.of(block, self.metric, context.unreported())
            yield first, points
            n_done += block.shape[0]
            context.report(n_done, self.n_rows)

    def fetch(self, rows: Indices, context: Context) -> Points:
        """Some rows, which must ascend."""
        _core.require_memory(16.0 * len(rows) * self.width, "the sampled rows")
        with _numbering(rows):
            return Points.of(self.take(rows, context), self.metric, context)

    def take(self, rows: Indices, context: Context) -> Any:
        """The same rows, as they are stored."""
        shards = zip(self.spool.for_fetching(context), self.stored.starts, strict=True)
        wanted = ((s, within(rows, range(start, start + s.shape[0]))) for s, start in shards)
        return stack([shard.take(inside) for shard, inside in wanted if len(inside)])


def _joined(blocks: Iterator[Any], fewest_rows: int) -> Iterator[Any]:
    """A search of few rows is mostly overhead, so the blocks of small files go together."""
    small, n_rows = [], 0
    for block in blocks:
        n_rows += block.shape[0]
        # A mapped block would keep its file open while it waits.
        small.append(block if n_rows >= fewest_rows else block.copy())
        if n_rows >= fewest_rows:
            joined, small, n_rows = stack(small), [], 0
            yield joined
    if small:
        yield stack(small)


def _read_ahead(blocks: Iterator[Any]) -> Iterator[Any]:
    """The same blocks. Each is fetched from the disk while the one before is searched."""

    def fetch() -> Any:
        block = next(blocks, None)
        if isinstance(block, np.ndarray) and block.size:
            # A mapped file is read only where it is touched.
            block[:: max(1, PAGESIZE // block[0].nbytes), :: PAGESIZE // block.itemsize].max()
        return block

    with ThreadPoolExecutor(1, "intdim") as reader:
        ahead = reader.submit(fetch)
        while (block := ahead.result()) is not None:
            ahead = reader.submit(fetch)
            yield block


@contextmanager
def _numbering(rows: Sequence[int] | Indices) -> Iterator[None]:
    """Make an error about one of some rows give its number among all."""
    try:
        yield
    except RowError as error:
        raise RowError(error.before, int(rows[error.row]), error.after) from None
