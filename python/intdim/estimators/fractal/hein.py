"""Hein."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices
from intdim.estimators.base import Estimator
from intdim.estimators.fitting import MaxDimension
from intdim.estimators.traits import Cost, Needs, Traits

#: The sample sizes are N over each of these.
_DIVISORS = np.arange(1, 6)
# n / log n must grow with n, which it does from n = 3.
_FEWEST_POINTS = 10


@dataclass(repr=False, eq=False)
class Hein(Estimator):
    """Hein and Audibert's estimator: the d at which a smoothed correlation integral converges.

    U is the mean over all pairs of ``max(0, 1 - r^2 / h^2) / h^d``. For each candidate d, the
    bandwidth at n points is ``h = h(N) * (N log n / (n log N))^(1/d)``, where h(N) is the mean
    distance to the nearest neighbour. The estimate is the d for which ``log U`` has the least
    slope against ``log h``, over ``n = N, N/2, ..., N/5`` with weights in proportion to n.

    Parameters
    ----------
    {parameters}
    {theiler}
        Pairs within the window do not count.

    Attributes
    ----------
    candidates_, slopes_ : ndarray
        The dimensions that were tried, and the slope of each. It is positive below the estimate.
    {attributes}

    Notes
    -----
    It has no scale to choose, and gives an integer. Like `CorrInt` it reads too low on uneven
    data, and from about 10 dimensions. The pairs cost about one more search, and O(N^2 D) at worst.

    U at n points is its exact mean over all subsamples of that size, which is U of the whole
    sample at the same bandwidth. So nothing is random. Candidates far below the answer, whose
    bandwidths would take in nearly all pairs, are not tried.

    References
    ----------
    M. Hein and J.-Y. Audibert, ICML 2005, as section 1.2.2 of C. Ceruti's thesis (Milan, 2014)
    gives it. The thesis leaves out the kernel, the bandwidths and the weights: these are checked
    against its table 3.4, not against the paper.

    Examples
    --------
    >>> from intdim import datasets
    >>> Hein().fit(datasets.make("M4").X).dimension_
    4.0
    """

    traits = Traits(Needs.ALL_PAIRS, cost=Cost.ALL_PAIRS, has_cap=True)

    _: KW_ONLY
    max_dimension: MaxDimension = None

    def required_neighbors(self) -> int:
        """The first sets the bandwidth; the others show ties."""
        return 5

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        cap = self.max_dimension or neighborhoods.max_dimension
        if neighborhoods.n_points < _FEWEST_POINTS:
            raise ValueError(
                f"X has {neighborhoods.n_points} distinct rows, "
                f"but Hein needs at least {_FEWEST_POINTS}"
            )
        first, second = neighborhoods.distances[:, :2].T
        guess = 1 / np.log(second / first).mean()
        lowest, highest = int(np.clip(guess // 2, 1, cap)), int(min(cap, 4 * guess + 4))
        while True:
            self.candidates_ = np.arange(lowest, highest + 1)
            self.slopes_ = _slopes(self.candidates_, neighborhoods, context)
            if self.slopes_[0] < 0 and lowest > 1:
                lowest //= 2
            elif self.slopes_[-1] > 0 and highest < cap:
                highest = min(cap, 2 * highest)
            else:
                return float(self.candidates_[np.abs(self.slopes_).argmin()])


def _slopes(candidates: Indices, neighborhoods: Neighborhoods, context: Context) -> Floats:
    sizes = np.maximum(len(neighborhoods.rows) / _DIVISORS, 3)
    log_volumes = np.log(_DIVISORS * np.log(sizes) / np.log(sizes[0]))
    bandwidths = neighborhoods.distances[:, 0].mean() * np.exp(log_volumes[:, None] / candidates)
    radii, inverse = np.unique(bandwidths.ravel(), return_inverse=True)
    _, smoothed = neighborhoods.count_pairs(radii, context)
    if smoothed[0] == 0:
        raise ValueError("Hein finds no structure: no pair is closer than the mean nearest one")
    logs = np.log(smoothed[inverse]).reshape(bandwidths.shape)
    # polyfit weighs residuals, not their squares.
    growths = np.polyfit(log_volumes, logs, 1, w=_DIVISORS**-0.5)[0]
    return np.asarray(candidates * (growths - 1))
