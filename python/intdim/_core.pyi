from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from intdim._context import Context
from intdim._search.backends import Method
from intdim._search.graph import NeighborGraph
from intdim._types import Floats, Indices

_Self = TypeVar("_Self", bound=Points)
_T = TypeVar("_T")
# Each list's rows and distances. One that runs short ends in -1, at an infinite distance.
_Lists: TypeAlias = tuple[Indices, Floats]
# The row of each point, and the point of each row.
_Numbering: TypeAlias = tuple[Indices, Indices]
# d_ml, nu, tau
_Statistics: TypeAlias = tuple[float, float, float]
# statistics, k, fractional, profiled
_Comparison: TypeAlias = tuple[_Statistics, int, bool, bool]
# n_points, max_dimension, full_scan, seed
_Simulation: TypeAlias = tuple[int, int, bool, int]
# dimension, candidates, divergences
_Outcome: TypeAlias = tuple[float, list[int], list[float]]

# context
@final
class ThreadPool:
    def __new__(cls, n_threads: int) -> ThreadPool: ...
    def with_workers(
        self, n_workers: int, work: Callable[[], None], lead: Callable[[], _T]
    ) -> _T: ...
    def cancel_workers(self) -> None: ...

def available_cores() -> int: ...
def release_memory() -> None: ...
def require_memory(n_bytes: float, what: str) -> None: ...

# table: a cell that is missing gives NaN, a word +inf, and an infinite value -inf.
def parse_cells(cells: Sequence[str], decimal: int) -> Floats: ...
def count_lines(text: str) -> int: ...

# Each row's line, and its cells.
def split_cells(text: str, first: int, delimiter: int) -> list[tuple[int, list[str]]]: ...

# The fields of `Numbers` in src/table/mod.rs.
def parse_lines(
    text: str, first: int, delimiter: int, width: int, decimal: int
) -> tuple[Floats, Indices, Indices, Indices, Indices]: ...

# points
@disjoint_base
class Points:
    def __new__(cls: type[_Self], layout: tuple[Any, ...], context: Context) -> _Self: ...
    @property
    def n_rows(self) -> int: ...
    def pair_distances(self, first: Indices, second: Indices, context: Context) -> Floats: ...
    def count_varying_columns(self, rows: Indices) -> int | None: ...

# neighbors
def build_graph(
    points: Points, needed: int, wanted: int, window: int, method: Method, context: Context
) -> tuple[_Lists, _Numbering]: ...
def nearest(
    points: Points, queries: Indices, rows: Indices, k: int, window: int, context: Context
) -> _Lists: ...

@final
class Memo:
    def __new__(cls) -> Memo: ...

# `prepared` has the points, the rows to search, and a memo that goes with no other rows.
def nearest_prepared(
    queries: Points,
    prepared: tuple[Points, Indices, Memo],
    k: int,
    method: Method,
    context: Context,
) -> _Lists: ...

# Candidates may come in any order, repeat, be -1, or lie within the window.
def rank_candidates(
    query_rows: Indices, rows: Indices, distances: Floats, k: int, window: int, context: Context
) -> _Lists: ...

# `suspects` holds pairs of rows that may differ by rounding alone.
def distinct_rows(points: Points, suspects: Indices, context: Context) -> _Numbering: ...
def distinct_in_lists(rows: Indices, distances: Floats, context: Context) -> _Numbering: ...

# Each point is merged with the neighbours within its radius.
def merge_within(
    neighbors: Indices, distances: Floats, radii: Floats, context: Context
) -> _Numbering: ...

# The rows of each list are merged where they lie within its radius of each other.
def merge_listed(
    points: Points, rows: Indices, distances: Floats, radii: Floats, context: Context
) -> _Numbering: ...

@final
class TopK:
    def __new__(cls, n_queries: int, k: int) -> TopK: ...
    def search(
        self,
        queries: Points,
        block: Points,
        first_row: int,
        thinning: int,
        method: Method,
        context: Context,
    ) -> None: ...
    def merge(self, later: TopK, context: Context) -> None: ...
    def lists(self) -> _Lists: ...
    def counts(self) -> Indices: ...

# geometry
def distance_divergence(d1: float, d2: float, k: int) -> float: ...
def angle_divergence(nu1: float, tau1: float, nu2: float, tau2: float) -> float: ...
def count_pairs(
    points: Points, rows: Indices, radii: Floats, window: int, context: Context
) -> tuple[Indices, Floats]: ...
def distance_table(points: Points, context: Context) -> Floats: ...
def local_spectra(points: Points, groups: Indices, context: Context) -> Floats: ...
def neighbors_at_ranks(
    points: Points, centers: Indices, rows: Indices, ranks: Indices, window: int, context: Context
) -> _Lists: ...
def patch_shapes(
    points: Points, scales: list[Indices], context: Context
) -> list[tuple[Floats, Floats]]: ...

# For each scale: the axes patch, component, and variance or remainder.
def unbent_components(points: Points, scales: list[Indices], context: Context) -> list[Floats]: ...

# Both ends of each edge of the minimum spanning tree.
def tree_ends(points: Points, graph: NeighborGraph, context: Context) -> Indices: ...
def geodesic_distances(
    graph: NeighborGraph, sources: Indices, k: int, context: Context
) -> Floats: ...
def geodesic_forests(
    graph: NeighborGraph, members: Indices, sizes: Indices, context: Context
) -> list[Floats]: ...

# candidates
def mind_ml(
    ratios: Floats, k: int, max_dimension: int, fractional: bool, context: Context
) -> float: ...
def mind_kl(ratios: Floats, k: int, simulation: _Simulation, context: Context) -> _Outcome: ...
def danco_statistics(
    points: Points, neighbors: Indices, radii: Floats, ratios: Floats, context: Context
) -> _Statistics: ...
def danco_simulate(
    comparison: _Comparison, simulation: _Simulation, context: Context
) -> _Outcome: ...
def danco_look_up(comparison: _Comparison, references: Floats, context: Context) -> _Outcome: ...
def ball_statistics(
    ball: tuple[int, int, int], size: int, direct: bool, seed: int, context: Context
) -> _Statistics: ...

# estimators
def shape_statistics(
    points: Points, neighbors: Indices, radii: Floats, statistic: str, context: Context
) -> Floats: ...
def shape_profiles(
    points: Points, neighbors: Indices, radii: Floats, profile: str, context: Context
) -> Floats: ...
def abide_counts(
    neighbors: Indices,
    distances: Floats,
    test: tuple[float, float, float],
    context: Context,
) -> tuple[Indices, Indices]: ...
def abide_counts_compact(
    entries: NDArray[np.uint32],
    test: tuple[float, float, float],
    context: Context,
) -> tuple[Indices, Indices]: ...
def sum_log_ratios(
    points: Points, rows: Indices, cutoff: float, window: int, context: Context
) -> tuple[int, float]: ...
def packing_sizes(points: Points, rows: Indices, radii: Floats, context: Context) -> list[int]: ...
def ball_sizes(
    neighbors: Indices, vertices: Indices, context: Context
) -> tuple[Indices, Indices]: ...
def subsample_edge_sums(
    neighbors: Indices, weights: Floats, order: Indices, sizes: Indices, k: int, context: Context
) -> Floats: ...
def log_tree_lengths(
    points: Points,
    graph: NeighborGraph,
    members: Indices,
    sizes: Indices,
    alpha: float,
    seed: int,
    context: Context,
) -> Floats: ...
