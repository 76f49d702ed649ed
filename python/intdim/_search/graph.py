"""The graph that users keep and estimators read."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from intdim._context import Context
from intdim._data.metric import EUCLIDEAN, PRECOMPUTED, Metric
from intdim._data.points import Points
from intdim._docstrings import documented
from intdim._io.objects import in_memory, key_of, open_object, recorded_metric
from intdim._io.reading import read_whole
from intdim._search.foreign.given import Given
from intdim._search.foreign.kinds import Doubt, Kind
from intdim._search.foreign.with_points import with_points
from intdim._search.foreign.without_points import without_points
from intdim._types import Floats, Indices

_Self = TypeVar("_Self", bound="NeighborGraph")
#: The distances that graphs hold, by identity. Handed back, they are known to be plain.
_OWN_DISTANCES: WeakValueDictionary[int, Floats] = WeakValueDictionary()
#: The metrics under which Scanpy stores no plain distances.
_KIND_OF_METRIC = {"cosine": "1-cos", "correlation": "1-cos", "sqeuclidean": "squared"}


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
        if self.distances is not None and not self._doubts:
            _OWN_DISTANCES[id(self.distances)] = self.distances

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
            float64. Given ones of another kind are an error, and without `kind` any mismatch is.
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
        is_ours = distances is not None and _OWN_DISTANCES.get(id(distances)) is distances
        X = _open(X, key)
        told = Kind.of("plain" if is_ours and kind is None else kind, Metric.named(metric, period))
        given = Given.of_arrays(indices, distances, can_refill=X is not None)
        with Context(None, "Neighbours") as context:
            return cls._of(given, X, told, context)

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
        matrix, X = open_object(matrix, None), _open(X, key)
        with Context(None, "Neighbours") as context:
            return cls._from_sparse(matrix, context, X, kind, Metric.named(metric))

    @classmethod
    def _from_sparse(
        cls,
        matrix: Any,
        context: Context,
        X: Any = None,
        kind: str | None = None,
        metric: Metric = EUCLIDEAN,
    ) -> "NeighborGraph":
        if kind is None and (searched_by := recorded_metric(matrix)):
            kind = _KIND_OF_METRIC.get(searched_by, "plain")
        # Without its points, nothing shows that a graph is Euclidean.
        told = Kind.of(kind, PRECOMPUTED if X is None and metric is EUCLIDEAN else metric)
        graph = cls._of(Given.of_matrix(in_memory(matrix)), X, told, context)
        is_ranked = graph.distances is not None
        return replace(graph, is_ranked=is_ranked, key=graph.key or key_of(matrix))

    @classmethod
    def _of(cls, given: Given, X: Any, kind: Kind, context: Context) -> "NeighborGraph":
        if X is None:
            points, lists = None, without_points(given, kind, context)
        else:
            points = read_whole(X, kind.metric, context)
            lists = with_points(given, points, kind, context)
        graph = cls(
            lists.indices,
            lists.distances,
            lists.rows,
            lists.point_of_row,
            kind.metric.name,
            lengths=lists.lengths,
            key=key_of(X),
            _doubts=lists.doubts,
            _points=points,
        )
        graph._warn_of_doubts(context)
        return graph

    def _warn_of_doubts(self, context: Context) -> None:
        for doubt in self._doubts:
            if not doubt.is_remote:
                context.warn(doubt.text)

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
                f"for each point{after}: search for more, or lower any n_neighbors"
            )

    def __repr__(self) -> str:
        return (
            f"NeighborGraph(n_points={self.n_points}, n_neighbors={self.n_neighbors}, "
            f"n_duplicates={self.n_duplicates}, metric={self.metric!r})"
        )


def padded(indices: Indices, distances: Floats) -> tuple[Indices, Floats]:
    """Each list that runs short repeats its last entry."""
    columns = np.minimum(np.arange(indices.shape[1]), (indices >= 0).sum(axis=1, keepdims=True) - 1)
    return np.take_along_axis(indices, columns, 1), np.take_along_axis(distances, columns, 1)


def _open(X: Any, key: str | None) -> Any:
    return None if X is None and key is None else open_object(X, key)
