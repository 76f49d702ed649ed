"""Which rows count."""

from dataclasses import replace

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._search.graph import NeighborGraph
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.sampled import SampledGraph
from intdim._search.sampled_neighborhoods import SampledNeighborhoods
from intdim._search.search import Search

_TOLERATED_FRACTION_OF_TWINS = 0.2
# A point that can outweigh the rest is far beyond this many median distances from the mean.
_SUSPICIOUS = 8.0
_NEIGHBORS_TO_JUDGE = 10


def clean(graph: NeighborGraph, context: Context) -> Neighborhoods:
    kind: type[Neighborhoods] = (
        SampledNeighborhoods if isinstance(graph, SampledGraph) else Neighborhoods
    )
    everything = kind(graph, np.zeros(graph.n_queries, dtype=bool))
    if graph.n_neighbors == 0:
        squares = np.einsum("ij,ij->i", everything.centered.offsets, everything.centered.offsets)
        if squares.max() <= _SUSPICIOUS**2 * np.median(squares):
            return everything
        k = min(_NEIGHBORS_TO_JUDGE, graph.n_points // 2)
        near = Search().graph(everything.points, k, k, context)
        return replace(
            everything, is_outlier=clean(near, context).is_outlier[near.point_of_row[graph.rows]]
        )
    if not everything.has_distances:
        return everything
    distances = everything.distances
    has_twin = _core.find_twins(distances)
    if has_twin.mean() > _TOLERATED_FRACTION_OF_TWINS:
        raise ValueError(f"{has_twin.mean():.0%} of the rows are near-copies of another")
    is_far = _core.find_outliers(distances[:, -1], everything.outer_radii(context))
    return replace(everything, is_outlier=is_far | has_twin)
