"""What ECap and EDP share: bare graphs as input, and a subset of the vertices."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import is_sparse
from intdim._parameters import integer, optional
from intdim._search.graph import NeighborGraph
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.search import Input, Search
from intdim._types import Floats, Indices
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Needs, Traits

_DEFAULT_NEIGHBORS = 20


def _row_numbers(name: str, value: Any) -> None:
    rows = np.asarray(value)
    if rows.ndim != 1 or rows.size == 0 or rows.dtype.kind not in "iu":
        raise TypeError(f"{name} must be a list of at least one row number, not {value!r}")


@dataclass(repr=False, eq=False)
class OrdinalEstimator(Estimator):
    """The base of estimators on the sizes of balls in the directed neighbour graph.

    Parameters
    ----------
    n_neighbors : int or None, default=None
        k, the neighbours of each vertex. None means 20, or all those in an adjacency matrix.
    vertices : sequence of int or None, default=None
        The rows to average over; all by default. Their neighbours may be any rows.

    Notes
    -----
    `fit` also takes a graph without distances, and reads a square SciPy sparse matrix of zeros
    and ones as the adjacency matrix of a directed k-nearest-neighbour graph. With a Theiler window,
    neighbours come from a thinned series, so that they do not follow each other in time.
    """

    traits = Traits(Needs.RANKS, minds_ties=False, compares_neighbors=True)

    n_neighbors: Annotated[int | None, optional(integer(2))] = None
    _: KW_ONLY
    vertices: Annotated[Any, optional(_row_numbers)] = None

    def required_neighbors(self) -> int:
        """k."""
        return self.n_neighbors or _DEFAULT_NEIGHBORS

    @abstractmethod
    def _estimate_from(self, two_steps: Floats, overlaps: Floats, k: int) -> float:
        """`_estimate`, given each vertex's ``|B(i, 2)|`` and its least overlap with a neighbour."""

    def _read(self, X: Any, search: Search, context: Context) -> tuple[Input, int]:
        if is_sparse(X) and _is_adjacency(X):
            X = NeighborGraph._from_sparse(X, context)
        data, k = super()._read(X, search, context)
        if isinstance(data, NeighborGraph) and not data.is_ranked and self.n_neighbors is None:
            k = max(data.n_neighbors, 2)
        return data, k

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        vertices = self._choose_vertices(neighborhoods)
        two_steps, overlaps = _core.ball_sizes(neighborhoods.graph.indices, vertices, context)
        k = neighborhoods.n_neighbors
        if (two_steps == k + 1).all():
            raise ValueError(
                f"{type(self).__name__} finds no structure: a second step reaches no new vertex, "
                f"so the graph falls into closed groups of {k + 1}. Change n_neighbors"
            )
        return self._estimate_from(two_steps.astype(float), overlaps.astype(float), k)

    def _choose_vertices(self, neighborhoods: Neighborhoods) -> Indices:
        if self.vertices is None:
            return neighborhoods.used
        graph = neighborhoods.graph
        rows, n_rows = np.asarray(self.vertices), len(graph.point_of_row)
        if (outside := (rows < 0) | (rows >= n_rows)).any():
            raise ValueError(f"vertices has {rows[outside][0]}, but there are {n_rows} rows")
        return np.unique(graph.point_of_row[rows])


def _is_adjacency(matrix: Any) -> bool:
    is_square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]
    return bool(is_square and np.isin(matrix.tocoo().data, (0, 1)).all())
