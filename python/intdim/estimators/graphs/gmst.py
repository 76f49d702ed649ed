"""GMST."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.metric import Metric
from intdim._parameters import as_seed, boolean, integer, number
from intdim._search.graph import NeighborGraph
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices, Seed
from intdim.estimators.base import Estimator
from intdim.estimators.cubes import cube_neighborhoods
from intdim.estimators.fitting import MaxDimension
from intdim.estimators.traits import Needs, Traits

_N_SIZES = 6
_SMALLEST_FRACTION = 0.5
_MOST_REFERENCE_POINTS = 2500


@dataclass(repr=False, eq=False)
class GMST(Estimator):
    """Costa and Hero's geodesic minimum spanning tree, for the dimension and the entropy.

    Distances are shortest paths in the neighbour graph. Over the tree of n random points, the sum L
    of ``length^gamma`` follows ``log L = a log n + b``, with ``a = 1 - gamma / d``. Least squares
    gives a, and b gives the Rényi entropy of order a.

    Parameters
    ----------
    n_neighbors : int, default=20
        The k of the graph. If the graph falls apart, each part gets its own tree.
    gamma : float, default=1.0
        The power of the lengths. It must be below the dimension.
    n_resamples : int, default=5
        The subsamples of each of six sizes, from half the points to all.
    fractional : bool, default=False
        Whether to leave the estimate unrounded.
    random_state : int, Generator or None, default=0
        The seed of the subsamples.
    {parameters}
    {theiler}
        No edge joins rows within the window, and the largest subsample has one point for each
        ``theiler + 1``.

    Attributes
    ----------
    entropy_ : float
        The entropy on the manifold, in nats, at the rounded dimension. For a uniform density it is
        the logarithm of the volume. It is NaN unless that dimension exceeds gamma.
    sizes_, log_lengths_ : ndarray
        Each n, and the mean of log L there.
    {attributes}

    Notes
    -----
    It reads too low from about 10 dimensions. After the search each tree costs O(N k log N): no
    table of all paths is made.

    References
    ----------
    J. Costa and A. Hero's method, as section 1.2.5 of C. Ceruti's thesis (Milan, 2014) gives it,
    with log n for its log d. The constant in b has no closed form. Here it is measured on a unit
    cube, whose entropy is 0.

    Examples
    --------
    >>> from intdim import datasets
    >>> fit = GMST().fit(3 * datasets.make("cube", dimension=2).X)
    >>> fit.dimension_, round(float(np.exp(fit.entropy_)))
    (2.0, 9)
    """

    traits = Traits(Needs.DISTANCES, has_cap=True)

    n_neighbors: Annotated[int, integer(2)] = 20
    _: KW_ONLY
    max_dimension: MaxDimension = None
    gamma: Annotated[float, number(0.01, 10)] = 1.0
    n_resamples: Annotated[int, integer(1, 10_000)] = 5
    fractional: Annotated[bool, boolean] = False
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        cap = self.max_dimension or neighborhoods.max_dimension
        graph, members = neighborhoods.graph, neighborhoods.used
        # More rows from the same stretches of a series would not shorten the edges.
        largest = len(members) // (neighborhoods.theiler + 1)
        if largest <= self.n_neighbors:
            raise ValueError(
                f"GMST has {largest} independent points, but needs over {self.n_neighbors}"
            )
        fractions = np.linspace(_SMALLEST_FRACTION, 1, _N_SIZES)
        self.sizes_ = np.unique(np.ceil(fractions * largest).astype(int))
        rng = np.random.default_rng(as_seed(self.random_state))
        orders = (rng.permutation(members) for _ in range(self.n_resamples))
        runs = [self._log_lengths(graph, order, self.sizes_, context) for order in orders]
        self.log_lengths_ = np.mean(runs, axis=0)
        slope = np.polyfit(np.log(self.sizes_), self.log_lengths_, 1)[0]
        dimension = min(self.gamma / (1 - slope), cap) if slope < 1 else cap
        rounded = max(1, round(dimension))
        self.entropy_ = self._entropy(rounded, neighborhoods.metric, rng, context)
        return float(dimension if self.fractional else rounded)

    def _log_lengths(
        self, graph: NeighborGraph, order: Indices, sizes: Indices, context: Context
    ) -> Floats:
        forests = _core.geodesic_forests(graph, order, sizes, context)
        if not all(map(len, forests)):
            raise ValueError("GMST finds no path between a subsample's points: raise n_neighbors")
        return np.array([np.logaddexp.reduce(self.gamma * np.log(edges)) for edges in forests])

    def _entropy(
        self, dimension: int, metric: Metric, rng: np.random.Generator, context: Context
    ) -> float:
        if dimension <= self.gamma:
            return np.nan
        size = min(int(self.sizes_[-1]), _MOST_REFERENCE_POINTS)
        cube = cube_neighborhoods(
            (size, dimension), min(self.n_neighbors, size - 1), metric, rng, context
        )
        (reference,) = self._log_lengths(cube.graph, np.arange(size), np.array([size]), context)
        reference += (1 - self.gamma / dimension) * np.log(self.sizes_[-1] / size)
        return float(dimension / self.gamma * (self.log_lengths_[-1] - reference))
