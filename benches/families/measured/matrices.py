"""Manifolds of matrices."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from families.measured.simulation import directions, simulated


def essential_matrices(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The essential matrices of pairs of cameras: a rotation and the direction of the baseline."""
    rotations = Rotation.from_rotvec(0.4 * z[:, :3]).as_matrix()
    return np.cross(directions(z[:, 3:])[:, None], rotations.mT).mT


def spin_states(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The density matrices of pure states of a spin 2: four complex amplitudes over the fifth."""
    states = np.column_stack([np.ones(len(z)), 0.7 * (z[:, :4] + 1j * z[:, 4:])])
    states /= np.linalg.norm(states, axis=1, keepdims=True)
    densities = states[:, :, None] * states[:, None].conj()
    return np.hstack([densities.real, densities.imag])


def connectomes(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The correlations of 24 brain regions: the strengths of the 32 links that couple them."""
    regions = np.arange(24)
    starts = rng.choice(24, 8, replace=False)
    first = np.concatenate([regions, starts])
    second = np.concatenate([regions + 1, starts + rng.integers(2, 12, 8)]) % 24
    laplacians = np.zeros((len(z), 24, 24))
    laplacians[:, first, second] = laplacians[:, second, first] = -np.exp(0.45 * z)
    laplacians[:, regions, regions] = -laplacians.sum(axis=1)
    covariances = np.linalg.inv(laplacians + 0.5 * np.eye(24))
    deviations = np.sqrt(covariances[:, regions, regions])
    return covariances / deviations[:, None] / deviations[..., None]


FAMILIES = {
    "essential matrices": simulated(essential_matrices, 5, 2000),
    "spin states": simulated(spin_states, 8, 3000),
    "connectomes": simulated(connectomes, 32, 2500),
}
