"""KNNG."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._parameters import Given, as_seed, boolean, integer, number, one_of, optional
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import LEAST_GROWTH
from intdim._threads import linear_algebra
from intdim._types import Floats, Indices, Seed
from intdim.estimators.base import Estimator
from intdim.estimators.graphs.depth import spatial_depths
from intdim.estimators.ranges import ranks_between
from intdim.estimators.traits import Needs, Traits

_N_SIZES = 10
# With this fraction of the points gone, the spare neighbours of about one list in 10^6 run out.
_MOST_DROPPED = 0.05
# An edge that grows more slowly than this has not grown beyond rounding.
_LEAST_GROWTH = 1e-9


@dataclass(repr=False, eq=False)
class KNNG(Estimator):
    """Costa and Hero's estimator: how the k-nearest-neighbour graph lengthens with the sample.

    On n points, the sum L of the edges' lengths to the power gamma grows as ``n^a`` with
    ``a = 1 - gamma / d``. A run measures L on subsamples of ten sizes, fits a by least squares,
    and rounds ``gamma / (1 - a)``. The estimate is the mean over the runs and over k.

    Parameters
    ----------
    n_neighbors : int, default=20
        The largest k.
    min_neighbors : int or None, default=None
        The smallest k. By default it is a third of the largest.
    gamma : float, default=1.0
        The power of the lengths.
    n_runs : int, default=1
        The number of least-squares runs (the thesis's M).
    n_resamples : int, default=10
        The subsamples of each size in a run (the thesis's N). The defaults are its kNNG1, and
        ``n_runs=10, n_resamples=1`` is its kNNG2.
    fractional : bool, default=False
        Whether to leave each run's estimate unrounded.
    variant : str, default="global"
        - ``"global"``: one slope for the whole graph.
        - ``"local"``: a slope for the edges of each point and its neighbours, and their mean. Such
          slopes are the exact limit of many subsamples, so there is one run.
        - ``"debiased"``: Carter's de-biasing. Points near the boundary read low, so the mean is
          over the deeper half, weighted by L1 depth. It needs dense coordinates.
    random_state : int, Generator or None, default=0
        The seed of the subsamples.
    {parameters}

    Attributes
    ----------
    ranks_ : ndarray
        Each k.
    dimensions_ : ndarray of shape (n_runs, len(ranks_))
        The estimate of each run at each k.
    dimension_pw_ : ndarray of shape (n_rows,)
        Each row's estimate, averaged over k, unless the variant is ``"global"``.
    {attributes}

    Notes
    -----
    It assumes a density that is nearly constant across a neighbourhood, and reads too low from
    about 10 dimensions. After the search it costs O(N k) for each subsample.

    The subsamples are nested, and hold 95% to 100% of the points, so the one search serves them
    all. L / n is the mean over every point of its edges into the subsample, whether or not the
    point is in it. That keeps the expected slope, and takes away most of its noise.

    References
    ----------
    J. Costa and A. Hero's method, as section 1.2.5 and table 3.3 of C. Ceruti's thesis (Milan,
    2014) give it. It leaves out the details of K. Carter's local form, whose paper was not at
    hand: the variants are as defined above, and do not smooth the local values by a vote.

    Examples
    --------
    >>> from intdim import datasets
    >>> KNNG().fit(datasets.make("M7").X).dimension_
    2.0
    """

    traits = Traits(Needs.DISTANCES)

    n_neighbors: Annotated[int, integer(1)] = 20
    _: KW_ONLY
    min_neighbors: Annotated[
        int | None, Given(lambda self: optional(integer(1, self.n_neighbors)))
    ] = None
    gamma: Annotated[float, number(0.01, 10)] = 1.0
    n_runs: Annotated[int, integer(1, 10_000)] = 1
    n_resamples: Annotated[int, integer(1, 10_000)] = 10
    fractional: Annotated[bool, boolean] = False
    variant: Annotated[str, one_of("global", "local", "debiased")] = "global"
    random_state: Seed = 0

    def required_neighbors(self) -> int:
        """The largest k, and spare neighbours that replace those missing from a subsample."""
        return self.n_neighbors + self.n_neighbors // 4 + 4

    def _current_traits(self) -> Traits:
        return (
            replace(self.traits, needs=Needs.POINTS) if self.variant == "debiased" else self.traits
        )

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        self.ranks_ = ranks = ranks_between(self.min_neighbors, self.n_neighbors, span=3)
        if self.variant == "global":
            self.dimensions_ = self._invert(self._growths(ranks, neighborhoods, context))
            return float(self.dimensions_.mean())
        local = self._invert(self._local_growths(neighborhoods))
        self.dimension_pw_ = neighborhoods.for_each_row(local.mean(axis=1))
        weights = (
            self._weigh_by_depth(neighborhoods, context) if self.variant == "debiased" else None
        )
        self.dimensions_ = np.average(neighborhoods.of_used(local), 0, weights)[None]
        return float(self.dimensions_.mean())

    def _scores_rows(self) -> bool:
        return self.variant != "global"

    def _score(self, queries: Neighborhoods, context: Context) -> Floats:
        growths = self._pool_over_patches(self._edge_sums(queries), queries.indices)
        return np.asarray(self._invert(np.maximum(growths, _LEAST_GROWTH)).mean(axis=1))

    def _local_growths(self, neighborhoods: Neighborhoods) -> Floats:
        """1 - a for each point and k."""
        everyone, graph = neighborhoods.unfiltered(), neighborhoods.graph
        self._unit_ = neighborhoods.distances.max()
        sums = self._edge_sums(everyone)
        # An outlier's edges count for itself alone.
        self._sums_of_rows_ = (sums * neighborhoods.is_used[:, None, None])[graph.point_of_row]
        growths = self._pool_over_patches(sums, graph.rows[everyone.indices])
        return np.where(neighborhoods.is_used[:, None], growths, np.maximum(growths, _LEAST_GROWTH))

    def _edge_sums(self, lists: Neighborhoods) -> Floats:
        """For each list and k: its gains and its length. Without one edge, it gains edge k + 1."""
        weights = np.minimum(lists.distances / self._unit_, 1 / LEAST_GROWTH) ** self.gamma
        lengths = weights.cumsum(axis=1)[:, self.ranks_ - 1]
        return np.stack([self.ranks_ * weights[:, self.ranks_] - lengths, lengths], axis=-1)

    def _pool_over_patches(self, own: Floats, rows: Indices) -> Floats:
        """The gains over the lengths, of each list together with those of its neighbours."""
        totals = sum((self._sums_of_rows_[each] for each in rows.T[: self.n_neighbors]), own)
        return np.asarray(totals[..., 0] / totals[..., 1])

    def _weigh_by_depth(self, neighborhoods: Neighborhoods, context: Context) -> Floats:
        rng = np.random.default_rng(as_seed(self.random_state))
        depths = linear_algebra(spatial_depths, neighborhoods.centered.offsets, rng, context)
        return np.where(depths >= np.median(depths), depths, 0)

    def _growths(self, ranks: Indices, neighborhoods: Neighborhoods, context: Context) -> Floats:
        n_kept = len(neighborhoods.indices)
        dropped = np.linspace(0, math.ceil(_MOST_DROPPED * n_kept), _N_SIZES).round()
        sizes = n_kept - np.unique(dropped).astype(int)
        indices = neighborhoods.indices
        weights = neighborhoods.distances / neighborhoods.distances.max()
        weights **= self.gamma
        rng = np.random.default_rng(as_seed(self.random_state))
        order = np.zeros(neighborhoods.graph.n_points, dtype=np.intp)

        def resample() -> Floats:
            order[neighborhoods.used] = rng.permutation(n_kept)
            k = self.n_neighbors
            sums = _core.subsample_edge_sums(indices, weights, order, sizes, k, context)
            return sums.reshape(-1, k).cumsum(axis=1)[:, ranks - 1]

        def run() -> Floats:
            """1 - a for each k: the growth of an edge as the sample shrinks."""
            lengths = np.mean([resample() for _ in range(self.n_resamples)], axis=0)
            slopes, _ = np.polyfit(np.log(n_kept / sizes), np.log(lengths / lengths[0]), 1)
            return np.asarray(slopes)

        return np.array([run() for _ in range(self.n_runs)])

    def _invert(self, growths: Floats) -> Floats:
        if growths.min() < _LEAST_GROWTH:
            raise ValueError(
                "KNNG finds no structure: a subsample's edges are no longer than the whole "
                "sample's, because distances are tied or the rows are few. Raise n_resamples"
            )
        dimensions = self.gamma / growths
        return dimensions if self.fractional else np.maximum(dimensions.round(), 1)
