"""PH."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import as_seed, integer, number
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Seed
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Needs, Traits

# Subsamples that a Theiler window makes smaller vary more, and cost less.
_MOST_EXTRA_REPEATS = 8


@dataclass(repr=False, eq=False)
class PH(Estimator):
    """The persistent homology dimension in degree 0, from the growth of minimum spanning trees.

    Over the tree of n random points, the sum of ``length^alpha`` grows as ``n^(1 - alpha / d)``.
    The estimate is ``alpha / (1 - slope)``, for the least-squares slope on logarithmic axes.

    Parameters
    ----------
    n_neighbors : int, default=30
        The neighbours from which the trees are built. The trees are exact for any number; with
        fewer, they take more searches.
    alpha : float, default=1.0
        The power of the lengths. It must be below the dimension.
    smallest_share : float, default=0.5
        The smallest subsample, as a fraction of the largest, which is all the points.
    n_sizes : int, default=20
        The number of evenly spaced sizes.
    n_repeats : int, default=5
        The subsamples of each size. With a Theiler window there are up to 8 times as many.
    random_state : int, Generator or None, default=0
        The seed of the subsamples.
    {parameters}
    {theiler}
        No edge joins rows within the window, and the largest subsample has one point for each
        ``theiler + 1``.

    Attributes
    ----------
    sizes_, log_lengths_ : ndarray
        The size of each subsample, and the logarithm of its sum.
    {attributes}

    Notes
    -----
    It suits fractals. It cannot read below `alpha`, and reads too low from about 10 dimensions.
    Long edges between clusters add a constant to the sum, and pull it down. After the search each
    tree costs about O(N k log N).

    References
    ----------
    B. Schweinhart, *Fractal dimension and the persistent homology of random geometric complexes*,
    2020, as scikit-dimension 0.5.0 defines it.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(PH().fit(datasets.make("M7").X).dimension_)
    2
    """

    traits = Traits(Needs.ALL_PAIRS)

    n_neighbors: Annotated[int, integer(2)] = 30
    _: KW_ONLY
    alpha: Annotated[float, number(0, 100, exclusive=True)] = 1.0
    smallest_share: Annotated[float, number(0, 1, exclusive=True)] = 0.5
    n_sizes: Annotated[int, integer(2, 10_000)] = 20
    n_repeats: Annotated[int, integer(1, 1000)] = 5
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        members = neighborhoods.used
        # More rows from the same stretches of a series would not shorten the edges.
        largest = len(members) // (neighborhoods.theiler + 1)
        smallest = np.ceil(self.smallest_share * largest)
        if not 2 <= smallest < largest:
            raise ValueError(
                f"smallest_share={self.smallest_share} of {largest} points is {smallest:g}, "
                "but subsamples must range from at least 2 points to more"
            )
        sizes = np.ceil(np.linspace(smallest, largest, self.n_sizes)).astype(int)
        self.sizes_ = np.repeat(
            sizes, self.n_repeats * min(neighborhoods.theiler + 1, _MOST_EXTRA_REPEATS)
        )
        points, graph, seed = neighborhoods.points, neighborhoods.graph, as_seed(self.random_state)
        self.log_lengths_ = _core.log_tree_lengths(
            points, graph, members, self.sizes_, self.alpha, seed, context
        )
        slope = np.polyfit(np.log(self.sizes_), self.log_lengths_, 1)[0]
        if slope >= 1:
            raise ValueError(
                "PH finds edges that do not shorten as points are added: the rows are too few for "
                "so high a dimension"
            )
        return float(self.alpha / (1 - slope))
