"""The data seen without most of its noise, and with its directions evened out.

A linear map does not change the dimension, but it does change which rows are neighbours.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from intdim import _core
from intdim._auto.components import Components
from intdim._auto.coordinates import coordinates_of
from intdim._auto.patches import SMALLEST_FRACTION, Spectrum, doublings, gap_votes, spread_ranks
from intdim._auto.radii import Curve, Radii
from intdim._context import Context
from intdim._data.metric import EUCLIDEAN
from intdim._data.points import Points
from intdim._search.neighborhoods import Neighborhoods, rows_at_ranks
from intdim._threads import linear_algebra
from intdim._types import Floats, Indices

#: For each scale: the ranks of the rows in a patch, and the number of patches.
Scales: TypeAlias = list[tuple[Indices, int]]

_MOST_ROWS, _MOST_AXES = 3000, 48
#: The pairs of neighbours that measure each column's steps.
_N_STEPS = 600
_N_QUERIES, _N_NEIGHBORS = 300, 20
#: For each scale of patches: the rows in a patch, and the number of patches.
_LOCAL_PATCHES = ((40, 22), (100, 14), (250, 6))
#: Wide patches are spread over this fraction of the rows.
_WIDE_PATCHES, _WIDE_FRACTION = (400, 3), 1 / 3
_GLOBAL_PATCH = 900
#: The fraction of its variance with which a component under the noise floor enters distances.
_MUTED = 0.04
#: Full whitening would magnify curvature as much as weak tangents.
_EVENING_POWER = 0.4
#: Rows that differ only in what a view drops must stay distinct.
_JITTER = 1e-6


@dataclass(frozen=True)
class Sample:
    """Some typical points, with their principal components."""

    components: Components
    #: All the points that it was drawn from.
    typical: Indices
    #: The points in the order of their rows, and their scores on the components.
    points: Indices
    scores: Floats
    #: An order of them in which any first few are a fair sample.
    order: Indices
    #: The Theiler window, in steps from one of these points to the next.
    window: int

    @classmethod
    def of(cls, neighborhoods: Neighborhoods, typical: Indices, context: Context) -> "Sample":
        points = typical[:_MOST_ROWS]
        partners = neighborhoods.graph.indices[points[:_N_STEPS], neighborhoods.n_neighbors // 2]
        rows = neighborhoods.locate(np.r_[points, partners])
        own, others = np.split(coordinates_of(neighborhoods.points, rows, context), [len(points)])
        components, scores = linear_algebra(
            Components.of, own, others - own[: len(others)], work=400 * own.size
        )
        scores = scores[:, :_MOST_AXES]
        scores += _JITTER * np.random.default_rng(0).random(scores.shape)

        times = neighborhoods.graph.rows[points]
        in_time = np.argsort(times)
        window = int(np.ceil(neighborhoods.theiler * len(points) / (np.ptp(times) + 1)))
        window = min(window, max(0, len(points) - _N_NEIGHBORS - 2) // 4)
        return cls(components, typical, points[in_time], scores[in_time], in_time.argsort(), window)

    @property
    def variances(self) -> Floats:
        """Those of the components that have scores."""
        return self.components.variances[:_MOST_AXES]

    @property
    def muted_variances(self) -> Floats:
        """The same, with most of the noise taken out."""
        variances, floor = self.variances, self.components.floor
        return np.asarray(np.maximum(variances - floor, 0) + _MUTED * np.minimum(variances, floor))

    def weighted(self, variances: Floats, context: Context) -> Points:
        """The rows with so much variance along each component."""
        is_kept = variances > 0
        values = self.scores.compress(is_kept, axis=1)
        values *= np.sqrt(variances[is_kept])
        return Points(values, EUCLIDEAN, context)

    def radii(self, points: Points, context: Context) -> Radii:
        n, queries = len(self.points), np.sort(self.order[:_N_QUERIES])
        k = min(_N_NEIGHBORS, self.reach - 1)
        return Radii.of(_core.nearest(points, queries, np.arange(n), k, self.window, context)[1], n)

    def at_ranks(
        self, points: Points, centers: Indices, rank_sets: list[Indices], context: Context
    ) -> list[tuple[Indices, Floats]]:
        """For each set of ranks, the rows there and their distances. Ranks count from 1."""
        everyone = np.arange(len(self.points))
        return rows_at_ranks(points, centers, everyone, rank_sets, self.window, context)

    @property
    def reach(self) -> int:
        """The highest rank that every point has."""
        return len(self.points) - 1 - 2 * self.window

    def scales(self) -> Scales:
        scales = [(spread_ranks(size, size, self.reach), count) for size, count in _LOCAL_PATCHES]
        size, count = _WIDE_PATCHES
        last = max(size, round(_WIDE_FRACTION * self.reach))
        return [*scales, (spread_ranks(size, last, self.reach), count)]


@dataclass(frozen=True)
class Unbent:
    """The components of the patches of one scale, each without what earlier ones predict."""

    #: The mean logarithms of each one's variance, and of that of all from it on, over the total.
    log_variances: Floats
    log_remainders: Floats
    #: The fraction of the patches whose widest gap follows each component.
    votes: Floats

    @classmethod
    def of(cls, components: Floats) -> "Unbent":
        logs = np.log(np.maximum(components / components[:, :1, 1:], SMALLEST_FRACTION))
        log_variances, log_remainders = logs.mean(axis=0).T
        return cls(log_variances, log_remainders, gap_votes(logs[..., 0]))


@dataclass(frozen=True)
class View:
    """What is measured under one weighting of the components."""

    radii: Radii
    #: From the last of those neighbours up to the farthest row.
    curve: Curve
    #: From the smallest scale up to the whole sample.
    spectra: list[Spectrum]
    unbent: list[Unbent]

    @classmethod
    def denoised(cls, sample: Sample, context: Context) -> "View":
        """Patches are chosen with the noise muted, but measured with it, to see if it is level."""
        muted, full = (
            sample.weighted(each, context) for each in (sample.muted_variances, sample.variances)
        )
        return cls._of(sample, muted, full, sample.scales(), context)

    @classmethod
    def evened(cls, sample: Sample, context: Context) -> "View":
        """The view that suits if the weak components are signal."""
        points = sample.weighted(sample.variances**_EVENING_POWER, context)
        return cls._of(sample, points, points, sample.scales()[: len(_LOCAL_PATCHES)], context)

    @classmethod
    def _of(
        cls,
        sample: Sample,
        chosen_in: Points,
        measured_in: Points,
        scales: Scales,
        context: Context,
    ) -> "View":
        steps = doublings(min(_N_NEIGHBORS, sample.reach - 1), sample.reach)
        centers, rank_sets = sample.order[: scales[0][1]], [ranks for ranks, _ in scales]
        *found, (_, far) = sample.at_ranks(chosen_in, centers, [*rank_sets, steps], context)
        groups = [rows[:count] for (_, count), (rows, _) in zip(scales, found, strict=True)]
        if len(scales) > len(_LOCAL_PATCHES):
            groups.append(sample.order[None, :_GLOBAL_PATCH])
        shapes = _core.patch_shapes(measured_in, groups, context)
        width = measured_in.n_features + 1
        unbent = _core.unbent_components(measured_in, groups, context)
        return cls(
            sample.radii(chosen_in, context),
            Curve.of(steps, far),
            [Spectrum.of(spreads, fractions[:, :width]) for spreads, fractions in shapes],
            [Unbent.of(each) for each in unbent],
        )


@dataclass(frozen=True)
class Split:
    """The components before and after the widest gap, each by themselves.

    Noise fills the weak ones. A small factor of a product does not, and adds its dimension.
    """

    n_strong: int
    strong: Radii
    weak: Radii

    @classmethod
    def of(cls, sample: Sample, context: Context) -> "Split":
        variances = sample.variances
        # A last few weak components are too few to show a shape.
        gaps = -np.diff(np.log(variances[: max(2, len(variances) - 2)]))
        n_strong = 1 + int(gaps.argmax()) if len(gaps) else 0
        is_weak = np.arange(len(variances)) >= n_strong
        strong, weak = (
            sample.radii(sample.weighted(variances * is_in, context), context)
            for is_in in (~is_weak if n_strong else is_weak, is_weak)
        )
        return cls(n_strong, strong, weak)
