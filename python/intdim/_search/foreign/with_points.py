"""Given lists beside their points, which can check them and fill them up."""

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import values_per_row
from intdim._data.points import Points
from intdim._search.backends import is_slow
from intdim._search.foreign.given import Given
from intdim._search.foreign.kinds import Kind
from intdim._search.foreign.lists import SUSPECT, Lists, rank, require_neighbors
from intdim._types import Floats, Indices, Mask

_N_RANDOM_PAIRS = 1000
#: Missed neighbours read as too low a dimension, so lists must hold this fraction of the true ones.
_LEAST_RECALL, _ROWS_FOR_RECALL = 0.9, 200


def with_points(given: Given, points: Points, kind: Kind, context: Context) -> Lists:
    """Lists of the usual length. Those that are shorter are searched again."""
    indices = given.indices
    if points.n_rows != len(indices):
        raise ValueError(f"X has {points.n_rows} rows, but the graph has {len(indices)}")
    distances = points.distances(np.arange(len(indices))[:, None], indices, context)
    if given.distances is not None:
        kind.check_against(given.distances, distances, points)
    _check_alignment(distances, points, context)

    owners, columns = np.nonzero(distances <= SUSPECT * distances.max(axis=1, keepdims=True))
    suspects = np.c_[owners, indices[owners, columns]]
    rows, point_of_row = _core.distinct_rows(points, suspects, context)
    indices, distances = rank(indices, distances, rows, point_of_row, context)
    lengths = (indices >= 0).sum(axis=1)
    usual = min(np.median(lengths + given.is_padding[rows].sum(axis=1)), len(rows) - 1)
    k = require_neighbors(lengths, int(max(1, usual)), rows)
    indices, distances, is_short = indices[:, :k].copy(), distances[:, :k].copy(), lengths < k
    if (recall := _recall(distances, ~is_short, points, rows, context)) < _LEAST_RECALL:
        _report_recall(recall, points, context)
        is_short[:] = True
    found, distances[is_short] = _core.nearest(points, rows[is_short], rows, k, 0, context)
    indices[is_short] = point_of_row[found]
    return Lists(indices, distances, rows, point_of_row)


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
    width = points.n_features if points.metric.is_precomputed else values_per_row(points.values)
    if is_slow(points.n_rows, width):
        raise ValueError(
            f"{fault}, which reads as too low a dimension. Search more thoroughly, as with a "
            "higher nprobe, or pass X itself with n_queries"
        )
    context.warn(f"{fault}, so X was searched again. Check the metric, or search more thoroughly.")
