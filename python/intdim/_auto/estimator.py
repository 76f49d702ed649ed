"""`estimate` as an estimator class."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

import numpy as np

from intdim._auto.features import CANDIDATES, features, network_for
from intdim._auto.measurements import Measurements, inverse_dimensions
from intdim._auto.notes import Reading
from intdim._context import Context
from intdim._parameters import as_seed, integer
from intdim._search.cleaning import find_neighborhoods
from intdim._search.neighborhoods import Neighborhoods
from intdim._tables import networks
from intdim._threads import linear_algebra
from intdim._types import Seed
from intdim.estimators.base import Estimator, MaxDimension
from intdim.estimators.traits import Needs, Sampling, Traits

#: The lengths of the lists that the networks were trained on.
MIN_NEIGHBORS, DEFAULT_NEIGHBORS, MAX_NEIGHBORS = 4, 20, 50
# The interval holds 94% of the probability, since real data is less like the training than that.
_QUANTILES = (0.03, 0.5, 0.97)
_NORMAL_QUANTILE = 1.645
_BASES = {
    "patches": "all their distances",
    "radii": "the distances to their neighbours",
    "ranks": "their lists of neighbours",
}


@dataclass(repr=False, eq=False)
class Auto(Estimator):
    """The recommended estimator: `estimate`, in the style of scikit-learn.

    It measures how the number of neighbours grows with the radius, and the principal components
    of patches at six scales. Small networks, trained on random manifolds, score how well each
    candidate dimension fits all that. The answer is the median of the resulting probabilities.

    Parameters
    ----------
    n_neighbors : int, default=20
        The neighbours of each point, from 4 to 50. The default is best.
    random_state : int, Generator or None, default=0
        The seed that picks the patches, and any sampled queries.
    {parameters}

    Attributes
    ----------
    {interval_, notes_, scale_, curve_, basis_, n_points_}
    n_queries_ : int or None
        The number of rows that were sampled as queries, if any were. `n_points_` is then an
        estimate.
    {attributes}

    Notes
    -----
    It assumes data near a manifold or a self-similar set. Where a spectrum decays with no gap, it
    gives about the dimension of the ball that has the same distance ratios. After the search it
    makes 128 passes over the rows, and measures about 150,000 further distances.

    References
    ----------
    The method is this package's own: docs/estimate.md describes it, and where it fails. Learning
    from simulated data extends FastDANCo (C. Ceruti, PhD thesis, Milan, 2014, section 2.4.6).

    Examples
    --------
    >>> from intdim import datasets
    >>> Auto().fit(datasets.make("sphere", dimension=12, n_features=40).X).dimension_
    12.0
    """

    traits = Traits(
        Needs.RANKS, has_cap=True, minds_ties=False, minds_units=False, sampling=Sampling.WHEN_LARGE
    )

    n_neighbors: Annotated[int, integer(MIN_NEIGHBORS, MAX_NEIGHBORS)] = DEFAULT_NEIGHBORS
    _: KW_ONLY
    max_dimension: MaxDimension = None
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        neighborhoods = self._without_large_key(neighborhoods, context)
        cap = self.max_dimension or neighborhoods.max_dimension
        measurements = Measurements.of(
            neighborhoods, np.random.default_rng(as_seed(self.random_state)), context
        )
        table = features(measurements, CANDIDATES)
        probabilities = linear_algebra(
            networks.probabilities, network_for(measurements), table, work=0
        )
        if not np.isfinite(probabilities).all():
            raise ValueError("Auto cannot measure this data: some of its distances are degenerate")
        quantiles = CANDIDATES[np.searchsorted(np.cumsum(probabilities), _QUANTILES)]
        if (sampled := neighborhoods.query_rows) is not None:
            quantiles *= np.exp(
                np.array([-1, 0, 1]) * _NORMAL_QUANTILE * _sampling_error(neighborhoods)
            )
        low, dimension, high = np.minimum(quantiles, cap).tolist()
        # A small grid is mostly edge, and so grows like a fractal a little below its dimension.
        if measurements.is_evenly_spaced and low <= round(dimension) <= high:
            dimension = round(dimension)

        self.notes_, (low, high) = Reading(
            neighborhoods, measurements, dimension, (low, high), context
        ).annotated()
        self.interval_ = (float(low), float(min(high, cap)))
        self.n_points_, self.n_queries_ = (
            neighborhoods.n_points,
            None if sampled is None else len(sampled),
        )
        self.basis_ = _BASES[network_for(measurements)]
        self.curve_ = curve = measurements.curve
        self.scale_ = None
        if curve is not None:
            self.scale_ = float(curve.radius[np.abs(np.log(curve.dimension / dimension)).argmin()])
        return float(dimension)

    def _without_large_key(self, neighborhoods: Neighborhoods, context: Context) -> Neighborhoods:
        """If a large column only groups the rows, their neighbourhoods with all columns alike."""
        if not neighborhoods.has_large_key:
            return neighborhoods
        if neighborhoods.metric.transforms or not (
            neighborhoods.points.has_axes and neighborhoods.can_search
        ):
            neighborhoods.warn_of_large_key(context)
            return neighborhoods
        deviations = neighborhoods.coordinates.std(axis=0, dtype=float)
        metric = replace(neighborhoods.metric, scales=np.where(deviations > 0, deviations, 1))
        search, data = neighborhoods.reread(metric, context)
        context.warn(
            "A column of large values, such as a date, hid the others, so each column was divided "
            "by its standard deviation. The scale and the curve are in that unit."
        )
        k = self.n_neighbors
        return find_neighborhoods(search, data, k, k, self.clean, context).require(k, context)


def _sampling_error(neighborhoods: Neighborhoods) -> float:
    """The relative standard error of the dimension that the sampled distances give."""
    inverses = inverse_dimensions(neighborhoods.distances)
    unsampled = max(0.0, 1 - len(inverses) / (neighborhoods.n_points + neighborhoods.n_outliers))
    return float(inverses.std() / inverses.mean() * np.sqrt(unsampled / len(inverses)))
