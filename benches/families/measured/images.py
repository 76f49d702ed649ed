"""Rendered and filmed images."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial.transform import Rotation
from scipy.special import expit

from families.measured.simulation import between, camera, directions, gaussian, simulated


def _pixels(side: int) -> np.ndarray:
    """The pixels of a square from -1 to 1, as complex numbers."""
    axis = np.linspace(-1, 1, side)
    return (axis + 1j * axis[:, None]).ravel()


def _texture(rng: Generator, side: int, grain: float) -> np.ndarray:
    field = gaussian_filter(rng.standard_normal((side, side)), grain, mode="wrap")
    return (field - field.mean()) / field.std()


def lit_relief(rng: Generator, z: np.ndarray) -> np.ndarray:
    """A glossy relief under a lamp: the lamp's elevation and azimuth."""
    slopes = np.gradient(2.5 * _texture(rng, 32, 3))
    normals = np.stack([-slopes[0], -slopes[1], np.ones((32, 32))]).reshape(3, -1)
    normals /= np.linalg.norm(normals, axis=0)
    lamp = directions(z, 0.25, 1)
    halfway = lamp + np.array([0, 0, 1])
    halfway /= np.linalg.norm(halfway, axis=1, keepdims=True)
    return 0.7 * np.maximum(lamp @ normals, 0) + 0.3 * np.maximum(halfway @ normals, 0) ** 20


def hovering_drone(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The ground filmed from a drone: its drift east and north, its heading and its altitude."""
    ground = expit(_texture(rng, 128, 6) + 0.3 * _texture(rng, 128, 2))
    east, north, heading, width = between(z, [57, 57, -0.45, 15], [71, 71, 0.45, 26]).T[..., None]
    seen = east + 1j * north + width * np.exp(1j * heading) * _pixels(28)
    return map_coordinates(ground, [seen.imag, seen.real], order=1)


def crank_film(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """Strobed frames of a crank, its rod and its piston: the crank's angle."""
    pixels, axle = _pixels(32), -0.5
    pin = axle + 0.35 * np.exp(1j * between(z, 0, 2 * np.pi))
    piston = pin.real + np.sqrt(0.85**2 - pin.imag**2)

    def bar(start: np.ndarray | float, end: np.ndarray, radius: float) -> np.ndarray:
        along = np.clip(((pixels - start) / (end - start)).real, 0, 1)
        return expit((radius - np.abs(pixels - start - along * (end - start))) / 0.03)

    parts = [bar(axle, pin, 0.12), 0.7 * bar(pin, piston, 0.06), bar(piston, piston + 0.1, 0.17)]
    return 0.15 + 0.6 * np.max(parts, axis=0)


def particle_projections(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Centred electron micrographs of an asymmetric particle: its three Euler angles."""
    domains = rng.standard_normal((14, 3))
    domains = np.linalg.qr(domains - domains.mean(axis=0))[0] * [1.5, 1.25, 1.0]
    masses = rng.uniform(0.5, 1.5, 14)
    angles = between(z, [0, -1, 0], [2 * np.pi, 1, 2 * np.pi])
    angles[:, 1] = np.arccos(angles[:, 1])
    turned = Rotation.from_euler("ZYZ", angles).as_matrix() @ domains.T
    profiles = np.exp(-0.5 * ((turned[:, :2, :, None] - np.linspace(-1.2, 1.2, 32)) / 0.14) ** 2)
    return (masses * profiles[:, 0].mT) @ profiles[:, 1]


def defocused_star(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """A defocused star in a telescope: the nine Zernike aberrations of orders one to three."""
    pupil = _pixels(16)
    r = np.abs(pupil)
    paired = [2 * pupil, 6**0.5 * pupil**2, 8**0.5 * pupil**3, 8**0.5 * (3 * r**2 - 2) * pupil]
    defocus = 3**0.5 * (2 * r**2 - 1)
    modes = np.vstack([np.real(paired), np.imag(paired), defocus])
    field = (r <= 1) * np.exp(1j * (0.22 * z @ modes + 1.6 * defocus))
    fourier = np.exp(-2j * np.pi * np.outer(np.arange(-13, 13), np.arange(16)) / 32) / 16
    return np.abs(fourier @ field.reshape(-1, 16, 16) @ fourier.T) ** 2


FAMILIES = {
    "lit relief": simulated(lit_relief, 2, 2000),
    "hovering drone": simulated(hovering_drone, 4, 3000, camera(1500, 8)),
    "crank film": simulated(crank_film, 1, 1200, camera(600, 6)),
    "particle projections": simulated(particle_projections, 3, 4000, gaussian(0.3)),
    "defocused star": simulated(defocused_star, 9, 3000),
}
