"""The network's input: for each candidate dimension, how it fits each measurement."""

from typing import TypeAlias

import numpy as np

from intdim._auto.measurements import Measurements, Patches, Radii, Spectrum
from intdim._tables import balls
from intdim._types import Floats

#: Features. A single number is the same for all candidates.
_Columns: TypeAlias = list[Floats | float]

#: Fractional candidates end here: in more dimensions, no sample can tell a fractal from a manifold.
LARGEST_FRACTAL = 4
CANDIDATES = np.union1d(np.arange(6, 20 * LARGEST_FRACTAL) / 20, np.arange(1, 2001))


def network_for(measurements: Measurements) -> str:
    """Each kind of input has a network of its own."""
    if measurements.patches is not None:
        return "patches"
    return "ranks" if measurements.radii is None else "radii"


def features(measurements: Measurements, candidates: Floats) -> Floats:
    """A row for each candidate."""
    log_n, log_k = np.log(measurements.n_points), np.log(measurements.n_neighbors)
    whole = np.ceil(candidates)
    short = whole - candidates
    columns: _Columns = [np.log(candidates), 1 / whole, np.sign(short), short]
    columns += [log_n, log_k, np.exp(log_k - log_n), np.log(candidates / log_n + 1)]
    if measurements.overlaps is not None:
        columns += list(measurements.overlaps)
    if measurements.radii is not None:
        columns += _of_radii(measurements.radii, candidates)
        columns.append(
            _residual(_reading_of_balls(measurements, candidates), measurements.radii.pooled)
        )
        if measurements.patches is not None:
            columns += _of_patches(measurements.patches, measurements.radii.pooled, candidates)
    table = np.empty((len(columns), len(candidates)))
    for row, column in zip(table, columns, strict=True):
        row[:] = column
    return table.T


def _residual(dimension: Floats | float, other: Floats | float) -> Floats:
    """The logarithm of the ratio, magnified near 0, where the decision falls."""
    return np.asarray(np.arcsinh(5 * np.log(dimension / other)))


def _reading_of_balls(measurements: Measurements, candidates: Floats) -> Floats:
    """The maximum likelihood dimension of a ball of each dimension, with as many rows."""
    readings = balls.look_up(min(max(measurements.n_points, 34), 10**9), 10, balls.MAX_DIMENSION)
    assert readings is not None
    dimensions = np.arange(balls.MIN_DIMENSION, balls.MAX_DIMENSION + 1)
    return np.asarray(candidates * np.interp(candidates, dimensions, readings[:, 0] / dimensions))


def _of_radii(radii: Radii, candidates: Floats) -> _Columns:
    slopes = radii.curve.dimension
    return [
        np.log(radii.pooled),
        radii.tied_fraction,
        *(_residual(candidates, dimension) for dimension in (radii.pooled, *slopes)),
        *_residual(np.append(slopes, radii.quantiles), radii.pooled),
        *np.arcsinh(radii.density_range * radii.pooled),
    ]


def _of_patches(patches: Patches, pooled: float, candidates: Floats) -> _Columns:
    steps = np.log(patches.curve.dimension)
    slopes = np.exp(np.interp([0, 1, 2.5, 0.7 * len(steps)], np.arange(len(steps)), steps))
    columns = [*_residual(slopes, pooled), _residual(candidates, slopes[1])]
    columns += [patches.spectra[1].distortion, patches.spectra[-1].distortion]
    for spectrum in patches.spectra:
        columns += _of_spectrum(spectrum, pooled, candidates)
    return columns


def _of_spectrum(spectrum: Spectrum, pooled: float, candidates: Floats) -> _Columns:
    logs = spectrum.log_fractions
    fractions = np.exp(logs) / np.exp(logs).sum()
    gaps = np.log1p(-4 * np.diff(logs, append=logs[-1]))
    # A gap counts for more where the spectrum around it is smooth.
    before, after = np.append(0, gaps[:-1]), np.append(gaps[1:], 0)
    counts = np.arange(1, len(logs) + 1)
    for_each_count = [
        gaps,
        np.arcsinh(8 * (gaps - (before + after) / 2)),
        before,
        after,
        np.maximum.accumulate(before),
        np.maximum.accumulate(after[::-1])[::-1],
        np.arcsinh(logs + np.log(counts)),
        np.log(1 + 1e-4 - np.cumsum(fractions)),
        spectrum.votes,
    ]
    # A candidate beyond the patch's size reads the last entry, which shows no gap.
    last = np.minimum(np.ceil(candidates).astype(int), len(logs)) - 1
    n_effective = 1 / np.sum(fractions**2)
    return [
        *(values[last] for values in for_each_count),
        # What this many rows would show if they were isotropic in the candidate dimension.
        _residual(1 / (1 / candidates + 1 / len(logs)), n_effective),
        np.log(n_effective / pooled),
        spectrum.variation,
        np.arcsinh(10 * spectrum.offset),
    ]
