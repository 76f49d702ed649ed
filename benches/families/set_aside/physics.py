"""Sounds, spectra and molecules."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation
from scipy.special import expit, spherical_jn

from families.measured.simulation import between, counts, gaussian, pair_distances, simulated


def room_responses(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The bass impulse responses of a rectangular room: the position of the microphone."""
    sides, source = np.array([5.2, 4.1, 2.7]), np.array([0.3, 0.4, 0.2])
    waves = np.pi * np.indices((4, 4, 3)).reshape(3, -1).T[1:] / sides
    microphone = between(z, 0.15 * sides, 0.85 * sides)
    coupling = (np.cos(waves * microphone[:, None]) * np.cos(waves * source)).prod(axis=-1)
    time = np.arange(300) / 1000
    return coupling @ (
        np.cos(343 * np.outer(np.linalg.norm(waves, axis=1), time)) * np.exp(-14 * time)
    )


def synthesiser_notes(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """Notes of an FM synthesiser: two modulation indices, their decay, attack and release."""
    low, high = [0.5, 0, 10, 0.001, 15], [3.5, 1.5, 80, 0.01, 70]
    first, second, decay, attack, release = between(z, low, high).T[..., None]
    time = np.arange(400) / 8000
    phase = 2 * np.pi * 220 * time
    modulation = np.exp(-decay * time) * (first * np.sin(phase) + second * np.sin(3 * phase))
    return -np.expm1(-time / attack) * np.exp(-release * time) * np.sin(phase + modulation)


def nmr_titration(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Proton NMR spectra of a buffer's mixture of acids in fast exchange: the pH."""
    acidity, shifts = between(z, 3, 9), np.linspace(1, 5, 600)
    spectra = np.zeros((len(z), len(shifts)))
    for pk in rng.uniform(3.5, 8.5, 14):
        centre = rng.uniform(1.5, 4.8) - rng.uniform(0.05, 0.4) * expit(np.log(10) * (acidity - pk))
        spectra += rng.integers(1, 4) / (1 + ((shifts - centre) / 0.02) ** 2)
    return spectra


def micelle_scattering(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """X-ray counts from core-shell micelles: core radius, shell thickness and shell contrast."""
    core, shell, contrast = between(z, [2, 0.8, 0.3], [3.2, 1.8, 0.9]).T[..., None]
    q = np.linspace(0.2, 2.5, 200)
    outer, inner = (r**2 * spherical_jn(1, q * r) / q for r in (core + shell, core))
    return 40 + 60 * (contrast * (outer - inner) - 0.5 * inner) ** 2


def _log_counts(rng: Generator, X: np.ndarray) -> np.ndarray:
    return np.log1p(counts(rng, X))


def water_dimer(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The inverse distances in a pair of rigid water molecules: their relative pose."""
    water = np.array([[0, 0, 0], [0.957, 0, 0], [-0.24, 0.927, 0]])
    turns = Rotation.from_rotvec(0.4 * z[:, :3] + [0, -1, 0]).as_matrix()
    acceptor = water @ turns.mT + ([2.95, 0, 0] + z[:, 3:] * [0.15, 0.45, 0.45])[:, None]
    return 1 / pair_distances(np.hstack([np.broadcast_to(water, acceptor.shape), acceptor]))


def argon_cluster(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The distances in a warm icosahedron of 13 argon atoms: its 33 harmonic vibrations."""
    corners = [(0, a, b * (1 + 5**0.5) / 2) for a in (-1, 1) for b in (-1, 1)]
    atoms = 1.93 * np.vstack([np.zeros(3), *(np.roll(corners, k, axis=1) for k in range(3))])
    bonds = np.column_stack(np.triu_indices(13, 1))[pair_distances(atoms[None])[0] < 4.5]
    incidence = np.eye(13)[bonds[:, 0]] - np.eye(13)[bonds[:, 1]]
    axes = incidence @ atoms
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    rigidity = (incidence[..., None] * axes[:, None]).reshape(len(bonds), -1)
    _, frequencies, modes = np.linalg.svd(rigidity)
    return pair_distances(atoms + (0.15 * z / frequencies[:33] @ modes[:33]).reshape(-1, 13, 3))


FAMILIES = {
    "room_responses": simulated(room_responses, 3, 3000),
    "synthesiser_notes": simulated(synthesiser_notes, 5, 2500),
    "nmr_titration": simulated(nmr_titration, 1, 1000, gaussian(0.08)),
    "micelle_scattering": simulated(micelle_scattering, 3, 2000, _log_counts),
    "water_dimer": simulated(water_dimer, 6, 4000),
    "argon_cluster": simulated(argon_cluster, 33, 4000),
}
