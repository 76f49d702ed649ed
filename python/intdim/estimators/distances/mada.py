"""MADA."""

from dataclasses import dataclass

import numpy as np

from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats
from intdim.estimators.pointwise import PointwiseEstimator
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class MADA(PointwiseEstimator):
    """Manifold-adaptive dimension estimation, from the radii that hold k and k / 2 neighbours.

    Each point gives ``log(k / h) / log(r(k) / r(h))``, where h is k / 2, rounded down.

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
    It assumes a constant density across a neighbourhood. It reads too high by a fraction of about
    2 / k in few dimensions, and too low from about 10.
    After the search it costs O(N).

    The published numerator is log 2. That is the same for an even k, and too small for an odd one.

    References
    ----------
    A. M. Farahmand, C. Szepesvári and J.-Y. Audibert, *Manifold-adaptive dimension estimation*,
    2007, as scikit-dimension 0.5.0 defines it.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(MADA().fit(datasets.make("sphere", dimension=3, n_features=10).X).dimension_)
    3
    """

    traits = Traits(Needs.DISTANCES, sampling=Sampling.ON_REQUEST, takes_batches=True)

    def _local_dimensions(self, neighborhoods: Neighborhoods, context: Context) -> Floats:
        radii, half = neighborhoods.distances, self.n_neighbors // 2
        growth = np.log(radii[:, -1] / radii[:, half - 1])
        return np.asarray(np.log(self.n_neighbors / half) / growth)
