"""From given lists to the fields of a graph."""

from typing import Any, NamedTuple

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import as_floats, is_sparse
from intdim._data.points import Points
from intdim._search.backends import is_slow
from intdim._search.foreign import sparse
from intdim._search.foreign.kinds import Doubt, Kind
from intdim._types import Floats, Indices, Mask

_N_RANDOM_PAIRS = 1000
# A neighbour that differs by rounding alone is at most this fraction as far as the next.
_SUSPECT = 0.01
#: Without the points, this fraction of the lists may be shorter than the graph's.
_SHORT_FRACTION = 0.05
#: Lists that hold a smaller fraction of the true neighbours read several percent too low.
_LEAST_RECALL, _ROWS_FOR_RECALL = 0.9, 200
#: 1 - cos is never more.
_LARGEST_COSINE_DISTANCE = 2.0


class Lists(NamedTuple):
    """Fields of a `NeighborGraph`."""

    indices: Indices
    distances: Floats | None
    rows: Indices
    point_of_row: Indices
    lengths: Indices | None = None
    doubts: tuple[Doubt, ...] = ()


def from_arrays(
    indices: Any, distances: Any, points: Points | None, kind: Kind, context: Context
) -> Lists:
    indices = _as_indices(indices)
    given = None if distances is None else _as_distances(distances, indices.shape)
    is_padding = _find_padding(indices, given, can_refill=points is not None)
    own = np.arange(len(indices))[:, None]
    is_own = indices == own
    indices = np.where(is_padding, own, indices)
    if given is not None:
        given = _clipped(np.where(is_padding, 0, given))
    if points is not None:
        return _with_points(indices, given, is_padding, points, kind, context)
    if given is None:
        return _from_ranks(indices, context)

    doubts = _doubt_similarities(given, is_own, is_padding)
    if (n_padded := np.count_nonzero(is_padding.any(axis=1))) > _SHORT_FRACTION * len(indices):
        text = (
            f"{n_padded} of the graph's lists end in padding, so its search was far from exact. "
            "That reads as too low a dimension: build the graph with X."
        )
        doubts.append(Doubt(text, 1.5))
    lists, ranked = _without_points(indices, kind.to_plain(given), context)
    doubts += kind.doubts(*ranked, may_be_ours=not is_own.any(), may_be_squared=True)
    return lists._replace(doubts=tuple(doubts))


def from_sparse(matrix: Any, points: Points | None, kind: Kind, context: Context) -> Lists:
    indices, weights = sparse.as_lists(matrix)
    is_other = indices != np.arange(len(indices))[:, None]
    _refuse_repeats(np.where(is_other, indices, -1))
    if weights[is_other].max(initial=0) == 1 and np.isin(weights[is_other], (0, 1)).all():
        is_other &= weights == 1
        _refuse_uneven_degrees(is_other.sum(axis=1))
        indices, unchanged = indices[is_other].reshape(len(indices), -1), np.arange(len(indices))
        if points is None:
            return Lists(indices, None, unchanged, unchanged)
        return from_arrays(indices, None, points, kind, context)

    if not is_other.any():
        raise ValueError("the graph has no edge between two rows")
    given = _clipped(weights)
    sparse.refuse_similarities(indices, given)
    if points is not None:
        return _with_points(indices, given, np.zeros_like(is_other), points, kind, context)
    doubts = _doubt_similarities(given, ~is_other & (given > 0), None)
    indices, given = sparse.with_dropped_zeros(indices, given)
    lists, ranked = _without_points(indices, kind.to_plain(given), context)
    # The libraries that make such matrices square no distance but the cosine's.
    may_be_squared = bool(given.max() <= _LARGEST_COSINE_DISTANCE)
    doubts += kind.doubts(*ranked, may_be_ours=False, may_be_squared=may_be_squared)
    return lists._replace(doubts=tuple(doubts))


def _as_indices(given: Any) -> Indices:
    if isinstance(given, list | tuple) and given:
        _refuse_ragged(np.array([np.size(neighbors) for neighbors in given]))
    indices = np.asarray(given)
    if indices.ndim != 2 or indices.size == 0:
        raise ValueError(f"indices must have a list for each row, but its shape is {indices.shape}")
    if indices.dtype.kind not in "iu":
        raise TypeError(
            f"indices must be integers, not {indices.dtype}. Are indices and distances swapped?"
        )
    return np.ascontiguousarray(indices, dtype=np.intp)


