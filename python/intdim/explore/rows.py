"""Some of the rows of a data set, as a data set."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from intdim._context import Context
from intdim._data.arrays import as_table, is_frame, is_sparse, is_tensor
from intdim._data.reading import read_table
from intdim._errors import RowError
from intdim._io.objects import in_memory, key_of
from intdim._search.graph import NeighborGraph
from intdim._search.search import Search
from intdim._types import Indices


class Rows:
    """What `open_input` gave, in a form that can be indexed. Tensors stay on their device."""

    def __init__(self, X: Any, metric: str, context: Context) -> None:
        is_graph = isinstance(X, NeighborGraph) or (key_of(X) or "").startswith("obsp/")
        values, self._is_pairwise = None if is_graph else in_memory(X), metric == "precomputed"
        if is_graph or (self._is_pairwise and is_sparse(values)):
            raise ValueError("a graph cannot give some of its rows: pass the data that it is of")
        if is_sparse(values):
            self._values = values.tocsr()  # type: ignore[union-attr]
        elif is_tensor(values) and values.ndim == 2:  # type: ignore[union-attr]
            self._values = values.detach()  # type: ignore[union-attr]
        elif is_frame(values):
            self._values = read_table(values, context)
        else:
            is_table = isinstance(values, np.ndarray) and values.ndim == 2
            self._values = values if is_table else as_table(values)
        self._search = Search.of(metric, None, 0)
        if self._is_pairwise and len(self) != self._values.shape[1]:
            raise ValueError("to give some of its rows, a distance matrix must be square")

    def __len__(self) -> int:
        return int(self._values.shape[0])

    def distinct(self, rows: Indices) -> Indices:
        """Those of `rows` that repeat no earlier one. If they have a fault, their fit names it."""
        # The caller's pool may be full of workers.
        search, context = self._search, Context(1).unreported()
        with suppress(TypeError, ValueError), self.taking(rows) as X:
            return rows[search.graph(search.read(X, context), 0, 0, context).rows]
        return rows

    @contextmanager
    def taking(self, rows: Indices) -> Iterator[Any]:
        """Some rows, which ascend. An error about one of them gives its number among all."""
        is_run = len(rows) > 0 and rows[-1] - rows[0] + 1 == len(rows)
        index = slice(rows[0], rows[-1] + 1) if is_run else rows
        taken = self._values[index]
        try:
            yield taken[:, index] if self._is_pairwise else taken
        except RowError as error:
            raise RowError(error.before, int(rows[error.row]), error.after) from None
