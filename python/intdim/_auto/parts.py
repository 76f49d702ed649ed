"""Whether parts of the data differ in dimension."""

from typing import NamedTuple

import numpy as np

from intdim._auto.analysis import Analysis
from intdim._auto.radii import count_before_gap, inverse_dimensions
from intdim._auto.signal import Signal

#: Parts differ when their dimensions are this factor apart, and by more than sampling explains.
_FACTOR = 1.8
#: A part of only so many of the rows is worth telling of if it differs by this factor.
_SMALL_PART, _SMALL_PART_FACTOR = 0.02, 3.0
#: Under noise there are only so many large patches, so a part must hold this fraction of them.
_N_PATCHES, _LARGE_PART = 20, 0.25


class Parts(NamedTuple):
    low: float
    high: float
    is_one_small: bool


def parts_of_neighborhoods(analysis: Analysis) -> Parts | None:
    neighborhoods, radii = analysis.neighborhoods, analysis.measurements.radii
    assert radii is not None
    distances = neighborhoods.unfiltered().distances
    inverses = inverse_dimensions(distances)
    is_readable = neighborhoods.is_used & (count_before_gap(distances) == distances.shape[1])
    inverses[~is_readable] = np.median(inverses)
    surroundings = neighborhoods.nearby_lists(analysis.context)
    # One neighbourhood is too noisy, so each takes the mean of its surroundings.
    for _ in range(3):
        inverses = inverses[surroundings].mean(axis=1)
    fractions = [1 - _SMALL_PART, 0.9, 0.5, 0.1, _SMALL_PART]
    lowest, low, middle, high, highest = 1 / np.quantile(inverses, fractions)

    by_chance = 1 + 2 / neighborhoods.n_neighbors
    is_one_small = high <= low * _FACTOR * by_chance
    if is_one_small:
        low, high = (lowest, middle) if middle / lowest > highest / middle else (middle, highest)
        if high <= low * _SMALL_PART_FACTOR * by_chance:
            return None
    cap = neighborhoods.max_dimension
    low, high = (min(radii.ball_that_reads(end), cap) for end in (low, high))
    return Parts(low, high, is_one_small)


def parts_of_signal(signal: Signal) -> Parts | None:
    counts = signal.count_components(_N_PATCHES)
    low, high = np.quantile(counts, [_LARGE_PART, 1 - _LARGE_PART])
    # Curvature can lift one more component over the noise.
    return Parts(low, high, False) if high - 1 > _FACTOR * low else None
