"""Rows among which new rows find their neighbours, again and again."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import as_table, is_frame, is_sparse
from intdim._data.points import Points
from intdim._errors import RowError
from intdim._io.missing import explained
from intdim._io.objects import as_stored, column_names, in_memory
from intdim._search.backends import FASTEST, Backend, Index, Method
from intdim._search.graph import NeighborGraph
from intdim._search.groups import count_copies
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.search import Search
from intdim._search.ties import TIE
from intdim._text import abridge
from intdim._types import Floats, Indices

_N_SPOT_VALUES = 61


@dataclass(frozen=True, eq=False)
class PreparedRows:
    """It keeps the index that its first queries build. A pickled copy builds its own."""

    points: Points
    #: Those that may be neighbours.
    rows: Indices
    #: The names of the columns, if they have such.
    names: list[str] | None
    method: Method
    clean: str
    #: A few of the values. They show if the array is filled again.
    spot_values: Floats
    memo: _core.Memo = field(default_factory=_core.Memo)

    def __eq__(self, other: object) -> bool:
        """Whether both would give the same lists, so that equal fits have equal attributes."""
        return isinstance(other, PreparedRows) and self._digest() == other._digest()

    def _digest(self) -> Any:
        import joblib

        points = self.points.values, vars(self.points.metric)
        return joblib.hash((points, self.rows, self.names, self.clean))

    @classmethod
    def of(
        cls, neighborhoods: Neighborhoods, names: list[str] | None, search: Search, clean: str
    ) -> "PreparedRows":
        """The points that are no outliers."""
        rows = np.delete(neighborhoods.graph.rows, np.flatnonzero(neighborhoods.is_outlier))
        method = FASTEST if search.device is None else _BuiltOnce(search.on_device)
        points = neighborhoods.points
        return cls(points, rows, names, method, clean, _spot_values(points))

    @staticmethod
    def objection(neighborhoods: Neighborhoods) -> str | None:
        """Why new rows cannot be measured against these."""
        if neighborhoods.query_rows is not None:
            return "only a sample of its rows is held: leave out n_queries"
        if not neighborhoods.has_points or neighborhoods.metric.is_precomputed:
            return "it has no coordinates"
        return None

    def neighborhoods(self, X: Any, k: int, context: Context) -> Neighborhoods:
        """A list of `k` for each row of X. Points are numbered as the rows of `points` are.

        Rows that the query repeats are not its neighbours, just as a point is not its own.
        """
        if len(self.rows) <= k:
            raise ValueError(
                f"{k} neighbours need a reference of at least {k + 1} distinct rows, but it has "
                f"{len(self.rows)}"
            )
        if not np.array_equal(_spot_values(self.points), self.spot_values):
            raise ValueError(
                "the reference's array was changed after it was prepared: prepare or fit a copy"
            )
        prepared, queries = (self.points, self.rows, self.memo), self._read(X, context)
        found, distances = _core.nearest_prepared(queries, prepared, k + 1, self.method, context)
        n_repeats = (distances[:, 0] <= TIE * distances[:, 1]).astype(np.intp)
        if self.clean == "auto":
            n_repeats = np.maximum(n_repeats, count_copies(distances))
        n_repeats = np.minimum(n_repeats, len(self.rows) - k)
        if (width := k + n_repeats.max(initial=0)) > k + 1:
            found, distances = _core.nearest_prepared(
                queries, prepared, width, self.method, context
            )
        kept = np.arange(len(found))[:, None], n_repeats[:, None] + np.arange(k)
        found, distances = found[kept], distances[kept]
        everyone = np.arange(self.points.n_rows)
        graph = NeighborGraph(found, distances, everyone, everyone, _points=self.points)
        return Neighborhoods.of(graph)

    def _read(self, X: Any, context: Context) -> Points:
        """X in the form, and under the transform, that the rows have."""
        if isinstance(X, NeighborGraph):
            raise TypeError("new rows must be coordinates, not a NeighborGraph")
        values = in_memory(X)
        if not (is_sparse(values) or is_frame(values)):
            if np.ndim(values) == 1 and len(values) == self.points.n_features > 1:
                raise ValueError("X has one axis. Reshape your data: for one row, pass X[None]")
            values = as_table(values)
        self._check_columns(values.shape[1], column_names(X))
        if is_sparse(values) != is_sparse(self.points.values):
            from scipy.sparse import csr_array

            values = values.toarray() if is_sparse(values) else csr_array(as_table(values))
        try:
            return Points.of(values, self.points.metric, context)
        except RowError as error:
            raise explained(error, as_stored(X)) from None

    def _check_columns(self, count: int, names: list[str] | None) -> None:
        if count != self.points.n_features:
            # scikit-learn's checks ask for these words.
            raise ValueError(
                f"X has {count} features, but intdim is expecting {self.points.n_features} "
                "features as input, which is what the reference has"
            )
        if names and self.names and names != self.names:
            odd = [name for name, own in zip(names, self.names, strict=True) if name != own]
            raise ValueError(
                "X has other columns than the reference, or has them in another order: "
                + abridge(odd)
            )


def _spot_values(points: Points) -> Floats:
    values = points.values.data if is_sparse(points.values) else points.values
    return np.asarray(values.flat[:: 1 + values.size // _N_SPOT_VALUES])


class _BuiltOnce:
    """A back end that is only ever given the same rows."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._index: Index | None = None

    def build(self, points: Points, rows: Indices) -> Index:
        if self._index is None:
            self._index = self._backend.build(points, rows)
        return self._index

    def __reduce__(self) -> tuple[Any, ...]:
        """The core finds the same lists, also on a machine that lacks the device."""
        return tuple, (FASTEST,)
