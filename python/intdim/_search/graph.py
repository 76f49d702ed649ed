"""The graph that users keep and estimators read."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from intdim._context import Context
from intdim._data.metric import PRECOMPUTED, Metric
from intdim._data.points import Points
from intdim._data.reading import read_points
from intdim._docstrings import documented
from intdim._search import foreign
from intdim._types import Floats, Indices

_Self = TypeVar("_Self", bound="NeighborGraph")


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
    """

    indices: Indices
    distances: Floats | None
    rows: Indices
    point_of_row: Indices
    metric: str = "euclidean"
    theiler: int = 0
    is_ranked: bool = True
    #: None if only the lists are known.
    _points: Points | None = None

    def __post_init__(self) -> None:
        # Estimators share a graph, and rely on the checks that it has passed.
        for array in (self.indices, self.distances, self.rows, self.point_of_row):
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
        metric: str = "euclidean",
        period: Any = None,
    ) -> "NeighborGraph":
        """A graph from neighbours that another library found.

        A point's own entry is dropped wherever it stands. Duplicates are set aside if `distances`
        or `X` shows them, which shortens lists. With `X` the shortest are searched again; without
        it, all are cut to the shortest. Lists of 20 or more neighbours are best, since estimators
        judge rows by their first 20.

        Parameters
        ----------
        indices : array of shape (n_rows, k)
            Each row's neighbours. Without `distances` or `X`, the nearest must come first.
        distances : array of shape (n_rows, k) or None, default=None
            The distances to them. They must not be squared, as those of faiss are. Under the
            cosine metric they are 1 - cos, as scikit-learn and pynndescent return them.
        X : array of shape (n_rows, n_features) or None, default=None
            The data, which DANCo and some others need. Distances are then computed anew in
            float64, and given ones that do not match are an error.
        {metric, period}

        Examples
        --------
        >>> NeighborGraph.from_arrays([[0, 1, 2], [1, 0, 2], [2, 1, 0]]).indices.tolist()
        [[1, 2], [0, 2], [1, 0]]
        """
        with Context(None, "Neighbours") as context:
            measure = Metric.named(metric, period)
            points = None if X is None else read_points(X, measure, context)
            lists = foreign.from_arrays(indices, distances, points, measure, context)
        return cls(*lists, metric=metric, _points=points)

    @classmethod
    def from_sparse(cls, matrix: Any) -> "NeighborGraph":
        """A graph from a SciPy sparse matrix with an entry for each neighbour of each row.

        The entries are distances, as from ``kneighbors_graph(mode="distance")`` or Scanpy's
        ``obsp["distances"]``. If all are 1, it is an adjacency matrix, which gives no order.
        """
        with Context(None, "Neighbours") as context:
            return cls._from_sparse(matrix, context)

    @classmethod
    def _from_sparse(cls, matrix: Any, context: Context) -> "NeighborGraph":
        lists = foreign.from_sparse(matrix, context)
        return cls(*lists, metric=PRECOMPUTED.name, is_ranked=lists.distances is not None)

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
        return replace(self, indices=indices, distances=distances)

    def _require(self, n_neighbors: int) -> None:
        if not 0 <= n_neighbors <= self.n_neighbors:
            after = (
                f", once its {self.n_duplicates} duplicates are set aside"
                if self.n_duplicates
                else ""
            )
            raise ValueError(
                f"{n_neighbors} neighbours are needed, but the graph has {self.n_neighbors} "
                f"for each point{after}"
            )

    def __repr__(self) -> str:
        return (
            f"NeighborGraph(n_points={self.n_points}, n_neighbors={self.n_neighbors}, "
            f"n_duplicates={self.n_duplicates}, metric={self.metric!r})"
        )
