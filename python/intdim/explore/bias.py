"""From what neighbourhoods read to the dimension that they have.

In many dimensions the distances read too low, by an amount that depends on the number of points
and on the metric. The reference is the uniform ball, whose Euclidean readings are tabulated. What
another metric changes is simulated.
"""

import numpy as np

from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._tables import balls
from intdim._types import Floats, Indices


def log_growth(distances: Floats, lengths: Indices | int) -> Floats:
    """For each list, an unbiased estimate of 1 / d: log(r(last) / r(1)) over its mean at d = 1."""
    harmonic = np.cumsum(1 / np.arange(1, distances.shape[1]))[lengths - 2]
    return np.asarray(np.log(distances[:, -1] / distances[:, 0]) / harmonic)


def unbiased(
    readings: Floats, part_sizes: Indices, neighborhoods: Neighborhoods, context: Context
) -> Floats:
    """The dimensions that read so, each among as many points as `part_sizes` gives."""
    k, dimensions = neighborhoods.n_neighbors - 1, np.arange(balls.MAX_DIMENSION + 1.0)
    values = np.empty_like(readings)
    for size in np.unique(part_sizes):
        expected = np.maximum.accumulate(_readings_of_balls(size, k))
        own = readings[part_sizes == size]
        # Past the references, which only an outlier reaches, values grow in proportion.
        beyond = np.maximum(own / expected[-1], 1)
        values[part_sizes == size] = np.interp(own, expected, dimensions) * beyond
    return values


def _readings_of_balls(n_points: int, k: int) -> Floats:
    """For each dimension from 0. A curve has no bias."""
    references = balls.look_up(max(n_points, 4 * (k + 1)), k, balls.MAX_DIMENSION)
    assert references is not None
    return np.concatenate([[0, 1], references[:, 0]])
