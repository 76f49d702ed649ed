"""Pettis."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim._context import Context
from intdim._parameters import integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import TIE
from intdim.estimators.base import Estimator
from intdim.estimators.ranges import MinNeighbors, ranks_between
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class Pettis(Estimator):
    """The growth of the mean distance to neighbour k, also known as RegDim.

    That distance grows as ``k^(1/d)``. The estimate is one over the least-squares slope of
    ``log mean r(k)`` against ``log k``.

    Parameters
    ----------
    n_neighbors : int, default=30
        The largest k.
    min_neighbors : int or None, default=None
        The smallest k. By default it is a third of the largest.
    {parameters}

    Attributes
    ----------
    ranks_, radii_ : ndarray
        Each k, and the mean distance to that neighbour.
    {attributes}

    Notes
    -----
    It assumes a density that is nearly constant across a neighbourhood, and reads a little lower
    than `MLE`. The power law is only approximate at small k, and this is the plain regression,
    with no correction for that. After the search it costs O(N k).

    References
    ----------
    K. Pettis, T. Bailey, A. Jain and R. Dubes, IEEE PAMI 1, 1979, as section 1.2.4 of C. Ceruti's
    thesis (Milan, 2014) gives it, over a range of k.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(Pettis().fit(datasets.make("M7").X).dimension_)
    2
    """

    traits = Traits(Needs.DISTANCES, sampling=Sampling.ON_REQUEST)

    n_neighbors: Annotated[int, integer(2)] = 30
    _: KW_ONLY
    min_neighbors: MinNeighbors = None

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        self.ranks_ = ranks = ranks_between(self.min_neighbors, self.n_neighbors, span=3)
        self.radii_ = neighborhoods.distances.mean(axis=0)[ranks - 1]
        logs = np.log(self.radii_ / self.radii_[0])
        if logs[-1] <= TIE:
            raise ValueError(
                f"Pettis has no slope to fit: neighbours {ranks[0]} to {ranks[-1]} are tied in "
                "distance. Raise n_neighbors, or use MLSVD"
            )
        return float(1 / np.polyfit(np.log(ranks), logs, 1)[0])
