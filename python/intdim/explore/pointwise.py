"""A dimension for each list of a graph: raw, or smoothed and corrected."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from intdim._auto.analysis import analyze_for_noise
from intdim._auto.radii import count_before_gap
from intdim._auto.units import Standardize, in_even_units
from intdim._context import Context
from intdim._search.cleaning import find_neighborhoods
from intdim._search.graph import NeighborGraph
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.outliers import SWAMPED
from intdim._search.search import Input, Search
from intdim._search.ties import LEAST_GROWTH, check_ties
from intdim._types import Floats, Indices
from intdim.explore.bias import log_growth, unbiased

DEFAULT_NEIGHBORS, FEWEST_NEIGHBORS = 20, 3
#: A row of a tight cluster is read by so many neighbours.
_FEWEST_MATES = 5


@dataclass(frozen=True)
class LocalSettings:
    """The parameters of `local_dimension` that act after the search."""

    n_neighbors: int | None
    smoothing: int
    clean: str
    standardize: Standardize
    denoise: bool

    @property
    def length(self) -> int:
        """That of a list. Smoothed values take one more, to set the ball in which the k lie."""
        return (self.n_neighbors or DEFAULT_NEIGHBORS) + (self.smoothing > 0)

    def measure(
        self, search: Search, data: Input, context: Context
    ) -> tuple[Neighborhoods, Floats]:
        """The neighbourhoods, and a value for each of their lists."""
        takes_fewer = self.n_neighbors is None and isinstance(data, NeighborGraph)
        needed = FEWEST_NEIGHBORS + 1 if takes_fewer else self.length
        cleaned = find_neighborhoods(search, data, needed, self.length, self.clean, context)
        cleaned = in_even_units(cleaned, self.standardize, self.clean, context)
        k = max(needed, min(self.length, cleaned.usual_length))
        neighborhoods = cleaned.require(k, context)
        looks_for_noise = self.denoise and self.smoothing
        analysis = (
            analyze_for_noise(cleaned, self.standardize, 0, context) if looks_for_noise else None
        )
        if analysis is None:
            check_ties(neighborhoods.distances, "local_dimension", context)
        if not self.smoothing:
            values = raw_scores(neighborhoods.unfiltered().distances)
            return neighborhoods, neighborhoods.with_usual_if_short(values)

        values = _smoothed(neighborhoods, self.smoothing, context)
        if analysis is not None and (signal := analysis.signal) is not None:
            values[signal.sample.typical] = signal.local_dimensions(signal.sample.typical)
        return neighborhoods, _bounded(values, neighborhoods, context)


def raw_scores(distances: Floats) -> Floats:
    """Ma and others' local dimension of each list: ``-1 / mean(log(r(j) / r(k)))``."""
    growth = np.log(distances[:, -1:] / distances).mean(axis=1)
    return np.asarray(1 / np.maximum(growth, LEAST_GROWTH))


def _smoothed(neighborhoods: Neighborhoods, smoothing: int, context: Context) -> Floats:
    links = _links(neighborhoods)
    values = _read(neighborhoods, links, smoothing, _part_sizes(links, neighborhoods), context)
    n_mates = count_before_gap(neighborhoods.unfiltered().distances)
    if (is_clustered := (n_mates >= _FEWEST_MATES) & (n_mates < neighborhoods.n_neighbors)).any():
        # The references hold only for lists that are short against their part.
        within = _read(neighborhoods.nearest(_FEWEST_MATES), links, smoothing, n_mates + 1, context)
        values[is_clustered] = within[is_clustered]
    return values


def _read(
    neighborhoods: Neighborhoods, links: Any, smoothing: int, part_sizes: Indices, context: Context
) -> Floats:
    distances = neighborhoods.unfiltered().distances
    # The jump out of a tight cluster is no growth, so a list is read up to there.
    lengths = np.clip(neighborhoods.lengths, 2, count_before_gap(distances))
    last = np.take_along_axis(distances, lengths[:, None] - 1, axis=1)
    growth, degrees = log_growth(np.minimum(distances, last), lengths), links.sum(axis=1)
    for _ in range(smoothing):
        growth = (growth + links @ growth) / (1 + degrees)
    return unbiased(1 / np.maximum(growth, LEAST_GROWTH), part_sizes, neighborhoods, context)


def _links(neighborhoods: Neighborhoods) -> Any:
    """The edges within each part, in both directions: otherwise a walk would drift to hubs."""
    everyone = neighborhoods.unfiltered()
    radii = np.where(neighborhoods.is_outlier, np.nan, everyone.distances[:, -1])
    ratios = radii[:, None] / radii[everyone.indices]
    is_link = (ratios <= SWAMPED) & (ratios >= 1 / SWAMPED)
    starts = np.r_[0, is_link.sum(axis=1).cumsum()]
    links = csr_array((np.ones(starts[-1]), everyone.indices[is_link], starts), (len(radii),) * 2)
    return links + links.T


def _part_sizes(links: Any, neighborhoods: Neighborhoods) -> Indices:
    """The size of each point's part. A point that is nearly alone takes that of its neighbours."""
    _, parts = connected_components(links, directed=False)
    sizes = np.bincount(parts)[parts]
    around = sizes[neighborhoods.unfiltered().indices[:, -1]]
    return np.where(sizes > neighborhoods.n_neighbors, sizes, around)


def _bounded(values: Floats, neighborhoods: Neighborhoods, context: Context) -> Floats:
    cap = neighborhoods.max_dimension
    is_over = (values >= cap) & ~neighborhoods.is_outlier
    if is_over.any():
        bound = (
            "number of columns that vary" if neighborhoods.n_varying_columns else "highest known"
        )
        context.warn(
            f"local_dimension is at its bound for {np.count_nonzero(is_over)} of {len(values)} "
            f"points: they read over {cap}, the {bound}, and were given that value."
        )
    return np.where(is_over, cap, values)
