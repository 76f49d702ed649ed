"""The fit behind `estimate` and `Auto`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeVar

import numpy as np

from intdim._auto.analysis import DEFAULT_NEIGHBORS, MAX_NEIGHBORS, MIN_NEIGHBORS, Analysis
from intdim._auto.notes import annotated
from intdim._auto.radii import inverse_dimensions
from intdim._auto.units import Standardize, check_standardize, in_even_units
from intdim._context import Context
from intdim._parameters import as_seed, integer
from intdim._search.cleaning import find_neighborhoods
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.search import Search
from intdim._types import Seed
from intdim.estimators.fitting import Fitting, MaxDimension
from intdim.estimators.traits import Needs, Sampling, Traits

_Self = TypeVar("_Self", bound="AutoFit")

_NORMAL_QUANTILE = 1.645
_BASES = {
    "shapes": "all their distances",
    "radii": "the distances to their neighbours",
    "ranks": "their lists of neighbours",
}


@dataclass(repr=False, eq=False)
class AutoFit(Fitting):
    """`Auto` describes its parameters and attributes."""

    traits = Traits(
        Needs.RANKS, has_cap=True, minds_ties=False, minds_units=False, sampling=Sampling.WHEN_LARGE
    )

    n_neighbors: Annotated[int, integer(MIN_NEIGHBORS, MAX_NEIGHBORS)] = DEFAULT_NEIGHBORS
    _: KW_ONLY
    standardize: Annotated[Standardize, check_standardize] = "auto"
    max_dimension: MaxDimension = None
    random_state: Seed = 0

    @property
    def _name(self) -> str:
        return "Auto"

    def _fit_flexibly(self: _Self, X: Any, context: Context) -> _Self:
        """`_fit`, with as many neighbours as a given graph allows."""
        search = Search.of(self.metric, self.period, self.theiler)
        if not search.is_graph(X):
            return self._fit(X, context)
        X = search.read(X, context)
        cleaned = find_neighborhoods(
            search, X, MIN_NEIGHBORS, DEFAULT_NEIGHBORS, self.clean, context
        )
        self.n_neighbors = _usable_neighbors(cleaned)
        return self._fit(X, context, cleaned)

    def _prepare(self, cleaned: Neighborhoods, context: Context) -> Neighborhoods:
        return in_even_units(cleaned, self.standardize, self.clean, context)

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        seed = as_seed(self.random_state)
        return self._report(Analysis.of(neighborhoods, bool(self.standardize), seed, context))

    def _report(self, analysis: Analysis) -> float:
        """Set the evidence, and return the dimension."""
        neighborhoods = analysis.neighborhoods
        cap = self.max_dimension or neighborhoods.max_dimension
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


def _usable_neighbors(neighborhoods: Neighborhoods) -> int:
    """As near to the default as a graph allows. Lists with no order cannot be cut short."""
    k = neighborhoods.usual_length
    if neighborhoods.graph.is_ranked:
        return max(MIN_NEIGHBORS, min(k, DEFAULT_NEIGHBORS))
    if k > MAX_NEIGHBORS:
        raise ValueError(
            f"an adjacency matrix may have up to {MAX_NEIGHBORS} neighbours in a row, "
            f"but this one has {k}"
        )
    return k


def _sampling_error(neighborhoods: Neighborhoods) -> float:
    """The relative standard error of the dimension that the sampled distances give."""
    inverses = inverse_dimensions(neighborhoods.distances)
    unsampled = max(0.0, 1 - len(inverses) / (neighborhoods.n_points + neighborhoods.n_outliers))
    return float(inverses.std() / inverses.mean() * np.sqrt(unsampled / len(inverses)))
