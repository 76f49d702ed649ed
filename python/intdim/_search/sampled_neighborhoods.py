"""Neighbourhoods of sampled queries, whose neighbours have no lists of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import SupportsInt

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.metric import Metric
from intdim._data.points import Points
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.sampled import FEWEST_QUERIES, SampledGraph, Sampler
from intdim._search.search import Input, Search
from intdim._types import Floats, Indices, Mask

#: Ranks up to this one are exact. A thinned list is read in the upper half of so many entries.
_EXACT_RANKS = 200


@dataclass(frozen=True, eq=False)
class SampledNeighborhoods(Neighborhoods):
    graph: SampledGraph

    #: For each query: the two radii of near-duplicates, and the first of their rows.
    radii: Floats | None = None
    first_rows: Indices | None = None

    @cached_property
    def is_used(self) -> Mask:
        # Taking only the first of each group leaves a uniform sample of the groups.
        is_first = self.representative == self.query_rows
        return np.asarray(is_first & ~self.is_outlier & (self.lengths >= self.n_neighbors))

    @property
    def representative(self) -> Indices:
        return self.query_rows if self.first_rows is None else self.first_rows

    @property
    def query_rows(self) -> Indices:
        return self.graph.rows[: self.graph.n_queries]

    @property
    def _own_rows(self) -> Indices:
        return self.query_rows

    @property
    def can_search(self) -> bool:
        return self.graph._sampler is not None

    @property
    def n_duplicates(self) -> int:
        return self.graph.n_duplicates

    @property
    def n_near_duplicates(self) -> int:
        return self._scaled(len(self.near_duplicates))

    @property
    def n_outliers(self) -> int:
        return self._scaled(
            np.count_nonzero(self.is_outlier & (self.representative == self.query_rows))
        )

    @property
    def n_points(self) -> int:
        return super().n_points - self.n_near_duplicates

    @property
    def sampler(self) -> Sampler:
        if self.graph._sampler is None:
            raise ValueError("a sampled graph loses X when it is pickled: pass X itself")
        return self.graph._sampler

    def _scaled(self, n_queries: SupportsInt) -> int:
        """The number of points that so many of the queries stand for."""
        return round(int(n_queries) / self.graph.n_queries * self.graph.n_points)

    def queries(self, points: Indices, context: Context) -> Points:
        return Points(self.points.values[self.locate(points)], self.metric, context)

    def locate(self, points: Indices) -> Indices:
        return self.graph._positions[points]

    def search(
        self, queries: Indices, among: Indices, k: int, context: Context
    ) -> tuple[Indices, Floats]:
        # The fetched rows are not consecutive, so they know no Theiler window.
        rows = self.locate(queries), self.locate(among)
        found, distances = _core.nearest(self.points, *rows, k, 0, context)
        point_at = np.zeros(self.points.n_rows, dtype=np.intp)
        point_at[self.locate(among)] = among
        return np.where(found < 0, -1, point_at[found]), distances

    def reread(self, metric: Metric, context: Context) -> tuple[Search, Input]:
        search = Search(metric, self.theiler, n_queries=max(self.graph.n_queries, FEWEST_QUERIES))
        return search, replace(self.sampler.source, metric=metric)

    def for_pairs(self, n_pairs: float, context: Context) -> Neighborhoods:
        return self

    def nearby_lists(self, context: Context) -> Indices:
        queries = np.arange(self.graph.n_queries)
        return self.search(queries, queries, min(self.n_neighbors, len(queries) - 1), context)[0]

    def highest_rank(self, centers: Indices) -> int:
        # Thinned lists may end before the farthest rows.
        return self.n_points // 2 - self.theiler

    def at_ranks(
        self, centers: Indices, rank_sets: Sequence[Indices], context: Context
    ) -> list[tuple[Indices, Floats]]:
        """It takes one more pass, although no list can hold a million neighbours.

        Neighbour r among all rows is about as far as neighbour r / 2^t among one row in 2^t, and
        short lists for every t cost little more than one.
        """
        own = self.graph.rows[centers]
        radii = None if self.radii is None else self.radii[centers]
        # Thinned lists count near-duplicates too.
        density = self.graph.n_points / (self.graph.n_points - self.n_near_duplicates)
        rank_sets = [
            r if r.max() <= _EXACT_RANKS else (density * r).astype(np.intp) for r in rank_sets
        ]
        thinning_of = [max(0, int(np.ceil(np.log2(r.max() / _EXACT_RANKS)))) for r in rank_sets]
        thinnings = tuple(sorted(set(thinning_of) - {0}))
        queries = self.queries(centers, context)
        exact, (_, *thinned) = self.sampler.search(queries, _EXACT_RANKS, context, radii, thinnings)

        lists = {0: (exact.neighbors, exact.distances)}
        for thinning, top in zip(thinnings, thinned, strict=True):
            rows, distances = top.lists()
            # Whatever is nearer than the first neighbour is the query or a duplicate of it.
            rows[distances < exact.distances[:, :1]] = -1
            lists[thinning] = _core.rank_candidates(
                own, rows, distances, rows.shape[1], self.theiler, context
            )
        found = []
        for ranks, thinning in zip(rank_sets, thinning_of, strict=True):
            rows, distances = lists[thinning]
            columns = np.minimum((ranks - 1) >> thinning, (rows >= 0).sum(axis=1).min() - 1)
            found.append((rows[:, columns], distances[:, columns]))
        return found

    def fetch(self, groups: list[Indices], context: Context) -> tuple[Points, list[Indices]]:
        rows = np.unique(np.concatenate([group.ravel() for group in groups]))
        if np.isin(rows, self.graph._fetched).all():
            points, rows = self.points, self.graph._fetched
        else:
            points = self.sampler.source.fetch(rows, context)
        return points, [np.searchsorted(rows, group) for group in groups]
