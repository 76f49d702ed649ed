"""Smooth, clean families of known dimension. They are development data for `estimate`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import cos, pi, sin
from numpy.random import Generator
from scipy.special import expit, softmax

_PIXELS = np.mgrid[-1:1:24j, -1:1:24j].reshape(2, 1, -1)


def knot(rng: Generator, n: int) -> np.ndarray:
    """A (3, 7) torus knot, sampled mostly on one side."""
    t = rng.vonmises(0, 1.2, n)
    radius = 2 + cos(7 * t)
    return np.column_stack([radius * cos(3 * t), radius * sin(3 * t), sin(7 * t)])


def klein_bottle(rng: Generator, n: int) -> np.ndarray:
    u, v = rng.uniform(0, 2 * pi, (2, n))
    radius = 2 + cos(v)
    return np.column_stack(
        [radius * cos(u), radius * sin(u), sin(v) * cos(u / 2), sin(v) * sin(u / 2)]
    )


def _frames(rng: Generator, n: int, rows: int, columns: int) -> np.ndarray:
    q, r = np.linalg.qr(rng.standard_normal((n, rows, columns)))
    return q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None]


def frames(rng: Generator, n: int, rows: int, columns: int) -> np.ndarray:
    """Matrices with orthonormal columns."""
    return _frames(rng, n, rows, columns).reshape(n, -1)


def planes(rng: Generator, n: int) -> np.ndarray:
    """The projectors on planes in 7 dimensions."""
    basis = _frames(rng, n, 7, 2)
    return (basis @ basis.transpose(0, 2, 1)).reshape(n, -1)


def low_rank_matrices(rng: Generator, n: int) -> np.ndarray:
    """8 x 7 matrices of rank 2, near a fixed one."""
    left, right = (
        rng.standard_normal(shape) + 0.5 * rng.standard_normal((n, *shape))
        for shape in ((8, 2), (2, 7))
    )
    return (left @ right).reshape(n, -1)


def compositions(rng: Generator, n: int) -> np.ndarray:
    """The square roots of 16 unequal fractions."""
    return np.sqrt(rng.dirichlet(np.geomspace(0.5, 6, 16), n))


def hyperboloid(rng: Generator, n: int) -> np.ndarray:
    """Dense at the tip, and thin far from it."""
    directions = _frames(rng, n, 5, 1)[..., 0]
    height = rng.gamma(4, 0.3, (n, 1))
    return np.hstack([np.cosh(height), np.sinh(height) * directions])


def robot_arm(rng: Generator, n: int) -> np.ndarray:
    """The positions of the joints of a plane arm with 7 links."""
    headings = np.cumsum(rng.uniform(-1.2, 1.2, (n, 7)), axis=1)
    return np.hstack([np.cumsum(cos(headings), axis=1), np.cumsum(sin(headings), axis=1)])


def molecule(rng: Generator, n: int) -> np.ndarray:
    """The inverse distances between 8 atoms that shake about the corners of a cube."""
    atoms = np.indices((2, 2, 2)).reshape(3, -1).T + rng.normal(0, 0.1, (n, 8, 3))
    first, second = np.triu_indices(8, 1)
    return 1 / np.linalg.norm(atoms[:, first] - atoms[:, second], axis=-1)


def _turned_pixels(x: np.ndarray, y: np.ndarray, angle: np.ndarray) -> np.ndarray:
    across, down = _PIXELS[0] - x, _PIXELS[1] - y
    return np.array(
        [across * cos(angle) + down * sin(angle), down * cos(angle) - across * sin(angle)]
    )


def ellipses(rng: Generator, n: int) -> np.ndarray:
    """Images of an ellipse with a position, two axes and an angle."""
    ranges = [(-0.25, 0.25), (-0.25, 0.25), (0, pi), (0.45, 0.7), (0.15, 0.35)]
    x, y, angle, long, short = (rng.uniform(*limits, (n, 1)) for limits in ranges)
    u, v = _turned_pixels(x, y, angle)
    return expit(8 * (1 - np.hypot(u / long, v / short)))


def gratings(rng: Generator, n: int) -> np.ndarray:
    """Images of stripes with an angle, a phase and a frequency."""
    angle, phase, frequency = (rng.uniform(*r, (n, 1)) for r in [(0, pi), (0, 2 * pi), (4, 9)])
    u, v = _turned_pixels(0, 0, angle)
    return np.exp(-2 * (u**2 + v**2)) * cos(frequency * u + phase)


def spots(rng: Generator, n: int) -> np.ndarray:
    """Images of four spots, each near its own corner."""
    corners = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None, None] * 0.45
    x, y = corners + rng.uniform(-0.2, 0.2, (2, 4, n, 1))
    return np.exp(-((_PIXELS[0] - x) ** 2 + (_PIXELS[1] - y) ** 2) / 0.1).sum(axis=0)


def spectral_lines(rng: Generator, n: int) -> np.ndarray:
    """Spectra of four Lorentzian lines, each with a position, a width and a height."""
    positions = np.arange(4)[:, None, None] + rng.uniform(0.4, 0.6, (4, n, 1))
    widths, heights = rng.uniform(0.12, 0.25, (4, n, 1)), rng.uniform(0.6, 1.4, (4, n, 1))
    return (heights / (1 + ((np.linspace(0, 4, 200) - positions) / widths) ** 2)).sum(axis=0)


def _layer(rng: Generator, X: np.ndarray, width: int) -> np.ndarray:
    return X @ rng.normal(0, X.shape[-1] ** -0.5, (X.shape[-1], width))


def relu_network(rng: Generator, n: int, d: int) -> np.ndarray:
    """The activations of a random network's third layer."""
    X = rng.standard_normal((n, d))
    for _ in range(3):
        X = np.maximum(1.4 * _layer(rng, X, 256) + rng.normal(0, 0.3, 256), 0)
    return X


