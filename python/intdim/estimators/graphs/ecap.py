"""ECap."""

from dataclasses import dataclass

import numpy as np
from scipy.special import btdtria

from intdim._types import Floats
from intdim.estimators.graphs.ordinal import OrdinalEstimator


@dataclass(repr=False, eq=False)
class ECap(OrdinalEstimator):
    """The dimension from the overlap of neighbourhoods, with no distances.

    Let B(i) be vertex i and its k neighbours, and L(i) the least fraction of it that a neighbour's
    B(j) also holds. Two unit balls whose centres are 1 apart share ``S(d) = I(3/4; (d + 1) / 2,
    1/2)`` of their volume, a regularised incomplete beta function. The estimate solves
    ``S(d) = mean(L)``.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    overlaps_ : ndarray
        L for each distinct vertex, in the order of the rows.
    at_bound_ : bool
        Whether most vertices have the least possible overlap, so that k is too small for the
        dimension.
    {attributes}

    Notes
    -----
    It converges to d as N and k grow, for a smooth density. L is at least ``1 / (k + 1)``, so the
    estimate is at most 11.1 at k = 15 and 12.7 at k = 20, and it reads too low from about 7
    dimensions. After the search it costs O(k^2) for each vertex.

    {Notes}

    References
    ----------
    M. Kleindessner and U. von Luxburg, *Dimensionality estimation without distances*, poster,
    2015: its E_CAP.

    Examples
    --------
    >>> from intdim import NeighborGraph, datasets, neighbor_graph
    >>> indices = neighbor_graph(datasets.make("M7").X, 20).indices
    >>> round(ECap().fit(NeighborGraph.from_arrays(indices)).dimension_)
    2
    """

    def _estimate_from(self, two_steps: Floats, overlaps: Floats, k: int) -> float:
        self.overlaps_ = overlaps / (k + 1)
        self.at_bound_ = bool(np.mean(overlaps == 1) > 0.5)
        overlap = self.overlaps_.mean()
        dimension = float(2 * btdtria(overlap, 0.5, 0.75) - 1)
        if dimension <= 0:
            raise ValueError(
                f"ECap finds no structure: neighbourhoods overlap by {overlap:.0%}, which is more "
                f"than in any dimension. {k} neighbours are too many for so few rows, or for "
                "clusters so small"
            )
        return dimension
