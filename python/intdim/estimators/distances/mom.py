"""MOM."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from intdim._context import Context
from intdim._parameters import integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats
from intdim.estimators.pointwise import PointwiseEstimator
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class MOM(PointwiseEstimator):
    """The method of moments on the distances to the neighbours.

    In a uniform d-ball of radius w, the mean distance from the centre is ``m = w d / (d + 1)``.
    So each point gives ``m / (w - m)``, where w is the distance to its k-th neighbour and m the
    mean of all k distances.

    Parameters
    ----------
    n_neighbors : int, default=100
        k, the number of neighbours of each point.
    {parameters}

    Attributes
    ----------
    {attributes}

    Notes
    -----
    It assumes a constant density across a neighbourhood, and reads too low from about 10
    dimensions. The mean includes w itself, which adds about (d + 1) / k. After the search it costs
    O(N k).

    References
    ----------
    L. Amsaleg and others, *Extreme-value-theoretic estimation of local intrinsic dimensionality*,
    2018, as scikit-dimension 0.5.0 defines it.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(MOM().fit(datasets.make("sphere", dimension=3, n_features=10).X).dimension_)
    3
    """

    traits = Traits(Needs.DISTANCES, sampling=Sampling.ON_REQUEST, takes_batches=True)

    n_neighbors: Annotated[int, integer(2)] = 100

    def _local_dimensions(self, neighborhoods: Neighborhoods, context: Context) -> Floats:
        radii = neighborhoods.distances
        mean = radii.mean(axis=1)
        return np.asarray(mean / np.maximum(radii[:, -1] - mean, 0))
