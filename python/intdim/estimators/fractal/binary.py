"""Tatti's normalised correlation dimension of binary data."""

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.metric import EUCLIDEAN
from intdim._data.points import Points
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats

#: The most rows whose pairs are counted.
MOST_ROWS = 20_000
_QUARTILES = (0.25, 0.75)
_N_RADII = 50


def normalized_dimension(
    neighborhoods: Neighborhoods, context: Context
) -> tuple[float, Floats, Floats]:
    """The dimension, each number of differing columns, and the fraction of pairs within it."""
    points, point_of_row = neighborhoods.graph.points, neighborhoods.graph.point_of_row
    if not isinstance(points, np.ndarray):
        raise ValueError('correction="tatti" needs dense coordinates')
    is_high = points > points.min(axis=0)
    if (is_high & (points < points.max(axis=0))).any():
        raise ValueError('correction="tatti" needs binary data, but a column has over two values')
    bits = np.ascontiguousarray(is_high[:, is_high.any(axis=0)], dtype=np.float32)
    n_columns = bits.shape[1]

    # Sparse rows repeat by chance, and without the repeats the columns would look dependent.
    table = bits[point_of_row]
    kept = np.flatnonzero(~neighborhoods.is_outlier[point_of_row])
    rows = kept[:: 1 + (len(kept) - 1) // MOST_ROWS]
    radii = np.arange(n_columns + 1.0)
    counts, _ = _core.count_pairs(
        Points(table, EUCLIDEAN, context),
        rows,
        np.sqrt(radii + 0.5),
        neighborhoods.theiler,
        context,
    )
    integrals = counts / counts[-1]

    frequencies = table[rows].mean(axis=0, dtype=float)
    if_independent = np.ones(1)
    for differs in 2 * frequencies * (1 - frequencies):
        if_independent = np.convolve(if_independent, [1 - differs, differs])
    ratio = _central_slope(integrals) / _central_slope(if_independent.cumsum())
    return n_columns * ratio**2, radii, integrals


def _central_slope(integrals: Floats) -> float:
    """The correlation dimension between the quartiles, with C interpolated between integers."""
    if integrals[0] >= _QUARTILES[0]:
        raise ValueError('correction="tatti" is undefined: the columns are too few or too sparse')
    steps = np.arange(len(integrals))
    first, last = np.interp(_QUARTILES, integrals, steps)
    radii = np.linspace(first, last, _N_RADII)
    return float(np.polyfit(np.log(radii), np.log(np.interp(radii, steps, integrals)), 1)[0])
