"""The random data sets that `Auto` learns from: a latent distribution, smooth maps, and noise.

Every shape, weight and strength is drawn at random. No generator of `intdim.datasets` or of
benches/set_aside.py is used, and there are no images and no deep networks.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy import cos, pi, sin
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist
from scipy.special import ndtr


@dataclass
class Sample:
    X: np.ndarray
    #: None if the spectrum decays with no end, so that no dimension is the true one.
    dimension: float | None
    #: How it was made, for looking into failures.
    recipe: list[str]
    #: Arguments of `neighbor_graph`.
    search: dict[str, Any] = field(default_factory=dict)


def log_uniform(rng: Generator, low: float, high: float, size: Any = None) -> Any:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def pick(rng: Generator, weights: dict[Any, float]) -> Any:
    probabilities = np.array(list(weights.values()), dtype=float)
    return list(weights)[rng.choice(len(probabilities), p=probabilities / probabilities.sum())]


def spacing(X: np.ndarray) -> float:
    """About the median distance to the tenth neighbour."""
    distances = cdist(X[:: max(1, len(X) // 15)], X)
    rank = min(10, len(X) - 1)
    return float(np.median(np.partition(distances, rank)[:, rank])) + 1e-9


def standardized(X: np.ndarray) -> np.ndarray:
    """Centred, with a mean variance of 1."""
    X = X - X.mean(axis=0)
    return X / np.sqrt(np.mean(X**2))


def _directions(rng: Generator, n: int, d: int) -> np.ndarray:
    X = rng.standard_normal((n, d))
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def _orthonormal(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return np.linalg.qr(rng.standard_normal((rows, columns)))[0]


# Latent distributions. Each gives n rows that have the dimension d.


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
    loadings = _directions(rng, d, n_factors).T
    fraction = rng.uniform(0.1, 0.75)
    shared = rng.standard_normal((n, n_factors)) @ loadings
    return _marginals(
        rng, fraction**0.5 * shared + (1 - fraction) ** 0.5 * rng.standard_normal((n, d))
    )


def radial(rng: Generator, n: int, d: int) -> np.ndarray:
    if rng.random() < 0.5:
        return _directions(rng, n, d) * rng.random((n, 1)) ** (log_uniform(rng, 0.6, 2.5) / d)
    return rng.standard_normal((n, d)) * rng.lognormal(0, log_uniform(rng, 0.02, 0.6), (n, 1))


def clusters(rng: Generator, n: int, d: int) -> np.ndarray:
    """Clusters of unequal size and density, each perhaps in a subspace of its own."""
    count = int(log_uniform(rng, 2, max(3, min(30, n / (20 + 2 * d)))))
    labels = rng.choice(count, n, p=rng.dirichlet(np.full(count, 3)))
    width = d if rng.random() < 0.5 else int(d * rng.uniform(1, 3)) + 1
    Z = standardized(pick(rng, {independent: 1, radial: 1})(rng, n, d))
    X = log_uniform(rng, 0.7, 10) * rng.standard_normal((count, width))[labels]
    for label, scale in enumerate(rng.lognormal(0, rng.uniform(0, 0.9), count)):
        X[labels == label] += scale * Z[labels == label] @ _orthonormal(rng, width, d).T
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


def fractal(rng: Generator, n: int) -> tuple[np.ndarray, float]:
    """A self-similar set on random cells of a grid, perhaps times a segment or a square."""
    width, side = pick(rng, {1: 3, 2: 5, 3: 2}), rng.integers(2, 5)
    count = rng.integers(2, side**width + 1)
    cells = rng.permutation(np.indices([side] * width).reshape(width, -1).T)[:count]
    ratio = 1 / side / (1 if rng.random() < 0.6 else rng.uniform(1, 1.4))
    X = sum(cells[rng.integers(count, size=n)] * ratio**level for level in range(24))
    n_smooth = pick(rng, {0: 6, 1: 3, 2: 1}) if width < 3 else 0
    dimension = np.log(count) / -np.log(ratio) + n_smooth
    return np.hstack([X, side * rng.random((n, n_smooth))]), dimension


def endless(rng: Generator, n: int) -> np.ndarray:
    """Like measured data: ever weaker directions, which may differ from cluster to cluster."""
    width = int(log_uniform(rng, 24, 160))
    ranks = np.arange(width) + log_uniform(rng, 1, 8)
    scales = (ranks / ranks[0]) ** -rng.uniform(0.6, 2)
    Z = standardized(independent(rng, n, width)) * scales
    Z *= rng.lognormal(0, rng.uniform(0, 0.35), (n, 1))
    count = pick(rng, {1: 1, rng.integers(2, 30): 1})
    labels, blur = rng.integers(count, size=n), rng.uniform(0, 2)
    X = rng.uniform(0, 2) * (rng.standard_normal((count, width)) * scales)[labels]
    for label in range(count):
        order = np.argsort(np.log(ranks) + rng.normal(0, blur, width))
        X[labels == label] += Z[labels == label][:, order]
    return X


# Maps. Each takes standardised rows, and a frequency at which neighbours stay neighbours.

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
    bent = profile(frequency * X @ _directions(rng, count, width).T + phases)
    return _beside(rng, X, bent, count > 2 * width + 2 and profile is not np.square)


def rough(rng: Generator, X: np.ndarray, frequency: float) -> np.ndarray:
    """Waves of many lengths, the short ones weaker, so that no scale is quite flat."""
    count = int(log_uniform(rng, 50, 200)) + 2 * X.shape[1]
    octaves = log_uniform(rng, 1, log_uniform(rng, 4, 40), count)
    waves = X @ _directions(rng, count, X.shape[1]).T * (0.6 * frequency * octaves)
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
    X = X @ _orthonormal(rng, width, width) if rng.random() < 0.3 else X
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


def _bend(rng: Generator, X: np.ndarray, recipe: list[str]) -> np.ndarray:
    for step in range(pick(rng, {0: 20, 1: 66, 2: 14})):
        if X.shape[1] > (80 if step else 120) or X.size > 200_000:
            break
        X = standardized(X)
        turn = log_uniform(rng, 0.15, 0.8) if step else rng.uniform(0.1, 1.6)
        frequency = min(turn * np.sqrt(X.shape[1]) / spacing(X), log_uniform(rng, 2, 15))
        kind = pick(rng, {ridges: 46, products: 24, coils: 12, bumps: 7, rough: 11})
        recipe.append(kind.__name__)
        X = kind(rng, X, frequency)
    return X


def _blur(rng: Generator, X: np.ndarray, recipe: list[str]) -> np.ndarray:
    """Noise or rounding. It may hide the neighbours, but never the whole shape."""
    n, width = X.shape
    n_more = pick(
        rng, {0: 55, rng.integers(1, 4): 20, int(log_uniform(rng, 4, 120 if n < 4000 else 30)): 25}
    )
    X = np.hstack([standardized(X), np.zeros((n, n_more))])
    level = rng.uniform(0.02, 0.7) if rng.random() < 0.85 else log_uniform(rng, 0.7, 5)
    step = spacing(X[:, :width])
    length = min(level * step, max(0.7 * step, 0.15 * np.sqrt(width)))
    sigma = length / np.sqrt(2 * X.shape[1])
    kind = pick(rng, {"noise": 70, "uneven noise": 18, "rounding": 12})
    recipe.append(kind)
    if kind == "rounding":
        if n_more:
            X = X[:, :width] @ _orthonormal(rng, X.shape[1], width).T
        return np.round(X / (sigma * 12**0.5))
    if kind == "uneven noise":
        sigma *= rng.lognormal(0, 0.25, X.shape[1]) * rng.lognormal(0, 0.25, (n, 1))
    return X + sigma * rng.standard_normal(X.shape)


def _latent(rng: Generator, n: int, recipe: list[str]) -> tuple[np.ndarray, int]:
    low, high = pick(rng, {(1, 13): 50, (8, 40): 36, (30, 110): 12, (100, 1000): 2 * (n < 4000)})
    d = int(log_uniform(rng, low, high))
    distributions = {
        independent: 38,
        dependent: 14,
        radial: 15,
        clusters: 10 * (d < 100),
        closed: 15,
    }
    distributions |= {lattice: 14 * (n ** (1 / d) > 3.5), trajectory: 6 * (n > 500 and d < 20)}
    distribution = pick(rng, distributions)
    recipe.append(distribution.__name__)
    Z = distribution(rng, n, d)
    if rng.random() < 0.35:
        recipe.append("stretched")
        ratio = log_uniform(rng, 1.2, 2.5 if distribution is lattice else 15)
        Z = Z * log_uniform(rng, 1, ratio, Z.shape[1])
    return Z, d


def _two_parts(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    """Parts of two dimensions. The answer is the dimension at a random row."""
    dimensions = log_uniform(rng, 1, 20, 2).astype(int)
    labels = (np.arange(n) > n * rng.uniform(0.2, 0.8)).astype(int)
    width = dimensions.max() + rng.integers(0, 10)
    X = rng.normal(0, log_uniform(rng, 0.3, 5), (2, width))[labels]
    for label, d in enumerate(dimensions):
        part = standardized(independent(rng, np.sum(labels == label), d))
        X[labels == label] += part @ _orthonormal(rng, width, d).T
    return X, rng.choice(dimensions[labels])


def draw(rng: Generator) -> Sample:
    """One random data set."""
    sizes = {
        (10, 100): 7,
        (100, 1200): 38,
        (1200, 3600): 52,
        (3600, 12000): 2.4,
        (12000, 40000): 0.6,
    }
    n = int(log_uniform(rng, *pick(rng, sizes)))
    kind = pick(
        rng,
        {
            "manifold": 82,
            "endless": 10 * (n < 8000),
            "fractal": 6 * (n > 200),
            "parts": 3 * (n > 99),
        },
    )
    recipe = [kind]
    if kind == "manifold":
        X, dimension = _latent(rng, n, recipe)
    elif kind == "endless":
        X, dimension = endless(rng, n), None
    else:
        X, dimension = (fractal if kind == "fractal" else _two_parts)(rng, n)

    search: dict[str, Any] = {}
    if recipe[1:] == ["independent"] and X.size < 20_000 and rng.random() < 0.1:
        recipe.append("periodic")
        return Sample(X.argsort(axis=0) + rng.random(X.shape), dimension, recipe, {"period": n})
    if kind != "fractal" or rng.random() < 0.4:
        X = _bend(rng, X, recipe)
    if rng.random() < (0.15 if kind == "fractal" else 0.5):
        X = _blur(rng, X, recipe)
    if X.size < 60_000 and rng.random() < 0.1:
        search["metric"] = pick(rng, {"manhattan": 2, "chebyshev": 1})
        recipe.append(search["metric"])
    if "trajectory" in recipe and rng.random() < 0.4:
        search["theiler"] = n // 60
    return Sample(X, dimension, recipe, search)


def draw_hard(rng: Generator) -> Sample:
    """One random data set of the kinds that `draw` gives too seldom to learn them."""
    kind = pick(rng, {"bent": 82, "wide": 8, "table": 10})
    distribution = pick(rng, {independent: 55, dependent: 10, radial: 20, closed: 15})
    if kind == "bent":
        n, d = int(log_uniform(rng, 800, 3600)), int(log_uniform(rng, 3, 50))
        X = standardized(distribution(rng, n, d))
        bend = pick(rng, {ridges: 50, twists: 35, products: 15})
        X = bend(rng, X, rng.uniform(0.3, 1.6) * min(np.sqrt(d) / spacing(X), 2))
    elif kind == "wide":
        n, d = int(log_uniform(rng, 50, 3000)), int(log_uniform(rng, 60, 600))
        X = distribution(rng, n, d)
    else:
        n, d = int(log_uniform(rng, 60, 1500)), int(log_uniform(rng, 2, 16))
        distribution = pick(rng, {dependent: 1, clusters: 1})
        X = distribution(rng, n, d)
        X *= log_uniform(rng, 1, log_uniform(rng, 3, 20), X.shape[1])
    recipe = [kind, distribution.__name__]
    if kind == "bent" and rng.random() < 0.5:
        n_more = rng.integers(2) * rng.integers(1, X.shape[1] // 2 + 20)
        X = _blur(rng, np.pad(X, [(0, 0), (0, n_more)]), recipe)
    return Sample(X, d, recipe)
