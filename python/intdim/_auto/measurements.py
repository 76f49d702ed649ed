"""What `Auto` measures. Nothing here depends on the data's units or on its coordinates' axes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import digamma

from intdim import _core
from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import tied_fraction
from intdim._types import Floats, Indices

#: The lists that the overlaps are averaged over.
_N_LISTS = 400
#: For each scale of patches: the rows in a patch, and the number of patches.
_LOCAL_PATCHES = ((10, 128), (20, 96), (44, 32), (100, 10))
_WIDE_PATCHES = (100, 4)
_GLOBAL_PATCH = 256
#: A smaller fraction of the variance is taken for rounding error.
_SMALLEST_FRACTION = 1e-7
#: Tied distances give an infinite slope, which is cut down to this.
_STEEPEST = 4000.0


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


@dataclass(frozen=True)
class Spectrum:
    """The principal components of the patches of one scale."""

    #: The mean logarithm of each component's fraction of the variance.
    log_fractions: Floats
    #: The fraction of the patches whose widest gap follows each component.
    votes: Floats
    #: How far the patches are from being Euclidean, and how much their first components vary.
    distortion: float
    variation: float
    #: The mean logarithm of a patch's distance from its centre, in units of its own spread.
    offset: float

    @classmethod
    def of(cls, spreads: Floats, fractions: Floats, radii: Floats | None = None) -> "Spectrum":
        """`radii` has the distances from each patch's centre to its rows, if it has a centre."""
        # Negative components show how large an error the positive ones may have.
        floors = np.maximum(-fractions[:, -1:], _SMALLEST_FRACTION)
        logs = np.log(np.maximum(fractions[:, :-1], floors))
        gaps = -np.diff(logs, axis=1, append=logs[:, -1:])
        votes = np.bincount(gaps.argmax(axis=1), minlength=gaps.shape[1]) / len(gaps)
        offset = 0.0
        if radii is not None:
            offset = np.log(np.mean((radii / spreads[:, None]) ** 2, axis=1)).mean()
        return cls(logs.mean(axis=0), votes, np.log(floors).mean(), logs[:, 0].std(), offset)


@dataclass(frozen=True)
class Patches:
    """The measurements that need the distances between any rows."""

    #: From the smallest scale up to the whole data.
    spectra: list[Spectrum]
    #: From the last neighbour in the graph up to the farthest row.
    curve: Curve

    @classmethod
    def of(cls, neighborhoods: Neighborhoods, rng: Generator, context: Context) -> "Patches":
        sample = neighborhoods.draw(_GLOBAL_PATCH, rng)
        centers = sample[: _LOCAL_PATCHES[0][1]]
        scales, steps = _plan(neighborhoods.highest_rank(centers), neighborhoods.n_neighbors)
        rank_sets = [*(members for members, _ in scales), *steps[:, None]]
        found = neighborhoods.at_ranks(centers, rank_sets, context)
        local = [
            (rows[:n], radii[:n]) for (_, n), (rows, radii) in zip(scales, found, strict=False)
        ]
        patches = [*local, (neighborhoods.graph.rows[sample][None], None)]
        points, groups = neighborhoods.fetch([rows for rows, _ in patches], context)
        spectra = [
            Spectrum.of(*_core.patch_shapes(points, group, context), radii)
            for group, (_, radii) in zip(groups, patches, strict=True)
        ]
        return cls(
            spectra, Curve.of(steps, np.hstack([radii for _, radii in found[len(scales) :]]))
        )


@dataclass(frozen=True)
class Radii:
    """The measurements that need only the distances to the neighbours."""

    #: Up to the last neighbour, in three steps.
    curve: Curve
    #: The maximum likelihood dimension: of all neighbourhoods together, and the quantiles 0.1, 0.5
    #: and 0.9 of those of single ones.
    pooled: float
    quantiles: Floats
    #: The quantiles 0.1 and 0.9 of the logarithm of the last radius, less its median.
    density_range: Floats
    tied_fraction: float

    @classmethod
    def of(cls, neighborhoods: Neighborhoods) -> "Radii":
        distances = neighborhoods.distances
        k = distances.shape[1]
        ranks = np.array([1, max(2, round(k / 5)), max(3, round(k / 2)), k])
        inverses = inverse_dimensions(distances)
        low, middle, high = np.quantile(np.log(distances[:, -1]), [0.1, 0.5, 0.9])
        return cls(
            Curve.of(ranks, distances[:, ranks - 1]),
            1 / inverses.mean(),
            1 / np.quantile(inverses, [0.9, 0.5, 0.1]),
            np.array([middle - low, high - middle]),
            tied_fraction(distances),
        )