def _as_distances(given: Any, shape: tuple[int, ...]) -> Floats:
    distances = np.asarray(as_floats(given), dtype=float)
    if distances.shape != shape:
        raise ValueError(f"distances has the shape {distances.shape}, but indices has {shape}")
    return distances


def _find_padding(indices: Indices, given: Floats | None, *, can_refill: bool) -> Mask:
    """faiss and pynndescent pad with -1, and SciPy with the number of rows, infinitely far."""
    is_padding = (indices == -1) & (can_refill or given is not None)
    if given is not None:
        is_padding |= (indices == len(indices)) & (given == np.inf)
    if (is_outside := ((indices < 0) | (indices >= len(indices))) & ~is_padding).any():
        row, column = np.argwhere(is_outside)[0]
        advice = ". If it is padding, pass X or the distances" if indices[row, column] == -1 else ""
        raise ValueError(
            f"row {row} of the graph has the neighbour {indices[row, column]}, "
            f"which is out of range for {len(indices)} rows{advice}"
        )
    _refuse_repeats(np.where(is_padding, -1, indices))
    return np.asarray(is_padding)


def _clipped(distances: Floats) -> Floats:
    # Rounding can leave the distance from a point to itself just below zero.
    floor = -1e-4 * np.abs(np.nan_to_num(distances, posinf=0)).max(axis=1, keepdims=True, initial=0)
    if (wrong := ~(np.isfinite(distances) & (distances >= floor))).any():
        row, column = np.argwhere(wrong)[0]
        raise ValueError(
            f"row {row} of the graph has the distance {distances[row, column]}, "
            "but distances must be finite and not negative"
        )
    return np.maximum(distances, 0)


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


def _with_points(
    indices: Indices,
    given: Floats | None,
    is_padding: Mask,
    points: Points,
    kind: Kind,
    context: Context,
) -> Lists:
    """Lists of the usual length. Those that are shorter are searched again."""
    if points.n_rows != len(indices):
        raise ValueError(f"X has {points.n_rows} rows, but the graph has {len(indices)}")
    distances = points.distances(np.arange(len(indices))[:, None], indices, context)
    if given is not None:
        kind.check_against(given, distances, points)
    _check_alignment(distances, points, context)

    owners, columns = np.nonzero(distances <= _SUSPECT * distances.max(axis=1, keepdims=True))
    suspects = np.c_[owners, indices[owners, columns]]
    rows, point_of_row = _core.distinct_rows(points, suspects, context)
    indices, distances = _rank(indices, distances, rows, point_of_row, context)
    lengths = (indices >= 0).sum(axis=1)
    usual = min(np.median(lengths + is_padding[rows].sum(axis=1)), len(rows) - 1)
    k = _require_neighbors(lengths, int(max(1, usual)), rows)
    indices, distances, is_short = indices[:, :k].copy(), distances[:, :k].copy(), lengths < k
    if (recall := _recall(distances, ~is_short, points, rows, context)) < _LEAST_RECALL:
        _report_recall(recall, points, context)
        is_short[:] = True
    found, distances[is_short] = _core.nearest(points, rows[is_short], rows, k, 0, context)
    indices[is_short] = point_of_row[found]
    return Lists(indices, distances, rows, point_of_row)


def _recall(
    distances: Floats, is_full: Mask, points: Points, rows: Indices, context: Context
) -> float:
    """The fraction of some full lists' entries that are true neighbours, or tie with one."""
    full = np.flatnonzero(is_full)
    sample = np.sort(np.random.default_rng(0).permutation(full)[:_ROWS_FOR_RECALL])
    _, true = _core.nearest(points, rows[sample], rows, distances.shape[1], 0, context)
    return float(np.mean(distances[sample] <= true[:, -1:])) if len(sample) else 1.0


