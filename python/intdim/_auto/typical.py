"""The rows that `Auto` measures. A few unusual rows must not decide the answer."""

import numpy as np
from numpy.random import Generator

from intdim._auto.radii import inverse_dimensions
from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Indices, Mask

#: The neighbourhood of a typical row reads within this factor of the median dimension.
_DIMENSION_FACTOR = 3.0
#: A typical row lies within so many times the radius that holds this fraction of the rows.
_RADIUS_FACTOR, _BULK = 2.5, 0.8
_N_LANDMARKS = 5
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def typical_points(neighborhoods: Neighborhoods, rng: Generator, context: Context) -> Indices:
    """The points that count, without a small thin part or a far cluster.

    Any first few of them are a sample of the dense and the sparse regions alike. Their order comes
    from the distances, so neither the order of the rows nor the seed changes it, except in ties.
    """
    inverses = inverse_dimensions(neighborhoods.distances)
    ratios = inverses / np.quantile(inverses, 0.5, method="lower")
    is_usual = np.maximum(ratios, 1 / ratios) < _DIMENSION_FACTOR
    lists = rng.permutation(np.flatnonzero(is_usual))
    by_density = lists[np.argsort(neighborhoods.distances.sum(axis=1)[lists], kind="stable")]
    # The fractional parts of the multiples of the golden ratio spread evenly, however few they are.
    fractions = (0.5 + _GOLDEN_RATIO * np.arange(len(lists))) % 1
    points: Indices = neighborhoods.used[by_density[fractions.argsort().argsort()]]
    if neighborhoods.has_points:
        points = points[_is_near(neighborhoods, points, context)]
    return points


def _is_near(neighborhoods: Neighborhoods, points: Indices, context: Context) -> Mask:
    rows = neighborhoods.locate(points)
    radii = np.median(
        neighborhoods.points.distances(rows[:, None], rows[:_N_LANDMARKS], context), 1
    )
    return np.asarray(radii <= _RADIUS_FACTOR * np.quantile(radii, _BULK))
