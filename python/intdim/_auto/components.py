"""The leading principal components of a sample, in units in which its noise is level."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import lu, qr

from intdim._auto.patches import SMALLEST_FRACTION
from intdim._types import Floats

N_COMPONENTS = 64
#: Squares this small are not exact in float32.
_IDLE = 1e-30
#: With more columns, the components come from subspace iteration.
_MOST_EXACT_COLUMNS = 200
_N_ITERATIONS = 2
#: A column whose steps or values have a higher kurtosis is mostly idle, and must not be magnified.
_SPIKY_STEPS, _SPIKY_VALUES = 20.0, 200.0
#: Nor must one that is constant among neighbours, such as a label, outweigh the rest by more.
_CONTRAST_RANGE = 300.0
#: The noise floor is read this far down the spectrum.
_FLOOR_POSITION = 0.75
#: Noise has at most this many times the variance that the steps between neighbours show.
_LOUDEST_NOISE = 3.0


@dataclass(frozen=True)
class Columns:
    """How much each column varies, the most first."""

    log_variances: Floats
    #: The logarithm of the variance, over the variance among neighbours.
    log_contrasts: Floats


@dataclass(frozen=True)
class Components:
    """Each column is first divided by its steps between neighbours.

    Where noise is wider than the spacing of the rows, those steps are its size, so it then has the
    same variance in every direction.
    """

    variances: Floats
    #: The variance of all further components together.
    remainder: float
    #: The largest variance that noise would have, if the last components are noise.
    floor: float
    kurtoses: Floats
    columns: Columns

    @classmethod
    def of(cls, sample: Any, steps: Any) -> tuple["Components", Floats]:
        """Also the rows' scores, of variance 1. `steps` has differences between neighbours."""
        sample = sample - sample.mean(axis=0)
        variances, kurtoses = _moments(sample)
        varies = variances > _IDLE
        local = _local_variances(steps, variances, kurtoses)
        sample *= np.where(varies, local, 1).astype(np.float32) ** -0.5
        contrasts = variances[varies] / local[varies]
        order = np.argsort(-variances[varies])
        columns = Columns(np.log(variances[varies][order]), np.log(contrasts[order]))

        scores, spectrum = _leading_components(sample)
        n, width = len(sample), len(contrasts)
        # Marchenko and Pastur's law gives how far sampling spreads equal variances.
        edge = (1 + np.sqrt(len(spectrum) / n)) ** 3
        loudest = _LOUDEST_NOISE * (1 + np.sqrt(width / n)) ** 2
        floor = min(edge * spectrum[int(_FLOOR_POSITION * len(spectrum))], loudest)
        remainder = max(contrasts.sum() - spectrum.sum(), 0)
        return cls(spectrum, remainder, floor, _moments(scores)[1], columns), scores


def _moments(offsets: Any) -> tuple[Floats, Floats]:
    """Each column's mean square, and its kurtosis about 0."""
    squares = np.square(offsets)
    second = squares.mean(axis=0)
    squares /= np.maximum(second, np.finfo(squares.dtype).tiny)
    fourth = np.einsum("ij,ij->j", squares, squares) / len(squares)
    return second.astype(float), fourth.astype(float)


def _local_variances(steps: Any, variances: Floats, kurtoses: Floats) -> Floats:
    squares, spikiness = _moments(steps)
    local = squares / 2 * np.maximum(spikiness / _SPIKY_STEPS, 1)
    local = np.maximum(local, variances * (kurtoses / _SPIKY_VALUES) ** 2)
    varies = variances > _IDLE
    largest = _CONTRAST_RANGE * np.median(variances[varies] / local[varies])
    return np.asarray(np.maximum(local, variances / largest))


def _leading_components(centered: Any) -> tuple[Floats, Floats]:
    """The scores and the variances."""
    if centered.shape[1] > _MOST_EXACT_COLUMNS:
        # The first rows serve as a random start, so the result depends on no seed.
        axes = centered[: N_COMPONENTS + 8].T
        for _ in range(_N_ITERATIONS):
            axes = lu(centered.T @ (centered @ axes), permute_l=True, check_finite=False)[0]
        centered = centered @ qr(axes, mode="economic", check_finite=False)[0]
    centered = centered.astype(float)
    variances, axes = np.linalg.eigh(centered.T @ centered / len(centered))
    count = min(np.count_nonzero(variances > SMALLEST_FRACTION * variances[-1]), N_COMPONENTS)
    variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
    return centered @ (axes / np.sqrt(variances)), variances
