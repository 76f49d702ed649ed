"""CorrInt."""

from dataclasses import KW_ONLY, dataclass, replace
from statistics import fmean
from typing import Annotated

import numpy as np

from intdim._context import Context
from intdim._parameters import as_seed, integer, one_of, optional
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices, Seed
from intdim.estimators.base import Estimator
from intdim.estimators.cubes import cube_neighborhoods, dimensions_up_to
from intdim.estimators.fractal.binary import MOST_ROWS, normalized_dimension
from intdim.estimators.pairs import count_all_pairs
from intdim.estimators.ranges import MinNeighbors, median_radii, ranks_between
from intdim.estimators.traits import Cost, Needs, Traits

_N_CUBES = 3
_LARGEST_CUBE = 500


@dataclass(repr=False, eq=False)
class CorrInt(Estimator):
    """Grassberger and Procaccia's correlation dimension: the thesis's CD.

    The correlation integral C(r) is the fraction of all pairs that are at most r apart. The
    estimate is the least-squares slope of ``log C`` against ``log r``. The radii are the median
    distances to neighbour k, for each k of a range.

    Parameters
    ----------
    n_neighbors : int, default=20
        The k of the largest radius.
    min_neighbors : int or None, default=None
        The k of the smallest radius. By default it is a tenth of the largest.
    correction : str or None, default=None
        None gives the plain slope. Either correction takes up to 20,000 points.

        - ``"camastra"``: Camastra and Vinciarelli's. The estimate is the dimension of the uniform
          cube, of as many points, that has the same slope. It undoes the bias of high dimensions.
        - ``"tatti"``: Tatti's normalised dimension of binary data, or how many independent columns
          would give the same slope. It is taken as ``K (slope / independent)^2``, where K columns
          vary and `independent` is their slope if they were independent. Both slopes are fitted
          between the quartiles of the Hamming distance, and `radii_` holds each such distance.
          Repeated rows all count here, because sparse rows repeat by chance.
    random_state : int, Generator or None, default=0
        The seed of the cubes.
    {parameters}
    {theiler}
        Pairs within the window do not count.

    Attributes
    ----------
    ranks_, radii_, integrals_ : ndarray
        Each k, its radius, and C there.
    {attributes}

    Notes
    -----
    It suits fractals, whose dimension is no integer. Dense regions hold most of the close pairs,
    so it reads too low on uneven data, and from about 8 dimensions. The pairs cost about one more
    search, and O(N^2 D) at worst. No N x N array is made.

    References
    ----------
    P. Grassberger and I. Procaccia, Physica D 9, 1983, as section 1.2.2 of C. Ceruti's thesis
    (Milan, 2014) gives it. That leaves the radii open. They span a factor of ten in C, because
    a fractal's slope wavers over narrower ranges. The thesis only names the two corrections, and
    their papers were not at hand: they are as defined above.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(CorrInt().fit(datasets.make("sierpinski", 20_000).X).dimension_, 1)
    1.6
    """

    traits = Traits(Needs.ALL_PAIRS, cost=Cost.ALL_PAIRS)

    n_neighbors: Annotated[int, integer(2)] = 20
    _: KW_ONLY
    min_neighbors: MinNeighbors = None
    correction: Annotated[str | None, optional(one_of("camastra", "tatti"))] = None
    random_state: Seed = 0

    def _current_traits(self) -> Traits:
        if self.correction is None:
            return self.traits
        return replace(self.traits, most_points=MOST_ROWS, minds_ties=self.correction != "tatti")

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        self.ranks_ = ranks = ranks_between(self.min_neighbors, self.n_neighbors, span=10)
        seed = as_seed(self.random_state)
        if self.correction == "tatti":
            dimension, self.radii_, self.integrals_ = normalized_dimension(neighborhoods, context)
            return dimension
        slope, self.radii_, self.integrals_ = _fit_slope(ranks, neighborhoods, context)
        if self.correction == "camastra":
            return _dimension_of_cube_with(slope, ranks, neighborhoods, seed, context)
        return slope


def _fit_slope(
    ranks: Indices, neighborhoods: Neighborhoods, context: Context
) -> tuple[float, Floats, Floats]:
    """The slope, the radii, and C at each."""
    radii = median_radii(neighborhoods.distances, ranks, "CorrInt", context)
    counts, _ = neighborhoods.count_pairs(radii, context)
    n_pairs = count_all_pairs(neighborhoods.rows, neighborhoods.theiler)
    slope = np.polyfit(np.log(radii / radii[0]), np.log(counts / counts[0]), 1)[0]
    return float(slope), radii, counts / n_pairs


def _dimension_of_cube_with(
    slope: float, ranks: Indices, neighborhoods: Neighborhoods, seed: int, context: Context
) -> float:
    """Where the slopes of ever larger cubes, joined by straight lines, first reach `slope`."""
    rng, k = np.random.default_rng(seed), int(ranks[-1])
    size = max(neighborhoods.n_points, k + 1)
    below = (0, 0.0)
    for dimension in dimensions_up_to(_LARGEST_CUBE):
        cubes = (
            cube_neighborhoods((size, dimension), k, neighborhoods.metric, rng, context)
            for _ in range(_N_CUBES)
        )
        reading = fmean(_fit_slope(ranks, cube, context)[0] for cube in cubes)
        if reading >= slope:
            return float(np.interp(slope, [below[1], reading], [below[0], dimension]))
        below = dimension, reading
    raise ValueError(
        f"CorrInt's slope of {slope:.3g} exceeds that of any cube of up to {_LARGEST_CUBE} "
        'dimensions, so correction="camastra" is undefined'
    )
