"""Points that need not fit in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import as_table, is_sparse
from intdim._data.metric import Metric
from intdim._data.points import Points
from intdim._io.stored import ArrayShard, StoredRows, blaming, numbered_blocks, within
from intdim._types import Indices

# A block is large enough that its index pays, and small enough to keep memory well under 1 GB.
_BLOCK_VALUES = 1 << 24
_BLOCK_ROWS = 1 << 20


@dataclass(frozen=True)
class Source:
    """Stored rows and their metric. It yields them as `Points`: all in blocks, or some at once."""

    stored: StoredRows
    metric: Metric
    #: The number of the first row, if these rows are a part of a larger array.
    first_row: int = 0

    @classmethod
    def of(cls, X: Any, metric: Metric, first_row: int = 0) -> "Source":
        if is_sparse(X):
            X = X.tocsr()
        elif hasattr(X, "__dask_graph__"):
            if np.isnan(X.shape).any():
                raise ValueError("X has chunks of unknown size: call X.compute_chunk_sizes() first")
        elif not hasattr(X, "shape") or hasattr(X, "columns") or len(X.shape) != 2:
            X = as_table(X)
        if not isinstance(X, StoredRows):
            X = StoredRows([ArrayShard(X, str(getattr(X, "filename", None) or "X"))])
        return cls(X, metric, first_row)

    @property
    def n_rows(self) -> int:
        return self.stored.shape[0]

    @property
    def array(self) -> Any:
        """The first shard's array, or None if it has none."""
        return getattr(self.stored.shards[0], "array", None)

    @property
    def width(self) -> int:
        """The number of values that a typical row holds."""
        is_packed = is_sparse(self.array)
        return int(1 + self.array.nnz // self.n_rows) if is_packed else self.stored.shape[1]

    def blocks(self, context: Context) -> Iterator[tuple[int, Points]]:
        """Each block, after the number of its first row."""
        size = min(_BLOCK_ROWS, 1 + _BLOCK_VALUES // self.width)
        for shard, start in zip(self.stored.shards, self.stored.starts, strict=True):
            for rows, block in numbered_blocks(shard, size):
                named = range(self.first_row + rows.start, self.first_row + rows.stop)
                with blaming(shard.name, named):
                    points = Points.of(block, self.metric, context.unreported())
                yield start + named.start, points
                context.report(start + rows.stop, self.n_rows)

    def fetch(self, rows: Indices, context: Context) -> Points:
        """Some rows, which must ascend."""
        _core.require_memory(16.0 * len(rows) * self.width, "the sampled rows")
        parts = []
        for shard, start in zip(self.stored.shards, self.stored.starts, strict=True):
            if len(inside := within(rows, range(start, start + shard.shape[0]))):
                part = shard.take(inside)
                with blaming(shard.name, inside):
                    parts.append(Points.of(part, self.metric, context))
        if len(parts) == 1:
            return parts[0]
        return Points(np.concatenate([part.values for part in parts]), self.metric, context)
