"""All that an estimator gets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from intdim import _core
from intdim._context import Context
from intdim._data.centered import CenteredData
from intdim._data.metric import METRICS, Metric
from intdim._data.points import Points
from intdim._search.graph import NeighborGraph
from intdim._search.search import Input, Search
from intdim._threads import linear_algebra
from intdim._types import Floats, Indices, Mask

_Self = TypeVar("_Self", bound="Neighborhoods")
_T = TypeVar("_T", bound=np.generic)

#: The largest candidate when neither the user nor the coordinates give one.
DEFAULT_MAX_DIMENSION = 2000
# A thinner series would make neighbourhoods too large a part of the whole.
_FEWEST_ROWS_PER_NEIGHBOR = 50
# Short lists only make the sample smaller, but the fewer remain, the more an answer scatters.
_SHORT_FRACTION = 0.1
# Writing a value to a fresh page can take as long as so many multiply-adds.
_WORK_OF_A_COPY = 100


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """The lists of the points that count, and the measurements that reach beyond those lists.

    Everything is numbered as the points of `graph` are. `locate` turns such numbers into the rows
    of `points`, for the core. `intdim._search.cleaning` decides which points count.
    """

    graph: NeighborGraph
    #: For each point that has a list: whether it is an outlier, and the true length of its list.
    #: A list that has lost entries, and could not be refilled, repeats its last.
    is_outlier: Mask
    lengths: Indices
    #: The entries of `status` that are near-duplicates.
    near_duplicates: Indices
    #: Whether rows fall into small groups only because they share the value of a large column.
    has_large_key: bool = False
    #: Points that take their neighbours from some of the points only, and those points.
    parts: tuple[tuple[Indices, Indices], ...] = ()

    @classmethod
    def of(cls: type[_Self], graph: NeighborGraph) -> _Self:
        """All the lists of a graph, with none set aside."""
        n_lists = graph.n_queries
        is_outlier, lengths = np.zeros(n_lists, dtype=bool), np.full(n_lists, graph.n_neighbors)
        return cls(graph, is_outlier, lengths, near_duplicates=lengths[:0])

    @cached_property
    def is_used(self) -> Mask:
        return ~self.is_outlier & (self.lengths >= self.n_neighbors)

    @cached_property
    def used(self) -> Indices:
        """The points that count, in ascending order."""
        return np.flatnonzero(self.is_used)

    @property
    def representative(self) -> Indices:
        """For each row of X, or each sampled query, the row that stands for it."""
        return self.graph.rows[self.graph.point_of_row]

    @property
    def status(self) -> NDArray[np.object_]:
        """For each row of X, or each sampled query, what became of it."""
        codes = self.is_outlier[self.graph.point_of_row].astype(np.intp)
        codes[self.representative != self._own_rows] = 2
        codes[self.near_duplicates] = 3
        return np.array(["used", "outlier", "duplicate", "near_duplicate"], dtype=object)[codes]

    @property
    def _own_rows(self) -> Indices:
        return np.arange(len(self.graph.point_of_row))

    @cached_property
    def indices(self) -> Indices:
        """The neighbours of each point that counts, the nearest first."""
        return self.of_used(self.graph.indices)

    @cached_property
    def distances(self) -> Floats:
        """The distances to those neighbours."""
        assert self.graph.distances is not None, "the traits must ask for distances"
        return self.of_used(self.graph.distances)

    @property
    def two_nearest(self) -> Floats:
        """The first two of those distances."""
        assert self.graph.distances is not None, "the traits must ask for distances"
        return self.of_used(self.graph.distances[:, :2])

    @property
    def points(self) -> Points:
        assert self.graph._points is not None, "the traits must ask for points"
        return self.graph._points

    @property
    def has_distances(self) -> bool:
        return self.graph.distances is not None

    @property
    def has_points(self) -> bool:
        return self.graph._points is not None

    @property
    def can_search(self) -> bool:
        """Whether a list can be searched for again."""
        return self.has_points

    @property
    def metric(self) -> Metric:
        return self.points.metric if self.has_points else METRICS[self.graph.metric]

    @property
    def theiler(self) -> int:
        return self.graph.theiler

    @property
    def n_neighbors(self) -> int:
        return self.graph.n_neighbors

    @property
    def usual_length(self) -> int:
        """The most neighbours that nearly all lists have."""
        return min(self.n_neighbors, int(np.quantile(self.lengths, _SHORT_FRACTION / 2)))

    @property
    def n_duplicates(self) -> int:
        return self.graph.n_duplicates - self.n_near_duplicates

    @property
    def n_near_duplicates(self) -> int:
        return len(self.near_duplicates)

    @property
    def n_outliers(self) -> int:
        return int(self.is_outlier.sum())

    @property
    def n_points(self) -> int:
        """The size of the whole data without its outliers, which calibration must match."""
        return self.graph.n_points - self.n_outliers

    @property
    def query_rows(self) -> Indices | None:
        """The rows that were sampled, if this is a sample. It is only for reports."""
        return None

    @property
    def rows(self) -> Indices:
        """The row of X that each point that counts is."""
        return self.graph.rows[self.used]

    @cached_property
    def n_varying_columns(self) -> int | None:
        """None if there are no coordinates."""
        if not self.has_points:
            return None
        return self.points.count_varying_columns(
            np.delete(self.graph._positions, np.flatnonzero(~self.is_used))
        )

    @property
    def max_dimension(self) -> int:
        """The largest dimension that the data can have."""
        return self.n_varying_columns or DEFAULT_MAX_DIMENSION

    @property
    def coordinates(self) -> Any:
        """Those of the points that count."""
        return self.of_used(self.graph.points)

    @cached_property
    def centered(self) -> CenteredData:
        coordinates = self.coordinates
        return linear_algebra(CenteredData.of, coordinates, work=_WORK_OF_A_COPY * coordinates.size)

    def sides(self, context: Context) -> tuple[Points, Indices, Floats]:
        """The neighbourhoods as the core's measurements of their shapes take them."""
        points = self.points.for_pairs(self.indices.size * self.n_neighbors / 2, context)
        return points, self.locate(self.indices), self.distances

    def nearest(self, k: int) -> "Neighborhoods":
        """The same points, with their first `k` neighbours."""
        return self if k == self.n_neighbors else replace(self, graph=self.graph.nearest(k))

    def require(self, k: int, context: Context) -> "Neighborhoods":
        """`nearest`, for a method that needs so many."""
        cut = self.nearest(k)
        if (n_short := np.count_nonzero(self.lengths < k)) > _SHORT_FRACTION * len(self.lengths):
            message = (
                f"{k} neighbours are needed, but {n_short} of {len(self.lengths)} points have "
                "fewer that are no near-duplicates, and lie in their own part of the data. Lower "
                "n_neighbors, or if X is a graph, give it more neighbours or its points."
            )
            if len(cut.used) <= min(k, len(self.lengths) / 2):
                raise ValueError(message)
            context.warn(message)
        return cut

    def warn_of_large_key(self, context: Context) -> None:
        if self.has_large_key:
            context.warn(
                "A column of large values, such as a date, splits the rows into small groups, and "
                "hides the other columns. That reads as far too low a dimension."
            )

    def unfiltered(self) -> "Neighborhoods":
        """Every list, for a value for each row, or for a walk along the graph."""
        return self if self.is_used.all() else self.of(self.graph)

    def batches(self, context: Context) -> Iterator[tuple[Indices, "Neighborhoods"]]:
        """Every list, in batches: some random points, and their neighbourhoods."""
        yield np.arange(self.graph.n_queries), self.unfiltered()

    def for_each_list(
        self, measure: Callable[["Neighborhoods"], NDArray[_T]], context: Context
    ) -> NDArray[_T]:
        """What `measure` gives for every list. It must read each list by itself."""
        return measure(self.unfiltered())

    def whole(self, context: Context) -> "Neighborhoods":
        """With all lists in memory."""
        return self

    def of_used(self, values: NDArray[_T]) -> NDArray[_T]:
        """From a value for each list, those of the points that count."""
        return values if len(self.used) == values.shape[0] else values[self.used]

    def for_each_row(self, values: Floats) -> Floats:
        """Spread a value for each list over the rows of X, or over the sampled queries."""
        return self.with_usual_if_short(values)[self.graph.point_of_row]

    def with_usual_if_short(self, values: Floats) -> Floats:
        """A value for each list, with the median where a list is too short."""
        if (is_short := (self.lengths < self.n_neighbors) & ~self.is_outlier).any():
            return np.where(is_short, np.median(self.of_used(values)), values)
        return values

    def locate(self, points: Indices) -> Indices:
        """The rows of `self.points` that hold some points."""
        is_identity = len(self.graph.point_of_row) == len(self.graph.rows)
        return points if is_identity else self.graph.rows[points]

    def search(
        self, queries: Indices, among: Indices, k: int, context: Context
    ) -> tuple[Indices, Floats]:
        """Each query's `k` nearest. A list that runs short ends in -1, infinitely far."""
        rows = self.locate(queries), self.locate(among)
        found, distances = _core.nearest(self.points, *rows, k, self.theiler, context)
        if len(self.graph.point_of_row) == len(self.graph.rows):
            return found, distances
        return np.where(found < 0, -1, self.graph.point_of_row[found]), distances

    def count_pairs(self, radii: Floats, context: Context) -> tuple[Indices, Floats]:
        """For each radius h: the pairs with r <= h, and their sum of ``1 - (r / h)^2``."""
        return _core.count_pairs(self.points, self.locate(self.used), radii, self.theiler, context)

    def spectra(self, groups: Indices, context: Context) -> Floats:
        """The standard deviations along each group's principal axes, the largest first."""
        points, size = self.points, groups.shape[1]
        # More rows than columns would get a longer spectrum from their distances.
        if size <= points.n_features:
            points = points.for_pairs(groups.size * size / 2, context)
        return _core.local_spectra(points, self.locate(groups), context)

    def interleaved(self: _Self, context: Context) -> _Self:
        """With a Theiler window, search each series of every s-th point by itself.

        In a smooth series a point's neighbours follow each other in time, however wide the window
        is. The stride s is ``theiler + 1`` if the series is long enough for that.
        """
        k, n_points = self.n_neighbors, self.graph.n_points
        stride = min(self.theiler + 1, n_points // (_FEWEST_ROWS_PER_NEIGHBOR * k))
        if stride < 2:
            return self
        if self.query_rows is not None:
            raise ValueError(
                "with theiler, this method searches all rows again: leave out n_queries"
            )
        indices, distances = np.empty((n_points, k), dtype=np.intp), np.empty((n_points, k))
        for phase in range(stride):
            series = np.arange(phase, n_points, stride)
            indices[series], distances[series] = self.search(series, series, k, context)
        if np.isinf(distances).any():
            raise ValueError(
                f"theiler={self.theiler} is too wide for {k} neighbours among {n_points} rows"
            )
        return replace(self, graph=replace(self.graph, indices=indices, distances=distances))

    # A sample does each of the following in another way.

    def reread(self, metric: Metric, context: Context) -> tuple[Search, Input]:
        """What it takes to search the same rows under a metric with a further transform."""
        return Search(metric, self.theiler), Points.of(self.points.values, metric, context)

    def for_pairs(self, n_pairs: float, context: Context) -> "Neighborhoods":
        """The same, for so many distances and nothing else. See `Points.for_pairs`."""
        points = self.points.for_pairs(n_pairs, context)
        return (
            self
            if points is self.points
            else replace(self, graph=replace(self.graph, _points=points))
        )

    def nearby_lists(self, context: Context) -> Indices:
        """For each list, some points nearby that have lists too."""
        return self.graph.indices

    def highest_rank(self, centers: Indices) -> int:
        """The highest rank that `at_ranks` can find for all of `centers`."""
        rows, own = self.rows, self.graph.rows[centers]
        starts = np.searchsorted(rows, own - self.theiler)
        stops = np.searchsorted(rows, own + self.theiler, side="right")
        return len(rows) - int((stops - starts).max())

    def at_ranks(
        self, centers: Indices, rank_sets: Sequence[Indices], context: Context
    ) -> list[tuple[Indices, Floats]]:
        """For each set of ranks, the rows of X there and their distances. Ranks count from 1."""
        own = self.locate(centers)
        return rows_at_ranks(self.points, own, self.rows, rank_sets, self.theiler, context)

    def fetch(self, groups: list[Indices], context: Context) -> tuple[Points, list[Indices]]:
        """Points that hold some groups of rows of X, and where they hold each group."""
        return self.points, groups


def rows_at_ranks(
    points: Points,
    centers: Indices,
    among: Indices,
    rank_sets: Sequence[Indices],
    theiler: int,
    context: Context,
) -> list[tuple[Indices, Floats]]:
    """For each set of ranks, each centre's neighbours there and their distances."""
    ranks = np.unique(np.concatenate(rank_sets))
    rows, distances = _core.neighbors_at_ranks(points, centers, among, ranks - 1, theiler, context)
    columns = (np.searchsorted(ranks, wanted) for wanted in rank_sets)
    return [(rows[:, each], distances[:, each]) for each in columns]
