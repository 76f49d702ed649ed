"""Telling distances and neighbour graphs from coordinates. Ordinary data passes on one row."""

import math
from typing import Any

import numpy as np

from intdim._context import Context
from intdim._data.arrays import is_sparse
from intdim._data.precomputed import looks_like_distances
from intdim._types import AnyFloats

_ROWS_TO_SAMPLE = 500
_LINKS_TO_FOLLOW = 8
_STANDARD_ERRORS = 6


def check_features(rows: Any, context: Context) -> None:
    """Warn if coordinates look like distances, lists of neighbours, or their 0/1 matrix."""
    if looks_like_distances(rows):
        kind, remedy = "distances between its rows", 'metric="precomputed"'
    elif is_sparse(rows) or min(rows.shape) < 3:
        return
    elif _are_neighbor_lists(rows):
        kind, remedy = "the indices of each row's neighbours", "NeighborGraph.from_arrays(X)"
    elif _is_adjacency(rows):
        kind = "the 0/1 matrix of a neighbour graph"
        remedy = "NeighborGraph.from_sparse(scipy.sparse.csr_array(X))"
    else:
        return
    context.warn(f"X was read as features, but looks like {kind}. If it is that, pass {remedy}.")


def _are_neighbor_lists(rows: AnyFloats) -> bool:
    n_rows, k = rows.shape
    if k >= n_rows or not _are_distinct_indices(rows[:1], n_rows):
        return False
    points = np.arange(0, n_rows, n_rows // _ROWS_TO_SAMPLE + 1)
    if not _are_distinct_indices(rows[points], n_rows):
        return False
    # Counts and ranks can get this far, but only neighbours list each other more than by chance.
    links = rows[points, :_LINKS_TO_FOLLOW].astype(np.intp)
    n_mutual = sum(
        ((rows[ends] == points[:, None]).any(axis=1) & (ends != points)).sum() for ends in links.T
    )
    by_chance = links.size * k / n_rows
    variance = 2 * by_chance * (1 - k / n_rows)  # A mutual pair can count twice.
    return bool(n_mutual > by_chance + _STANDARD_ERRORS * math.sqrt(variance + 1))


def _are_distinct_indices(rows: AnyFloats, n_rows: int) -> bool:
    is_index = (rows >= 0) & (rows < n_rows) & (rows == np.floor(rows))
    return bool(is_index.all() and np.diff(np.sort(rows)).all())


def _is_adjacency(rows: AnyFloats) -> bool:
    if rows.shape[0] != rows.shape[1]:
        return False
    k = int(np.count_nonzero(rows[0]))
    return (
        2 <= k < len(rows)
        and all(np.count_nonzero(row) == np.count_nonzero(row == 1) == k for row in rows)
        and bool((rows.diagonal() == rows[0, 0]).all())
    )
