"""ABID."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from intdim import _core
from intdim._context import Context
from intdim._parameters import boolean, integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats
from intdim.estimators.pointwise import PointwiseEstimator
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class ABID(PointwiseEstimator):
    """Angle-based intrinsic dimensionality.

    The squared cosine between two random directions in d dimensions has the mean 1 / d. Each point
    gives the inverse of that mean over all k^2 pairs of the directions to its neighbours.

    Parameters
    ----------
    n_neighbors : int, default=100
        k, the number of neighbours of each point.
    raw : bool, default=False
        Whether to leave out each direction's pair with itself (RABID). Those pairs keep the value
        under k and under the number of features, but pull it down by a fraction of about d / k.
    {parameters}

    Attributes
    ----------
    {attributes}

    Notes
    -----
    It assumes that neighbours surround a point evenly. In many dimensions they lie towards the
    middle of the data, and it reads far too low. After the search it costs O(N k^2 D).

    References
    ----------
    E. Thordsen and E. Schubert, *ABID: Angle Based Intrinsic Dimensionality*, 2020. The formula
    was checked against public implementations, not against the paper.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(ABID().fit(datasets.make("sphere", dimension=3, n_features=10).X).dimension_)
    3
    """

    traits = Traits(
        Needs.ALL_PAIRS,
        assumes_round=True,
        minds_ties=False,
        sampling=Sampling.ON_REQUEST,
        takes_batches=True,
    )

    n_neighbors: Annotated[int, integer(2)] = 100
    _: KW_ONLY
    raw: Annotated[bool, boolean] = False

    def _local_dimensions(self, neighborhoods: Neighborhoods, context: Context) -> Floats:
        mean, k = (
            _core.shape_statistics(*neighborhoods.sides(context), "abid", context),
            self.n_neighbors,
        )
        return 1 / mean if self.raw else k / (1 + (k - 1) * mean)
