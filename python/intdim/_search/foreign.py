"""Neighbour lists from other libraries: checked, sorted, and cleared of duplicates."""

from typing import Any, NamedTuple

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import as_floats, is_sparse
from intdim._data.metric import PRECOMPUTED, Metric
from intdim._data.points import Points
from intdim._data.precomputed import check_triangles
from intdim._types import Floats, Indices

# How far given distances may be from true ones: a fraction of the list's largest, plus a fraction
# of the row's length, which is what dot products in float32 lose.
_MISMATCH = 0.01
_DOT_PRODUCT_ERROR = 2e-3
_SAMPLE = 1000
# A neighbour that differs by rounding alone is at most this fraction as far as the next.
_SUSPECT = 0.01


class Lists(NamedTuple):
    """The first fields of a `NeighborGraph`."""

    indices: Indices
    distances: Floats | None
    rows: Indices
    point_of_row: Indices


def from_arrays(
    indices: Any, distances: Any, points: Points | None, metric: Metric, context: Context
) -> Lists:
    indices = _check_indices(indices)
    if distances is not None:
        distances = _check_distances(distances, indices.shape, metric)
    if points is None:
        return _without_points(indices, distances, context)

    if points.n_rows != len(indices):
        raise ValueError(f"X has {points.n_rows} rows, but indices has {len(indices)}")
    true = points.distances(np.arange(len(indices))[:, None], indices, context)
    if distances is not None:
        _check_match(distances, true, points)
    _check_alignment(true, points, context)
    return _with_points(indices, true, points, context)


def from_sparse(matrix: Any, context: Context) -> Lists:
    if not is_sparse(matrix) or matrix.ndim != 2 or not matrix.shape[0] == matrix.shape[1] > 0:
        raise ValueError("a neighbour graph must be a square SciPy sparse matrix with some rows")
    matrix = matrix.tocsr()
    n_rows = matrix.shape[0]
    counts = np.diff(matrix.indptr)
    is_listed = np.arange(counts.max()) < counts[:, None]
    _core.require_memory(40.0 * is_listed.size, "the lists of this neighbour graph")
    # A row's own number pads its list, since such entries are dropped anyway.
    indices = np.repeat(np.arange(n_rows)[:, None], counts.max(), axis=1)
    distances = np.zeros(indices.shape)
    indices[is_listed], distances[is_listed] = matrix.indices, as_floats(matrix.data)
    is_other = indices != np.arange(n_rows)[:, None]
    _refuse_repeats(np.where(is_other, indices, -1))

    weights = distances[is_other]
    if weights.max(initial=0) == 1 and np.isin(weights, (0, 1)).all():
        is_other &= distances == 1
        _refuse_uneven_degrees(is_other.sum(axis=1))
        unchanged = np.arange(n_rows)
        return Lists(indices[is_other].reshape(n_rows, -1), None, unchanged, unchanged)
    distances = _check_distances(distances, indices.shape, PRECOMPUTED)
    if np.mean(np.abs(distances.max(axis=1, initial=0) - 1) < 1e-6) > 0.9:
        raise ValueError(
            "the graph's weights look like a similarity, since each row's largest is 1: "
            'pass distances, such as Scanpy\'s obsp["distances"]'
        )
    return _without_points(indices, distances, context)


def _check_indices(given: Any) -> Indices:
    if isinstance(given, list | tuple) and given:
        _refuse_ragged(np.array([np.size(neighbors) for neighbors in given]))
    indices = np.asarray(given)
    if indices.ndim != 2 or indices.size == 0:
        raise ValueError(f"indices must have a list for each row, but its shape is {indices.shape}")
    if indices.dtype.kind not in "iu":
        raise TypeError(
            f"indices must be integers, not {indices.dtype}. Are indices and distances swapped?"
        )
    if (outside := (indices < 0) | (indices >= len(indices))).any():
        row, column = np.argwhere(outside)[0]
        raise ValueError(
            f"row {row} of the graph has the neighbour {indices[row, column]}, "
            f"which is out of range for {len(indices)} rows"
        )
    indices = np.ascontiguousarray(indices, dtype=np.intp)
    _refuse_repeats(indices)
    return indices


def _check_distances(given: Any, shape: tuple[int, ...], metric: Metric) -> Floats:
    distances = np.asarray(as_floats(given), dtype=float)
    if distances.shape != shape:
        raise ValueError(f"distances has the shape {distances.shape}, but indices has {shape}")
    # Rounding can leave the distance from a point to itself just below zero.
    floor = -1e-4 * np.abs(np.nan_to_num(distances, posinf=0)).max(axis=1, keepdims=True, initial=0)
    if (wrong := ~(np.isfinite(distances) & (distances >= floor))).any():
        row, column = np.argwhere(wrong)[0]
        raise ValueError(
            f"row {row} of the graph has the distance {distances[row, column]}, "
            "but distances must be finite and not negative"
        )
    clipped: Floats = np.maximum(distances, 0)
    return np.sqrt(2 * clipped) if metric.normalizes else clipped


def _check_match(given: Floats, true: Floats, points: Points) -> None:
    tolerance = _MISMATCH * true.max(axis=1, keepdims=True)
    if points.has_axes and points.metric.is_round:
        rows = points.values
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=float))[:, None]
        # The error is in the square, so it shrinks as the distance grows.
        error = _DOT_PRODUCT_ERROR * lengths
        tolerance = tolerance + np.hypot(true, error) - true
    if (wrong := np.abs(given - true) > tolerance).any():
        row, column = np.argwhere(wrong)[0]
        is_squared = (np.abs(np.sqrt(given) - true) <= tolerance).all()
        advice = "Check the metric and the order of the rows"
        if is_squared:
            advice = "They are squared, as faiss returns them: pass their square roots"
        raise ValueError(
            f"the distances do not match X: row {row} gives {given[row, column]:.6g} where X gives "
            f"{true[row, column]:.6g}. {advice}"
        )


