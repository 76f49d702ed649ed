"""Many columns that each respond to the latent variables, as sensors do.

Each function takes standardised rows, a frequency, and the number of columns to give.
"""

import numpy as np
from numpy import cos, pi, sin
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.special import expit

from simulation.basics import directions, log_uniform, pick, standardized

_ACTIVATIONS = (
    np.tanh,
    lambda t: np.maximum(t, 0),
    lambda t: np.maximum(t, 0.2 * t),
    lambda t: t * expit(1.7 * t),
    sin,
)
#: Functions of the squared distance.
_FIELDS = (
    lambda s: np.exp(-s / 2),
    lambda s: np.exp(-s / 2),
    lambda s: 1 / (1 + s),
    lambda s: expit(4 * (1.5 - np.sqrt(s))),
    lambda s: cos(2 * np.sqrt(s)) * np.exp(-s / 6),
)


def _projections(rng: Generator, X: np.ndarray, count: int) -> np.ndarray:
    """On random directions, which may each draw on few columns."""
    width = X.shape[1]
    weights = directions(rng, count, width)
    if rng.random() < 0.3:
        weights *= rng.uniform(0, 0.3) * (rng.random(weights.shape) < 0.5)
        weights[np.arange(count), np.arange(count) % width] = rng.uniform(0.5, 1, count)
    return X @ weights.T.astype(X.dtype)


def linear(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    return _projections(rng, X, count)


def monotone(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    """Columns that grow exponentially, saturate or switch on."""
    drive = _projections(rng, X, count)
    offsets = rng.normal(0, rng.uniform(0.1, 1.2), count).astype(X.dtype)
    kind = pick(rng, {"exponential": 4, "sigmoid": 3, "soft": 2})
    if kind == "exponential":
        return np.exp(log_uniform(rng, 0.15, 1) * np.clip(drive, -5, 5) + offsets)
    drive = frequency * (drive + offsets)
    return expit(2 * drive) if kind == "sigmoid" else np.logaddexp(0, 2 * drive)


def waves(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    """Waves of one length or of many, the short ones weaker, so that no scale is quite flat."""
    # In many dimensions, short waves would only be noise.
    shortest = log_uniform(rng, 2, 2 + 200 / X.shape[1] ** 1.5)
    octaves = log_uniform(rng, 1, pick(rng, {1.5: 2, shortest: 4}), count)
    phases = _projections(rng, X, count) * (0.7 * frequency * octaves) + rng.uniform(
        0, 2 * pi, count
    )
    return sin(phases.astype(X.dtype)) * (octaves ** -log_uniform(rng, 0.25, 1.5)).astype(X.dtype)


def fields(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    """Columns that respond near a place, in all the variables or in groups of them."""
    n, width = X.shape
    size = max(pick(rng, {1: 1, 2: 2, 3: 1, width: 4}), int(np.ceil(width / 10)))
    groups = np.array_split(np.arange(width), max(1, width // size))
    profile, overlap = _FIELDS[rng.integers(len(_FIELDS))], pick(rng, {1: 1, 2: 1, 3: 1})
    owners, Y = np.arange(count) % len(groups), np.zeros((n, count), X.dtype)
    for index, group in enumerate(groups):
        columns = np.flatnonzero((owners - index) % len(groups) < overlap)
        # Fields that are too narrow for their number would leave places with no response.
        rate = min(frequency, 0.35 * len(columns) ** (1 / min(len(group), 2.5)))
        centers = X[rng.integers(n, size=len(columns))][:, group] * rng.uniform(1, 1.3)
        rates = rate**2 * rng.lognormal(0, rng.uniform(0, 0.6), len(columns))
        squares = cdist(X[:, group], centers, "sqeuclidean") * rates / max(1, len(group) / 3)
        Y[:, columns] += profile(squares.astype(X.dtype))
    return Y


def polynomials(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    """Products of two or three affine functions, which may all vanish at the centre."""
    offset = pick(rng, {0: 1, log_uniform(rng, 0.3, 4): 3})
    Y = np.ones((len(X), count), X.dtype)
    for _ in range(pick(rng, {2: 3, 3: 1})):
        Y *= _projections(rng, X, count)[:, rng.permutation(count)] + rng.normal(0, offset, count)
    return Y


def layers(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    """Ridge functions of ridge functions."""
    activation, depth = _ACTIVATIONS[rng.integers(len(_ACTIVATIONS))], rng.integers(1, 5)
    hidden, decay = (
        int(log_uniform(rng, 24, 128)) + 3 * X.shape[1],
        (rng.random() < 0.5) * rng.random(),
    )
    gain = min(frequency, 3) ** (1 / depth)
    for _ in range(depth):
        X = standardized(X * (np.arange(X.shape[1], dtype=X.dtype) + 8) ** -decay)
        drive = gain * _projections(rng, X, hidden) + rng.normal(0, 0.5, hidden).astype(X.dtype)
        X = activation(drive)
    Y = _projections(rng, standardized(X), count)
    return activation(Y + 0.3) if rng.random() < 0.4 else Y


def modulated(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    """A sum of terms, in each of which some variables scale what others bend."""
    width, Y = X.shape[1], 0
    for group in np.array_split(
        rng.permutation(width), int(np.clip(width / rng.uniform(2, 5), 1, 8))
    ):
        gain, rest = X[:, group[:1]], X[:, group[1:] if len(group) > 1 else group]
        term = pick(rng, {fields: 2, waves: 1})(rng, rest, frequency, count)
        Y = Y + rng.lognormal(0, 0.4) * term * (1 + rng.uniform(0.3, 0.8) * np.tanh(gain / 2))
    return Y


def chained(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    """Running sums of waves of running sums, whose first variables move the most."""
    phases = log_uniform(rng, 0.2, 1) * np.cumsum(X, axis=1) + rng.uniform(0, 2 * pi, X.shape[1])
    Y = np.hstack([np.cumsum(wave(phases), axis=1) for wave in (cos, sin)])
    return Y if rng.random() < 0.6 else _projections(rng, Y, count)


def stream(rng: Generator, X: np.ndarray, frequency: float, count: int) -> np.ndarray:
    """Layers that each add to a running sum, far more along some directions than along others."""

    def weights(rows: int) -> np.ndarray:
        return rng.standard_normal((rows, count), dtype=np.float32) * rows**-0.5

    activation, power = _ACTIVATIONS[rng.integers(4)], rng.uniform(0.2, 1.3)
    gains = (np.arange(count, dtype=np.float32) + log_uniform(rng, 1, 10)) ** -power
    gains = (gains / np.sqrt(np.mean(gains**2))).astype(np.float32)
    sharpness, step = log_uniform(rng, 0.6, 2), log_uniform(rng, 0.4, 2)
    Y = frequency * X @ weights(X.shape[1]) + rng.standard_normal(count, dtype=np.float32)
    for _ in range(rng.integers(2, 9)):
        Y = (Y / np.sqrt(np.mean(Y**2, axis=1, keepdims=True))).astype(np.float32)
        Y += (
            float(step) * activation(float(sharpness) * Y @ weights(count)) @ weights(count) * gains
        )
    return Y @ weights(count)
