"""FisherS."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from scipy.special import lambertw

from intdim import _core
from intdim._context import Context
from intdim._data.metric import EUCLIDEAN
from intdim._data.points import Points
from intdim._parameters import number
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim.estimators.base import Estimator
from intdim.estimators.pairs import count_all_pairs
from intdim.estimators.traits import Cost, Needs, Traits

_MARGINS = np.arange(60, 100, 2) / 100
_CHOSEN_FRACTION = 0.9


@dataclass(repr=False, eq=False)
class FisherS(Estimator):
    """Fisher separability: the dimension of the sphere whose points are as hard to separate.

    The data is whitened on its major principal axes, and projected onto the unit sphere. Two
    points are inseparable at the margin a if their cosine exceeds a. On a uniform sphere in d
    dimensions, the fraction of such pairs is about ``(1 - a^2)^((d - 1) / 2) / (a sqrt(2 pi d))``.
    That is solved for d at margins from 0.6 to 0.98. The estimate is taken at 0.9 times the
    largest margin that has an inseparable pair.

    Parameters
    ----------
    condition_number : float, default=10.0
        An axis is major if the largest variance is under this many times its own.
    {parameters}
    {theiler}
        Pairs within the window do not count.

    Attributes
    ----------
    margins_, inseparable_shares_, dimensions_ : ndarray
        The margins that have inseparable pairs, the fraction of those pairs, and the d of each.
    n_components_ : int
        The number of major axes.
    {attributes}

    Notes
    -----
    It needs no manifold, and copes with noise that the minor axes hold. Clusters lower it, and it
    depends on the columns' units. It costs O(N D min(N, D)) and up to N^2 dot products.

    References
    ----------
    L. Albergante, J. Bac and A. Zinovyev, *Estimating the effective dimension of large biological
    datasets using Fisher separability analysis*, 2019, as scikit-dimension 0.5.0 defines it.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(FisherS().fit(datasets.make("ball", dimension=12, n_features=40).X).dimension_)
    12
    """

    traits = Traits(Needs.POINTS, cost=Cost.ALL_PAIRS, assumes_round=True, minds_ties=False)

    _: KW_ONLY
    condition_number: Annotated[float, number(1, 1e12, exclusive=True)] = 10.0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        centered = neighborhoods.centered
        whitened = linear_algebra(centered.whitened, 1 / self.condition_number, work=centered.work)
        self.n_components_ = whitened.shape[1]

        # A point at the very centre has no direction.
        lengths = np.linalg.norm(whitened, axis=1)
        has_direction = lengths > 0
        rows = neighborhoods.rows[has_direction]
        sphere = np.zeros((neighborhoods.points.n_rows, self.n_components_))
        sphere[rows] = whitened[has_direction] / lengths[has_direction, None]
        chords = np.sqrt(2 - 2 * _MARGINS[::-1])
        points, window = Points(sphere, EUCLIDEAN, context), neighborhoods.theiler
        counts = _core.count_pairs(points, rows, chords, window, context)[0][::-1]
        if not counts.any():
            raise ValueError(
                f"FisherS can separate all pairs, so {len(rows)} rows are too few for their "
                f"{self.n_components_} major axes"
            )

        margins = self.margins_ = _MARGINS[counts > 0]
        fractions = counts[counts > 0] / count_all_pairs(rows, window)
        decay = -np.log1p(-(margins**2))
        argument = decay / (2 * np.pi * (fractions * margins) ** 2 * (1 - margins**2))
        self.inseparable_shares_, self.dimensions_ = fractions, lambertw(argument, k=0).real / decay
        # Of two margins that are equally near, the larger is taken.
        chosen = np.abs(margins - _CHOSEN_FRACTION * margins[-1] - 1e-9).argmin()
        return float(self.dimensions_[chosen])
