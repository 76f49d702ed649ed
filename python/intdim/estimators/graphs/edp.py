"""EDP."""

from dataclasses import dataclass

import numpy as np

from intdim._types import Floats
from intdim.estimators.graphs.ordinal import OrdinalEstimator


@dataclass(repr=False, eq=False)
class EDP(OrdinalEstimator):
    """The dimension from the doubling property, with no distances.

    A ball of twice the radius has ``2^d`` times the volume. Let L(i) be the number of vertices
    within one step of i, divided by the number within two steps. Both numbers include i. The
    estimate is ``-log2(mean(L))``.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    shares_ : ndarray
        L for each distinct vertex, in the order of the rows.
    {attributes}

    Notes
    -----
    It converges to d as N and k grow, but very slowly: two steps fill only a part of the doubled
    ball. It reads far too low, about 1.4 for a surface and 2.5 for 5 dimensions, and never over
    ``log2(k + 1)``. Use it to compare graphs, and `ECap` for the number. After the search it costs
    O(k^2) for each vertex.

    {Notes}

    References
    ----------
    M. Kleindessner and U. von Luxburg, *Dimensionality estimation without distances*, poster,
    2015: its E_DP.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(EDP().fit(datasets.make("M7").X).dimension_, 1)
    1.5
    """

    def _estimate_from(self, two_steps: Floats, overlaps: Floats, k: int) -> float:
        self.shares_ = (k + 1) / two_steps
        return float(-np.log2(self.shares_.mean()))
