"""LocalPCA."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.metric import EUCLIDEAN
from intdim._data.points import Points
from intdim._parameters import as_seed, integer, one_of, optional
from intdim._search.neighborhoods import Neighborhoods
from intdim._threads import linear_algebra
from intdim._types import Floats, Seed
from intdim.estimators.spectral.rules import RuleEstimator
from intdim.estimators.traits import Needs, Traits


@dataclass(repr=False, eq=False)
class LocalPCA(RuleEstimator):
    """Fukunaga and Olsen's local eigenvalues: the principal components that matter in a region.

    Parameters
    ----------
    n_neighbors : int, default=100
        k, the number of neighbours. It must be well above the dimension.
    variant : str, default="neighbors"
        - ``"neighbors"``: a region is a point's k neighbours, and the estimate is the mean count.
        - ``"pooled"``: the same regions' spectra are scaled to a sum of 1 and averaged, and the
          rule is applied once. That steadies the spectrum, and gives an integer.
        - ``"voronoi"``: Bruske and Sommer's. k-means places centres, and two are joined if they
          are the nearest two of some point. A region is the vectors from a centre to those that
          it is joined to. Centres average noise away. It needs dense coordinates.
    n_centers : int or None, default=None
        For ``"voronoi"``. By default it is the square root of the number of points.
    random_state : int, Generator or None, default=0
        The seed of k-means.
    {parameters}

    Attributes
    ----------
    dimension_pw_ : ndarray of shape (n_rows,)
        The count of each row's region. With ``"voronoi"``, an outlier lies in no region, and gets
        the count of the nearest point that does.
    {attributes}

    Notes
    -----
    It assumes regions that are flat, and wider than the noise; otherwise it reads too high. It
    cannot exceed k - 1, or the number of a centre's joins. After the search it costs
    O(N k D min(k, D)).

    References
    ----------
    K. Fukunaga and D. R. Olsen, *An algorithm for finding intrinsic dimensionality of data*, 1971,
    as scikit-dimension 0.5.0 applies it to each point. J. Bruske and G. Sommer, *Intrinsic
    dimensionality estimation with optimally topology preserving maps*, 1998, as the R package
    intrinsicDimension defines it.

    Examples
    --------
    >>> from intdim import datasets
    >>> LocalPCA(20, variant="pooled").fit(datasets.make("M7").X).dimension_
    2.0
    """

    traits = Traits(Needs.ALL_PAIRS, assumes_round=True, minds_ties=False, takes_batches=True)

    n_neighbors: Annotated[int, integer(2)] = 100
    _: KW_ONLY
    variant: Annotated[str, one_of("neighbors", "pooled", "voronoi")] = "neighbors"
    n_centers: Annotated[int | None, optional(integer(2))] = None
    random_state: Seed = 0

    def _current_traits(self) -> Traits:
        return (
            replace(self.traits, needs=Needs.POINTS) if self.variant == "voronoi" else self.traits
        )

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        seed = as_seed(self.random_state)
        if self.variant == "voronoi":
            counts = self._count_in_cells(neighborhoods, seed, context)
        else:
            variances = _variances_of_neighbors(neighborhoods, context)
            counts = self._apply_rule(variances)
        self.dimension_pw_ = neighborhoods.for_each_row(counts)
        if self.variant != "pooled":
            return float(neighborhoods.of_used(counts).mean())
        fractions = neighborhoods.of_used(variances / variances.sum(axis=1, keepdims=True))
        return float(self._apply_rule(fractions.mean(axis=0, keepdims=True))[0])

    def _score(self, queries: Neighborhoods, context: Context) -> Floats:
        if self.variant == "voronoi":
            return np.asarray(self.dimension_pw_[queries.indices[:, 0]])
        return self._apply_rule(_variances_of_neighbors(queries, context))

    def _count_in_cells(self, neighborhoods: Neighborhoods, seed: int, context: Context) -> Floats:
        from sklearn.cluster import KMeans

        offsets = neighborhoods.centered.offsets
        n_centers = self.n_centers or max(2, math.isqrt(len(offsets)))
        integer(2, len(offsets))("n_centers", n_centers)
        k_means = KMeans(n_centers, random_state=seed % 2**32)
        centers = linear_algebra(k_means.fit, offsets).cluster_centers_
        points = Points(np.vstack([centers, offsets]), EUCLIDEAN, context)
        rows = np.arange(points.n_rows)
        first, second = _core.nearest(points, rows[n_centers:], rows[:n_centers], 2, 0, context)[
            0
        ].T

        def count_in(cell: int) -> float:
            joined = np.union1d(second[first == cell], first[second == cell])
            deviations = np.linalg.svd(centers[joined] - centers[cell], compute_uv=False)
            return float(self._apply_rule(deviations[None] ** 2)[0])

        cells, cell_of_point = np.unique(first, return_inverse=True)
        counts = linear_algebra(lambda: np.array([count_in(cell) for cell in cells]))
        # An outlier lies in no cell, and takes the count of the nearest point that does.
        outliers = np.flatnonzero(~neighborhoods.is_used)
        donors = np.arange(neighborhoods.graph.n_points)
        donors[outliers] = neighborhoods.search(outliers, neighborhoods.used, 1, context)[0].ravel()
        return np.asarray(counts[cell_of_point][np.searchsorted(neighborhoods.used, donors)])


def _variances_of_neighbors(neighborhoods: Neighborhoods, context: Context) -> Floats:
    """A spectrum for each list, in units of its largest variance."""
    deviations = neighborhoods.for_each_list(
        lambda lists: lists.spectra(lists.indices, context), context
    )
    if neighborhoods.points.has_axes:
        deviations = deviations[:, : neighborhoods.n_varying_columns]
    return np.asarray((deviations / deviations[:, :1]) ** 2)
