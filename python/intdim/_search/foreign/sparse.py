"""Graphs in sparse matrices, as scikit-learn and Scanpy make them."""

from typing import Any

import numpy as np

from intdim import _core
from intdim._data.arrays import as_floats, is_sparse
from intdim._types import Floats, Indices, Mask

_N_SAMPLED_ROWS = 500
#: Weights are a similarity if they rise so much with the neighbours that two rows share.
_LEAST_CORRELATION, _STANDARD_ERRORS = 0.05, 5
#: Distances to two duplicates differ by no more than this fraction.
_ROUNDING = 1e-5
_NEARLY_ALL = 0.9


def as_lists(matrix: Any) -> tuple[Indices, Floats, Mask]:
    """The columns and the values, padded with the row's own number and 0; and which are real."""
    if not is_sparse(matrix) or matrix.ndim != 2 or not matrix.shape[0] == matrix.shape[1] > 0:
        raise ValueError("a neighbour graph must be a square SciPy sparse matrix with some rows")
    matrix = matrix.tocsr()
    counts = np.diff(matrix.indptr)
    _core.require_memory(40.0 * len(counts) * counts.max(), "the lists of this neighbour graph")
    is_listed = np.arange(counts.max()) < counts[:, None]
    indices = np.repeat(np.arange(len(counts))[:, None], counts.max(), axis=1)
    distances = np.zeros(indices.shape)
    indices[is_listed], distances[is_listed] = matrix.indices, as_floats(matrix.data)
    return indices, distances, is_listed


def refuse_similarities(indices: Indices, weights: Floats) -> None:
    """Near rows share more neighbours than far ones, whatever the kernel."""
    if np.mean(np.abs(weights.max(axis=1, initial=0) - 1) < 1e-6) > 0.9:
        sign = "each row's largest is 1"
    elif _rise_with_overlap(indices, weights):
        sign = "they are largest between the rows that share the most neighbours"
    else:
        return
    raise ValueError(
        f"the graph's weights look like a similarity, since {sign}: pass distances, such as "
        'Scanpy\'s obsp["distances"]'
    )


def with_dropped_zeros(indices: Indices, distances: Floats) -> tuple[Indices, Floats]:
    """The lists, with one more entry that joins each row to a duplicate, if it has one.

    Scanpy before 1.10 drops zeros, so duplicates do not list each other. They show all the same:
    other rows list them at one distance, and their own lists agree, and are short. Only if nearly
    all rows have a duplicate is no list longer. Otherwise such ties are those of coarse values.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    n_rows, lengths = len(indices), np.count_nonzero(distances, axis=1)
    is_short = lengths < lengths.max()
    _, sample = _sorted(indices, distances, _sample_of(n_rows))
    all_may_be = sample.shape[1] > 1 and _are_tied(sample)[:, 0].mean() > _NEARLY_ALL
    first, second = _agreeing_pairs(indices, distances, is_short | all_may_be)
    is_duplicate = lengths[first] == lengths[second]
    if len(np.union1d(first[is_duplicate], second[is_duplicate])) < _NEARLY_ALL * n_rows:
        is_duplicate &= is_short[first]
    if not is_duplicate.any():
        return indices, distances
    links = csr_array((is_duplicate, (first, second)), (n_rows, n_rows)) > 0
    _, groups = connected_components(links, directed=False)
    leaders = np.unique(groups, return_index=True)[1][groups]
    return np.c_[indices, leaders], np.c_[distances, np.zeros(n_rows)]


def _agreeing_pairs(indices: Indices, distances: Floats, is_open: Mask) -> tuple[Indices, Indices]:
    """The open rows that do not list each other, but list mostly the same rows, equally far."""
    rows, listing = np.flatnonzero(is_open), np.flatnonzero(is_open[indices].any(axis=1))
    nearest = _sorted(indices, distances, rows)[1][:, 0]
    order = np.argsort(nearest, kind="stable")
    tied = np.r_[
        _tied_pairs(*_sorted(indices, distances, listing)),
        _tied_pairs(rows[None, order], nearest[None, order]),
    ]
    first, second = np.unique(np.sort(tied[is_open[tied].all(axis=1)]), axis=0).T
    ours, theirs = (_as_matrix(indices, distances, each) for each in (first, second))
    n_differing = ((abs(ours - theirs) - _ROUNDING * ours) > 0).sum(axis=1)
    # Duplicates may break a tie at the end of their lists in two ways.
    agrees = 3 * n_differing <= np.diff(ours.indptr) + np.diff(theirs.indptr)
    for row, other in [(first, second), (second, first)]:
        agrees &= ~((indices[row] == other[:, None]) & (distances[row] > 0)).any(axis=1)
    return first[agrees], second[agrees]


def _sorted(indices: Indices, distances: Floats, rows: Indices) -> tuple[Indices, Floats]:
    """The lists of some rows, the nearest first, and zeros last."""
    lists, radii = indices[rows], distances[rows]
    order = np.argsort(np.where(radii > 0, radii, np.inf), axis=1, kind="stable")
    return np.take_along_axis(lists, order, 1), np.take_along_axis(radii, order, 1)


def _are_tied(radii: Floats) -> Mask:
    return (radii[:, 1:] > 0) & (radii[:, 1:] <= (1 + _ROUNDING) * radii[:, :-1])


def _tied_pairs(rows: Indices, radii: Floats) -> Indices:
    """The rows that follow each other in ascending lists, at one distance."""
    is_tied = _are_tied(radii)
    return np.column_stack([rows[:, :-1][is_tied], rows[:, 1:][is_tied]])


def _sample_of(n_rows: int) -> Indices:
    return np.arange(0, n_rows, 1 + n_rows // _N_SAMPLED_ROWS)


def _as_matrix(indices: Indices, weights: Floats, rows: Indices) -> Any:
    """Some rows, without zeros and without their own entries."""
    from scipy.sparse import csr_array

    lists, values = indices[rows], weights[rows]
    is_kept = (values > 0) & (lists != rows[:, None])
    starts = np.r_[0, is_kept.sum(axis=1).cumsum()]
    shape = len(rows), len(indices)
    return csr_array((values[is_kept], lists[is_kept], starts), shape).sorted_indices()


def _rise_with_overlap(indices: Indices, weights: Floats) -> bool:
    sample = _as_matrix(indices, weights, _sample_of(len(indices))).tocoo()
    # On a lattice, diagonal neighbours share more than adjacent ones do.
    if len(np.unique(sample.data.astype(np.float32))) <= sample.nnz // 10:
        return False
    others, other_at = np.unique(sample.col, return_inverse=True)
    overlaps = sample.sign() @ _as_matrix(indices, weights, others).sign().T
    shared = overlaps.tocsr()[sample.row, other_at]
    lengths = np.maximum(np.bincount(sample.row), 1)
    first, second = (
        values - (np.bincount(sample.row, values) / lengths)[sample.row]
        for values in (np.log(sample.data), shared)
    )
    least = max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(sample.nnz))
    return bool(first @ second > least * np.linalg.norm(first) * np.linalg.norm(second))
