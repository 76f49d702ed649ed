"""The graph of a sample of the distinct rows, each searched against all the rows."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.points import Points
from intdim._io.source import Source
from intdim._search.backends import Method
from intdim._search.graph import NeighborGraph
from intdim._search.stream import Pass
from intdim._types import Floats, Indices

#: Fewer neighbourhoods say next to nothing.
FEWEST_QUERIES = 10
#: Entries of a list beyond those that are asked for: the query's own, and a few rounded duplicates.
_SPARE_ENTRIES = 3
#: Limits on the repeated passes that duplicates can call for.
_MOST_SPARE_ENTRIES = 4096
_MOST_DRAWN_VALUES = 1 << 25


class Lists(NamedTuple):
    """What some queries found. All rows are rows of X, and each is the first of its duplicates."""

    #: The row that each query stands for, and how many rows equal it.
    own: Indices
    n_occurrences: Indices
    #: A list that runs short ends in -1, at an infinite distance.
    neighbors: Indices
    distances: Floats
    #: The rows that were fetched, in ascending order, and their points.
    rows: Indices
    points: Points
    #: How many of those are distinct.
    n_distinct: int

    @property
    def shortest(self) -> int:
        return int(np.isfinite(self.distances).sum(axis=1).min())


@dataclass(frozen=True)
class Sampler:
    """Searches a source for queries from among its own rows."""

    source: Source
    theiler: int
    method: Method

    def graph(
        self, needed: int, wanted: int, n_queries: int, seed: int, context: Context
    ) -> "SampledGraph":
        """One pass is enough, unless duplicates take up most of the queries or of a list."""
        n_rows = self.source.n_rows
        if n_rows == 0:
            raise self._too_few_rows(0, needed)
        most_draws = min(n_rows, max(n_queries, _MOST_DRAWN_VALUES // self.source.width))
        n_draws = min(n_queries, n_rows)
        while True:
            rng = np.random.default_rng(seed)
            drawn = np.sort(rng.choice(n_rows, n_draws, replace=False))
            lists, _ = self.search(self._distinct(drawn, context), wanted, context)
            if lists.shortest < max(needed, 1):
                raise self._too_few_rows(lists.n_distinct, needed)
            kept, n_distinct = _weigh(lists, n_draws / n_rows, rng)
            n_distinct = min(max(n_distinct, lists.n_distinct), n_rows)
            if 2 * len(kept) >= min(n_queries, n_distinct) or n_draws == most_draws:
                break
            n_draws = min(most_draws, n_draws * n_queries // len(kept))
        if len(kept) < min(FEWEST_QUERIES, n_distinct) / 2:
            raise ValueError(
                f"nearly all rows of X are duplicates: {n_draws} random ones gave {len(kept)} "
                "queries. Raise n_queries"
            )
        return self.as_graph(lists, kept, n_distinct)

    def search(
        self, queries: Points, k: int, context: Context, thinnings: tuple[int, ...] = ()
    ) -> tuple[Lists, list[_core.TopK]]:
        """Each query's `k` nearest, or all that there are; and what each thinning finds."""
        n_spare = _SPARE_ENTRIES
        while True:
            length = min(k + n_spare + 2 * self.theiler, self.source.n_rows + 1)
            search = Pass(queries, length, self.method, (0, *thinnings))
            top, *thinned = search.over(self.source, context)
            lists, is_exhaustive = self._apply_rules(top, k, context.unreported())
            if lists.shortest == k or is_exhaustive:
                return lists, thinned
            if n_spare > _MOST_SPARE_ENTRIES:
                raise ValueError(
                    f"some row has over {_MOST_SPARE_ENTRIES} duplicates that differ by rounding, "
                    "which is too many for a sample: search without n_queries"
                )
            n_spare = 4 * (k + n_spare) - k

    def as_graph(self, lists: Lists, kept: Indices, n_distinct: int) -> "SampledGraph":
        """The graph of the lists `kept`, in that order."""
        queries, neighbors = lists.own[kept], lists.neighbors[kept, : lists.shortest]
        rows = np.r_[queries, np.setdiff1d(neighbors, queries)]
        order = np.argsort(rows)
        return SampledGraph(
            order[np.searchsorted(rows, neighbors, sorter=order)],
            lists.distances[kept, : lists.shortest],
            rows,
            np.arange(len(kept)),
            metric=self.source.metric.name,
            theiler=self.theiler,
            _points=lists.points,
            _fetched=lists.rows,
            _sampler=self,
            _n_rows=self.source.n_rows,
            _n_distinct=n_distinct,
        )

    def _distinct(self, drawn: Indices, context: Context) -> Points:
        queries = self.source.fetch(drawn, context)
        firsts, _ = _core.distinct_rows(queries, drawn[:0], context.unreported())
        return queries if len(firsts) == len(drawn) else self.source.fetch(drawn[firsts], context)

    def _apply_rules(self, top: _core.TopK, k: int, context: Context) -> tuple[Lists, bool]:
        """Merge rounded duplicates, and rank the rest. Says too if the lists hold every row."""
        found, distances = top.lists()
        is_found = found[0] >= 0
        found, distances = found[:, is_found], distances[:, is_found]
        rows = np.unique(found)
        points, positions = self.source.fetch(rows, context), np.searchsorted(rows, found)
        # Rounded duplicates stand next to each other in a list.
        suspects = np.stack([positions[:, :-1], positions[:, 1:]], axis=-1)
        firsts, point_at = _core.distinct_rows(points, suspects, context)
        merged = firsts[point_at[positions]]
        own = merged[:, 0]
        if len(firsts) < len(rows):
            distances = points.distances(own[:, None], merged, context)
        n_occurrences = (top.counts()[positions] * (merged == own[:, None])).sum(axis=1)
        ranked = _core.rank_candidates(rows[own], rows[merged], distances, k, self.theiler, context)
        return Lists(
            rows[own], n_occurrences, *ranked, rows, points, len(firsts)
        ), not is_found.all()

    def _too_few_rows(self, n_distinct: int, k: int) -> ValueError:
        apart = f" that are over {self.theiler} steps away" if self.theiler else ""
        return ValueError(
            f"X has {n_distinct} distinct rows (n_samples={self.source.n_rows}), but {k} "
            f"neighbours{apart} need at least {k + 1 + 2 * self.theiler}"
        )