def _report_recall(recall: float, points: Points, context: Context) -> None:
    fault = f"The lists hold only {recall:.0%} of the true neighbours (their recall)"
    values = points.values
    if is_slow(
        points.n_rows, values.nnz / points.n_rows if is_sparse(values) else points.n_features
    ):
        raise ValueError(
            f"{fault}, which reads as too low a dimension. Search more thoroughly, as with a "
            "higher nprobe, or pass X itself with n_queries"
        )
    context.warn(f"{fault}, so X was searched again. Check the metric, or search more thoroughly.")


def _from_ranks(indices: Indices, context: Context) -> Lists:
    """Lists that are all cut to the shortest."""
    rows = np.arange(len(indices))
    ranks = np.broadcast_to(np.arange(indices.shape[1], dtype=float), indices.shape)
    indices, _ = _rank(indices, ranks, rows, rows, context)
    lengths = (indices >= 0).sum(axis=1)
    k = _require_neighbors(lengths, int(lengths.min()), rows)
    return Lists(indices[:, :k].copy(), None, rows, rows)


def _without_points(
    indices: Indices, distances: Floats, context: Context
) -> tuple[Lists, tuple[Indices, Floats]]:
    """Lists of the length that nearly all have; and the same with the short ones ending in -1."""
    everyone = np.arange(len(indices))
    indices, distances = _rank(indices, distances, everyone, everyone, context)
    distances[(indices >= 0) & _are_all_rounding(indices, distances)[:, None]] = 0
    rows, point_of_row = _core.distinct_in_lists(indices, distances, context)
    indices, distances = _rank(indices, distances, rows, point_of_row, context)
    lengths = (indices >= 0).sum(axis=1)
    k = _require_neighbors(
        lengths, int(np.quantile(lengths, _SHORT_FRACTION, method="lower")), rows
    )
    ranked = indices[:, :k].copy(), distances[:, :k].copy()
    if lengths.min() >= k:
        return Lists(*ranked, rows, point_of_row), ranked

    # A short list repeats its last entry, and an empty one borrows a list that names no such.
    is_empty = lengths == 0
    lender = np.argmax((lengths >= k) & ~is_empty[ranked[0]].any(axis=1))
    owners = np.where(is_empty, lender, np.arange(len(rows)))[:, None]
    ranks = np.minimum(np.arange(k), lengths[owners] - 1)
    filled = indices[owners, ranks], distances[owners, ranks]
    return Lists(*filled, rows, point_of_row, np.minimum(lengths, k)), ranked


def _are_all_rounding(indices: Indices, distances: Floats) -> Mask:
    """The sorted lists that duplicates fill, with no farther neighbour to tell rounding by.

    Rounding errors take a few values. A tiny cluster of real rows has as many as it has entries.
    """
    listed = np.where(indices >= 0, distances, 0)
    radii, n_values = listed.max(axis=1), np.sum(np.diff(listed, prepend=0) > 0, axis=1)
    is_coarse = n_values <= np.maximum((indices >= 0).sum(axis=1) // 4, 1)
    return np.asarray(is_coarse & (radii < _SUSPECT * np.median(radii)))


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
    pairs = np.random.default_rng(0).integers(n_rows, size=(2, _N_RANDOM_PAIRS), dtype=np.intp)
    random = points.distances(pairs[0], pairs[1], context)
    if n_rows > 4 * k and np.mean(random < np.median(listed)) > 1 / 3:
        raise ValueError(
            "the neighbours do not match X: they are no nearer than random rows. "
            "Check the metric and the order of the rows"
        )


def _doubt_similarities(given: Floats, is_own: Mask, is_padding: Mask | None) -> list[Doubt]:
    """`is_padding` is None if the lists come in no order."""
    if is_own.any() and given[is_own].min() >= np.median(given) > 0:
        raise ValueError(
            "the distances are a similarity, such as an inner product: they are largest from a "
            "point to itself"
        )
    if is_padding is None or given.shape[1] <= 3:
        return []
    steps = np.diff(given, axis=1)[~is_padding[:, 1:]]
    text = (
        "The distances fall along each list, as a similarity such as an inner product does. If "
        "they are one, pass X in their place."
    )
    return [Doubt(text)] if (steps <= 0).all() and steps.any() else []
