"""ESS."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from scipy.special import poch

from intdim import _core
from intdim._context import Context
from intdim._parameters import integer, one_of
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats
from intdim.estimators.pointwise import LARGEST_LOCAL_DIMENSION, PointwiseEstimator
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class ESS(PointwiseEstimator):
    """Expected simplex skewness.

    Vectors from the centroid of a point's neighbours to each of them make angles that are closer
    to right angles in more dimensions. Their mean sine, weighted by the product of the lengths, is
    ``Gamma(d/2)^2 / (Gamma((d+1)/2) Gamma((d-1)/2))`` in a uniform d-ball. Each point gives the d
    that matches, linearly interpolated between integers.

    Parameters
    ----------
    n_neighbors : int, default=100
        k, the number of neighbours of each point: at least 3.
    variant : str, default="a"
        ``"a"`` uses the sine, and ``"b"`` the absolute cosine, whose mean is
        ``Gamma(d/2) / (sqrt(pi) Gamma((d+1)/2))``.
    {parameters}

    Attributes
    ----------
    {attributes}

    Notes
    -----
    It assumes neighbourhoods that are flat and free of noise, and reads too high otherwise. It has
    little bias in many dimensions, even above k. After the search it costs O(N k^2 D).

    The simplices are triangles, and all of them are used; scikit-dimension draws at most 5000.

    References
    ----------
    K. Johnsson, C. Soneson and M. Fontes, *Low bias local intrinsic dimension estimation from
    expected simplex skewness*, 2015, as scikit-dimension 0.5.0 defines it.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(ESS().fit(datasets.make("sphere", dimension=3, n_features=10).X).dimension_)
    3
    """

    traits = Traits(
        Needs.ALL_PAIRS,
        assumes_round=True,
        minds_ties=False,
        sampling=Sampling.ON_REQUEST,
        takes_batches=True,
    )

    n_neighbors: Annotated[int, integer(3)] = 100
    _: KW_ONLY
    variant: Annotated[str, one_of("a", "b")] = "a"

    def _local_dimensions(self, neighborhoods: Neighborhoods, context: Context) -> Floats:
        means = _core.shape_statistics(
            *neighborhoods.sides(context), f"ess_{self.variant}", context
        )
        dimensions: Floats = np.arange(1.0, LARGEST_LOCAL_DIMENSION + 1)
        gamma_ratio = poch(dimensions / 2, 0.5)
        if self.variant == "a":
            references = (dimensions - 1) / 2 / gamma_ratio**2
        else:  # Negated, so that they ascend.
            means, references = -means, -1 / np.sqrt(np.pi) / gamma_ratio
        return np.asarray(np.interp(means, references, dimensions))
