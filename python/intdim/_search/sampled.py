"""The graph of a sample of the distinct rows, each searched against all the rows."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.points import Points
from intdim._io.source import Source
from intdim._search.backends import Method
from intdim._search.graph import NeighborGraph, padded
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
    """What some queries found, in rows of X. Of rows that were merged, the first stands for all."""

    #: The row that stands for each query.
    own: Indices
    #: A list that runs short ends in -1, at an infinite distance.
    neighbors: Indices
    distances: Floats
    #: The rows that were fetched, in ascending order; the row that stands for each; their points.
    rows: Indices
    representatives: Indices
    points: Points

    @property
    def shortest(self) -> int:
        return int((self.neighbors >= 0).sum(axis=1).min())


def apply_rules(
    points: Points,
    rows: Indices,
    found: tuple[Indices, Floats],
    k: int,
    theiler: int,
    radii: Floats | None,
    context: Context,
) -> Lists:
    """From lists that start with the query itself, its `k` neighbours.

    `points` holds the `rows`, and the lists count in those. Rows that differ by rounding are
    merged, and so are those within a list's two `radii`: of its query, and of each other.
    """
    positions, distances = found
    # Rounded duplicates stand next to each other in a list.
    links = np.stack([positions[:, :-1], positions[:, 1:]], axis=-1)
    firsts, point_at = _core.distinct_rows(points, links, context)
    first_at = firsts[point_at]
    if radii is not None:
        firsts, point_at = _core.merge_listed(
            points, first_at[positions], distances, radii, context
        )
        first_at = firsts[point_at][first_at]
    merged = first_at[positions]
    if (merged != positions).any():
        distances = points.distances(merged[:, :1], merged, context)
    own = rows[merged[:, 0]]
    ranked = _core.rank_candidates(own, rows[merged], distances, k, theiler, context)
    return Lists(own, *ranked, rows, rows[first_at], points)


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
            lists, [top] = self.search(self._distinct(drawn, context), wanted, context)
            n_listed = int(np.count_nonzero(lists.representatives == lists.rows))
            if lists.shortest < max(needed, 1):
                raise self._too_few_rows(n_listed, needed)
            kept, n_distinct = _weigh(lists, top.counts(), n_draws / n_rows, rng)
            n_distinct = min(max(n_distinct, n_listed), n_rows)
            if 2 * len(kept) >= min(n_queries, n_distinct) or n_draws == most_draws:
                break
            n_draws = min(most_draws, n_draws * n_queries // len(kept))
        if len(kept) < min(FEWEST_QUERIES, n_distinct) / 2:
            raise ValueError(
                f"nearly all rows of X are duplicates: {n_draws} random ones gave {len(kept)} "
                "queries. Raise n_queries"
            )
        chosen = lists._replace(neighbors=lists.neighbors[kept], distances=lists.distances[kept])
        return SampledGraph(
            **_number_points(chosen, lists.own[kept], lists.shortest),
            point_of_row=np.arange(len(kept)),
            metric=self.source.metric.name,
            theiler=self.theiler,
            _sampler=self,
            _n_rows=n_rows,
            _n_distinct=n_distinct,
        )

    def search(
        self,
        queries: Points,
        k: int,
        context: Context,
        radii: Floats | None = None,
        thinnings: tuple[int, ...] = (),
    ) -> tuple[Lists, list[_core.TopK]]:
        """Each query's `k` nearest, or all that there are; and the raw lists of each thinning."""
        n_spare = _SPARE_ENTRIES if radii is None else 3 * k + _SPARE_ENTRIES
        while True:
            length = min(k + n_spare + 2 * self.theiler, self.source.n_rows + 1)
            tops = Pass(queries, length, self.method, (0, *thinnings)).over(self.source, context)
            found, distances = tops[0].lists()
            is_found = found[0] >= 0
            rows, positions = np.unique(found[:, is_found], return_inverse=True)
            entries = positions.reshape(len(found), -1), distances[:, is_found]
            points = self.source.fetch(rows, context)
            lists = apply_rules(points, rows, entries, k, self.theiler, radii, context.unreported())
            if lists.shortest == k or not is_found.all():
                return lists, tops
            if n_spare > _MOST_SPARE_ENTRIES:
                raise ValueError(
                    f"some row has over {_MOST_SPARE_ENTRIES} duplicates that are not equal, "
                    "which is too many for a sample: search without n_queries"
                )
            n_spare = 4 * (k + n_spare) - k

    def _distinct(self, drawn: Indices, context: Context) -> Points:
        queries = self.source.fetch(drawn, context)
        firsts, _ = _core.distinct_rows(queries, drawn[:0], context.unreported())
        return queries if len(firsts) == len(drawn) else self.source.fetch(drawn[firsts], context)

    def _too_few_rows(self, n_distinct: int, k: int) -> ValueError:
        apart = f" that are over {self.theiler} steps away" if self.theiler else ""
        return ValueError(
            f"X has {n_distinct} distinct rows (n_samples={self.source.n_rows}), but {k} "
            f"neighbours{apart} need at least {k + 1 + 2 * self.theiler}"
        )


def _weigh(
    lists: Lists, counts: Indices, fraction: float, rng: np.random.Generator
) -> tuple[Indices, int]:
    """The draws to keep, in random order, and an estimate of the number of distinct rows.

    A row that occurs c times is drawn about c times as often. Keeping it with the probability 1 / c
    gives a uniform sample of the distinct rows, and spares estimators the weights. `counts` has
    the occurrences of each fetched row.
    """
    _, firsts = np.unique(lists.own, return_index=True)
    drawn = np.ones(len(firsts))
    if fraction < 1:
        totals = np.bincount(np.searchsorted(lists.rows, lists.representatives), counts)
        drawn = -np.expm1(
            totals[np.searchsorted(lists.rows, lists.own[firsts])] * np.log1p(-fraction)
        )
    kept = firsts[rng.random(len(firsts)) < drawn.min() / drawn]
    return rng.permutation(kept), round(np.sum(1 / drawn))


def _number_points(lists: Lists, queries: Indices, k: int) -> dict[str, Any]:
    """The fields of a graph that lists decide. One with under `k` entries repeats its last."""
    neighbors, distances = padded(lists.neighbors[:, :k], lists.distances[:, :k])
    listed = np.searchsorted(lists.rows, neighbors)
    own, is_other = np.searchsorted(lists.rows, queries), np.zeros(len(lists.rows), dtype=bool)
    is_other[listed], is_other[own] = True, False
    positions = np.r_[own, np.flatnonzero(is_other)]
    point_at = np.zeros(len(lists.rows), dtype=np.intp)
    point_at[positions] = np.arange(len(positions))
    return {
        "indices": point_at[listed],
        "distances": distances,
        "rows": lists.rows[positions],
        "_points": lists.points,
        "_fetched": lists.rows,
    }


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

    @cached_property
    def _positions(self) -> Indices:
        return np.searchsorted(self._fetched, self.rows)

    def _with(self, lists: Lists, k: int) -> "SampledGraph":
        """The same queries, with other lists."""
        return replace(self, **_number_points(lists, self.rows[: self.n_queries], k))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_sampler": None}

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, n_queries={self.n_queries})"
