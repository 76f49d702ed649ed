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
    elif _rise_with_overlap(_as_matrix(indices, weights)):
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

    matrix = _as_matrix(indices, distances)
    order = np.argsort(np.where(distances > 0, distances, np.inf), axis=1, kind="stable")
    near, radii = np.take_along_axis(indices, order, 1), np.take_along_axis(distances, order, 1)
    by_radius = np.argsort(radii[:, 0], kind="stable")
    in_lists = _tied_pairs(near, radii)
    by_nearest = _tied_pairs(by_radius[None], radii[None, by_radius, 0])
    first, second = np.unique(np.sort(np.r_[in_lists, by_nearest]), axis=0).T
    if not len(first):
        return indices, distances
    ours, theirs = matrix[first], matrix[second]
    n_differing = ((abs(ours - theirs) - _ROUNDING * ours) > 0).sum(axis=1)
    is_apart = matrix[first, second] + matrix[second, first] > 0
    is_duplicate = ~is_apart & (2 * n_differing <= np.diff(ours.indptr) + np.diff(theirs.indptr))
    lengths = np.diff(matrix.indptr)
    is_duplicate &= lengths[first] == lengths[second]
    if len(np.union1d(first[is_duplicate], second[is_duplicate])) < _NEARLY_ALL * len(lengths):
        is_duplicate &= lengths[first] < lengths.max()
    pairs = first[is_duplicate], second[is_duplicate]
    _, groups = connected_components(
        csr_array((np.ones(len(pairs[0])), pairs), matrix.shape), False
    )
    leaders = np.unique(groups, return_index=True)[1][groups]
    return np.c_[indices, leaders], np.c_[distances, np.zeros(len(indices))]


def _tied_pairs(rows: Indices, radii: Floats) -> Indices:
    """The rows that follow each other in ascending lists, at one distance."""
    is_tied = (radii[:, 1:] > 0) & (radii[:, 1:] <= (1 + _ROUNDING) * radii[:, :-1])
    return np.column_stack([rows[:, :-1][is_tied], rows[:, 1:][is_tied]])


def _as_matrix(indices: Indices, weights: Floats) -> Any:
    """Without zeros, and without a diagonal."""
    from scipy.sparse import csr_array

    rows, ranks = np.nonzero((weights > 0) & (indices != np.arange(len(indices))[:, None]))
    return csr_array((weights[rows, ranks], (rows, indices[rows, ranks])), (len(indices),) * 2)


def _rise_with_overlap(matrix: Any) -> bool:
    sample = matrix[:: 1 + matrix.shape[0] // _N_SAMPLED_ROWS].tocoo()
    # On a lattice, diagonal neighbours share more than adjacent ones do.
    if len(np.unique(sample.data.astype(np.float32))) <= sample.nnz // 10:
        return False
    shared = ((sample.sign() @ matrix.sign().T)[sample.row, sample.col]).astype(float)
    lengths = np.maximum(np.bincount(sample.row), 1)
    first, second = (
        values - (np.bincount(sample.row, values) / lengths)[sample.row]
        for values in (np.log(sample.data), shared)
    )
    least = max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(sample.nnz))
    return bool(first @ second > least * np.linalg.norm(first) * np.linalg.norm(second))
