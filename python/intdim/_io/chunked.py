"""Dask arrays. Each chunk is computed, and cut down, where it lies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod
from operator import getitem
from typing import Any

import numpy as np

from intdim._io.matrices import Matrix, Storage, flattened, require_rows, stack, within
from intdim._types import Indices


@dataclass(frozen=True)
class DaskMatrix(Matrix):
    #: Each of its chunks holds whole rows, and has a known size.
    array: Any

    @classmethod
    def of(cls, array: Any) -> "DaskMatrix":
        if np.isnan(array.shape).any():
            # This changes the array that it is called on.
            array = array.copy().compute_chunk_sizes()
        return cls(array.rechunk(dict.fromkeys(range(1, array.ndim), -1)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.array.shape[0], prod(self.array.shape[1:])

    @cached_property
    def n_nonzero(self) -> int | None:
        """Judged by the first chunk."""
        if not hasattr(self.array._meta, "nnz"):
            return None
        first = next(self.blocks(1))
        return int(first.nnz * self.shape[0] // first.shape[0])

    @property
    def storage(self) -> Storage:
        return Storage.MEMORY

    def chunks(self) -> list[tuple[range, Any]]:
        """Each chunk that has rows, as a delayed block, after those rows."""
        from dask.delayed import delayed

        ends = np.cumsum([0, *self.array.chunks[0]]).tolist()
        chunks = zip(map(range, ends, ends[1:]), self.array.to_delayed().ravel(), strict=True)
        return [(rows, delayed(flattened)(chunk)) for rows, chunk in chunks if rows]

    def blocks(self, size: int) -> Iterator[Any]:
        return (chunk.compute() for _, chunk in self.chunks())

    def take(self, rows: Indices) -> Any:
        from dask.delayed import delayed

        wanted = ((chunk, within(rows, span)) for span, chunk in self.chunks())
        parts = [delayed(getitem)(chunk, inside) for chunk, inside in wanted if len(inside)]
        return stack(delayed(parts).compute())

    def load(self) -> Any:
        from dask.delayed import delayed

        require_rows(16 * (self.n_nonzero or prod(self.shape)))
        chunks = [chunk for _, chunk in self.chunks()]
        return stack(delayed(chunks).compute()) if chunks else np.empty(self.shape)
