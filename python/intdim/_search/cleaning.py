"""Which rows count. It is decided once, at a rank that does not depend on the method."""

from dataclasses import replace

import numpy as np

from intdim._context import Context
from intdim._data.points import Points
from intdim._parameters import one_of
from intdim._search.backends import FASTEST
from intdim._search.graph import NeighborGraph
from intdim._search.groups import has_unexplained_gaps
from intdim._search.keys import may_have_merged_by_key
from intdim._search.lists import widened
from intdim._search.long_lists import LongLists, are_long
from intdim._search.near_duplicates import merge_near_duplicates
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.outliers import may_have_outliers, separate_far_rows
from intdim._search.sampled import SampledGraph
from intdim._search.sampled_neighborhoods import SampledNeighborhoods
from intdim._search.search import Input, Search

#: The values of the parameter `clean`.
check_clean = one_of("auto", "duplicates")
#: The number of neighbours by which a row is judged.
_RANK = 20
#: A graph with fewer is searched again, if its points are known.
_FEWEST_RANKS = 10


def width_to_search(n_neighbors: int, clean: str) -> int:
    """The length of the lists that serve both a method and the cleaning."""
    return max(n_neighbors, _RANK) if n_neighbors and clean == "auto" else n_neighbors


def find_in_batches(
    search: Search, data: Input, needed: int, wanted: int, clean: str, context: Context
) -> Neighborhoods:
    """`find_neighborhoods`, for a reader that takes `LongLists` where all would be too many."""
    if (
        isinstance(data, Points)
        and search.method == FASTEST
        and wanted > _RANK
        and are_long(data, wanted)
    ):
        cleaned = find_neighborhoods(search, data, min(needed, _RANK), _RANK, clean, context)
        if wanted < cleaned.graph.n_points - 2 * search.theiler:
            return LongLists.extending(cleaned, wanted)
    return find_neighborhoods(search, data, needed, wanted, clean, context)


def find_neighborhoods(
    search: Search, data: Input, needed: int, wanted: int, clean: str, context: Context
) -> Neighborhoods:
    """Search for `wanted` neighbours, or as few as `needed`, and set rows aside.

    The lists may be longer than wanted. `Neighborhoods.nearest` cuts them.
    """
    check_clean("clean", clean)
    graph = search.graph(data, needed, width_to_search(wanted, clean), context)
    graph._require(needed)
    kind = SampledNeighborhoods if isinstance(graph, SampledGraph) else Neighborhoods
    neighborhoods = kind.of(graph if graph.lengths is None else replace(graph, lengths=None))
    if clean == "duplicates" or not neighborhoods.has_distances:
        return _with_lengths_of(graph, neighborhoods)

    # Half the points at most, or the last neighbour of every row could be an outlier.
    rank = min(_RANK, graph.n_points // 2, graph.n_points - 1 - 2 * graph.theiler)
    if graph.n_neighbors < min(rank, _FEWEST_RANKS) and neighborhoods.can_search:
        # Near-duplicates hardly move a covariance, so only a far row is worth a search of its own.
        if wanted == 0 and not may_have_outliers(neighborhoods):
            return neighborhoods
        neighborhoods = widened(neighborhoods, rank, context)
    if (rank := min(rank, neighborhoods.n_neighbors)) < 2:
        return _with_lengths_of(graph, neighborhoods)

    if rank <= 3 and has_unexplained_gaps(neighborhoods.distances):
        context.warn(
            "Some rows look like near-duplicates, which read as far too low a dimension. Lists of "
            f"{rank} neighbours are too short to merge them: give the graph more, or its points."
        )
    neighborhoods = _with_lengths_of(graph, merge_near_duplicates(neighborhoods, rank, context))
    if may_have_merged_by_key(neighborhoods):
        context.warn(
            "Many rows were merged as duplicates, and the rest lie along a line. If the distances "
            "include a column of large values, such as a date, it hides the other columns."
        )
    return separate_far_rows(neighborhoods, min(rank, neighborhoods.graph.n_points // 2), context)


def _with_lengths_of(given: NeighborGraph, neighborhoods: Neighborhoods) -> Neighborhoods:
    """A list that came short stays short. The search for near-duplicates takes all as full."""
    if given.lengths is None:
        return neighborhoods
    lengths = given.lengths[given.point_of_row[neighborhoods.graph.rows]]
    return replace(neighborhoods, lengths=np.minimum(neighborhoods.lengths, lengths))
