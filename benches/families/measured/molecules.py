"""Conformations of molecules. Lengths are in angstroms."""

import numpy as np
from numpy.random import Generator

from families.measured.simulation import between, gaussian, pair_distances, simulated


def pseudorotation(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The coordinates of cyclopentane's 15 atoms: the phase of the ring's pucker."""
    around = 2 * np.pi * np.arange(5) / 5
    heights = 0.27 * np.cos(between(z, 0, 2 * np.pi) + 2 * around)
    carbons = np.stack(
        np.broadcast_arrays(1.28 * np.cos(around), 1.28 * np.sin(around), heights), axis=-1
    )
    before, after = (_unit(carbons - np.roll(carbons, shift, axis=1)) for shift in (1, -1))
    outward, upward = 0.65 * _unit(before + after), 0.88 * _unit(np.cross(before, after))
    return np.hstack([carbons, carbons + outward + upward, carbons + outward - upward])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _backbone(torsions: np.ndarray) -> np.ndarray:
    """A chain of N, CA and C atoms with ideal bonds, from phi, psi and omega in turn."""
    lengths, angles = [1.525, 1.329, 1.458], np.radians([111.2, 116.2, 121.7])
    first = [[-0.70, 1.13, 0], [0, 0, 0], [1.458, 0, 0]]
    atoms = [np.tile(atom, (len(torsions), 1)) for atom in first]
    for k, torsion in enumerate(torsions.T[..., None]):
        axis = _unit(atoms[-1] - atoms[-2])
        normal = _unit(np.cross(atoms[-2] - atoms[-3], axis))
        sideways = np.cos(torsion) * np.cross(normal, axis) + np.sin(torsion) * normal
        bond = np.sin(angles[k % 3]) * sideways - np.cos(angles[k % 3]) * axis
        atoms.append(atoms[-1] + lengths[k % 3] * bond)
    return np.stack(atoms, axis=1)


def helical_peptide(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The distances within a helical backbone: phi and psi of each of eight residues."""
    torsions = np.tile(np.radians([-63, -43, 180]), (len(z), 8, 1))
    torsions[..., :2] += np.radians(12) * z.reshape(-1, 8, 2)
    return pair_distances(_backbone(torsions.reshape(len(z), -1)))


def breathing_protein(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Fitted models of a protein of 120 residues: the ten softest modes of its elastic network."""
    size = 120
    sites = 4.5 * np.indices((8, 5, 3)).reshape(3, -1).T + rng.normal(0, 0.8, (size, 3))
    offsets = sites[:, None] - sites
    squares = (offsets**2).sum(axis=-1) + np.eye(size)
    hessian = -np.einsum("ij,ija,ijb->iajb", (squares < 10**2) / squares, offsets, offsets)
    hessian[np.arange(size), :, np.arange(size)] -= hessian.sum(axis=2)
    stiffnesses, modes = np.linalg.eigh(hessian.reshape(3 * size, -1))
    soft = slice(6, 16)  # The first six modes move the whole protein rigidly.
    amplitudes = 9 * np.sqrt(stiffnesses[6] / stiffnesses[soft])
    return sites.ravel() + (amplitudes * z) @ modes[:, soft].T


FAMILIES = {
    "pseudorotation": simulated(pseudorotation, 1, 800),
    "helical peptide": simulated(helical_peptide, 16, 3000),
    "breathing protein": simulated(breathing_protein, 10, 2000, gaussian(0.25, spread=0.3)),
}
