"""MLE."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import Given, integer, one_of, optional
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import LEAST_GROWTH, TIE
from intdim._types import Floats, Indices
from intdim.estimators.base import Estimator
from intdim.estimators.ranges import ranks_between
from intdim.estimators.traits import Needs, Sampling, Traits

# The factor k - 2 must be positive.
_LOWEST_RANK = 3
#: A list whose radius grows by less than this is that of a far row.
_FLAT_LIST = 0.01


@dataclass(repr=False, eq=False)
class MLE(Estimator):
    """Levina and Bickel's maximum likelihood estimator.

    With ``s = sum(log(r(k) / r(j)) for j < k)``, a point's estimate is ``(k - 2) / s``. These are
    averaged over the points, and then over k.

    Parameters
    ----------
    n_neighbors : int, default=20
        The largest k, at least 3.
    min_neighbors : int or None, default=None
        The smallest k, at least 3. By default it is half the largest.
    average : {"arithmetic", "harmonic"}, default="arithmetic"
        How to average over the points. MacKay and Ghahramani's harmonic mean is
        ``(k - 1) / mean(s)``. It scatters less at small k, and reads lower on uneven data.
    geodesic_neighbors : int or None, default=None
        Measure distances along the graph that joins each point to this many neighbours. With fewer
        than `n_neighbors`, wide neighbourhoods follow a folded manifold instead of crossing the
        folds. Paths zigzag, which makes it **read low**, the more so with few edges and in many
        dimensions: with 8, cubes of 2, 3 and 8 dimensions read 1.8, 2.2 and 2.8. It cannot use
        `n_queries`.
    {parameters}

    Attributes
    ----------
    dimension_pw_ : ndarray
        Each row's estimate, averaged over k. An outlier keeps its own value.
    ranks_, dimensions_ : ndarray
        Each k, and the estimate at it.
    {attributes}

    Notes
    -----
    It assumes random sampling with a density that is nearly constant across a neighbourhood, and
    reads too low from about 10 dimensions. After the search it costs O(N k).

    The thesis prints the factor k - 1, but its tables follow from the unbiased k - 2. A point
    whose first k neighbours are all tied has no estimate at that k, and takes the harmonic mean.

    References
    ----------
    E. Levina and P. Bickel, NIPS 2004, and D. MacKay and Z. Ghahramani's comment of 2005, as
    section 1.2.4 of C. Ceruti's thesis (Milan, 2014) gives them.

    Examples
    --------
    >>> from intdim import datasets
    >>> round(MLE().fit(datasets.make("M7").X).dimension_, 1)
    2.0
    """

    traits = Traits(Needs.DISTANCES, sampling=Sampling.ON_REQUEST)

    n_neighbors: Annotated[int, integer(_LOWEST_RANK)] = 20
    _: KW_ONLY
    min_neighbors: Annotated[
        int | None, Given(lambda self: optional(integer(_LOWEST_RANK, self.n_neighbors)))
    ] = None
    average: Annotated[str, one_of("arithmetic", "harmonic")] = "arithmetic"
    geodesic_neighbors: Annotated[int | None, optional(integer(2))] = None

    def required_neighbors(self) -> int:
        """The largest k, or `geodesic_neighbors` if that is more."""
        return max(self.n_neighbors, self.geodesic_neighbors or 0)

    def _current_traits(self) -> Traits:
        needs_every_list = self.geodesic_neighbors is not None
        return replace(self.traits, sampling=Sampling.NEVER) if needs_every_list else self.traits

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        self.ranks_ = ranks = ranks_between(
            self.min_neighbors, self.n_neighbors, span=2, lowest=_LOWEST_RANK
        )
        distances = neighborhoods.unfiltered().distances
        if self.geodesic_neighbors is not None:
            distances = _geodesic(neighborhoods, self.geodesic_neighbors, self.n_neighbors, context)
        spans, sums = _log_ratios(distances, ranks)
        self._harmonic_ = harmonic = (ranks - 1) / neighborhoods.of_used(sums).mean(axis=0)
        pointwise = np.tile(harmonic, (len(sums), 1))
        # All neighbours of an outlier are about equally far, so its huge value marks it as one.
        is_defined = (spans > TIE) | neighborhoods.is_outlier[:, None]
        np.divide(ranks - 2, np.maximum(sums, LEAST_GROWTH), out=pointwise, where=is_defined)
        self.dimension_pw_ = neighborhoods.for_each_row(pointwise.mean(axis=1))
        arithmetic = neighborhoods.of_used(pointwise).mean(axis=0)
        self.dimensions_ = harmonic if self.average == "harmonic" else arithmetic
        return float(self.dimensions_.mean())

    def _scores_rows(self) -> bool:
        return self.geodesic_neighbors is None

    def _score(self, queries: Neighborhoods, context: Context) -> Floats:
        spans, sums = _log_ratios(queries.distances, self.ranks_)
        pointwise = (self.ranks_ - 2) / np.maximum(sums, LEAST_GROWTH)
        # Ties among the first few are no sign of a far row, as they are in a whole list.
        is_defined = (spans > TIE) | (spans[:, -1:] <= _FLAT_LIST)
        return np.asarray(np.where(is_defined, pointwise, self._harmonic_).mean(axis=1))


def _log_ratios(distances: Floats, ranks: Indices) -> tuple[Floats, Floats]:
    """For each list and k: ``log(r(k) / r(1))``, and the sum of ``log(r(k) / r(j))``."""
    logs = np.log(distances / distances[:, :1])
    spans = logs[:, ranks - 1]
    return spans, ranks * spans - logs.cumsum(axis=1)[:, ranks - 1]


def _geodesic(neighborhoods: Neighborhoods, n_edges: int, k: int, context: Context) -> Floats:
    """From each point, the lengths of the shortest paths to its `k` nearest."""
    sources = np.arange(neighborhoods.graph.n_points)
    distances = _core.geodesic_distances(neighborhoods.graph.nearest(n_edges), sources, k, context)
    if n_stranded := np.isinf(distances[:, -1]).sum():
        raise ValueError(
            f"with geodesic_neighbors={n_edges}, paths from {n_stranded} points reach fewer than "
            f"n_neighbors={k} others: raise the first"
        )
    return distances
