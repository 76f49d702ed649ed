"""Latent distributions. Each gives n rows that have the dimension d."""

import numpy as np
from numpy import cos, pi, sin
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtr

from simulation.basics import directions, log_uniform, orthonormal, pick, standardized


def _marginals(rng: Generator, Z: np.ndarray) -> np.ndarray:
    """Give normal columns another distribution: bounded or heavy-tailed, and perhaps skewed."""
    size = Z.shape[1] if rng.random() < 0.3 else None
    skew = rng.random() < 0.45
    if rng.random() < 0.65:
        bounded = ndtr(Z * log_uniform(rng, 0.6, 1.4, size))
        return bounded ** log_uniform(rng, 0.5, 5, size) if skew else bounded
    shift = skew * rng.uniform(0, 1.2, size)
    return np.sinh(log_uniform(rng, 0.6, 1.6, size) * (np.arcsinh(Z) + shift))


def independent(rng: Generator, n: int, d: int) -> np.ndarray:
    return _marginals(rng, rng.standard_normal((n, d)))


def dependent(rng: Generator, n: int, d: int) -> np.ndarray:
    """Columns that share a few factors."""
    n_factors = rng.integers(1, 4)
    loadings = directions(rng, d, n_factors).T
    fraction = rng.uniform(0.1, 0.75)
    shared = rng.standard_normal((n, n_factors)) @ loadings
    return _marginals(
        rng, fraction**0.5 * shared + (1 - fraction) ** 0.5 * rng.standard_normal((n, d))
    )


def radial(rng: Generator, n: int, d: int) -> np.ndarray:
    if rng.random() < 0.5:
        return directions(rng, n, d) * rng.random((n, 1)) ** (log_uniform(rng, 0.6, 2.5) / d)
    return rng.standard_normal((n, d)) * rng.lognormal(0, log_uniform(rng, 0.02, 0.6), (n, 1))


def clusters(rng: Generator, n: int, d: int) -> np.ndarray:
    """Clusters of unequal size and density, each perhaps in a subspace of its own."""
    count = int(log_uniform(rng, 2, max(3, min(30, n / (20 + 2 * d)))))
    labels = rng.choice(count, n, p=rng.dirichlet(np.full(count, 3)))
    width = d if rng.random() < 0.5 else int(d * rng.uniform(1, 3)) + 1
    Z = standardized(pick(rng, {independent: 1, radial: 1})(rng, n, d))
    X = log_uniform(rng, 0.7, 10) * rng.standard_normal((count, width))[labels]
    for label, scale in enumerate(rng.lognormal(0, rng.uniform(0, 0.9), count)):
        X[labels == label] += scale * Z[labels == label] @ orthonormal(rng, width, d).T
    return X


def closed(rng: Generator, n: int, d: int) -> np.ndarray:
    """A product of ovoids, which has no boundary."""
    count = 1 if rng.random() < 0.4 else rng.integers(1, d + 1)
    factors = []
    for size in 1 + rng.multinomial(d - count, np.full(count, 1 / count)):
        Z = rng.standard_normal((n, size + 1))
        Z[:, 0] += log_uniform(rng, 0.02, 2)
        factors.append(Z / np.linalg.norm(Z, log_uniform(rng, 1.7, 2.8), axis=1, keepdims=True))
    return np.hstack(factors)


def lattice(rng: Generator, n: int, d: int) -> np.ndarray:
    """About n evenly spaced rows: perhaps sheared, shaken, or wound into circles."""
    sides = np.maximum(3, np.round(n ** (1 / d) * log_uniform(rng, 0.75, 1.3, d))).astype(int)
    X = np.indices(sides).reshape(d, -1).T.astype(float)
    if rng.random() < 0.3:
        X += rng.normal(0, log_uniform(rng, 0.01, 0.4), X.shape)
    if rng.random() < 0.3 and sides.min() > 7:
        angles = 2 * pi * X / sides
        return np.hstack([cos(angles), sin(angles)])
    return X @ (np.eye(d) + (rng.random() < 0.3) * rng.normal(0, 0.25, (d, d)))


def trajectory(rng: Generator, n: int, d: int) -> np.ndarray:
    """A path that fills the space, though its next step is often its nearest row."""
    steps = rng.standard_normal((n, d))
    return _marginals(rng, standardized(gaussian_filter1d(steps, log_uniform(rng, 1, n / 250), 0)))


