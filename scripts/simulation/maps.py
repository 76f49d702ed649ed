"""Maps that bend data and keep its dimension.

Each takes standardised rows, and a frequency at which neighbours stay neighbours.
"""

import numpy as np
from numpy import cos, pi, sin
from numpy.random import Generator
from scipy.spatial.distance import cdist

from simulation.basics import directions, log_uniform, orthonormal, standardized

_PROFILES = (
    sin,
    np.tanh,
    np.abs,
    np.square,
    lambda t: np.logaddexp(0, 2 * t),
    lambda t: np.exp(-t * t),
)


def _beside(rng: Generator, X: np.ndarray, bent: np.ndarray, may_replace: bool) -> np.ndarray:
    """The new features beside the old, or in their place."""
    if may_replace and rng.random() < 0.7:
        return bent
    weight = log_uniform(rng, 0.1, 2.5) * np.sqrt(X.shape[1] / bent.shape[1])
    return np.hstack([X, weight * standardized(bent)])


def ridges(rng: Generator, X: np.ndarray, frequency: float) -> np.ndarray:
    """One profile along many random directions."""
    width = X.shape[1]
    fewest = 2 * width + 3 if rng.random() < 0.55 else max(1, width / 3)
    count = min(250, int(log_uniform(rng, fewest, 6 * width + 20)))
    profile = sin if rng.random() < 0.4 else _PROFILES[rng.integers(len(_PROFILES))]
    phases = rng.uniform(-pi, pi, count) * (1 if profile is sin else rng.uniform(0.1, 0.6))
    bent = profile(frequency * X @ directions(rng, count, width).T + phases)
    return _beside(rng, X, bent, count > 2 * width + 2 and profile is not np.square)


def rough(rng: Generator, X: np.ndarray, frequency: float) -> np.ndarray:
    """Waves of many lengths, the short ones weaker, so that no scale is quite flat."""
    count = int(log_uniform(rng, 50, 200)) + 2 * X.shape[1]
    octaves = log_uniform(rng, 1, log_uniform(rng, 4, 40), count)
    waves = X @ directions(rng, count, X.shape[1]).T * (0.6 * frequency * octaves)
    return sin((waves + rng.uniform(0, 2 * pi, count)).astype(np.float32)) * octaves ** (
        -rng.uniform(0.6, 1.4)
    )


def products(rng: Generator, X: np.ndarray, frequency: float) -> np.ndarray:
    """Features that each depend on one column or on two."""
    width = X.shape[1]
    n_factors, blocks = rng.integers(1, 3), []
    partners = [np.arange(width), rng.permutation(width)][:n_factors]
    size = width if rng.random() < 0.5 else None
    for _ in range(rng.integers(1, 5) if width < 50 else 1):
        block = np.ones_like(X)
        for columns in partners:
            rate = frequency * log_uniform(rng, 0.4, 1.5, size)
            block *= sin(rate * X[:, columns] + rng.uniform(0, 2 * pi, size))
        blocks.append(block)
    return _beside(rng, X, np.hstack(blocks), len(blocks) > 2)


def lifts(rng: Generator, X: np.ndarray, frequency: float) -> np.ndarray:
    """The columns, and weaker ones that are curved functions of a few of them."""
    width = X.shape[1]
    count = max(1, int(width * log_uniform(rng, 0.25, 1.5)))
    first, second = (X[:, np.resize(rng.permutation(width), count)] for _ in range(2))
    profile = _PROFILES[rng.integers(len(_PROFILES))]
    bent = profile(frequency * first + rng.uniform(-1, 1))
    if rng.random() < 0.6:
        bent *= np.tanh(second / 2) + rng.uniform(0, 0.5)
    return np.hstack([X, log_uniform(rng, 0.15, 0.9) * standardized(bent)])


def bumps(rng: Generator, X: np.ndarray, frequency: float) -> np.ndarray:
    """The nearness to some landmarks."""
    count = min(len(X), int(log_uniform(rng, 40, 160)) + 2 * X.shape[1])
    squares = cdist(X, X[rng.choice(len(X), count, replace=False)], "sqeuclidean")
    reach = max(X.shape[1] / frequency**2, np.median(np.partition(squares, 4)[:, 4]))
    return 1 / (1 + squares / reach) ** rng.uniform(1, 4)


def coils(rng: Generator, X: np.ndarray, frequency: float) -> np.ndarray:
    """Some columns wound into helices or spirals, whose radius may follow another column."""
    width = X.shape[1]
    count = rng.integers(1, width + 1)
    wound, others = (rng.permutation(width)[:count] for _ in range(2))
    angles = frequency * X[:, wound]
    radii = 1 + rng.uniform(0, 0.9) * np.tanh(X[:, others])
    X = X.copy()
    X[:, wound] *= log_uniform(rng, 0.2, 1.5)
    size = log_uniform(rng, 0.7, 3) / frequency
    return np.hstack([X, size * radii * cos(angles), size * radii * sin(angles)])


def twists(rng: Generator, X: np.ndarray, frequency: float) -> np.ndarray:
    """Planes that turn as the columns change. It bends hard, and adds few features."""
    n, width = X.shape
    X = X @ orthonormal(rng, width, width) if rng.random() < 0.3 else X
    n_planes = rng.integers(max(1, width // 2), width + 2)
    n_lifted = rng.integers(width + 1) if rng.random() < 0.5 else width
    plane = np.zeros((n, n_planes), dtype=complex) + log_uniform(rng, 0.5, 3)
    moved = rng.permutation(width)[: min(n_lifted, n_planes)]
    plane[:, : len(moved)] += rng.uniform(0.2, 1) * np.tanh(X[:, moved] / 2) * plane[0, 0]
    drivers = np.resize(rng.permutation(width), n_planes)
    plane *= np.exp(1j * frequency * X[:, drivers] * log_uniform(rng, 0.7, 1.4, n_planes))
    # A column that drives no plane must stay, or its dimension would be lost.
    weights = np.where(np.isin(np.arange(width), drivers), log_uniform(rng, 0.02, 0.7), 1)
    return np.hstack([plane.real, plane.imag, (weights * X)[:, weights > 0.15]])
