"""From what `open_object` gave to checked points: all at once, or as a source of blocks."""

from typing import Any

import numpy as np

from intdim._context import Context
from intdim._data.arrays import is_frame, is_sparse
from intdim._data.metric import Metric
from intdim._data.points import Points
from intdim._data.reading import check_periods, read_points, read_table
from intdim._errors import RowError
from intdim._io.missing import explained
from intdim._io.objects import as_stored, in_memory
from intdim._io.source import Source

_ROWS_FOR_PERIODS = 256


def read_whole(X: Any, metric: Metric, context: Context) -> Points:
    values = in_memory(X)
    if metric.is_precomputed:
        # A file's array of one axis, as condensed distances have, is read as a column.
        is_column = values is not X and values.shape[1] == 1
        return read_points(values[:, 0] if is_column else values, metric, context)
    try:
        return read_points(values, metric, context)
    except RowError as error:
        raise explained(error, as_stored(X)) from None


def read_in_blocks(X: Any, metric: Metric, context: Context) -> Source:
    source = Source.of(as_stored(read_table(X, context) if is_frame(X) else X), metric)
    if metric.period is not None and source.n_rows:
        spread = np.arange(0, source.n_rows, 1 + source.n_rows // _ROWS_FOR_PERIODS)
        if not is_sparse(rows := source.take(spread, context)):
            check_periods(rows, metric, context)
    return source
