"""Euclidean coordinates for some rows of any input. They keep its dimension, not its distances."""

from typing import Any

import numpy as np

from intdim._context import Context
from intdim._data.arrays import is_sparse
from intdim._data.points import Points
from intdim._threads import linear_algebra
from intdim._types import Floats, Indices

#: Of more columns, those that vary most are kept.
_MOST_COLUMNS = 4096
#: The rows that tell which columns vary most, and whether the values are counts.
_N_PROBES = 256
_N_LANDMARKS = 160
#: Axes with less than this fraction of the largest variance are rounding error.
_SMALLEST_AXIS = 1e-12


def coordinates_of(points: Points, rows: Indices, context: Context) -> Any:
    """A float32 row for each of `rows`, about the first, in an arbitrary unit.

    The first few hundred rows must be a fair sample. Counts are replaced by their square roots,
    whose noise is the same at every rate.
    """
    if points.metric.is_precomputed:
        distances = points.distances(rows[:, None], rows[:_N_LANDMARKS], context)
        values = linear_algebra(_classical_scaling, distances / distances.max(), work=0)
    else:
        values, columns = _widest_columns(points.values, rows)
        if (lengths := points.metric.period_of_columns(points.n_features)) is not None:
            values = _on_circles(values, lengths[columns])
        elif _are_counts(values[:_N_PROBES]) and values.min() >= 0:
            values = np.sqrt(values, out=values)
    # Moving to the first row is exact where the data has a large offset; the mean is not.
    values -= values[0].copy()
    values /= max(values.max(), -values.min(), np.finfo(values.dtype).tiny)
    return values.astype(np.float32, copy=False)


def _are_counts(values: Any) -> bool:
    """Whether these are whole numbers from 0 up, with a long tail of large ones."""
    if values.min() < 0 or (values[0] % 1).any() or (values % 1).any():
        return False
    offsets = (values - values.mean(axis=0)) / (values.max() or 1)
    return bool(np.sum(offsets**3) > 0.4 * np.sum(np.mean(offsets**2, axis=0) ** 1.5) * len(values))


def _widest_columns(values: Any, rows: Indices) -> tuple[Any, Indices | slice]:
    """A dense copy of some rows, and the columns that it has."""
    if values.shape[1] <= _MOST_COLUMNS:
        return values[rows].toarray() if is_sparse(values) else values[rows], slice(None)
    probes = values[rows[:_N_PROBES]]
    activity = np.ravel(abs(probes[1:] - probes[:-1]).sum(axis=0))
    columns = np.sort(np.argsort(-activity, kind="stable")[:_MOST_COLUMNS])
    if is_sparse(values):
        return values[rows][:, columns].toarray(), columns
    return values[np.ix_(rows, columns)], columns


def _on_circles(values: Any, lengths: Floats) -> Floats:
    """Each column that wraps becomes a circle of its length."""
    wraps = np.isfinite(lengths)
    radii = lengths[wraps] / (2 * np.pi)
    angles = values[:, wraps] / radii
    return np.hstack([values[:, ~wraps], radii * np.cos(angles), radii * np.sin(angles)])


def _classical_scaling(distances: Floats) -> Floats:
    """De Silva and Tenenbaum's landmark scaling. The first rows are the landmarks."""
    squares, n_landmarks = distances**2, distances.shape[1]
    squares -= squares[:n_landmarks].mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(-squares[:n_landmarks])
    is_kept = variances > _SMALLEST_AXIS * variances[-1]
    return np.asarray(squares @ (axes[:, is_kept] / np.sqrt(variances[is_kept])))