def circles(rng: Generator, n: int, d: int) -> np.ndarray:
    """Angles, perhaps unevenly covered, and perhaps beside columns that do not wrap."""
    count = d if rng.random() < 0.6 else rng.integers(1, d + 1)
    angles = rng.vonmises(0, log_uniform(rng, 0.02, 1.5), (n, count))
    flat = [0.7 * standardized(independent(rng, n, d - count))] if count < d else []
    return np.hstack([cos(angles), sin(angles), *flat])


def simplex(rng: Generator, n: int, d: int) -> np.ndarray:
    weights = rng.gamma(log_uniform(rng, 0.7, 6), size=(n, d + 1))
    return (
        weights / weights.sum(axis=1, keepdims=True) @ np.linalg.svd(np.ones((1, d + 1)))[2][1:].T
    )


def modes(rng: Generator, n: int, d: int) -> np.ndarray:
    """Columns that each have a few modes."""
    counts = rng.integers(2, 6, d if rng.random() < 0.5 else None)
    return np.floor(counts * rng.random((n, d)) ** log_uniform(rng, 0.6, 1.6)) + log_uniform(
        rng, 0.04, 0.3
    ) * rng.standard_normal((n, d))


def clumps(rng: Generator, n: int, d: int) -> np.ndarray:
    """Many small clusters, which have the dimension that their centres have."""
    count = max(d + 2, int(n / log_uniform(rng, 12, 90)))
    centers = standardized(independent(rng, count, d))
    labels = np.arange(n) % count if rng.random() < 0.5 else rng.integers(count, size=n)
    size = log_uniform(rng, 0.005, 0.4) * min(1, count ** (-1 / d) * 2)
    return centers[labels] + size * rng.standard_normal((n, d))


def branches(rng: Generator, n: int, d: int) -> np.ndarray:
    """A tree of segments, times a few more columns."""
    count = rng.integers(2, 7)
    paths = np.eye(count)
    for branch in range(1, count):
        paths[branch] += paths[rng.integers(branch)]
    labels = rng.integers(count, size=n)
    tree = paths[labels] - rng.random((n, 1)) * np.eye(count)[labels]
    return np.hstack([tree, 0.3 * standardized(independent(rng, n, d - 1))]) if d > 1 else tree


def variety(rng: Generator, n: int, d: int) -> np.ndarray:
    """The points of a sphere at which some random quadratic forms vanish: round, and bent hard."""
    count = rng.integers(1, min(int(1.3 * d), 12) + 1)
    width = d + 1 + count
    forms = rng.standard_normal((count, width, width))
    forms += forms.transpose(0, 2, 1)
    forms -= np.trace(forms, axis1=1, axis2=2)[:, None, None] * np.eye(width) / width
    X = directions(rng, n, width)
    for _ in range(7):
        slopes = (X @ forms.reshape(-1, width).T).reshape(n, count, width)
        values = slopes @ X[..., None]
        products = slopes @ slopes.transpose(0, 2, 1) + 1e-9 * np.eye(count)
        X -= (slopes.transpose(0, 2, 1) @ np.linalg.solve(products, values))[..., 0] / 2
        X /= np.linalg.norm(X, axis=1, keepdims=True)
    return X[np.abs(values).max(axis=(1, 2)) < 1e-2]


def tensors(rng: Generator, n: int, d: int) -> np.ndarray:
    """Products of the coordinates of a round set with themselves, or with another's."""
    first = rng.integers(1, d + 1) if rng.random() < 0.7 else d
    sizes = [first, d - first] if first < d else [d]
    factors = [pick(rng, {variety: 1, _sphere: 2})(rng, n, size) for size in sizes]
    n = min(len(factor) for factor in factors)
    X = (factors[0][:n, :, None] * factors[-1][:n, None]).reshape(n, -1)
    return X @ orthonormal(rng, X.shape[1], min(X.shape[1], 4 * d + 30))


def _sphere(rng: Generator, n: int, d: int) -> np.ndarray:
    return directions(rng, n, d + 1)


def stretched(rng: Generator, Z: np.ndarray, largest: float) -> np.ndarray:
    """With directions of unequal size, up to the ratio `largest`."""
    width, ratio = Z.shape[1], log_uniform(rng, 1.2, largest)
    kind = pick(rng, {"spread": 5, "few": 2, "mixed": 2 * (largest > 10)})
    if kind == "mixed":
        return Z @ rng.standard_normal((width, width + rng.integers(2) * rng.integers(width)))
    if kind == "few":
        most = 8 if largest > 10 and width < 25 and rng.random() < 0.4 else 4
        sizes = np.where(rng.random(width) < rng.random(), min(ratio, most), 1)
        return Z * sizes * log_uniform(rng, 1, 1.6, width)
    return Z * log_uniform(rng, 1, ratio, width)
