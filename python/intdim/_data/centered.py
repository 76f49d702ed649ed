"""The points as one centred matrix, and its principal axes."""

from dataclasses import dataclass

import numpy as np

from intdim import _core
from intdim._types import AnyFloats, Floats

_SAFE_SIZE = 1e6


@dataclass(frozen=True)
class CenteredData:
    """Coordinates without their constant columns, about their mean, in an arbitrary unit."""

    offsets: Floats

    @classmethod
    def of(cls, coordinates: AnyFloats) -> "CenteredData":
        """The unit is one in which no square overflows."""
        _core.require_memory(24.0 * coordinates.size, "the centred copies of X")
        # Moving to the first row is exact where the data has a large offset; the mean is not.
        offsets = np.subtract(coordinates, coordinates[0], dtype=float)
        if not offsets[-1].all():
            offsets = offsets[:, offsets.any(axis=0)]
        if not 1 / _SAFE_SIZE < (size := max(offsets.max(), -offsets.min())) < _SAFE_SIZE:
            offsets /= size
        offsets -= np.einsum("ij->j", offsets) / len(offsets)
        return cls(offsets)

    @property
    def work(self) -> float:
        """About how many products a decomposition takes."""
        return float(self.offsets.size * min(self.offsets.shape))

    def variances(self) -> Floats:
        """The variance along each axis that the points can span, in units of the largest."""
        values = np.linalg.eigvalsh(self._products())[::-1][: len(self.offsets) - 1]
        return np.asarray(np.maximum(values / values[0], 0))

    def axes(self) -> Floats:
        """The principal axes as columns, one for each of `variances`."""
        axes = np.linalg.svd(self.offsets, full_matrices=False)[2]
        return np.asarray(axes[: len(self.offsets) - 1].T)

    def whitened(self, threshold: float) -> Floats:
        """Coordinates of equal variance, on the axes with over `threshold` of the largest."""
        values, vectors = np.linalg.eigh(self._products())
        is_kept = values > threshold * values[-1]
        if self._is_wide():
            return np.asarray(vectors[:, is_kept])
        return np.asarray(self.offsets @ (vectors[:, is_kept] / np.sqrt(values[is_kept])))

    def _is_wide(self) -> bool:
        return len(self.offsets.T) > len(self.offsets)

    def _products(self) -> Floats:
        tall = self.offsets.T if self._is_wide() else self.offsets
        return tall.T @ tall
