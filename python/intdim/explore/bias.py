"""From what neighbourhoods read to the dimension that they have.

In many dimensions the distances read too low, by an amount that depends on the number of points
and on the metric. The reference is the uniform ball, whose Euclidean readings are tabulated. What
another metric changes is simulated.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtr

from intdim import _core
from intdim._context import Context
from intdim._data.metric import EUCLIDEAN, METRICS, Metric
from intdim._data.points import Points
from intdim._search.neighborhoods import Neighborhoods
from intdim._tables import balls
from intdim._types import Floats, Indices
from intdim.estimators.cubes import dimensions_up_to

_N_QUERIES = 1000
_MOST_VALUES = 1 << 23
#: More columns of symbols hardly change the reading of a few hundred dimensions.
_MOST_SYMBOL_COLUMNS = 1024
#: Angles go all the way round if the mean of their unit vectors is shorter than this.
_SPREAD_ANGLES = 0.3
_MOST_SYMBOLS = 64


def log_growth(distances: Floats, lengths: Indices | int) -> Floats:
    """For each list, an unbiased estimate of 1 / d: log(r(last) / r(1)) over its mean at d = 1."""
    harmonic = np.cumsum(1 / np.arange(1, distances.shape[1]))[lengths - 2]
    return np.asarray(np.log(distances[:, -1] / distances[:, 0]) / harmonic)


def unbiased(
    readings: Floats, part_sizes: Indices, neighborhoods: Neighborhoods, context: Context
) -> Floats:
    """The dimensions that read so, each among as many points as `part_sizes` gives."""
    k, dimensions = neighborhoods.n_neighbors - 1, np.arange(balls.MAX_DIMENSION + 1.0)
    highest = float(np.quantile(readings, 0.99))
    factors = _metric_factors(int(part_sizes.max()), highest, neighborhoods, context)
    values = np.empty_like(readings)
    for size in np.unique(part_sizes):
        expected = np.maximum.accumulate(_readings_of_balls(size, k) * factors)
        own = readings[part_sizes == size]
        # Past the references, which only an outlier reaches, values grow in proportion.
        beyond = np.maximum(own / expected[-1], 1)
        values[part_sizes == size] = np.interp(own, expected, dimensions) * beyond
    return values


def _readings_of_balls(n_points: int, k: int) -> Floats:
    """For each dimension from 0. A curve has no bias."""
    k = max(k, balls.MIN_NEIGHBORS)  # One neighbour more reads only a few percent lower.
    references = balls.look_up(max(n_points, 4 * (k + 1)), k, balls.MAX_DIMENSION)
    assert references is not None
    return np.concatenate([[0, 1], references[:, 0]])


def _metric_factors(
    n_points: int, highest: float, neighborhoods: Neighborhoods, context: Context
) -> Floats:
    """For each dimension from 0: the reading under the data's metric, over that of the ball."""
    metric, k = neighborhoods.metric, neighborhoods.n_neighbors - 1
    wrapping = _wrapping_fraction(neighborhoods)
    factors = {1: 1.0}
    if wrapping or not metric.is_round:
        rng, width = (
            np.random.default_rng(0),
            min(neighborhoods.max_dimension, _MOST_SYMBOL_COLUMNS),
        )
        read = partial(_reading, k=k, context=context.unreported())
        for dimension in list(
            dimensions_up_to(min(neighborhoods.max_dimension, balls.MAX_DIMENSION))
        )[1:]:
            n_values = width if metric.is_discrete else dimension
            size = max(min(n_points, _MOST_VALUES // n_values), 4 * (k + 1))
            ball = _readings_of_balls(size, k)[dimension]
            if metric.is_discrete:
                reading = read(
                    _symbols(size, dimension, width, _count_symbols(neighborhoods, context), rng),
                    metric,
                )
            else:
                reading = _reading_of_cube(
                    rng.random((size, dimension)), wrapping, ball, metric, read
                )
            factors[dimension] = reading / ball
            if reading > highest:
                break
    return np.interp(np.arange(balls.MAX_DIMENSION + 1), list(factors), list(factors.values()))


def _reading_of_cube(
    cube: Floats,
    wrapping: float,
    ball: float,
    metric: Metric,
    read: Callable[[Floats, Metric], float],
) -> float:
    n_wrapped = round(wrapping * cube.shape[1])
    if n_wrapped:
        # Columns that wrap have no edge, which is the cause of most of the bias.
        return read(
            cube, replace(metric, period=[1] * n_wrapped + [None] * (cube.shape[1] - n_wrapped))
        )
    # The same cube under both norms shows the norm's effect, without that of the cube's corners.
    return ball * read(cube, METRICS[metric.name]) / read(cube, EUCLIDEAN)


def _reading(X: Floats, metric: Metric, k: int, context: Context) -> float:
    points = Points(X, metric, context)
    rows = _core.distinct_rows(points, np.empty(0, dtype=np.intp), context)[0]
    _, distances = _core.nearest(
        points, rows[:_N_QUERIES], rows, min(k + 1, len(rows) - 1), 0, context
    )
    return 1 / float(log_growth(distances, distances.shape[1]).mean())


def _wrapping_fraction(neighborhoods: Neighborhoods) -> float:
    """The fraction of the variance in columns that have a period, and whose values go round it."""
    if neighborhoods.metric.period is None:
        return 0.0
    pairs = neighborhoods.points.values[_random_pairs(neighborhoods)]
    lengths = neighborhoods.metric.period_of_columns(neighborhoods.points.n_features)
    goes_round = np.abs(np.exp(2j * np.pi * pairs[0] / lengths).mean(axis=0)) < _SPREAD_ANGLES
    gaps = np.minimum(gaps := np.abs(pairs[0] - pairs[1]), lengths - gaps)
    variances = np.mean((gaps / gaps.max()) ** 2, axis=0)
    return float(variances[goes_round].sum() / variances.sum())


def _random_pairs(neighborhoods: Neighborhoods) -> Indices:
    return np.random.default_rng(0).choice(neighborhoods.rows, (2, _N_QUERIES))


def _count_symbols(neighborhoods: Neighborhoods, context: Context) -> int:
    """So many equally likely symbols agree as often as the data's do, in a column that varies."""
    if not neighborhoods.has_points:
        return 2
    points, pairs = neighborhoods.points, _random_pairs(neighborhoods)
    differing = points.distances(pairs[0], pairs[1], context).mean() * points.n_features
    return max(2, round(1 / max(1 - differing / neighborhoods.max_dimension, 1 / _MOST_SYMBOLS)))


def _symbols(
    size: int, dimension: int, width: int, n_symbols: int, rng: np.random.Generator
) -> Floats:
    """Gaussian rows, seen as coarsely as the data: through `width` columns of as many symbols."""
    axes = np.linalg.qr(rng.normal(size=(max(width, dimension), dimension)))[0]
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return np.asarray(np.floor(n_symbols * ndtr(rng.normal(size=(size, dimension)) @ axes.T)))
