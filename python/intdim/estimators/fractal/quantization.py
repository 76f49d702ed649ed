"""Quantization."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from sklearn.cluster import KMeans

from intdim._context import Context
from intdim._parameters import as_seed, integer, optional
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim._types import Seed
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Cost, Needs, Traits

_POINTS_PER_CELL = 25
_MOST_CELLS_BY_DEFAULT = 256
#: The largest codebook over the smallest.
_SPAN = 8
_N_CODEBOOKS = 5
#: A stretch of the curve that reads lower than this lies between clusters.
_LOWEST_DIMENSION = 0.4


@dataclass(repr=False, eq=False)
class Quantization(Estimator):
    """Raginsky and Lazebnik's quantization dimension, of order 2.

    The root mean square distance to the nearest of k well placed centres falls as ``k^(-1 / d)``.
    k-means places them for five k, and least squares gives the slope.

    Parameters
    ----------
    n_centers : int or None, default=None
        The largest k. The smallest is an eighth of it. By default there is a centre for each 25
        points, up to 256.
    random_state : int, Generator or None, default=0
        The seed of k-means.
    {parameters}
    {theiler}
        Here it affects only the search for outliers, if there is one.

    Attributes
    ----------
    sizes_, errors_ : ndarray
        Each k, and its error as a fraction of the error with one centre.
    {attributes}

    Notes
    -----
    Its cells are large, so it overlooks noise and fine structure alike, and reads a tightly folded
    manifold too high. The error is that of the points that placed the centres, which makes it
    read somewhat low. It warns of clusters whose number lies within its range of k, and on more
    clusters than that it measures how they are arranged. Each round of k-means costs O(N k D).

    References
    ----------
    Section 1.2.2 of C. Ceruti's thesis (Milan, 2014). That leaves the range of k open.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(Quantization().fit(datasets.make("cube", dimension=3).X).dimension_)
    3
    """

    traits = Traits(Needs.POINTS, cost=Cost.MANY_SEARCHES, assumes_round=True, minds_ties=False)

    _: KW_ONLY
    n_centers: Annotated[int | None, optional(integer(2))] = None
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        centered = neighborhoods.centered
        n_points = len(centered.offsets)
        default = min(max(2, n_points // _POINTS_PER_CELL), _MOST_CELLS_BY_DEFAULT)
        largest = self.n_centers or default
        if largest >= n_points:
            raise ValueError(f"n_centers={largest} needs more than the {n_points} distinct rows")
        sizes = np.geomspace(max(1, largest / _SPAN), largest, _N_CODEBOOKS)
        self.sizes_ = np.unique(sizes.round().astype(int))
        seed = as_seed(self.random_state) % 2**32
        squares = []
        for k in self.sizes_:
            squares.append(
                linear_algebra(KMeans(k, random_state=seed).fit, centered.offsets).inertia_
            )
            context.report(len(squares), len(self.sizes_))
        self.errors_ = np.sqrt(np.array(squares) / np.square(centered.offsets).sum())
        falls = -np.diff(np.log(self.errors_))
        at = int(falls.argmax())
        few, many = self.sizes_[at : at + 2]
        if falls[at] > max(falls.sum() / 2, np.log(many / few) / _LOWEST_DIMENSION):
            context.warn(
                f"Quantization has no one slope to fit: its error collapses from {few} to {many} "
                f"centres, as it does on clusters. Raise n_centers to {_SPAN * many}, or use MLE."
            )
        return float(-1 / np.polyfit(np.log(self.sizes_), np.log(self.errors_), 1)[0])
