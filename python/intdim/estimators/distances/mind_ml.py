"""MiND_ML."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from intdim import _core
from intdim._context import Context
from intdim._parameters import boolean, integer
from intdim._search.neighborhoods import Neighborhoods
from intdim.estimators.base import Estimator
from intdim.estimators.fitting import MaxDimension
from intdim.estimators.ratios import distance_ratios
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class MiND_ML(Estimator):
    """Maximum likelihood on the distance to the nearest neighbour.

    If k neighbours are uniform in the ball that neighbour k + 1 spans, the ratio
    ``rho = r(1) / r(k + 1)`` has the density ``k d rho^(d-1) (1 - rho^d)^(k-1)``. The estimate is
    the d under which the data's ratios are most likely.

    Parameters
    ----------
    n_neighbors : int, default=10
        k. With ``n_neighbors=1, fractional=True`` this is the thesis's ML1.
    fractional : bool, default=False
        False gives the best integer (the thesis's MLi), True the best real number (MLk).
    {parameters}

    Attributes
    ----------
    ratios_ : ndarray
        rho for each point that was used.
    {attributes}

    Notes
    -----
    It assumes random sampling with a density that is nearly constant across a neighbourhood. From
    about 10 dimensions most points lie near the boundary, and it reads too low: 39 for a ball of
    70 dimensions and 2500 points. `DANCo` corrects that. After the search it costs O(N).

    Unlike in the thesis, a fractional estimate may be below 1.

    References
    ----------
    C. Ceruti, *Novel Techniques for Intrinsic Dimension Estimation*, PhD thesis, Milan, 2014,
    section 2.2.

    Examples
    --------
    >>> from intdim import datasets
    >>> MiND_ML().fit(datasets.make("M7").X).dimension_
    2.0
    """

    traits = Traits(Needs.DISTANCES, has_cap=True, sampling=Sampling.ON_REQUEST)

    n_neighbors: Annotated[int, integer(1)] = 10
    _: KW_ONLY
    max_dimension: MaxDimension = None
    fractional: Annotated[bool, boolean] = False

    def required_neighbors(self) -> int:
        """k + 1."""
        return self.n_neighbors + 1

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        cap = self.max_dimension or neighborhoods.max_dimension
        self.ratios_ = distance_ratios(neighborhoods)
        return _core.mind_ml(self.ratios_, self.n_neighbors, cap, self.fractional, context)
