"""Trunk."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import integer, number
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class Trunk(Estimator):
    """Trunk's estimator: the fewest neighbours whose span nearly holds the next one.

    It is the first k at which the mean angle between neighbour k + 1 and the span of the first k,
    as seen from the point, is at most a threshold.

    Parameters
    ----------
    n_neighbors : int, default=40
        The largest k + 1.
    threshold : float, default=10.0
        The angle, in degrees.
    {parameters}

    Attributes
    ----------
    angles_ : ndarray of shape (n_neighbors - 1,)
        The mean angle in degrees, for k = 1, 2 and so on.
    at_bound_ : bool
        Whether no angle was small enough. The estimate is then `n_neighbors`.
    {attributes}

    Notes
    -----
    The threshold decides much. Noise and curvature keep the angles wide, and make it read too high.
    On flat data the angle at k = d - 1 is about ``46 / sqrt(d)`` degrees, so the default starts to
    read low at about 20 dimensions. After the search it costs O(N k^2 (D + k)).

    References
    ----------
    G. V. Trunk's method, as section 1.2.4 of C. Ceruti's thesis (Milan, 2014) gives it. That leaves
    the threshold open.

    Examples
    --------
    >>> from intdim import datasets
    >>> Trunk().fit(datasets.make("cube", dimension=7, n_features=20).X).dimension_
    7.0
    """

    traits = Traits(
        Needs.ALL_PAIRS, assumes_round=True, sampling=Sampling.ON_REQUEST, takes_batches=True
    )

    n_neighbors: Annotated[int, integer(2)] = 40
    _: KW_ONLY
    threshold: Annotated[float, number(0, 90, exclusive=True)] = 10.0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        def angles_of(lists: Neighborhoods) -> Floats:
            return _core.shape_profiles(*lists.sides(context), "trunk", context)

        angles = neighborhoods.of_used(neighborhoods.for_each_list(angles_of, context))
        self.angles_ = np.degrees(angles[:, 1:].mean(axis=0))
        is_small = self.angles_ <= self.threshold
        self.at_bound_ = not is_small.any()
        return self.n_neighbors if self.at_bound_ else int(is_small.argmax()) + 1
