"""Noisy data once its dimension is known: the size of the noise, and the signal above it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from intdim import _core
from intdim._auto.patches import SMALLEST_FRACTION, doublings, spread_ranks
from intdim._auto.radii import AGREEMENT, Curve
from intdim._auto.views import Sample, View
from intdim._context import Context
from intdim._data.points import Points
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices

#: The patches that measure the noise, the curve, and local dimensions.
_N_NOISE_PATCHES, _N_CURVE_PATCHES, _N_ANCHORS = 4, 16, 128
#: So many rows stand for a patch, and so many more for each dimension.
_PATCH_ROWS, _PATCH_ROWS_PER_DIMENSION = 24, 4
#: Each row takes the mean of so many anchors.
_N_NEAREST_ANCHORS = 4
#: A count of components passes from one number to the next over this fraction of the gap.
_SOFTNESS = 0.08
_FIRST_RANK = 16
#: So many components under the noise floor are kept, in case it was read too high.
_N_SPARE_COMPONENTS = 6


class SignalSteps(NamedTuple):
    #: The rank, among all rows, at which each step ends.
    ranks: Indices
    dimensions: Floats
    #: Their relative standard errors.
    errors: Floats


@dataclass(frozen=True)
class Signal:
    neighborhoods: Neighborhoods
    sample: Sample
    #: The denoised view of the sample.
    view: View
    dimension: int
    context: Context

    @cached_property
    def noise(self) -> float:
        """The root mean square distance of the rows from the signal, in the data's units."""
        d, last = self.dimension, self._clearest_ranks[-1]
        rows = self._patches(spread_ranks(2 * self._patch_size, last, last), _N_NOISE_PATCHES)
        members = self.neighborhoods.locate(self.sample.points[rows])
        [(spreads, fractions)] = _core.patch_shapes(
            self.neighborhoods.points, [members], self.context
        )
        beyond = spreads * np.sqrt(np.maximum(fractions[:, d:].sum(axis=1), 0))
        # The first d components have taken some noise with them, from the rows and the columns.
        size, width = rows.shape[1], self.neighborhoods.max_dimension
        taken = max(size - 1 - d, 1) / size * max(width - d, 1) / width
        return float(np.median(beyond) / np.sqrt(taken))

    def steps_beyond(self, curve: Curve) -> SignalSteps:
        """Where to leave a curve of plain distances, and how it goes on to the signal's plateau.

        Noise adds to every distance, but hardly to the leading components of a large patch. So
        these steps measure how patches spread along those components as they grow.
        """
        ranks = doublings(min(_FIRST_RANK, self.sample.reach // 4), self.sample.reach // 2)
        spreads = self._spreads(ranks)
        slopes = Curve.of(ranks, spreads).dimension
        errors = np.diff(np.log(spreads), axis=1).std(axis=0) / np.sqrt(len(spreads))
        errors *= slopes / np.diff(np.log(ranks))
        ranks = np.round(ranks[1:] * self.neighborhoods.n_points / len(self.sample.points))

        misses = np.abs(np.log(slopes / self.dimension))
        last = np.flatnonzero(misses <= max(misses.min(), np.log(AGREEMENT)))[-1]
        plain = np.interp(np.log(ranks), np.log(curve.n_neighbors), curve.dimension)
        is_clearer = (slopes < plain) & (ranks > curve.n_neighbors[0])
        kept = np.s_[min(int(is_clearer.argmax()), last) : last + 1]
        return SignalSteps(ranks[kept].astype(np.intp), slopes[kept], np.minimum(errors[kept], 1))

    def count_components(self, n_anchors: int) -> Floats:
        """How many rise above the noise, in a large patch around each of so many rows."""
        d, full = self.dimension, self._leading(self.sample.variances)
        rows = self._patches(self._clearest_ranks, n_anchors)
        [(_, fractions)] = _core.patch_shapes(full, [rows], self.context)
        logs = np.log(np.maximum(fractions, SMALLEST_FRACTION))
        last, following = np.median(logs, axis=0).take([d - 1, d], mode="clip")
        softness = _SOFTNESS * (last - following) + SMALLEST_FRACTION
        counts = expit((logs - (last + following) / 2) / softness).sum(axis=1)
        return np.asarray(np.maximum(counts, 1))

    def local_dimensions(self, points: Indices) -> Floats:
        """For each of `points`: the mean count of components at the nearest anchors."""
        anchors, counts = self.sample.order[:_N_ANCHORS], self.count_components(_N_ANCHORS)
        among = self.sample.points[np.sort(anchors)]
        k = min(_N_NEAREST_ANCHORS, len(among) - 1)
        nearest, _ = self.neighborhoods.search(points, among, k, self.context)
        values = counts[np.argsort(anchors)][np.searchsorted(among, nearest)]
        return np.asarray(np.where(nearest < 0, np.median(counts), values).mean(axis=1))

    @property
    def _patch_size(self) -> int:
        return _PATCH_ROWS + _PATCH_ROWS_PER_DIMENSION * self.dimension

    @cached_property
    def _muted(self) -> Points:
        return self._leading(self.sample.muted_variances)

    def _leading(self, variances: Floats) -> Points:
        """The rows along the components that can hold the signal or its curvature."""
        n_loud = int(np.count_nonzero(self.sample.variances > self.sample.components.floor))
        count = max(n_loud, 2 * self.dimension) + _N_SPARE_COMPONENTS
        return self.sample.weighted(variances * (np.arange(len(variances)) < count), self.context)

    @cached_property
    def _clearest_ranks(self) -> Indices:
        """The patches whose spectrum has the widest gap after the signal's components."""
        d, scales = self.dimension, self.sample.scales()
        gaps = [
            -np.diff(spectrum.log_fractions.take([d - 1, d], mode="clip"))[0] * (len(ranks) > 2 * d)
            for spectrum, (ranks, _) in zip(self.view.spectra, scales, strict=False)
        ]
        return scales[int(np.argmax(gaps)) if max(gaps) > 0 else -1][0]

    def _spreads(self, ranks: Indices) -> Floats:
        """For some centres, and the patches up to each rank: their size along the signal."""
        rank_sets = [spread_ranks(self._patch_size, rank, rank) for rank in ranks]
        centers = self.sample.order[:_N_CURVE_PATCHES]
        found = self.sample.at_ranks(self._muted, centers, rank_sets, self.context)
        shapes = _core.patch_shapes(self._muted, [rows for rows, _ in found], self.context)
        spreads = []
        for spread, fractions in shapes:
            leading, size = fractions[:, : self.dimension].sum(axis=1), fractions.shape[1]
            spreads.append(spread * np.sqrt(leading * size / (size - 1)))
        return np.transpose(spreads)

    def _patches(self, ranks: Indices, count: int) -> Indices:
        centers = self.sample.order[:count]
        return self.sample.at_ranks(self._muted, centers, [ranks], self.context)[0][0]
