"""A dimension for each row."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from intdim._context import Context
from intdim._parameters import integer
from intdim._search.cleaning import clean
from intdim._search.neighborhoods import DEFAULT_MAX_DIMENSION, Neighborhoods
from intdim._search.search import Search
from intdim._search.ties import check_ties
from intdim._tables import balls
from intdim._types import Floats
from intdim.estimators.traits import Needs, Supply, Traits


def local_dimension(
    X: Any,
    n_neighbors: int = 20,
    *,
    smoothing: int = 6,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    n_jobs: int | None = None,
) -> Floats:
    """The dimension around each row of X.

    Each point measures ``log(r(k + 1) / r(1))``, whose mean is ``(1 + 1/2 + ... + 1/k) / d``.
    These are averaged over the neighbour graph, and turned into a dimension. In many dimensions
    that reads too low, so it is replaced by the dimension of the uniform ball that reads the same,
    with as many points as this part of the graph has.

    A copy gets its original's value, and an outlier that of a neighbour. No value exceeds the
    number of columns that vary. Where parts of different dimension touch, values pass gradually
    from one to the other. Noise counts as dimensions once it is as large as the neighbourhoods.
    Shapes with less edge than a ball read high from about 10 dimensions: with 2500 rows, a Gaussian
    of 10 reads 10.8, and a sphere of 20 reads 21.5.

    Parameters
    ----------
    X : anything that `neighbor_graph` takes, or a graph of k + 1 neighbours
        The data.
    n_neighbors : int
        k, from 4 to 100.
    smoothing : int
        How often each point's measurement is averaged with its neighbours'. More gives steadier
        values, and less gives sharper borders.
    metric, period, theiler, n_jobs
        As in `neighbor_graph`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> line, sheet = rng.random((500, 3)) * [1, 0, 0], rng.random((500, 3)) * [1, 1, 0] + 2
    >>> values = local_dimension(np.vstack([line, sheet]))
    >>> round(values[:500].mean()), round(values[500:].mean())
    (1, 2)
    """
    integer(4, 100)("n_neighbors", n_neighbors)
    integer(1, 1000)("smoothing", smoothing)
    search, k = Search.of(metric, period, theiler), n_neighbors + 1
    with Context(n_jobs, "Local dimension") as context:
        data = search.read(X, context)
        if objection := Traits(Needs.DISTANCES).objection(Supply.of(data)):
            raise ValueError(f"local_dimension {objection}")
        neighborhoods = clean(search.graph(data, k, k, context).nearest(k), context)
        check_ties(neighborhoods.distances, "local_dimension", context)

    links = _links(neighborhoods)
    degrees = links.sum(axis=1)
    logs = np.log(neighborhoods.distances[:, -1] / neighborhoods.distances[:, 0])
    for _ in range(smoothing):
        logs = (logs + links @ logs) / (1 + degrees)
    harmonic = np.sum(1 / np.arange(1, n_neighbors + 1))
    values = harmonic / np.maximum(logs, harmonic / DEFAULT_MAX_DIMENSION)

    _, parts = connected_components(links, directed=False)
    part_sizes = np.bincount(parts)[parts]
    for size in np.unique(part_sizes):
        has_size = part_sizes == size
        values[has_size] = _correct(values[has_size], size, n_neighbors)
    for_lists = np.zeros(neighborhoods.graph.n_points)
    for_lists[neighborhoods.used] = np.minimum(values, neighborhoods.max_dimension)
    return neighborhoods.for_each_row(for_lists)


def _links(neighborhoods: Neighborhoods) -> Any:
    """The graph without outliers, in both directions: a walk along it would else drift to hubs."""
    n_kept, k = neighborhoods.indices.shape
    entries = (np.ones(n_kept * k), neighborhoods.indices.ravel(), np.arange(n_kept + 1) * k)
    links = csr_array(entries, shape=(n_kept, neighborhoods.graph.n_points))
    links = links[:, neighborhoods.used]
    return links + links.T


def _correct(readings: Floats, n_points: int, k: int) -> Floats:
    """The dimensions of the balls of `n_points` that read so."""
    references = balls.look_up(max(n_points, 4 * (k + 1)), k, balls.MAX_DIMENSION)
    assert references is not None
    dimensions = np.arange(balls.MAX_DIMENSION + 1)
    # A curve reads true.
    return np.interp(readings, np.concatenate([[0, 1], references[:, 0]]), dimensions)
