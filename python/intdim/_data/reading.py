"""Reading a whole data set into checked points."""

from typing import Any

from intdim._context import Context
from intdim._data.arrays import as_table, is_sparse
from intdim._data.lookalikes import check_features
from intdim._data.metric import Metric
from intdim._data.points import Points
from intdim._data.precomputed import check_distance_matrix


def read_points(X: Any, metric: Metric, context: Context) -> Points:
    """The points of `X`, after the checks that only all rows together can show."""
    if metric.is_precomputed:
        points = Points.of(X, metric, context)
        check_distance_matrix(points, context)
    elif is_sparse(X):
        points = Points.of(X, metric, context)
        check_features(points.values, context)
    else:
        table = as_table(X)
        points = Points.of(table, metric, context)
        check_features(table, context)
    return points