def residual_network(rng: Generator, n: int) -> np.ndarray:
    """Four residual blocks, each followed by layer normalisation."""
    X = _layer(rng, rng.uniform(-1.7, 1.7, (n, 50)), 200) + rng.standard_normal(200)
    for _ in range(4):
        X = X + 0.7 * _layer(rng, np.tanh(_layer(rng, X, 200)), 200)
        X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    return X


def attention(rng: Generator, n: int) -> np.ndarray:
    """Self-attention over five tokens of four numbers each."""
    tokens = _layer(rng, rng.standard_normal((n, 5, 4)), 24) + rng.standard_normal((5, 24))
    queries, keys, values = (_layer(rng, tokens, 24) for _ in range(3))
    weights = softmax(queries @ keys.transpose(0, 2, 1) / np.sqrt(24), axis=-1)
    return (tokens + weights @ values).reshape(n, -1)


#: Each family's dimension, and the function that draws it.
FAMILIES: dict[str, tuple[int, Callable[[Generator, int], np.ndarray]]] = {
    "knot": (1, knot),
    "Klein bottle": (2, klein_bottle),
    "gratings": (3, gratings),
    "ellipses": (5, ellipses),
    "hyperboloid": (5, hyperboloid),
    "orthogonal 4 x 4 matrices": (6, partial(frames, rows=4, columns=4)),
    "robot arm": (7, robot_arm),
    "spots": (8, spots),
    "ReLU network, 8 inputs": (8, partial(relu_network, d=8)),
    "planes": (10, planes),
    "spectral lines": (12, spectral_lines),
    "compositions": (15, compositions),
    "molecule": (18, molecule),
    "attention": (20, attention),
    "low-rank matrices": (26, low_rank_matrices),
    "orthonormal 12 x 3 frames": (30, partial(frames, rows=12, columns=3)),
    "ReLU network, 32 inputs": (32, partial(relu_network, d=32)),
    "residual network": (50, residual_network),
}
