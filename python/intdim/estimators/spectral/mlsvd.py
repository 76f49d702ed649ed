"""MLSVD."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim._context import Context
from intdim._parameters import Given, as_seed, integer
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.ties import TIE, is_lattice
from intdim._types import Floats, Seed
from intdim.estimators.base import Estimator
from intdim.estimators.traits import Needs, Traits

_MOST_CENTERS = 64
_FEWEST_CENTERS = 2
# Larger balls have steadier spectra, so each scale takes only enough for about this many points.
_POINTS_PER_SCALE = 2048
_SCALES_PER_DOUBLING = 2
# A gap is clear if the singular value below it is at most this fraction of the one above.
_CLEAR_GAP = 2 / 3
# Noise is at most this fraction of the signal. It is level if its least singular value is at least
# this fraction of its largest.
_NOISE_GAP = 1 / 3


@dataclass(repr=False, eq=False)
class MLSVD(Estimator):
    """Multiscale singular values: the gap that lasts over the widest range of radii.

    Around some centres it takes balls of growing size, and averages their singular values. Noise
    hides the gap after the first d of them at small radii, and curvature at large ones. Each scale
    votes for its largest gap, if the values fall by a third there. The estimate is the position
    whose votes cover the widest range of log radius. If that is all the features, or none, the
    balls may lie within the noise, so a deep gap in the spectrum of the whole set overrules it.

    Parameters
    ----------
    n_neighbors : int, default=15
        The neighbours in the smallest ball.
    max_neighbors : int, default=500
        The neighbours in the largest, if there are that many. It must be well above d.
    random_state : int, Generator or None, default=0
        The seed of the centres.
    {parameters}

    Attributes
    ----------
    radii_ : ndarray
        The mean radius of the balls at each scale.
    singular_values_ : list of ndarray
        The mean standard deviations along the principal axes, at each scale.
    votes_ : ndarray
        The position of each scale's gap, or 0 if it has no clear one.
    {attributes}

    Notes
    -----
    It assumes a manifold that is flat and wide at some scale above the noise. Ties do not matter,
    so it reads grids. It reads too high where curvature shows at every scale, and too low on data
    that is much longer than wide, which looks like a noisy line. A spectrum that only decays, as
    many real ones do, is an error. It searches around 64 centres, and decomposes about 400 balls,
    whatever N is.

    The thesis first fits the singular values against the radius to find the usable scales, and
    does not say how. Here the test for a clear gap finds them, and gaps are between singular
    values, not their squares, which would favour the first.

    References
    ----------
    A. Little, M. Maggioni and L. Rosasco's method, as section 1.2.1 of C. Ceruti's thesis (Milan,
    2014) gives it.

    Examples
    --------
    >>> from intdim import datasets
    >>> MLSVD().fit(datasets.make("sphere", dimension=9, n_features=50, noise=0.5).X).dimension_
    9.0
    """

    traits = Traits(Needs.ALL_PAIRS, assumes_round=True, minds_ties=False)

    n_neighbors: Annotated[int, integer(2)] = 15
    _: KW_ONLY
    max_neighbors: Annotated[int, Given(lambda self: integer(self.n_neighbors))] = 500
    random_state: Seed = 0

    def _estimate(self, neighborhoods: Neighborhoods, context: Context) -> float:
        used = neighborhoods.used
        shuffled = np.random.default_rng(as_seed(self.random_state)).permutation(used)
        centers = shuffled[:_MOST_CENTERS]
        largest = min(self.max_neighbors, len(used) - 1)
        neighbors, radii = neighborhoods.search(centers, used, largest, context)
        largest = int(np.isfinite(radii).sum(axis=1).min())
        balls = np.column_stack([centers, neighbors])

        smallest = min(self.n_neighbors, largest)
        n_scales = 1 + round(_SCALES_PER_DOUBLING * np.log2(largest / smallest))
        scales = np.geomspace(largest, smallest, n_scales).round().astype(int)[::-1]
        self.radii_ = radii[:, scales - 1].mean(axis=0)
        self.singular_values_ = []
        for k in scales:
            chosen = balls[: max(_POINTS_PER_SCALE // k, _FEWEST_CENTERS), : k + 1]
            self.singular_values_.append(neighborhoods.spectra(chosen, context).mean(axis=0))
        self.votes_ = np.array(list(map(_clear_gap, self.singular_values_, scales)))
        dimension = self._count_votes()

        # Noise that is wider than the balls fills every feature of them. A grid has no noise.
        fills_features = dimension == neighborhoods.n_varying_columns
        if not dimension or (fills_features and not is_lattice(neighborhoods.distances)):
            whole = neighborhoods.spectra(shuffled[None, : largest + 1], context)[0]
            dimension = _above_noise(whole, dimension) or dimension
        if not dimension:
            raise ValueError(
                f"MLSVD finds no structure: balls of {smallest} to {largest} neighbours have no "
                "clear gap in their singular values"
            )
        return dimension

    def _count_votes(self) -> int:
        """The position of the gap that lasts longest, or 0 if no scale has one."""
        log_radii = np.log(self.radii_ / self.radii_[0])
        # On a grid, several scales can have one radius, and must still count.
        widths = TIE + (np.gradient(log_radii) if len(log_radii) > 1 else 0)
        return int(np.bincount(self.votes_, widths * (self.votes_ > 0)).argmax())


def _above_noise(values: Floats, n_noisy_features: int) -> int:
    """The number of singular values that stand well above the rest, or 0.

    If the noise is known to fill some features, the rest must be about equal over those.
    """
    if n_noisy_features:
        values = values[:n_noisy_features]
    if len(values) < 2:
        return 0
    above = int(np.argmax(values[:-1] - values[1:]))
    floor = values[above + 1 :]
    is_level = not n_noisy_features or floor[-1] >= _NOISE_GAP * floor[0]
    return above + 1 if is_level and floor[0] <= _NOISE_GAP * values[above] else 0


def _clear_gap(values: Floats, n_neighbors: int) -> int:
    """The number of singular values above the largest gap, or 0 if that gap is not clear."""
    # Running out of features is a gap too, but running out of neighbours is not.
    if len(values) < n_neighbors:
        values = np.append(values, 0)
    above = int(np.argmax(values[:-1] - values[1:]))
    return above + 1 if values[above + 1] <= _CLEAR_GAP * values[above] else 0
