"""Minka's approximation of the evidence for each number of principal components."""

import numpy as np
from scipy.special import gammaln

from intdim._context import Context
from intdim._types import Floats
from intdim.estimators.spectral.rules import ROUNDING
from intdim.estimators.spectral.subspace import noise_variances

_DECISIVE_GAP = 10


def minka_evidences(variances: Floats, n_features: int, n: float) -> Floats:
    """Minka's log evidence of each order. Each order adds a term to the sums of the one before."""
    noises = noise_variances(variances, n_features)
    spectrum = np.pad(variances, (0, n_features - len(variances)))
    evidences = -n / 2 * (n_features - np.arange(len(noises))) * np.log(noises)
    total = 0.0
    for k in range(1, len(noises)):
        last, n_later = spectrum[k - 1], n_features - k
        half = (n_later + 1) / 2
        prior = gammaln(half) - half * np.log(np.pi) - np.log(2)
        curvature = _log_gaps(last, spectrum[k:]) + _log_gaps(1 / last, 1 / spectrum[: k - 1])
        volume = (n_later + 1) * np.log(2 * np.pi / n)
        total += prior + (volume - curvature - n * np.log(last)) / 2
        evidences[k] += total - n_later / 2 * _log_gaps(1 / noises[k], 1 / spectrum[:k])
        # Between equal variances the axes are not defined, and neither is the approximation.
        if last - spectrum[k] <= ROUNDING * last:
            evidences[k] = -np.inf
    return np.asarray(evidences)


def _log_gaps(value: float, smaller: Floats) -> float:
    return float(np.log(np.maximum(value - smaller, ROUNDING * value)).sum())


def check_missed_gap(name: str, order: int, best: int, variances: Floats, context: Context) -> None:
    """Warn if a variational fit stopped at `order`, short of a decisive gap at Minka's `best`.

    Such a fit cannot hold more than about N D / (N + D) components, however strong they are.
    """
    if order < best and variances[best - 1] > _DECISIVE_GAP * variances[best]:
        context.warn(
            f"{name} keeps {order} components, but the variances drop sharply after {best}: the "
            "rows are too few for its variational approximation. Use PPCA."
        )
