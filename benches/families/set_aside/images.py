"""Rendered and filmed images."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from families.measured.simulation import between, camera, gaussian, simulated

_PIXELS = (np.linspace(-1, 1, 28) + 1j * np.linspace(-1, 1, 28)[:, None]).ravel()


def bead_holograms(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """In-line holograms of a trapped bead: its position in three dimensions."""
    x, y, depth = between(z, [-0.25, -0.25, 0.7], [0.25, 0.25, 1.5]).T[..., None]
    spread = np.abs(_PIXELS - x - 1j * y) ** 2 / depth
    return 0.4 * np.abs(1 + 0.35j / depth * np.exp((9j - 1.2) * spread)) ** 2


def galaxies(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """Cut-outs of Sersic galaxies: two offsets, two ellipticities, size and brightness."""
    low, high = [-0.12, -0.12, -0.3, -0.3, 0.3, 0.6], [0.12, 0.12, 0.3, 0.3, 0.6, 1.4]
    x, y, plus, cross, size, brightness = between(z, low, high).T[..., None]
    offset = _PIXELS - x - 1j * y
    radius = np.hypot(np.abs(offset - (plus + 1j * cross) * offset.conj()), 0.08)
    return brightness * np.exp(-1.68 * radius / size)


def robot_arm(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """Time-lapse frames of a planar arm against a dark wall: the angles of its three joints."""
    headings = np.exp(1j * between(z, [0.8, -1.1, -1.3], [2.3, 1.1, 1.3]).cumsum(axis=1))
    joint, frames = -0.7j, 0.0
    for heading, length, shade in zip(
        headings.T[..., None], (0.6, 0.5, 0.4), (0.6, 0.8, 1.0), strict=True
    ):
        local = (_PIXELS - joint) / heading
        cover = expit((0.13 - np.abs(local - np.clip(local.real, 0, length))) / 0.035)
        frames = frames + cover * (shade - frames)
        joint = joint + length * heading
    return frames


FAMILIES = {
    "bead_holograms": simulated(bead_holograms, 3, 2500, camera(600, 6)),
    "galaxies": simulated(galaxies, 6, 3000, gaussian(0.015)),
    "robot_arm": simulated(robot_arm, 3, 2000),
}
