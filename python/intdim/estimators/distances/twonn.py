"""TwoNN."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim._context import Context
from intdim._parameters import number
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import TIE
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Needs, Sampling, Traits


@dataclass(repr=False, eq=False)
class TwoNN(Estimator):
    """The slope of the distribution of the ratio between the two nearest distances.

    The ratio ``mu = r(2) / r(1)`` has the distribution ``F = 1 - mu^-d``. The estimate is the
    slope of the least-squares line through the origin and the points ``(log mu, -log(1 - F))``,
    with the empirical F.

    Parameters
    ----------
    discard_fraction : float, default=0.1
        The fraction of the largest ratios that the line ignores. The very largest always is.
    {parameters}

    Attributes
    ----------
    log_ratios_, log_survivals_ : ndarray
        The fitted points: ``log mu``, ascending, and ``-log(1 - F)``.
    {attributes}

    Notes
    -----
    It assumes a density that is nearly constant out to the second neighbour. At so small a scale
    curvature matters little, but any noise adds its dimensions. It reads too low from about 10
    dimensions. After the search it costs O(N log N).

    With a Theiler window, neighbours come from a thinned copy of the series. Otherwise the
    two would often be consecutive rows, nearly equally far, and the estimate far too high.

    References
    ----------
    E. Facco, M. d'Errico, A. Rodriguez and A. Laio, Scientific Reports 7, 2017, as
    scikit-dimension 0.5.0 computes it.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(TwoNN().fit(datasets.make("M7").X).dimension_)
    2
    """

    traits = Traits(Needs.DISTANCES, compares_neighbors=True, sampling=Sampling.ON_REQUEST)

    _: KW_ONLY
    discard_fraction: Annotated[float, number(0, 0.9)] = 0.1

    def required_neighbors(self) -> int:
        """Two."""
        return 2

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        first, second = neighborhoods.distances.T
        n_kept = min(int(len(first) * (1 - self.discard_fraction)), len(first) - 1)
        x = self.log_ratios_ = np.log(np.sort(second / first)[:n_kept])
        y = self.log_survivals_ = -np.log1p(-np.arange(1, n_kept + 1) / len(first))
        if x.max(initial=0) <= TIE:
            raise ValueError(
                f"TwoNN has no slope to fit: discard_fraction={self.discard_fraction} leaves "
                f"{n_kept} of {len(first)} points, and none whose two nearest distances differ"
            )
        return float(np.sum(x * y) / np.sum(x * x))
