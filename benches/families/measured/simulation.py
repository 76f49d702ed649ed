"""What the families share: latent variables, a smooth signal, and an instrument's noise."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from families.family import Family

Stage = Callable[[Generator, np.ndarray], np.ndarray]


class Simulation(NamedTuple):
    """Draws standard normal latent rows, maps them to a signal, and measures it.

    The signal uses the generator only for what all rows share, such as a scene or a set of weights,
    so its Jacobian can be taken by calling it again with the same seed.
    """

    signal: Stage
    dimension: int
    rows: int
    noise: Stage | None

    def __call__(self, rng: Generator) -> np.ndarray:
        latent = rng.standard_normal((self.rows, self.dimension))
        X = self.signal(rng, latent).reshape(self.rows, -1)
        return X if self.noise is None else self.noise(rng, X)


def simulated(
    signal: Stage, dimension: int, rows: int, noise: Stage | None = None, **options: Any
) -> Family:
    """The family of a signal with `dimension` latent variables."""
    return Family(dimension, Simulation(signal, dimension, rows, noise), noise is not None, options)


def between(z: np.ndarray, low: Any, high: Any) -> np.ndarray:
    """Standard normal values, made uniform between two bounds."""
    return low + np.subtract(high, low) * ndtr(z)


def directions(z: np.ndarray, lowest: float = -1, highest: float = 1) -> np.ndarray:
    """Unit vectors from two latent columns, uniform on a band of the sphere."""
    height, azimuth = between(z[:, 0], lowest, highest), between(z[:, 1], 0, 2 * np.pi)
    radius = np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(azimuth), radius * np.sin(azimuth), height])


def pair_distances(points: np.ndarray) -> np.ndarray:
    """The distances between the points of each row."""
    first, second = np.triu_indices(points.shape[1], 1)
    return np.linalg.norm(points[:, first] - points[:, second], axis=-1)


def gaussian(level: float, spread: float = 0) -> Stage:
    """Gaussian noise, whose level is log-normal between columns if `spread` is given."""

    def measure(rng: Generator, X: np.ndarray) -> np.ndarray:
        return rng.normal(X, level * rng.lognormal(0, spread, X.shape[1]))

    return measure


def counts(rng: Generator, X: np.ndarray) -> np.ndarray:
    """Poisson counts with the given means."""
    return rng.poisson(X).astype(float)


def eight_bits(_rng: Generator, X: np.ndarray) -> np.ndarray:
    """Brightnesses from 0 to 1, as grey levels."""
    return np.round(255 * np.clip(X, 0, 1))


def camera(full_well: float, read_noise: float) -> Stage:
    """An 8-bit camera with shot noise and read noise. Both arguments are in electrons."""

    def measure(rng: Generator, X: np.ndarray) -> np.ndarray:
        electrons = rng.normal(rng.poisson(full_well * X), read_noise)
        return eight_bits(rng, electrons / full_well)

    return measure
