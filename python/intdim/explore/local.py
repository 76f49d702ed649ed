"""A dimension for each row."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from intdim._auto.analysis import analyze_for_noise
from intdim._auto.radii import count_before_gap
from intdim._auto.units import Standardize, check_standardize, in_even_units
from intdim._context import Context
from intdim._docstrings import documented
from intdim._parameters import integer, optional
from intdim._search.cleaning import find_neighborhoods
from intdim._search.graph import NeighborGraph
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.outliers import SWAMPED
from intdim._search.search import Search, open_input
from intdim._search.ties import LEAST_GROWTH, check_ties
from intdim._types import Floats, Indices
from intdim.estimators.traits import Needs, Supply, Traits
from intdim.explore.bias import log_growth, unbiased

#: A row of a tight cluster is read by so many neighbours.
_FEWEST_MATES = 5
_DEFAULT_NEIGHBORS, _FEWEST_NEIGHBORS = 20, 3


@documented
def local_dimension(
    X: Any,
    n_neighbors: int | None = None,
    *,
    smoothing: int = 6,
    key: str | None = None,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    clean: str = "auto",
    standardize: Standardize = "auto",
    denoise: bool = True,
    n_jobs: int | None = None,
) -> Floats:
    """The dimension around each row of X.

    Each point measures ``log(r(k + 1) / r(1))``, whose mean is ``(1 + 1/2 + ... + 1/k) / d``.
    These are averaged over the neighbour graph, and turned into a dimension. In many dimensions
    that reads too low, so it is replaced by the dimension of the uniform ball that reads the same
    under the same metric, with as many points as this part of the graph has.

    A duplicate or near-duplicate gets the value of the row that stands for it. An outlier keeps its
    own value, which is neither smoothed nor capped. Other values are capped at the number of
    columns that vary (2000 without coordinates), with a `DataWarning` if any reach that bound.

    Where `estimate` finds that noise hides the signal from the neighbourhoods, a value is instead
    the number of principal components that rise above the noise, in large patches around the row.
    Far clusters and thin parts keep the values of their own neighbourhoods. A row in a tight
    cluster of under k rows is measured within that cluster.

    Where parts of different dimension touch, values pass gradually from one to the other. Shapes
    with less edge than a ball read high from about 10 dimensions: with 2500 rows, a Gaussian of 10
    reads 10.8, and a sphere of 20 reads 21.5.

    Parameters
    ----------
    {X}
    n_neighbors : int or None, default=None
        k, the number of neighbours of each point: from 3 to 100. None means 20, or as many as a
        given graph allows, which needs k + 1.
    smoothing : int, default=6
        How often each point's measurement is averaged with its neighbours'. More gives steadier
        values, and less gives sharper borders.
    {parameters}

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> line, sheet = rng.random((500, 3)) * [1, 0, 0], rng.random((500, 3)) * [1, 1, 0] + 2
    >>> values = local_dimension(np.vstack([line, sheet]))
    >>> round(values[:500].mean()), round(values[500:].mean())
    (1, 2)
    """
    optional(integer(_FEWEST_NEIGHBORS, 100))("n_neighbors", n_neighbors)
    integer(1, 1000)("smoothing", smoothing)
    check_standardize("standardize", standardize)
    search, k = Search.of(metric, period, theiler), (n_neighbors or _DEFAULT_NEIGHBORS) + 1
    X = open_input(X, key)
    with Context(n_jobs, "Local dimension") as context:
        data = search.read(X, context)
        if objection := Traits(Needs.DISTANCES).objection(Supply.of(data)):
            raise ValueError(f"local_dimension {objection}")
        takes_fewer = n_neighbors is None and isinstance(data, NeighborGraph)
        needed = _FEWEST_NEIGHBORS + 1 if takes_fewer else k
        cleaned = find_neighborhoods(search, data, needed, k, clean, context)
        cleaned = in_even_units(cleaned, standardize, clean, context)
        k = max(needed, min(k, cleaned.usual_length))
        neighborhoods = cleaned.require(k, context)
        analysis = analyze_for_noise(cleaned, standardize, 0, context) if denoise else None
        if analysis is None:
            check_ties(neighborhoods.distances, "local_dimension", context)

        links = _links(neighborhoods)
        values = _read(neighborhoods, links, smoothing, _part_sizes(links, neighborhoods), context)
        n_mates = count_before_gap(neighborhoods.unfiltered().distances)
        if (is_clustered := (n_mates >= _FEWEST_MATES) & (n_mates < k)).any():
            # The references hold only for lists that are short against their part.
            short = neighborhoods.nearest(_FEWEST_MATES)
            within = _read(short, links, smoothing, n_mates + 1, context)
            values[is_clustered] = within[is_clustered]
        if analysis is not None and (signal := analysis.signal) is not None:
            values[signal.sample.typical] = signal.local_dimensions(signal.sample.typical)
        return _bounded(values, neighborhoods, context)[neighborhoods.graph.point_of_row]


def _read(
    neighborhoods: Neighborhoods, links: Any, smoothing: int, part_sizes: Indices, context: Context
) -> Floats:
    distances = neighborhoods.unfiltered().distances
    # The jump out of a tight cluster is no growth, so a list is read up to there.
    lengths = np.clip(neighborhoods.lengths, 2, count_before_gap(distances))
    last = np.take_along_axis(distances, lengths[:, None] - 1, axis=1)
    growth, degrees = log_growth(np.minimum(distances, last), lengths), links.sum(axis=1)
    for _ in range(smoothing):
        growth = (growth + links @ growth) / (1 + degrees)
    return unbiased(1 / np.maximum(growth, LEAST_GROWTH), part_sizes, neighborhoods, context)


def _links(neighborhoods: Neighborhoods) -> Any:
    """The edges within each part, in both directions: otherwise a walk would drift to hubs."""
    everyone = neighborhoods.unfiltered()
    radii = np.where(neighborhoods.is_outlier, np.nan, everyone.distances[:, -1])
    ratios = radii[:, None] / radii[everyone.indices]
    is_link = (ratios <= SWAMPED) & (ratios >= 1 / SWAMPED)
    starts = np.r_[0, is_link.sum(axis=1).cumsum()]
    links = csr_array((np.ones(starts[-1]), everyone.indices[is_link], starts), (len(radii),) * 2)
    return links + links.T


def _part_sizes(links: Any, neighborhoods: Neighborhoods) -> Indices:
    """The size of each point's part. A point that is nearly alone takes that of its neighbours."""
    _, parts = connected_components(links, directed=False)
    sizes = np.bincount(parts)[parts]
    around = sizes[neighborhoods.unfiltered().indices[:, -1]]
    return np.where(sizes > neighborhoods.n_neighbors, sizes, around)


def _bounded(values: Floats, neighborhoods: Neighborhoods, context: Context) -> Floats:
    cap = neighborhoods.max_dimension
    is_over = (values >= cap) & ~neighborhoods.is_outlier
    if is_over.any():
        bound = (
            "number of columns that vary" if neighborhoods.n_varying_columns else "highest known"
        )
        context.warn(
            f"local_dimension is at its bound for {np.count_nonzero(is_over)} of {len(values)} "
            f"points: they read over {cap}, the {bound}, and were given that value."
        )
    return np.where(is_over, cap, values)
