"""Families of up to 4 dimensions, which are development data for `estimate`.

Half are thinly layered sets whose dimension has a closed form, and half are smooth.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator


def cantor(rng: Generator, n: int, ratio: float) -> np.ndarray:
    """Two copies of itself, each shrunk by `ratio`."""
    return rng.integers(2, size=(n, 40)) @ ((1 - ratio) * ratio ** np.arange(40))


def layers(ratio: float) -> float:
    return float(np.log(2) / -np.log(ratio))


def rings(rng: Generator, n: int, ratio: float) -> np.ndarray:
    angles = rng.uniform(0, 2 * np.pi, n)
    return (1 + cantor(rng, n, ratio))[:, None] * np.c_[np.cos(angles), np.sin(angles)]


def shells(rng: Generator, n: int, ratio: float, dimension: int) -> np.ndarray:
    directions = rng.normal(size=(n, dimension + 1))
    return directions * ((1 + cantor(rng, n, ratio)) / np.linalg.norm(directions, axis=1))[:, None]


def solenoid(rng: Generator, n: int, ratio: float) -> np.ndarray:
    """Smale's attractor, from a random past of each angle."""
    angles = past = rng.random(n)
    section = np.zeros(n, dtype=complex)
    for step in range(30):
        past = (past + rng.integers(2, size=n)) / 2
        section += ratio**step * np.exp(2j * np.pi * past) / 2
    around = (2 + section.real) * np.exp(2j * np.pi * angles)
    return np.c_[around.real, around.imag, section.imag]


def kaplan_yorke(rng: Generator, n: int, ratio: float) -> np.ndarray:
    x = past = rng.random(n)
    y = np.zeros(n)
    for step in range(30):
        past = (past + rng.integers(2, size=n)) / 2
        y += ratio**step * np.cos(2 * np.pi * past)
    return np.c_[x, y]


def waves(rng: Generator, n: int, dimension: int, harmonics: int) -> np.ndarray:
    """A flat torus, wound with several harmonics of each angle."""
    phases = rng.uniform(0, 2 * np.pi, (n, dimension, 1)) * np.arange(1, harmonics + 1)
    return np.hstack([np.cos(phases).reshape(n, -1), np.sin(phases).reshape(n, -1)])


def saddle(rng: Generator, n: int, dimension: int) -> np.ndarray:
    x = rng.uniform(-1, 1, (n, dimension))
    return np.c_[x, 2 * x * np.roll(x, 1, axis=1)]


def spiral(rng: Generator, n: int) -> np.ndarray:
    t = rng.uniform(1, 30, n)
    return t[:, None] * np.c_[np.cos(t), np.sin(t)]


#: Each family's dimension, and how to draw n rows of it.
FAMILIES: dict[str, tuple[float, Callable[[Generator, int], np.ndarray]]] = {
    "rings": (1 + layers(0.02), partial(rings, ratio=0.02)),
    "shells": (2 + layers(0.05), partial(shells, ratio=0.05, dimension=2)),
    "3-shells": (3 + layers(0.1), partial(shells, ratio=0.1, dimension=3)),
    "thin solenoid": (1 + layers(0.05), partial(solenoid, ratio=0.05)),
    "solenoid": (1 + layers(0.25), partial(solenoid, ratio=0.25)),
    "Kaplan-Yorke": (1 + layers(0.2), partial(kaplan_yorke, ratio=0.2)),
    "spiral": (1, spiral),
    "wound circle": (1, partial(waves, dimension=1, harmonics=8)),
    "wound torus": (2, partial(waves, dimension=2, harmonics=2)),
    "3-torus": (3, partial(waves, dimension=3, harmonics=1)),
    "saddle": (2, partial(saddle, dimension=2)),
    "3-saddle": (3, partial(saddle, dimension=3)),
}
