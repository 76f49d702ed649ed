"""Reading and changing the lists while rows are set aside.

A sample's neighbours have no lists of their own, so some steps have a second form for it.
"""

from dataclasses import replace
from functools import singledispatch

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._search.graph import padded
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.sampled import apply_rules
from intdim._search.sampled_neighborhoods import SampledNeighborhoods
from intdim._search.search import Search
from intdim._types import Floats, Indices


def lists_among(
    neighborhoods: Neighborhoods, points: Indices, among: Indices, context: Context
) -> tuple[Indices, Floats]:
    """`search`; or without points, what the lists hold of `among`."""
    if neighborhoods.has_points:
        return neighborhoods.search(points, among, neighborhoods.n_neighbors, context)
    indices, distances = lists_of(neighborhoods, points, context)
    candidates = np.where(np.isin(indices, among), indices, -1)
    return _core.rank_candidates(
        points, candidates, distances, neighborhoods.n_neighbors, 0, context
    )


def with_lists(
    neighborhoods: Neighborhoods, points: Indices, indices: Indices, distances: Floats
) -> Neighborhoods:
    """With other lists for some points. They may run short."""
    everyone, lengths = neighborhoods.unfiltered(), neighborhoods.lengths.copy()
    lengths[points] = (indices >= 0).sum(axis=1)
    found = lengths[points] > 0
    all_indices, all_distances = everyone.indices.copy(), everyone.distances.copy()
    all_indices[points[found]], all_distances[points[found]] = padded(
        indices[found], distances[found]
    )
    graph = replace(neighborhoods.graph, indices=all_indices, distances=all_distances)
    return replace(neighborhoods, graph=graph, lengths=lengths)


@singledispatch
def lists_of(
    neighborhoods: Neighborhoods, points: Indices, context: Context
) -> tuple[Indices, Floats]:
    """The lists of some points, whether or not they count."""
    everyone = neighborhoods.unfiltered()
    return everyone.indices[points], everyone.distances[points]


@lists_of.register
def _(sample: SampledNeighborhoods, points: Indices, context: Context) -> tuple[Indices, Floats]:
    # The rows that were fetched include those that lie very near to a query's first neighbours.
    return sample.search(points, np.arange(len(sample.graph.rows)), sample.n_neighbors, context)


@singledispatch
def longer_lists(
    neighborhoods: Neighborhoods, points: Indices, k: int, context: Context
) -> tuple[Indices, Floats]:
    """The `k` nearest of some points, as rows of X, from a new search."""
    indices, distances = neighborhoods.search(points, neighborhoods.used, k, context)
    return neighborhoods.graph.rows[indices], distances


@longer_lists.register
def _(
    sample: SampledNeighborhoods, points: Indices, k: int, context: Context
) -> tuple[Indices, Floats]:
    lists, _ = sample.sampler.search(sample.queries(points, context), k, context)
    return lists.neighbors, lists.distances


@singledispatch
def outer_radii(neighborhoods: Neighborhoods, context: Context) -> Floats:
    """The radius of a neighbourhood around each list's last neighbour."""
    return neighborhoods.unfiltered().distances[:, -1].take(neighborhoods.graph.indices[:, -1])


@outer_radii.register
def _(sample: SampledNeighborhoods, context: Context) -> Floats:
    # The other neighbours show how far apart the rows lie there.
    neighbors = sample.locate(sample.graph.indices)
    return np.asarray(
        np.median(sample.points.distances(neighbors[:, -1:], neighbors, context), axis=1)
    )


@singledispatch
def widened(neighborhoods: Neighborhoods, k: int, context: Context) -> Neighborhoods:
    """The same rows with `k` neighbours, from a new search."""
    return neighborhoods.of(
        Search(neighborhoods.metric, neighborhoods.theiler).graph(
            neighborhoods.points, 0, k, context
        )
    )


@widened.register
def _(sample: SampledNeighborhoods, k: int, context: Context) -> Neighborhoods:
    lists, _ = sample.sampler.search(sample.queries(sample.used, context), k, context)
    return sample.of(sample.graph._with(lists, lists.shortest))


@singledispatch
def merged(neighborhoods: Neighborhoods, radii: Floats, context: Context) -> Neighborhoods:
    """With one point for rows that lie close together: the first of them.

    Each list has two `radii`: one around its own point, and one around any of its neighbours.
    """
    old = neighborhoods.graph
    kept, point_at = _core.merge_within(
        neighborhoods.indices, neighborhoods.distances, radii[:, 0].copy(), context
    )
    graph = replace(
        old,
        indices=point_at[neighborhoods.indices[kept]],
        distances=neighborhoods.distances[kept],
        rows=old.rows[kept],
        point_of_row=point_at[old.point_of_row],
    )
    fewer = replace(neighborhoods.of(graph), near_duplicates=np.delete(old.rows, kept))
    stale = np.flatnonzero((kept[graph.indices] != neighborhoods.indices[kept]).any(axis=1))
    return with_lists(fewer, stale, *lists_among(fewer, stale, fewer.used, context))


@merged.register
def _(sample: SampledNeighborhoods, radii: Floats, context: Context) -> Neighborhoods:
    """A neighbour has no list, so it is merged with those in its query's."""
    graph, k = sample.graph, sample.n_neighbors
    if sample.can_search:
        lists, _ = sample.sampler.search(sample.queries(sample.used, context), k, context, radii)
    else:
        found = sample.locate(np.c_[sample.used, sample.indices])
        distances = np.c_[np.zeros(len(found)), sample.distances]
        lists = apply_rules(
            sample.points, graph._fetched, (found, distances), k, sample.theiler, radii, context
        )
    return SampledNeighborhoods(
        graph._with(lists, k),
        sample.is_outlier,
        (lists.neighbors >= 0).sum(axis=1),
        np.flatnonzero(lists.own != sample.query_rows),
        radii=radii,
        first_rows=lists.own,
    )
