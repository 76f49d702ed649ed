"""PackingNumbers."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import as_seed, integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Seed
from intdim.estimators.base import Estimator
from intdim.estimators.ranges import MinNeighbors, median_radii, ranks_between
from intdim.estimators.traits import Cost, Needs, Traits


@dataclass(repr=False, eq=False)
class PackingNumbers(Estimator):
    """Kégl's estimate of the capacity dimension, from greedy packings at two radii.

    A packing visits the points in a random order, and takes each that is over r from all those
    taken. With M its size, the estimate is ``-log(M2 / M1) / log(r2 / r1)``, averaged over orders.

    Parameters
    ----------
    n_neighbors : int, default=100
        r2 is the median distance to this neighbour.
    min_neighbors : int or None, default=None
        r1 is the median distance to this neighbour. By default it is a fifth of `n_neighbors`.
    n_repeats : int, default=10
        The number of orders.
    random_state : int, Generator or None, default=0
        The seed of the orders.
    {parameters}
    {theiler}
        The window widens the radii. The packings use all rows.

    Attributes
    ----------
    ranks_, radii_ : ndarray
        The two k, and the two radii.
    sizes_ : ndarray of shape (n_repeats, 2)
        The size of each packing.
    {attributes}

    Notes
    -----
    It measures the support, whatever the density. A sample leaves gaps in the finer packing, and
    edges add to the coarser, so it reads low: by a fifth in 3 dimensions, by half in 8, and more on
    clusters that are little larger than `n_neighbors`. It warns of smaller clusters. Each order
    costs O(N^2 D) at most, so it takes up to 50,000 points.

    References
    ----------
    B. Kégl's method, as section 1.2.2 of C. Ceruti's thesis (Milan, 2014) gives it. That leaves
    the radii open.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(PackingNumbers().fit(datasets.make("M7").X).dimension_)
    2
    """

    traits = Traits(Needs.ALL_PAIRS, cost=Cost.MANY_SEARCHES, most_points=50_000)

    n_neighbors: Annotated[int, integer(2)] = 100
    _: KW_ONLY
    min_neighbors: MinNeighbors = None
    n_repeats: Annotated[int, integer(1, 10_000)] = 10
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        self.ranks_ = ranks_between(self.min_neighbors, self.n_neighbors, span=5)[[0, -1]]
        self.radii_ = median_radii(neighborhoods.distances, self.ranks_, "PackingNumbers", context)
        points, rows = neighborhoods.points, neighborhoods.rows
        rng = np.random.default_rng(as_seed(self.random_state))
        self.sizes_ = np.array(
            [
                _core.packing_sizes(points, rng.permutation(rows), self.radii_, context)
                for _ in range(self.n_repeats)
            ]
        )
        fine, coarse = np.log(self.sizes_).mean(axis=0)
        return float((fine - coarse) / np.log(self.radii_[1] / self.radii_[0]))
