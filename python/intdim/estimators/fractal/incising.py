"""IncisingBalls."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtri

from intdim._context import Context
from intdim._parameters import integer, number
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import TIE
from intdim._types import Floats, Indices
from intdim.estimators.base import Estimator
from intdim.estimators.fitting import MaxDimension
from intdim.estimators.ranges import median_radii
from intdim.estimators.traits import Cost, Needs, Traits


@dataclass(repr=False, eq=False)
class IncisingBalls(Estimator):
    """Fan, Qiao and Zhang's incising balls: the thesis's Polynomial.

    The number of pairs within a distance r is taken for a polynomial in r, whose degree is the
    dimension. It is fitted by least squares, at radii evenly spaced from the smallest distance to a
    radius R. The estimate is the lowest degree on which one more term brings no significant gain.

    Parameters
    ----------
    n_neighbors : int, default=20
        R is the median distance to this neighbour.
    n_radii : int, default=20
        The number of radii.
    significance : float, default=0.01
        The level of the one-sided test for one more term.
    {parameters}
    {theiler}
        Pairs within the window do not count.

    Attributes
    ----------
    radii_, counts_ : ndarray
        Each radius, and the number of pairs within it.
    coefficients_ : ndarray
        The polynomial in ``r / R``, from its constant term to that of the estimated degree.
    {attributes}

    Notes
    -----
    It gives an integer: a fractal's dimension is rounded up, and noise or folds raise it. Like
    `CorrInt`, it reads too low on uneven data, whose dense regions hold most close pairs, and from
    about 8 dimensions. The pairs cost about one more search, and O(N^2 D) at worst, so it takes up
    to a million points.

    Three things are chosen here. R is local, because an edge adds terms of its own: over all radii,
    a square's polynomial has degree 4. The fit is to the counts between the radii, each weighted by
    its Poisson variance, because cumulative counts are not independent and make every term look
    significant. No coefficient but the constant may be negative, since free ones cancel each other.
    With R at the commonest distance and neither of the others, a square reads 5 or 6.

    References
    ----------
    M. Fan, H. Qiao and B. Zhang, Pattern Recognition 42, 2009, as section 1.2.4 of C. Ceruti's
    thesis (Milan, 2014) gives it. That leaves R and the test open. The level is that of the R
    package Rdimtools, which requires only the leading coefficient to be positive.

    Examples
    --------
    >>> from intdim import datasets
    >>> IncisingBalls().fit(datasets.make("M4").X).dimension_
    4.0
    """

    traits = Traits(Needs.ALL_PAIRS, cost=Cost.ALL_PAIRS, has_cap=True, most_points=1_000_000)

    n_neighbors: Annotated[int, integer(2)] = 20
    _: KW_ONLY
    max_dimension: MaxDimension = None
    n_radii: Annotated[int, integer(5, 1000)] = 20
    significance: Annotated[float, number(0, 0.5, exclusive=True)] = 0.01

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        cap = self.max_dimension or neighborhoods.max_dimension
        smallest = neighborhoods.distances[:, 0].min()
        ends = np.array([1, self.n_neighbors])
        largest = median_radii(neighborhoods.distances, ends, "IncisingBalls", context)[-1]
        self.radii_ = np.linspace(smallest * (1 + TIE), largest, self.n_radii + 1)[1:]
        self.counts_, _ = neighborhoods.count_pairs(self.radii_, context)

        powers = (self.radii_ / largest)[:, None] ** np.arange(1, cap + 1)
        terms = self._fit_lowest_degree(np.diff(powers, axis=0), np.diff(self.counts_))
        self.coefficients_ = np.r_[self.counts_[0] - powers[0, : len(terms)] @ terms, terms]
        return len(terms)

    def _fit_lowest_degree(self, design: Floats, in_shells: Indices) -> Floats:
        weights = 1 / np.sqrt(in_shells + 1)
        design, counts = design * weights[:, None], in_shells * weights
        terms, least = nnls(design, counts)
        # Tied or clustered distances scatter more than a Poisson distribution allows.
        dispersion = max(1, least**2 / max(1, len(counts) - int(np.count_nonzero(terms))))
        by_chance = dispersion * ndtri(self.significance) ** 2
        # One step at a time: a very high power can fit any excess in the last shell.
        terms, residual = nnls(design[:, :1], counts)
        for degree in range(2, design.shape[1] + 1):
            more_terms, less = nnls(design[:, :degree], counts)
            if residual**2 - less**2 <= by_chance:
                break
            terms, residual = more_terms, less
        return np.asarray(terms)
