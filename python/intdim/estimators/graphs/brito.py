"""Brito."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import lru_cache
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array, identity
from scipy.special import softmax

from intdim import _core
from intdim._context import Context
from intdim._data.metric import EUCLIDEAN
from intdim._parameters import as_seed, boolean, integer, one_of
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Seed
from intdim.estimators.base import Estimator
from intdim.estimators.cubes import cube_neighborhoods, dimensions_up_to
from intdim.estimators.fitting import MaxDimension
from intdim.estimators.traits import Cost, Needs, Traits

#: Once a cube's mean is this many deviations above the data, larger cubes have no weight.
_DECISIVE = 5.0


def _mean_squared_degree(neighborhoods: Neighborhoods, context: Context) -> float:
    degrees = np.bincount(_core.tree_ends(neighborhoods.points, neighborhoods.graph, context))
    return float(np.mean(degrees**2))


def _mean_reach(neighborhoods: Neighborhoods, context: Context) -> float:
    n, k = neighborhoods.indices.shape
    edges = csr_array(
        (np.ones(n * k), neighborhoods.indices.ravel(), np.arange(n + 1) * k), shape=(n, n)
    )
    step = edges + edges.T + csr_array(identity(n))
    return float((step @ step).nnz / n - 1)


def _mean_shared_neighbors(neighborhoods: Neighborhoods, context: Context) -> float:
    # A point in m lists is shared by each pair of them.
    n_lists = np.bincount(neighborhoods.indices.ravel())
    return float((n_lists * (n_lists - 1) // 2).sum() / neighborhoods.n_points)


_STATISTICS: dict[str, Callable[[Neighborhoods, Context], float]] = {
    "degree": _mean_squared_degree,
    "reach": _mean_reach,
    "shared": _mean_shared_neighbors,
}


@dataclass(repr=False, eq=False)
class Brito(Estimator):
    """Brito, Quiroz and Yukich's estimators, from the shape of a graph and not its lengths.

    A statistic of the graph is taken to be normal, with the mean and variance that it has on
    uniform cubes of each dimension. The estimate is the posterior mean, under a flat prior.

    Parameters
    ----------
    n_neighbors : int, default=10
        The k of the neighbour graph.
    statistic : str, default="degree"
        - ``"degree"``: the mean squared degree in the minimum spanning tree.
        - ``"reach"``: the mean number of points within two edges, taken either way, of a point.
        - ``"shared"``: the neighbours that two points share, summed over pairs and divided by N.
    n_cubes : int, default=10
        The samples of each dimension.
    fractional : bool, default=False
        Whether to leave the posterior mean unrounded.
    random_state : int, Generator or None, default=0
        The seed of the cubes.
    {parameters}
    {theiler}
        With a window, it uses one point in each ``theiler + 1``.

    Attributes
    ----------
    statistic_ : float
        The data's statistic.
    posterior_ : ndarray
        The probability of d = 1, 2 and so on, up to where it vanishes.
    {attributes}

    Notes
    -----
    All three statistics grow with the hubs of the graph. A density with a peak has more hubs than
    a cube, and reads too high; a sphere has fewer, and reads too low. The posterior knows nothing
    of that. Each cube costs a search, so it takes up to 10,000 points.

    References
    ----------
    Section 1.2.5 of C. Ceruti's thesis (Milan, 2014), with the mean for its square. There the cubes
    are large, and the variance is scaled by N. Here they have the data's size, since the mean
    depends on it too. Above 8 dimensions, the moments are interpolated between steps of a quarter.

    Examples
    --------
    >>> from intdim import datasets
    >>> Brito().fit(datasets.make("M7").X).dimension_
    2.0
    """

    traits = Traits(
        Needs.ALL_PAIRS,
        cost=Cost.MANY_SEARCHES,
        has_cap=True,
        assumes_round=True,
        most_points=10_000,
    )

    n_neighbors: Annotated[int, integer(2)] = 10
    _: KW_ONLY
    max_dimension: MaxDimension = None
    statistic: Annotated[str, one_of(*_STATISTICS)] = "degree"
    n_cubes: Annotated[int, integer(2, 10_000)] = 10
    fractional: Annotated[bool, boolean] = False
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        cap = self.max_dimension or neighborhoods.max_dimension
        independent = _independent_points(neighborhoods, context)
        self.statistic_ = _STATISTICS[self.statistic](independent, context)

        seed, moments = as_seed(self.random_state), []
        for dimension in dimensions_up_to(cap):
            shape, settings = (
                (independent.n_points, dimension),
                (self.n_neighbors, self.n_cubes, seed),
            )
            mean, deviation = _moments_on_cubes(self.statistic, shape, *settings, context.n_threads)
            moments.append((dimension, mean, deviation))
            context.report(dimension, cap)
            if dimension > 1 and mean - self.statistic_ > _DECISIVE * deviation:
                break
        dimensions, means, deviations = np.array(moments).T
        # The tree of a line is always a path, but that of a noisy curve is not.
        deviations[0] = deviations[:2].max()
        candidates = np.arange(1, dimensions[-1] + 1)
        means = np.interp(candidates, dimensions, means)
        deviations = np.interp(candidates, dimensions, deviations).clip(1 / independent.n_points)
        residuals = (self.statistic_ - means) / deviations
        self.posterior_ = softmax(-(residuals**2) / 2 - np.log(deviations))
        # A mean stays below the cap even where the posterior piles up against it.
        self.at_bound_ = bool(self.posterior_.argmax() == len(self.posterior_) - 1)
        expected = float((self.posterior_ * candidates).sum())
        return expected if self.fractional else round(expected)


def _independent_points(neighborhoods: Neighborhoods, context: Context) -> Neighborhoods:
    """The neighbourhoods among points that count, no two of them in one Theiler window."""
    chosen, k = neighborhoods.used[:: neighborhoods.theiler + 1], neighborhoods.n_neighbors
    if len(chosen) == neighborhoods.graph.n_points:
        return neighborhoods
    if len(chosen) <= k:
        raise ValueError(
            f"Brito has {len(chosen)} independent points, but needs over n_neighbors={k}"
        )
    found, distances = neighborhoods.search(chosen, chosen, k, context)
    indices, rows = np.searchsorted(chosen, found), neighborhoods.locate(chosen)
    graph = replace(neighborhoods.graph, indices=indices, distances=distances, rows=rows, theiler=0)
    return Neighborhoods.of(graph)


@lru_cache(maxsize=1024)
def _moments_on_cubes(
    statistic: str, shape: tuple[int, int], k: int, n_cubes: int, seed: int, n_threads: int
) -> tuple[float, float]:
    """The mean and the standard deviation of a statistic on cubes."""
    rng, context = np.random.default_rng([seed, shape[1]]), Context(n_threads).unreported()
    cubes = (cube_neighborhoods(shape, k, EUCLIDEAN, rng, context) for _ in range(n_cubes))
    values = [_STATISTICS[statistic](cube, context) for cube in cubes]
    return float(np.mean(values)), float(np.std(values, ddof=1))
