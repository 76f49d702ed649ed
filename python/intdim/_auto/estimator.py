"""`estimate` as an estimator class."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim._auto.analysis import DEFAULT_NEIGHBORS, MAX_NEIGHBORS, MIN_NEIGHBORS, Analysis
from intdim._auto.notes import annotated
from intdim._auto.radii import inverse_dimensions
from intdim._auto.units import Standardize, check_standardize, in_even_units
from intdim._context import Context
from intdim._parameters import as_seed, integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Seed
from intdim.estimators.base import Estimator, MaxDimension
from intdim.estimators.traits import Needs, Sampling, Traits

_NORMAL_QUANTILE = 1.645
_BASES = {
    "shapes": "all their distances",
    "radii": "the distances to their neighbours",
    "ranks": "their lists of neighbours",
}


@dataclass(repr=False, eq=False)
class Auto(Estimator):
    """The recommended estimator: `estimate`, in the style of scikit-learn.

    It measures how the number of neighbours grows with the radius, and the principal components
    of patches at many scales: in the data as it is, with its noise muted, and with its directions
    evened out. Small networks, trained on random data sets, weigh each candidate dimension and
    each kind of data by all that.

    Parameters
    ----------
    n_neighbors : int, default=20
        The neighbours of each point, from 4 to 50. The default is best.
    {standardize}
    random_state : int, Generator or None, default=0
        The seed that breaks ties between rows, and picks any sampled queries.
    {parameters}

    Attributes
    ----------
    {kind_, interval_, notes_, noise_size_, small_scale_dimension_, scale_, curve_, is_denoised_}
    {plateau_, basis_, n_points_}
    n_queries_ : int or None
        The number of rows that were sampled as queries, if any were. `n_points_` is then an
        estimate.
    {attributes}

    Notes
    -----
    It assumes that the signal is smooth or self-similar, and that each of its degrees of freedom
    moves the data by more than the noise does. Sets that are rough at every scale read high. After
    the search it makes 128 passes over the rows, and all else looks at 3000 rows at most.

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
    standardize: Annotated[Standardize, check_standardize] = "auto"
    max_dimension: MaxDimension = None
    random_state: Seed = 0

    def _prepare(self, cleaned: Neighborhoods, context: Context) -> Neighborhoods:
        return in_even_units(cleaned, self.standardize, self.clean, context)

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        cap = self.max_dimension or neighborhoods.max_dimension
        seed = as_seed(self.random_state)
        analysis = Analysis.of(neighborhoods, bool(self.standardize), seed, context)
        belief, sampled = analysis.belief, neighborhoods.query_rows
        dimension = min(belief.dimension, cap)

        self.notes_, (low, high) = annotated(analysis, self.standardize)
        if sampled is not None and low < high:
            spread = np.exp(_NORMAL_QUANTILE * _sampling_error(neighborhoods))
            low, high = low / spread, high * spread
        self.kind_, self.interval_ = belief.kind, (float(min(low, cap)), float(min(high, cap)))
        self.noise_size_ = analysis.signal and analysis.signal.noise
        self.small_scale_dimension_ = analysis.small_scale_dimension
        self.curve_, self.plateau_, self.scale_ = analysis.curve, analysis.plateau, analysis.scale
        self.is_denoised_ = analysis.is_denoised
        self.basis_ = _BASES[analysis.measurements.basis]
        self.n_points_ = neighborhoods.n_points
        self.n_queries_ = None if sampled is None else len(sampled)
        return float(dimension)


def _sampling_error(neighborhoods: Neighborhoods) -> float:
    """The relative standard error of the dimension that the sampled distances give."""
    inverses = inverse_dimensions(neighborhoods.distances)
    unsampled = max(0.0, 1 - len(inverses) / (neighborhoods.n_points + neighborhoods.n_outliers))
    return float(inverses.std() / inverses.mean() * np.sqrt(unsampled / len(inverses)))
