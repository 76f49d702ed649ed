"""Reading a whole data set into checked points."""

from typing import Any

from intdim._context import Context
from intdim._data.arrays import as_table, is_frame, is_sparse
from intdim._data.labels import warn_of_labels
from intdim._data.lookalikes import check_features
from intdim._data.metric import Metric
from intdim._data.points import Points
from intdim._data.precomputed import check_distance_matrix
from intdim._types import AnyFloats

#: Wrapped values span one period, and those that drift in a box a few.
_MOST_PERIODS = 10


def read_points(X: Any, metric: Metric, context: Context) -> Points:
    """The points of `X`, after the checks that only all rows together can show."""
    if metric.is_precomputed:
        points = Points.of(X, metric, context)
        check_distance_matrix(points, context)
    elif is_sparse(X):
        points = Points.of(X, metric, context)
        check_features(points.values, context)
    else:
        table = read_table(X, context)
        points = Points.of(table, metric, context)
        check_features(table, context)
        check_periods(table, metric, context)
    return points


def read_table(X: Any, context: Context) -> AnyFloats:
    """`as_table`, with a warning about a frame's labels."""
    table = as_table(X)
    if is_frame(X):
        warn_of_labels(X, table, context)
    return table


def check_periods(rows: Any, metric: Metric, context: Context) -> None:
    """Angles in degrees, wrapped as radians, are scrambled, and read as far more dimensions."""
    if (lengths := metric.period_of_columns(rows.shape[1])) is None or not len(rows):
        return
    n_periods = (rows.max(axis=0).astype(float) - rows.min(axis=0)) / lengths
    if n_periods.max() > _MOST_PERIODS:
        context.warn(
            f"Column {n_periods.argmax()} (counting from 0) spans {n_periods.max():.0f} periods. "
            "Unless it was unwrapped, the period is in another unit: angles in degrees need 360."
        )
