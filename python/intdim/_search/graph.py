"""The graph that users keep and estimators read."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from intdim._context import Context
from intdim._data.metric import EUCLIDEAN, PRECOMPUTED, Metric
from intdim._data.points import Points
from intdim._docstrings import documented
from intdim._io.objects import in_memory, key_of, open_object
from intdim._io.reading import read_whole
from intdim._search.foreign import lists as foreign
from intdim._search.foreign.kinds import Doubt, Kind
from intdim._types import Floats, Indices

_Self = TypeVar("_Self", bound="NeighborGraph")
_UNTOLD = Kind.of(None, PRECOMPUTED)


@dataclass(frozen=True, eq=False, repr=False)
class NeighborGraph:
    """The nearest neighbours of each *point*: a row of X that is no duplicate of an earlier row.

    Make one with `neighbor_graph`, `from_arrays` or `from_sparse`, and pass it to any estimator
    in place of X. The graph refers to X without copying it, so do not change X while you use it.

    With ``n_queries``, only the first `n_queries` points have lists, and the other points are their
    neighbours. `n_points` and `n_duplicates` are then estimates for the whole of X, and
    `point_of_row` covers the queries alone.

    Attributes
    ----------
    indices : ndarray of shape (n_points, n_neighbors)
        Each point's neighbours, the nearest first. They are numbers of points:
        ``rows[indices]`` gives rows of X. A point is never its own neighbour.
    distances : ndarray of shape (n_points, n_neighbors), or None
        The distances to those neighbours, if they are known.
    rows : ndarray of shape (n_points,)
        The row of X that each point is.
    point_of_row : ndarray of shape (n_rows,)
        The point that each row of X is, or is a duplicate of.
    metric : str
        The metric of the distances.
    theiler : int
        Rows up to this many steps apart are not neighbours.
    is_ranked : bool
        False if the order within each list is unknown, as in an adjacency matrix.
    lengths : ndarray of shape (n_points,), or None
        How many entries of each list are real, if a few lists from another library ran short.
        Estimates leave those points out. None if all lists are full.
    key : str or None
        The matrix that was read from an AnnData or a file of arrays, such as ``"obsm/X_pca"``.
    """

    indices: Indices
    distances: Floats | None
    rows: Indices
    point_of_row: Indices
    metric: str = "euclidean"
    theiler: int = 0
    is_ranked: bool = True
    lengths: Indices | None = None
    key: str | None = None
    _doubts: tuple[Doubt, ...] = ()
    #: None if only the lists are known.
    _points: Points | None = None

    def __post_init__(self) -> None:
        # Estimators share a graph, and rely on the checks that it has passed.
        for array in (self.indices, self.distances, self.rows, self.point_of_row, self.lengths):
            if array is not None:
                array.flags.writeable = False

    @classmethod
    @documented
    def from_arrays(
        cls,
        indices: Any,
        distances: Any = None,
        X: Any = None,
        *,
        kind: str | None = None,
        key: str | None = None,
        metric: str = "euclidean",
        period: Any = None,
    ) -> "NeighborGraph":
        """A graph from neighbours that another library found.

        A point's own entry is dropped wherever it stands, and so are padding and duplicates, if
        `distances` or `X` shows them. That shortens lists. With `X` the short ones are searched
        again, and all of them if a sample shows a recall under 90%. Without it, the lists are cut
        to the length that 95% have. Lists of 20 or more neighbours are best, since estimators
        judge rows by their first 20.

        Parameters
        ----------
        indices : array of shape (n_rows, k)
            Each row's neighbours. Without `distances` or `X`, the nearest must come first.
        distances : array of shape (n_rows, k) or None, default=None
            The distances to them, as the library returned them.
        X : array of shape (n_rows, n_features), AnnData or None, default=None
            The data, which DANCo and some others need. Distances are then computed anew in
            float64, and given ones that do not match are an error.
        kind : {"plain", "squared", "1-cos"} or None, default=None
            What the distances are. faiss returns squared ones. Under the cosine metric,
            scikit-learn, pynndescent and Scanpy return 1 - cos. Our own graphs hold plain ones.
            None means 1 - cos under ``metric="cosine"`` and plain otherwise, with a warning, which
            every result repeats, if they could be of another kind.
        {key, metric, period}

        Examples
        --------
        >>> NeighborGraph.from_arrays([[0, 1, 2], [1, 0, 2], [2, 1, 0]]).indices.tolist()
        [[1, 2], [0, 2], [1, 0]]
        """
        X, told = _open(X, key), Kind.of(kind, Metric.named(metric, period))
        with Context(None, "Neighbours") as context:
            points = None if X is None else read_whole(X, told.metric, context)
            lists = foreign.from_arrays(indices, distances, points, told, context)
            return cls._of(lists, context, metric=metric, key=key_of(X), _points=points)

    @classmethod
    @documented
    def from_sparse(
        cls,
        matrix: Any,
        X: Any = None,
        *,
        kind: str | None = None,
        key: str | None = None,
        metric: str = "euclidean",
    ) -> "NeighborGraph":
        """A graph from a SciPy sparse matrix with an entry for each neighbour of each row.

        The lists are treated as by `from_arrays`.

        Parameters
        ----------
        matrix : sparse matrix of shape (n_rows, n_rows)
            Distances, as from ``kneighbors_graph(mode="distance")`` or Scanpy's
            ``obsp["distances"]``. If all are 1, it is an adjacency matrix, which gives no order.
        X : array of shape (n_rows, n_features), AnnData or None, default=None
            The data that was searched.
        kind : {"plain", "squared", "1-cos"} or None, default=None
            What the distances are, as for `from_arrays`.
        {key, metric}
        """
        X, told = _open(X, key), Kind.of(kind, Metric.named(metric))
        with Context(None, "Neighbours") as context:
            points = None if X is None else read_whole(X, told.metric, context)
            graph = cls._from_sparse(open_object(matrix, None), context, points, told)
            return graph if X is None else replace(graph, key=key_of(X))

    @classmethod
    def _from_sparse(
        cls, matrix: Any, context: Context, points: Points | None = None, kind: Kind = _UNTOLD
    ) -> "NeighborGraph":
        lists = foreign.from_sparse(in_memory(matrix), points, kind, context)
        # Without its points, nothing shows that a graph is Euclidean.
        metric = PRECOMPUTED if points is None and kind.metric is EUCLIDEAN else kind.metric
        fields = {"is_ranked": lists.distances is not None, "key": key_of(matrix)}
        return cls._of(lists, context, metric=metric.name, _points=points, **fields)

    @classmethod
    def _of(cls, lists: foreign.Lists, context: Context, **fields: Any) -> "NeighborGraph":
        for doubt in lists.doubts:
            context.warn(doubt.text)
        return cls(*lists[:4], lengths=lists.lengths, _doubts=lists.doubts, **fields)

    @property
    def n_points(self) -> int:
        """The number of distinct rows."""
        return len(self.rows)

    @property
    def n_queries(self) -> int:
        """The number of points that have a list."""
        return len(self.indices)

    @property
    def n_neighbors(self) -> int:
        """The length of each list."""
        return int(self.indices.shape[1])

    @property
    def n_duplicates(self) -> int:
        """The number of rows that were set aside as duplicates."""
        return len(self.point_of_row) - self.n_points

    @property
    def points(self) -> Any:
        """The points' coordinates after the metric's transform, or None if they are unknown."""
        if self._points is None or self._points.metric.is_precomputed:
            return None
        is_all = np.array_equal(self._positions, np.arange(self._points.n_rows))
        return self._points.values if is_all else self._points.values[self._positions]

    @property
    def _positions(self) -> Indices:
        """The row of `_points` that holds each point."""
        return self.rows

    def nearest(self: _Self, n_neighbors: int) -> _Self:
        """The graph of each point's first `n_neighbors` neighbours."""
        if n_neighbors == self.n_neighbors:
            return self
        self._require(n_neighbors)
        if not self.is_ranked:
            raise ValueError(
                f"an adjacency matrix does not tell which {n_neighbors} of a row's "
                f"{self.n_neighbors} neighbours are nearest: use all of them"
            )
        indices = np.ascontiguousarray(self.indices[:, :n_neighbors])
        distances = self.distances
        if distances is not None:
            distances = np.ascontiguousarray(distances[:, :n_neighbors])
        lengths = None if self.lengths is None else np.minimum(self.lengths, n_neighbors)
        return replace(self, indices=indices, distances=distances, lengths=lengths)

    def _require(self, n_neighbors: int) -> None:
        if not 0 <= n_neighbors <= self.n_neighbors:
            after = (
                f", once its {self.n_duplicates} duplicates are set aside"
                if self.n_duplicates
                else ""
            )
            raise ValueError(
                f"{n_neighbors} neighbours are needed, but the graph has {self.n_neighbors} "
                f"for each point{after}: lower n_neighbors, or search for more"
            )

    def __repr__(self) -> str:
        return (
            f"NeighborGraph(n_points={self.n_points}, n_neighbors={self.n_neighbors}, "
            f"n_duplicates={self.n_duplicates}, metric={self.metric!r})"
        )


def _open(X: Any, key: str | None) -> Any:
    return None if X is None and key is None else open_object(X, key)
