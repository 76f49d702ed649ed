"""Building the graph of a data set."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import values_per_row
from intdim._data.metric import EUCLIDEAN, PRECOMPUTED, Metric
from intdim._data.points import Points
from intdim._docstrings import documented
from intdim._errors import RowError
from intdim._io.missing import explained
from intdim._io.objects import has_sparse_rows, key_of, open_object
from intdim._io.reading import read_in_blocks, read_whole
from intdim._io.source import Source
from intdim._io.stored import StoredRows
from intdim._parameters import as_seed, integer, optional
from intdim._search.backends import FASTEST, Method, as_method, is_approximate, is_slow
from intdim._search.device import OnDevice, choose_device
from intdim._search.graph import NeighborGraph
from intdim._search.sampled import FEWEST_QUERIES, SampledGraph, Sampler
from intdim._types import Seed

#: What a search starts from: points in memory, points that are read in blocks, or a finished graph.
Input: TypeAlias = Points | Source | NeighborGraph

_DEFAULT_QUERIES = 2000


@documented
def neighbor_graph(
    X: Any,
    n_neighbors: int = 10,
    *,
    key: str | None = None,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    method: str = "exact",
    alpha: float | None = None,
    n_queries: int | None = None,
    random_state: Seed = 0,
    device: Any = None,
    n_jobs: int | None = None,
) -> NeighborGraph:
    """Find the nearest neighbours of each distinct row.

    Unless `method` is approximate, the result is what a naive float64 search finds, with ties
    going to the lower row. It is the same for every thread count and processor.

    Parameters
    ----------
    X : array, list, data frame, tensor, SciPy sparse matrix, AnnData or `open_rows` result
        A row for each sample. It is never changed.
    n_neighbors : int, default=10
        The neighbours to find for each point, not counting the point itself. A graph for
        estimators is best given 20 or more, since they judge rows by their first 20 to find
        near-duplicates and outliers. They search again if it has under 10.
    {key, metric, period, theiler, method}
    alpha : float or None, default=None
        For the approximate methods: the fraction of the rows, up to 0.5, that is searched from both
        sides of each cut. More finds more of the true neighbours, and takes longer. None means 0.3
        for glue and 0.15 for overlap.
    {n_queries}
    random_state : int, Generator or None, default=0
        The seed that draws those points.
    {device, n_jobs}

    Examples
    --------
    >>> graph = neighbor_graph([[0.0], [1.0], [1.0], [3.0]], n_neighbors=1)
    >>> graph.rows.tolist(), graph.indices.tolist(), graph.distances.tolist()
    ([0, 1, 3], [[1], [0], [1]], [[1.0], [1.0], [2.0]])
    """
    integer(1)("n_neighbors", n_neighbors)
    search = Search.of(metric, period, theiler, method, alpha, n_queries, random_state)
    X = open_input(X, key)
    search = search.near(X, device)
    with Context(n_jobs, "Neighbours") as context:
        graph = search.graph(search.read(X, context), n_neighbors, n_neighbors, context)
        return replace(graph.nearest(n_neighbors), key=key_of(X))


def open_input(X: Any, key: str | None) -> Any:
    """The first step of every function that takes X. It refuses what cannot be read."""
    if isinstance(X, NeighborGraph) and (key is None or f"/{X.key}".endswith(f"/{key}")):
        return X
    return open_object(X, key)


@dataclass(frozen=True)
class Search:
    """The settings of a search. Every graph in the package comes from one."""

    metric: Metric = EUCLIDEAN
    theiler: int = 0
    method: Method = FASTEST
    n_queries: int | None = None
    random_state: Seed = 0
    #: Where PyTorch searches in the place of the core, if it does.
    device: Any = None

    @classmethod
    def of(
        cls,
        metric: str,
        period: Any,
        theiler: int,
        method: Any = "exact",
        alpha: float | None = None,
        n_queries: int | None = None,
        random_state: Seed = 0,
    ) -> "Search":
        """Check the settings as users give them."""
        integer(0)("theiler", theiler)
        optional(integer(FEWEST_QUERIES))("n_queries", n_queries)
        measure, backend = Metric.named(metric, period), as_method(method, alpha)
        return cls(measure, int(theiler), backend, n_queries, random_state)

    def near(self, X: Any, device: Any) -> "Search":
        """On the device that is named, or else where a CUDA tensor lies."""
        if self.method != FASTEST:
            if device is not None:
                raise ValueError("device and method both choose how to search: pass only one")
            return self
        chosen = choose_device(X, device)
        return self if chosen is None else replace(self, device=chosen)

    @property
    def on_device(self) -> OnDevice:
        return OnDevice(self.device)

    def is_graph(self, X: Any) -> bool:
        """Whether X is already searched. An AnnData's `obsp` holds nothing but graphs."""
        is_pairwise = self.metric.is_precomputed or (key_of(X) or "").startswith("obsp/")
        return isinstance(X, NeighborGraph) or (is_pairwise and has_sparse_rows(X))

    def sampled_if_large(self, X: Any) -> "Search":
        """Sample where a whole graph would be slow. Only the shape decides, not where X lies."""
        shape: Any = getattr(X, "shape", ())
        can_sample = self.method == FASTEST and not self.metric.is_precomputed and len(shape) == 2
        if self.n_queries is not None or not can_sample or self.is_graph(X):
            return self
        width = X.width if isinstance(X, StoredRows) else values_per_row(X)
        return replace(self, n_queries=_DEFAULT_QUERIES) if is_slow(shape[0], width) else self

    def read(self, X: Any, context: Context) -> Input:
        """Convert and check what `open_input` gave, once."""
        data = self._read(X, context)
        context.keep_warnings()
        return data

    def _read(self, X: Any, context: Context) -> Input:
        if self.is_graph(X):
            graph = X if isinstance(X, NeighborGraph) else NeighborGraph._from_sparse(X, context)
            self._refuse_conflicts(graph)
            graph._warn_of_doubts(context)
            return graph
        if self.n_queries is None:
            return read_whole(X, self.metric, context)
        if self.metric.is_precomputed or is_approximate(self.method):
            raise ValueError("n_queries needs coordinates and an exact method")
        return read_in_blocks(X, self.metric, context)

    def graph(self, data: Input, needed: int, wanted: int, context: Context) -> NeighborGraph:
        """The graph of `wanted` neighbours, or of as few as `needed` if the rows are too few.

        With none, it only sets duplicates aside. A graph that is given keeps all that it has.
        """
        if isinstance(data, NeighborGraph):
            return data
        method = self.method if self.device is None else self.on_device
        if isinstance(data, Source):
            assert self.n_queries is not None
            sampler, seed = Sampler(data, self.theiler, method), as_seed(self.random_state)
            try:
                return sampler.graph(needed, wanted, int(self.n_queries), seed, context)
            except RowError as error:
                raise explained(error, data.stored) from None
        lists, numbering = _core.build_graph(data, needed, wanted, self.theiler, method, context)
        return NeighborGraph(*lists, *numbering, data.metric.name, self.theiler, _points=data)

    def _refuse_conflicts(self, graph: NeighborGraph) -> None:
        """A graph is already searched, so a setting that it lacks would be silently ignored."""
        metric, points = self.metric, graph._points
        has_period = False
        if points is not None and points.metric.period is not None and metric.period is not None:
            own, given = (
                each.period_of_columns(points.n_features) for each in (metric, points.metric)
            )
            has_period = bool(np.all(own == given))
        conflicts = {
            f"metric={metric.name!r}": metric.name
            not in (EUCLIDEAN.name, PRECOMPUTED.name, graph.metric),
            "period": metric.period is not None and not has_period,
            f"theiler={self.theiler}": self.theiler not in (0, graph.theiler),
            "n_queries": self.n_queries is not None and not isinstance(graph, SampledGraph),
        }
        for setting, is_conflict in conflicts.items():
            if is_conflict:
                raise ValueError(f"{setting} cannot apply to a graph that was built without it")
