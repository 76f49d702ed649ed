"""One pass over rows that are read in blocks, here or on a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from intdim import _core
from intdim._context import Context
from intdim._data.points import Points
from intdim._io.chunked import DaskMatrix
from intdim._io.objects import as_stored
from intdim._io.source import Source
from intdim._search.backends import Method

#: What a listed row takes: its number and distance, a few times over while lists are merged.
_BYTES_PER_ENTRY = 128.0
#: Results that one task of the cluster merges.
_FAN_IN = 8


@dataclass(frozen=True)
class Pass:
    """What a search needs besides the rows. It is all that travels to a cluster's workers."""

    queries: Points
    k: int
    method: Method
    #: Each thinning t gets lists of its own, among one distinct row in 2^t.
    thinnings: Sequence[int] = (0,)

    def over(self, source: Source, context: Context) -> list[_core.TopK]:
        """For each thinning, each query's `k` nearest distinct rows, its own included."""
        n_queries = self.queries.n_rows
        n_bytes = _BYTES_PER_ENTRY * len(self.thinnings) * n_queries * self.k
        _core.require_memory(n_bytes, f"{self.k} neighbours for each of {n_queries} queries")
        if isinstance(matrix := source.stored.shards[0].matrix, DaskMatrix):
            return self._over_cluster(matrix)
        found, inner = self._empty(), context.unreported()
        # The larger scales are the last that anything asks for.
        for first_row, block in source.blocks(context, is_last=len(self.thinnings) > 1):
            for top, thinning in zip(found, self.thinnings, strict=True):
                top.search(self.queries, block, first_row, thinning, self.method, inner)
        return found

    def _empty(self) -> list[_core.TopK]:
        return [_core.TopK(self.queries.n_rows, self.k) for _ in self.thinnings]

    def _over_cluster(self, matrix: DaskMatrix) -> list[_core.TopK]:
        """Search each chunk where it lies, and merge the results in a tree."""
        from dask.delayed import delayed

        shared, search = delayed(self, traverse=False), delayed(Pass._over_chunk)
        level = [search(shared, chunk, rows.start) for rows, chunk in matrix.chunks()]
        while len(level) > 1:
            groups = (level[i : i + _FAN_IN] for i in range(0, len(level), _FAN_IN))
            level = [delayed(Pass._merge)(shared, *group) for group in groups]
        return list(level[0].compute())

    def _over_chunk(self, chunk: Any, first_row: int) -> list[_core.TopK]:
        # Dask runs one task on each of its threads.
        source = Source.of(as_stored(chunk), self.queries.metric, first_row)
        return self.over(source, Context(1).unreported())

    def _merge(self, *parts: list[_core.TopK]) -> list[_core.TopK]:
        merged, context = self._empty(), Context(1).unreported()
        for part in parts:
            for top, later in zip(merged, part, strict=True):
                top.merge(later, context)
        return merged
