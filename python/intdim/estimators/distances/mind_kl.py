"""MiND_KL."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import as_seed, boolean, integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Seed
from intdim.estimators.base import Estimator
from intdim.estimators.fitting import MaxDimension
from intdim.estimators.ratios import distance_ratios
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class MiND_KL(Estimator):
    """The dimension of the ball whose nearest-neighbour distances are most like the data's.

    For each candidate d it simulates ``rho = r(1) / r(k + 1)`` in a uniform d-ball with as many
    points as the data. The divergence between the two samples is ``log(m / (n - 1)) +
    mean(log(b / a))``, where a and b are the distances from one of the data's n ratios to the
    nearest other one and to the nearest of the ball's m.

    Parameters
    ----------
    n_neighbors : int, default=10
        k, the number of neighbours of each point.
    full_scan : bool, default=False
        Whether to simulate every candidate, even those that cannot win.
    random_state : int, Generator or None, default=0
        The seed of the balls.
    {parameters}

    Attributes
    ----------
    candidates_, divergences_ : ndarray
        The dimensions that were tried, and the divergence of each.
    {attributes}

    Notes
    -----
    It assumes data that is locally like a uniform ball. The balls remove most of `MiND_ML`'s bias,
    but the divergence is noisy: with 2500 rows, answers scatter by a few percent between seeds, and
    by more with fewer rows. Each candidate costs at most O(N).

    The thesis draws m = N ratios from one ball. Here m is kept between 2000 and 10,000, and the
    divergence is the mean over enough such samples to make 10,000 ratios, which steadies it.

    References
    ----------
    C. Ceruti, *Novel Techniques for Intrinsic Dimension Estimation*, PhD thesis, Milan, 2014,
    section 2.3.

    Examples
    --------
    >>> from intdim import datasets
    >>> MiND_KL().fit(datasets.make("M2").X).dimension_
    3.0
    """

    traits = Traits(Needs.DISTANCES, has_cap=True, assumes_round=True, sampling=Sampling.ON_REQUEST)

    n_neighbors: Annotated[int, integer(1)] = 10
    _: KW_ONLY
    max_dimension: MaxDimension = None
    full_scan: Annotated[bool, boolean] = False
    random_state: Seed = 0

    def required_neighbors(self) -> int:
        """k + 1."""
        return self.n_neighbors + 1

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        cap = self.max_dimension or neighborhoods.max_dimension
        simulation = (neighborhoods.n_points, cap, self.full_scan, as_seed(self.random_state))
        ratios, k = distance_ratios(neighborhoods), self.n_neighbors
        dimension, candidates, divergences = _core.mind_kl(ratios, k, simulation, context)
        self.candidates_, self.divergences_ = np.array(candidates), np.array(divergences)
        return dimension
