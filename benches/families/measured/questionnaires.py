"""Answers on rating scales."""

import numpy as np
from numpy.random import Generator

from families.measured.simulation import between, simulated


def personality_inventory(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Agreement with 240 statements, some of them reversed: five correlated traits."""
    traits = z @ np.linalg.cholesky(0.85 * np.eye(5) + 0.15).T
    keys = rng.uniform(0.5, 0.9, 240) * rng.choice([-1, 1], 240)
    loadings = np.tile(np.eye(5), 48) * keys + rng.normal(0, 0.1, (5, 240))
    return rng.normal(3, 0.4, 240) + traits @ loadings


def _five_points(rng: Generator, X: np.ndarray) -> np.ndarray:
    return np.clip(np.round(rng.normal(X, rng.uniform(0.6, 0.9, X.shape[1]))), 1, 5)


def feeling_thermometers(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Warmth towards 80 politicians and groups: a voter's ideal point on three issues."""
    targets = rng.uniform(-1.6, 1.6, (80, 3))
    squares = ((between(z, -1.5, 1.5)[:, None] - targets) ** 2) @ np.array([1, 0.8, 0.6])
    return 5 + rng.uniform(75, 95, 80) * np.exp(-squares / 4)


def _steps_of_five(rng: Generator, X: np.ndarray) -> np.ndarray:
    return np.clip(5 * np.round(rng.normal(X, 10) / 5), 0, 100)


FAMILIES = {
    "personality inventory": simulated(personality_inventory, 5, 2500, _five_points),
    "feeling thermometers": simulated(feeling_thermometers, 3, 1800, _steps_of_five),
}