def inverse_dimensions(distances: Floats) -> Floats:
    """One over Levina and Bickel's estimate for each neighbourhood."""
    inverses = np.log(distances[:, -1:] / distances[:, :-1]).mean(axis=1)
    return np.asarray(np.maximum(inverses, 1 / _STEEPEST))


def overlaps(indices: Indices, rng: Generator) -> Floats:
    """From lists without their order: how they overlap, and how many of them hold each point."""
    n, k = indices.shape
    sample = rng.choice(n, min(n, _N_LISTS), replace=False)
    own, second = indices[sample], indices[indices[sample]]
    is_shared = np.zeros(second.shape, dtype=bool)
    for neighbors in own.T:
        is_shared |= second == neighbors[:, None, None]
    is_mutual = (second == sample[:, None, None]).any(axis=2)
    shared = (is_shared.sum(axis=2) + is_mutual + 1) / (k + 1)
    n_reached = 1 + np.count_nonzero(np.diff(np.sort(second.reshape(len(own), -1))), axis=1)
    popularity = np.bincount(indices.ravel(), minlength=n) / k
    return np.array(
        [
            *(np.log(part.mean()) for part in (shared, shared.min(axis=1), shared.max(axis=1))),
            shared.mean(axis=1).std() / shared.mean(),
            shared.std(axis=1).mean(),
            is_mutual.mean(),
            np.log(n_reached / k).mean(),
            np.log(n_reached).std(),
            np.log(popularity.std() + 0.05),
            np.log(popularity + 0.1).mean(),
            np.log(popularity[own]).std(axis=1).mean(),
        ]
    )


@dataclass(frozen=True)
class Measurements:
    """All that is measured on one data set. What the input cannot give is None."""

    #: The size of the whole data, however few neighbourhoods were measured.
    n_points: int
    n_neighbors: int
    overlaps: Floats | None = None
    radii: Radii | None = None
    patches: Patches | None = None

    @classmethod
    def of(cls, neighborhoods: Neighborhoods, rng: Generator, context: Context) -> "Measurements":
        n, k = neighborhoods.n_points, neighborhoods.n_neighbors
        radii = Radii.of(neighborhoods) if neighborhoods.has_distances else None
        if neighborhoods.has_points:
            return cls(n, k, None, radii, Patches.of(neighborhoods, rng, context))
        return cls(
            neighborhoods.graph.n_points, k, overlaps(neighborhoods.graph.indices, rng), radii
        )

    @property
    def is_evenly_spaced(self) -> bool:
        """Whether so many distances tie that their ratios mislead."""
        return self.radii is not None and self.radii.tied_fraction > 0.3

    @property
    def curve(self) -> Curve | None:
        """The curve over all scales that are known."""
        if self.radii is None:
            return None
        if self.patches is None:
            return self.radii.curve
        halves = zip(self.radii.curve, self.patches.curve, strict=True)
        return Curve._make(map(np.concatenate, halves))


def _plan(reach: int, k: int) -> tuple[list[tuple[Indices, int]], Indices]:
    """The ranks and the number of the patches at each scale, and the ranks of the curve."""
    if reach < 2:
        raise ValueError("the data has too few rows, without its far outliers and its window")
    scales = [(_spread(size, size, reach), count) for size, count in _LOCAL_PATCHES]
    size, count = _WIDE_PATCHES
    scales.append((_spread(size, round(np.sqrt(size * reach)), reach), count))
    return scales, _doublings(min(k, reach - 1), reach)


def _spread(size: int, last: int, reach: int) -> Indices:
    """Up to `size` ranks, evenly spread from 1 to `last`, or to `reach` if that is less."""
    last = min(last, reach)
    return np.linspace(1, last, min(size, last)).round().astype(np.intp)


def _doublings(first: int, last: int) -> Indices:
    """Ranks from `first` to `last`, each about twice the one before."""
    count = 1 + max(1, round(np.log2(last / first)))
    return np.geomspace(first, last, count).round().astype(np.intp)
