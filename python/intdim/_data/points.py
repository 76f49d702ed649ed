"""Rows with a distance between them."""

import math
from typing import Any

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.arrays import as_floats, as_sparse_rows, as_table, is_sparse
from intdim._data.metric import EUCLIDEAN, METRICS, PRECOMPUTED, Metric
from intdim._errors import RowError
from intdim._types import AnyFloats, Floats, Indices

#: A table of distances pays for rows of at least so many columns, and is made for so many rows.
_FEWEST_TABLE_COLUMNS, _MOST_TABLE_ROWS = 256, 4096
#: A distance by direct differences costs about so many times as much as one in the table.
_TABLE_GAIN = 2.5


class Points(_core.Points):
    """Data after the metric's transform. The core checks it once, and holds it from then on."""

    #: Dense coordinates, coordinates in compressed rows, or square or condensed distances.
    values: Any
    metric: Metric
    _table: "Points | None" = None

    def __new__(cls, values: Any, metric: Metric, context: Context) -> "Points":
        points = super().__new__(cls, _layout(values, metric), context)
        points.values, points.metric = values, metric
        return points

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.values, self.metric)

    @classmethod
    def of(cls, X: Any, metric: Metric, context: Context) -> "Points":
        """Convert and check `X`, which is never changed."""
        if metric.period is not None and (not metric.can_wrap or is_sparse(X)):
            names = ", ".join(name for name, other in METRICS.items() if other.can_wrap)
            raise ValueError(f"period needs dense data and one of the metrics {names}")
        if metric.is_precomputed:
            return cls(as_floats(X), metric, context)
        values = as_sparse_rows(X) if is_sparse(X) else as_table(X, writable=metric.transforms)
        if metric.transforms:
            # A transform would spread a NaN, and hide where it was.
            cls(values, EUCLIDEAN, context)
        if (lengths := metric.period_of_columns(values.shape[1])) is not None:
            np.mod(values, lengths, out=values, where=np.isfinite(lengths))
        elif metric.scales is not None:
            _divide_columns(values, metric.scales)
        elif metric.normalizes:
            (_normalize_sparse if is_sparse(values) else _normalize_dense)(values)
        return cls(values, metric, context)

    @property
    def n_features(self) -> int:
        """The number of columns, which for distances is that of the rows."""
        return self.n_rows if self.metric.is_precomputed else int(self.values.shape[1])

    @property
    def has_axes(self) -> bool:
        """Whether these are dense coordinates that have a mean and principal axes."""
        return not (self.metric.is_precomputed or is_sparse(self.values)) and (
            self.metric.period is None
        )

    def for_pairs(self, n_pairs: float, context: Context) -> "Points":
        """These points, or a table of their distances if that gives so many of them sooner.

        The table comes from one Gram matrix, and is good to about 12 digits.
        """
        is_flat = self.has_axes and self.metric.norm == EUCLIDEAN.norm
        is_wide = self.n_features >= _FEWEST_TABLE_COLUMNS and self.n_rows <= _MOST_TABLE_ROWS
        if not (is_flat and is_wide and _TABLE_GAIN * n_pairs > self.n_rows**2 / 2):
            return self
        if self._table is None:
            self._table = Points(_core.distance_table(self, context), PRECOMPUTED, context)
        return self._table

    def forget_table(self) -> None:
        """Free its memory, where the points outlive the computation."""
        self._table = None

    def distances(self, first: Indices, second: Indices, context: Context) -> Floats:
        """The distances between the rows that two arrays name. The arrays are broadcast."""
        first, second = np.broadcast_arrays(first, second)
        return self.pair_distances(first.ravel(), second.ravel(), context).reshape(first.shape)


def _layout(values: Any, metric: Metric) -> tuple[Any, ...]:
    """The arrays and sizes as src/python/points.rs takes them."""
    if metric.is_precomputed:
        return values, _count_rows(values)
    n_features = values.shape[1]
    if not is_sparse(values):
        return values, n_features, metric.norm, metric.period_of_columns(n_features)
    columns = values.indices
    columns = columns.view(np.uint32) if columns.itemsize == 4 else columns.astype(np.uint32)
    return values.indptr.astype(np.uintp), columns, values.data, n_features, metric.norm


def _unpickle(values: Any, metric: Metric) -> Points:
    # On a cluster, arrays arrive as views of a message, which may not be aligned.
    aligned = as_sparse_rows(values) if is_sparse(values) else as_floats(values)
    return Points(aligned, metric, Context(1))


def _count_rows(distances: Any) -> int:
    if distances.ndim == 2 and distances.shape[0] == distances.shape[1]:
        return len(distances)
    n_rows = (1 + math.isqrt(1 + 8 * distances.size)) // 2
    if distances.ndim == 1 and n_rows * (n_rows - 1) == 2 * distances.size:
        return n_rows
    raise ValueError(
        "precomputed distances must be a square matrix, or condensed as by "
        f"scipy.spatial.distance.pdist, but the shape of X is {distances.shape}"
    )


def _divide_columns(rows: Any, scales: Floats) -> None:
    if is_sparse(rows):
        rows.data /= scales[rows.indices]
    else:
        rows /= scales


def _normalize_dense(rows: AnyFloats) -> None:
    largest = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    _refuse_zero_rows(largest)
    rows /= largest[:, None]
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]


def _normalize_sparse(rows: Any) -> None:
    values, starts, counts = rows.data, rows.indptr[:-1], np.diff(rows.indptr)
    _refuse_zero_rows(counts)
    values /= np.repeat(np.maximum.reduceat(np.abs(values), starts), counts)
    values /= np.repeat(np.sqrt(np.add.reduceat(values**2, starts)), counts)


def _refuse_zero_rows(sizes: Any) -> None:
    if not sizes.all():
        raise RowError(
            "", int(np.argmin(sizes)), " of X is all zeros, so it has no cosine distance"
        )
