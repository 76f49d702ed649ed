"""TLE."""

from dataclasses import dataclass

from intdim import _core
from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats
from intdim.estimators.pointwise import PointwiseEstimator
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class TLE(PointwiseEstimator):
    """Tight local estimation: maximum likelihood on all the distances within a neighbourhood.

    The distance from neighbour q to neighbour v is adjusted to the factor by which the
    neighbourhood's ball must shrink towards q for its surface to reach v. Such factors follow the
    same distribution as the radii over the largest. Each point gives ``-1 / mean(log(factor))``,
    over the radii, all pairs, and all pairs with q reflected through the point.

    Parameters
    ----------
    n_neighbors : int, default=20
        k, the number of neighbours of each point.
    {parameters}

    Attributes
    ----------
    {attributes}

    Notes
    -----
    Its local values vary less than those of `MLE`, so it suits small neighbourhoods. It reads too
    high in few dimensions, and too low in many. After the search it costs O(N k^2 D).

    Factors under 1e-4 are left out. scikit-dimension applies that limit to the distances, so its
    answer depends on their unit.

    References
    ----------
    L. Amsaleg and others, *Intrinsic dimensionality estimation within tight localities*, 2019, as
    scikit-dimension 0.5.0 defines it.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(TLE().fit(datasets.make("sphere", dimension=3, n_features=10).X).dimension_)
    3
    """

    traits = Traits(
        Needs.ALL_PAIRS, assumes_round=True, sampling=Sampling.ON_REQUEST, takes_batches=True
    )

    def _local_dimensions(self, neighborhoods: Neighborhoods, context: Context) -> Floats:
        return _core.shape_statistics(*neighborhoods.sides(context), "tle", context)