def _weigh(lists: Lists, fraction: float, rng: np.random.Generator) -> tuple[Indices, int]:
    """The draws to keep, in random order, and an estimate of the number of distinct rows.

    A row that occurs c times is drawn about c times as often. Keeping it with the probability 1 / c
    gives a uniform sample of the distinct rows, and spares estimators the weights.
    """
    _, firsts = np.unique(lists.own, return_index=True)
    drawn = np.ones(len(firsts))
    if fraction < 1:
        drawn = -np.expm1(lists.n_occurrences[firsts] * np.log1p(-fraction))
    kept = firsts[rng.random(len(firsts)) < drawn.min() / drawn]
    return rng.permutation(kept), round(np.sum(1 / drawn))


@dataclass(frozen=True, eq=False, repr=False)
class SampledGraph(NeighborGraph):
    """The queries come first, in random order. The other points are their neighbours."""

    _: KW_ONLY
    #: The rows that `_points` holds, in ascending order.
    _fetched: Indices
    #: None in a graph that was unpickled, since the data may be huge.
    _sampler: Sampler | None
    _n_rows: int
    _n_distinct: int

    @property
    def n_points(self) -> int:
        return self._n_distinct

    @property
    def n_duplicates(self) -> int:
        return self._n_rows - self._n_distinct

    @property
    def _positions(self) -> Indices:
        return np.searchsorted(self._fetched, self.rows)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_sampler": None}

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, n_queries={self.n_queries})"
