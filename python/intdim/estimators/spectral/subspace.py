"""The base of estimators whose model is a linear subspace in noise."""

from dataclasses import dataclass

import numpy as np

from intdim._data.centered import CenteredData
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim._types import Floats
from intdim.estimators.base import Estimator
from intdim.estimators.spectral.rules import ROUNDING
from intdim.estimators.traits import Needs, Traits

# With fewer, the approximations of the evidence reward components instead of charging for them.
_FEWEST_OBSERVATIONS = 10
_CLEAR_GAP = 1e4
# An eigensolver cannot tell a smaller fraction of the largest variance from 0.
_RESOLUTION = 1e-15


@dataclass(repr=False, eq=False)
class SubspaceEstimator(Estimator):
    """The base of estimators that count the columns of W in ``x = W z + mean + noise``.

    Attributes
    ----------
    variances_ : ndarray
        The variance along each principal axis, as a fraction of the largest.
    noise_variance_ : float
        The noise's variance, as a fraction of the largest variance.

    Notes
    -----
    It finds the linear subspace that holds the data, so it reads too high on a curved manifold,
    and on noise that differs between features. Constant columns are ignored. With a Theiler window,
    ``theiler + 1`` rows count as one observation.

    Data with no noise in some direction gives its rank: so does noisy data with a column that the
    others determine. Data in which no direction stands out gives D. Any other estimate is at most
    D - 1, so data that fills its space unevenly reads too low.
    """

    traits = Traits(Needs.POINTS, assumes_round=True, minds_ties=False)

    def _rank_without_noise(self, centered: CenteredData) -> int | None:
        """Set `variances_`. If some direction has no noise, the rank, which is then the answer."""
        variances = linear_algebra(centered.variances, work=centered.work)
        self.variances_ = variances = np.maximum(variances, _RESOLUTION)
        rank = int(np.count_nonzero(variances > ROUNDING))
        # Faint noise may be as small as rounding in part, but it leaves no gap.
        if rank < len(variances) and variances[rank - 1] > _CLEAR_GAP * variances[rank]:
            self.noise_variance_ = 0.0
            return rank
        return None

    def _dimension_of(self, order: int, centered: CenteredData) -> int:
        """The answer, if the best model has `order` components."""
        n_rows, n_features = centered.offsets.shape
        if order == 0 and len(self.variances_) < n_features:
            raise ValueError(
                f"{type(self).__name__} finds no structure: no direction stands out, and {n_rows} "
                f"rows are too few to show whether the data fills its {n_features} features"
            )
        return order or n_features


def count_observations(neighborhoods: Neighborhoods) -> float:
    """How many independent rows the points are worth."""
    theiler = neighborhoods.theiler
    n_observations = neighborhoods.n_points / (theiler + 1)
    if theiler and n_observations < _FEWEST_OBSERVATIONS:
        raise ValueError(f"theiler={theiler} leaves under {_FEWEST_OBSERVATIONS} independent rows")
    return n_observations


def noise_variances(variances: Floats, n_features: int) -> Floats:
    """The mean variance of the axes that are left after 0, 1, 2 and more components."""
    return np.asarray(variances[::-1].cumsum()[::-1] / (n_features - np.arange(len(variances))))
