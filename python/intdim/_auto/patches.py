"""Patches of the data at several scales, and their principal components."""

from dataclasses import dataclass

import numpy as np

from intdim import _core
from intdim._auto.radii import Curve
from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices

#: For each scale of patches: the rows in a patch, and the number of patches.
_LOCAL_PATCHES = ((10, 128), (20, 80), (44, 32), (100, 10))
_WIDE_PATCHES = (100, 4)
_GLOBAL_PATCH = 256
#: A smaller fraction of the variance is taken for rounding error.
SMALLEST_FRACTION = 1e-9


@dataclass(frozen=True)
class Spectrum:
    """The variances of the components of the patches of one scale, the largest first."""

    #: The mean logarithm of each component's fraction of the variance, and of that variance.
    log_fractions: Floats
    log_total: float
    #: The fraction of the patches whose widest gap follows each component.
    votes: Floats
    #: How much the first component's fraction varies between the patches.
    variation: float
    #: The mean logarithm of the fraction that may be error, as distances are not Euclidean.
    distortion: float

    @classmethod
    def of(cls, spreads: Floats, fractions: Floats) -> "Spectrum":
        """The arguments are what `_core.patch_shapes` returns for one scale."""
        # Negative components show how large an error the positive ones may have.
        floors = np.maximum(-fractions[:, -1:], SMALLEST_FRACTION)
        logs = np.log(np.maximum(fractions[:, :-1], floors))
        votes, log_total = gap_votes(logs), 2 * np.log(spreads).mean()
        return cls(logs.mean(axis=0), log_total, votes, logs[:, 0].std(), np.log(floors).mean())


@dataclass(frozen=True)
class Patches:
    """The measurements that need the distances between any rows, in the user's own metric."""

    #: From the smallest scale up to the whole data.
    spectra: list[Spectrum]
    #: For each scale but the last: how far a patch's rows are from its centre, against its spread.
    offsets: list[float]
    #: From the last neighbour in the graph up to the farthest row.
    curve: Curve

    @classmethod
    def of(cls, neighborhoods: Neighborhoods, sample: Indices, context: Context) -> "Patches":
        centers = sample[: _LOCAL_PATCHES[0][1]]
        reach = neighborhoods.highest_rank(centers)
        if reach < 2:
            raise ValueError("the data has too few rows, without its far outliers and its window")
        size, count = _WIDE_PATCHES
        scales = [(spread_ranks(size, size, reach), count) for size, count in _LOCAL_PATCHES]
        scales.append((spread_ranks(size, round(np.sqrt(size * reach)), reach), count))
        steps = doublings(min(neighborhoods.n_neighbors, reach - 1), reach)

        rank_sets = [*(ranks for ranks, _ in scales), *steps[:, None]]
        found = neighborhoods.at_ranks(centers, rank_sets, context)
        local = [(rows[:n], r[:n]) for (_, n), (rows, r) in zip(scales, found, strict=False)]
        whole = neighborhoods.graph.rows[sample[None, :_GLOBAL_PATCH]]
        points, groups = neighborhoods.fetch([*(rows for rows, _ in local), whole], context)
        shapes = _core.patch_shapes(points, groups, context)
        offsets = [
            np.log(np.mean((radii / spreads[:, None]) ** 2, axis=1)).mean()
            for (_, radii), (spreads, _) in zip(local, shapes, strict=False)
        ]
        curve = Curve.of(steps, np.hstack([radii for _, radii in found[len(scales) :]]))
        return cls([Spectrum.of(*shape) for shape in shapes], offsets, curve)


def gap_votes(logs: Floats) -> Floats:
    """From a spectrum in each row: the fraction whose widest gap follows each component."""
    gaps = -np.diff(logs, axis=1, append=logs[:, -1:])
    return np.bincount(gaps.argmax(axis=1), minlength=gaps.shape[1]) / len(gaps)


def spread_ranks(size: int, last: int, reach: int) -> Indices:
    """Up to `size` ranks, evenly spread from 1 to `last`, or to `reach` if that is less."""
    last = min(last, reach)
    return np.linspace(1, last, min(size, last)).round().astype(np.intp)


def doublings(first: int, last: int) -> Indices:
    """Ranks from `first` to `last`, each about twice the one before."""
    count = 1 + max(1, round(np.log2(last / first)))
    return np.geomspace(first, last, count).round().astype(np.intp)