def _refuse_repeats(indices: Indices) -> None:
    """Padding is -1, and may repeat."""
    ascending = np.sort(indices, axis=1)
    if (repeated := (ascending[:, 1:] == ascending[:, :-1]) & (ascending[:, 1:] >= 0)).any():
        row, column = np.argwhere(repeated)[0]
        raise ValueError(f"row {row} of the graph repeats the neighbour {ascending[row, column]}")


def _refuse_ragged(lengths: Indices) -> None:
    if lengths.min() < lengths.max():
        raise ValueError(
            f"row {lengths.argmin()} of the graph has {lengths.min()} neighbours, but row "
            f"{lengths.argmax()} has {lengths.max()}: all lists must be equally long"
        )


def _refuse_uneven_degrees(degrees: Indices) -> None:
    usual = np.bincount(degrees).argmax()
    if (uneven := degrees != usual).any():
        row = uneven.argmax()
        raise ValueError(
            f"row {row} of the adjacency matrix has {degrees[row]} neighbours, but most have "
            f"{usual}. It must be a directed k-nearest-neighbour graph, not a symmetrised one"
        )


def _with_points(indices: Indices, distances: Floats, points: Points, context: Context) -> Lists:
    """Lists of the usual length. Those that duplicates have left shorter are searched again."""
    owners, columns = np.nonzero(distances <= _SUSPECT * distances.max(axis=1, keepdims=True))
    suspects = np.c_[owners, indices[owners, columns]]
    rows, point_of_row = _core.distinct_rows(points, suspects, context)
    indices, distances = _rank(indices, distances, rows, point_of_row, context)
    lengths = (indices >= 0).sum(axis=1)
    k = _require_neighbors(lengths, int(max(1, np.median(lengths))), rows)
    indices, distances = indices[:, :k].copy(), distances[:, :k].copy()
    is_short = lengths < k
    found, distances[is_short] = _core.nearest(points, rows[is_short], rows, k, 0, context)
    indices[is_short] = point_of_row[found]
    return Lists(indices, distances, rows, point_of_row)


def _without_points(indices: Indices, given: Floats | None, context: Context) -> Lists:
    """Lists that are all cut to the shortest."""
    rows = point_of_row = np.arange(len(indices))
    if given is None:
        distances = np.broadcast_to(np.arange(indices.shape[1], dtype=float), indices.shape)
    else:
        _check_not_similarities(indices, given, context)
        indices, distances = _rank(indices, given, rows, point_of_row, context)
        rows, point_of_row = _core.distinct_in_lists(indices, distances, context)
    indices, distances = _rank(indices, distances, rows, point_of_row, context)
    lengths = (indices >= 0).sum(axis=1)
    k = _require_neighbors(lengths, int(lengths.min()), rows)
    indices, distances = indices[:, :k].copy(), distances[:, :k].copy()
    if given is None:
        return Lists(indices, None, rows, point_of_row)
    _check_local_triangles(indices, distances, context)
    return Lists(indices, distances, rows, point_of_row)


def _rank(
    indices: Indices, distances: Floats, rows: Indices, point_of_row: Indices, context: Context
) -> tuple[Indices, Floats]:
    """From the lists of all rows, those of the points, under the core's rules for a list."""
    candidates = np.append(point_of_row, -1)[indices[rows]]
    own, k = np.arange(len(rows)), indices.shape[1]
    return _core.rank_candidates(own, candidates, distances[rows], k, 0, context)


def _require_neighbors(lengths: Indices, k: int, rows: Indices) -> int:
    if k == 0 or len(rows) == 1:
        raise ValueError(
            f"row {rows[lengths.argmin()]} of the graph has no neighbour but itself and its "
            "duplicates: pass X too, or search for more neighbours"
        )
    return k


def _check_alignment(listed: Floats, points: Points, context: Context) -> None:
    """If X is in another order than the lists, neighbours are no nearer than random rows."""
    n_rows, k = listed.shape
    pairs = np.random.default_rng(0).integers(n_rows, size=(2, _SAMPLE), dtype=np.intp)
    random = points.distances(pairs[0], pairs[1], context)
    if n_rows > 4 * k and np.mean(random < np.median(listed)) > 1 / 3:
        raise ValueError(
            "the neighbours do not match X: they are no nearer than random rows. "
            "Check the metric and the order of the rows"
        )


def _check_local_triangles(indices: Indices, distances: Floats, context: Context) -> None:
    """Among a point, its nearest neighbour and the neighbours that both have."""
    own = np.arange(0, len(indices), 1 + len(indices) // _SAMPLE)
    nearest = indices[own, 0]
    point, first, second = np.nonzero(indices[own, :30, None] == indices[nearest, None, :30])
    if len(point) >= _SAMPLE // 10:
        own, nearest = own[point], nearest[point]
        sides = [distances[own, 0], distances[own, first], distances[nearest, second]]
        check_triangles(np.array(sides), "The graph", context)


def _check_not_similarities(indices: Indices, distances: Floats, context: Context) -> None:
    own = distances[indices == np.arange(len(indices))[:, None]]
    if own.size > 0 and own.min() >= np.median(distances) > 0:
        raise ValueError(
            "the distances are a similarity, such as an inner product: they are largest from a "
            "point to itself"
        )
    steps = np.diff(distances, axis=1)
    if distances.shape[1] > 3 and (steps <= 0).all() and steps.any():
        context.warn(
            "The distances fall along each list, as a similarity such as an inner product does. "
            "If they are one, pass X in their place."
        )
