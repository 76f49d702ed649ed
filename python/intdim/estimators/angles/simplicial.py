"""Simplicial."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import integer, number, one_of
from intdim._search.neighborhoods import Neighborhoods
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class Simplicial(Estimator):
    """The dimension of the simplex of neighbours that reconstructs a point.

    Each point is fitted by least squares as a mixture of its neighbours, with weights that are not
    negative and sum to 1. In d dimensions, d + 1 of the weights matter.

    Parameters
    ----------
    n_neighbors : int, default=20
        k, the number of neighbours. It must be well above the dimension.
    threshold : float, default=0.01
        The weight above which a neighbour is a vertex.
    variant : {"mode", "mean"}, default="mode"
        Whether to take the commonest number of vertices, or to count those of the mean sorted
        weights. Points with a single vertex are corners of the data, and are left out of the mode.
    {parameters}

    Attributes
    ----------
    weights_ : ndarray of shape (n_neighbors,)
        The mean of the points' sorted weights.
    {attributes}

    Notes
    -----
    It is for up to about 4 dimensions. In more, a point lies outside its neighbours' hull, and the
    nearest face has far too few vertices. Noise and curvature add vertices. After the search it
    costs O(N k^2 D).

    References
    ----------
    Section 1.2.3 of C. Ceruti's thesis (Milan, 2014). That sets k to D, which is too few for data
    that nearly fills its space. With a larger k many mixtures fit, and Wolfe's method picks a
    simplex. It stops once the error is within about 1% of the neighbourhood's radius.

    Examples
    --------
    >>> from intdim import datasets
    >>> Simplicial().fit(datasets.make("cube", dimension=3, n_features=9).X).dimension_
    3.0
    """

    traits = Traits(Needs.ALL_PAIRS, assumes_round=True, sampling=Sampling.ON_REQUEST)

    n_neighbors: Annotated[int, integer(2)] = 20
    _: KW_ONLY
    threshold: Annotated[float, number(0, 0.5, exclusive=True)] = 0.01
    variant: Annotated[str, one_of("mode", "mean")] = "mode"

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        weights = np.sort(
            _core.shape_profiles(*neighborhoods.sides(context), "simplicial", context)
        )[:, ::-1]
        self.weights_ = weights.mean(axis=0)
        if self.variant == "mean":
            return float(np.count_nonzero(self.weights_ > self.threshold) - 1)
        dimensions = np.count_nonzero(weights > self.threshold, axis=1) - 1
        return float(np.bincount(dimensions[dimensions > 0], minlength=1).argmax())
