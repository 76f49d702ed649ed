"""The measurements that need only the distances to the neighbours."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import digamma

from intdim._search.ties import tied_fraction
from intdim._tables import balls
from intdim._types import Floats, Indices

#: Two readings within this factor of each other agree.
AGREEMENT = 1.25
#: A step between successive radii leaves a cluster if it is by this factor, and if chance would
#: give it so rarely even on a curve.
_GAP_FACTOR, _GAP_CHANCE = 3.0, 1e-6
#: Tied distances give an infinite slope, which is cut down to this.
_STEEPEST = 4000.0
#: The neighbours of the reference balls, and the fewest and most rows that their table has for it.
_BALL_NEIGHBORS, _BALL_SIZES = 10, (34, 10**9)


class Curve(NamedTuple):
    """The growth of the number of neighbours with the radius, read as a dimension at each scale."""

    #: The rank of the neighbour at which each step of the curve ends.
    n_neighbors: Indices
    #: The geometric mean of the distance to that neighbour.
    radius: Floats
    #: The slope of log count against log radius, since the step before.
    dimension: Floats

    @classmethod
    def of(cls, ranks: Indices, distances: Floats) -> "Curve":
        """`distances` has a row for each centre, and a column for each of the ascending `ranks`."""
        log_radii = np.log(distances).mean(axis=0)
        # The digamma function is the mean logarithm of the volume that holds so many neighbours.
        growth = np.diff(digamma(ranks))
        slopes = growth / np.maximum(np.diff(log_radii), growth / _STEEPEST)
        return cls(ranks[1:], np.exp(log_radii[1:]), slopes)

    def radius_at(self, ranks: Floats | Indices) -> Floats:
        return np.exp(np.interp(np.log(ranks), np.log(self.n_neighbors), np.log(self.radius)))


@dataclass(frozen=True)
class Radii:
    #: The size of the data in which the neighbours were found.
    n_points: int
    #: Up to the last neighbour, in three steps.
    curve: Curve
    #: The maximum likelihood dimension: of all neighbourhoods together, and the quantiles 0.1, 0.5
    #: and 0.9 of those of single ones.
    pooled: float
    quantiles: Floats
    #: How far the quantiles 0.1 and 0.9 of the logarithm of the last radius are from its median.
    density_range: Floats
    tied_fraction: float

    @classmethod
    def of(cls, distances: Floats, n_points: int) -> "Radii":
        k = distances.shape[1]
        ranks = np.array([1, max(2, round(k / 5)), max(3, round(k / 2)), k])
        inverses = inverse_dimensions(distances)
        low, middle, high = np.quantile(np.log(distances[:, -1]), [0.1, 0.5, 0.9])
        return cls(
            n_points,
            Curve.of(ranks, distances[:, ranks - 1]),
            1 / inverses.mean(),
            1 / np.quantile(inverses, [0.9, 0.5, 0.1]),
            np.array([middle - low, high - middle]),
            tied_fraction(distances),
        )

    @property
    def corrected(self) -> float:
        """The dimension of the uniform ball that reads as `pooled`, with as many rows."""
        return self.ball_that_reads(self.pooled)

    def ball_that_reads(self, reading: float) -> float:
        readings = _readings_of_balls(self.n_points)
        return float(np.interp(reading, readings, np.arange(len(readings))))


@lru_cache(maxsize=32)
def _readings_of_balls(n_points: int) -> Floats:
    """For each dimension from 0. A curve has no bias."""
    size = int(np.clip(n_points, *_BALL_SIZES))
    references = balls.look_up(size, _BALL_NEIGHBORS, balls.MAX_DIMENSION)
    assert references is not None
    return np.concatenate([[0, 1], references[:, 0]])


def inverse_dimensions(distances: Floats) -> Floats:
    """One over Levina and Bickel's estimate for each neighbourhood."""
    inverses = np.log(distances[:, -1:] / distances[:, :-1]).mean(axis=1)
    return np.asarray(np.maximum(inverses, 1 / _STEEPEST))


def count_before_gap(distances: Floats) -> Indices:
    """For each list: how many of its neighbours come before it leaves a tight cluster."""
    k = distances.shape[1]
    least = np.maximum(_GAP_FACTOR, _GAP_CHANCE ** (-1 / np.arange(1, k)))
    is_gap = distances[:, 1:] > least * distances[:, :-1]
    # Fewer neighbours than three would give no reading.
    is_gap[:, :2] = False
    return np.asarray(np.where(is_gap.any(axis=1), 1 + is_gap.argmax(axis=1), k))
