"""Recordings of neurons and brains."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit, exprel

from families.measured.simulation import between, counts, gaussian, simulated


def grid_cells(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The spikes in a second of three modules of grid cells: a rat's position in a square box."""
    spacings = np.repeat([0.6, 0.85, 1.2], 80)
    tilts = np.repeat(rng.uniform(0, np.pi / 3, 3), 80)
    offsets = rng.uniform(0, 5, 240) + 1j * rng.uniform(0, 5, 240)
    position = between(z, 0, 1) @ np.array([[1], [1j]])
    phases = 4 * np.pi / (3**0.5 * spacings) * (position - offsets) * np.exp(1j * tilts)
    lattice = sum(np.cos((phases * np.exp(2j * np.pi * k / 3)).real) for k in range(3))
    return 0.2 + rng.lognormal(np.log(18), 0.3, 240) * np.exp(0.7 * (lattice - 3))


def olfactory_receptors(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The rates of receptors for which odorants compete: the concentrations of twelve odorants."""
    affinities = rng.lognormal(-2.5, 1.8, (12, 300))
    efficacies = rng.beta(0.7, 0.7, (12, 300))
    concentrations = 10 ** between(z, -1, 0.3)
    active = concentrations @ (affinities * efficacies) / (1 + concentrations @ affinities)
    return rng.uniform(60, 200, 300) * active


def scalp_potentials(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """EEG maps of one dipole in a homogeneous spherical head: its position and its moment."""
    height = np.linspace(-0.3, 0.99, 128)
    ring = np.sqrt(1 - height**2) * np.exp(1j * np.pi * (3 - 5**0.5) * np.arange(128))
    electrodes = np.column_stack([ring.real, ring.imag, height])
    position = between(z[:, :3], [-0.4, -0.4, 0], [0.4, 0.4, 0.6])
    moment = 0.5 * z[:, 3:] + np.array([0.3, 0, 1])
    offsets = electrodes - position[:, None]
    distances = np.linalg.norm(offsets, axis=-1, keepdims=True)
    depths = (offsets * electrodes).sum(axis=-1, keepdims=True)
    boundary = (electrodes + offsets / distances) / (distances + depths)
    potentials = np.einsum("nek,nk->ne", 2 * offsets / distances**3 + boundary, moment)
    return 10 * (potentials - potentials.mean(axis=1, keepdims=True))


def _gate_rates(v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hodgkin and Huxley's opening and closing rates of the gates m, h and n, per millisecond."""
    opening = [1 / exprel(2.5 - v / 10), 0.07 * np.exp(-v / 20), 0.1 / exprel(1 - v / 10)]
    closing = [4 * np.exp(-v / 18), expit(v / 10 - 3), 0.125 * np.exp(-v / 80)]
    return np.array(opening), np.array(closing)


def action_potentials(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """Hodgkin-Huxley spikes: sodium and potassium conductances, gating speed and the stimulus."""
    sodium, potassium, speed, v = between(z, [80, 24, 0.85, 16], [180, 50, 1.25, 28]).T
    opening, closing = _gate_rates(np.zeros(len(z)))
    gates = opening / (opening + closing)
    step, trace = 0.025, []
    for _ in range(320):
        opening, closing = _gate_rates(v)
        steady = opening / (opening + closing)
        gates = steady + (gates - steady) * np.exp(-step * speed * (opening + closing))
        inward, outward = sodium * gates[0] ** 3 * gates[1], potassium * gates[2] ** 4
        total = inward + outward + 0.3
        target = (115 * inward - 12 * outward + 0.3 * 10.6) / total
        v = target + (v - target) * np.exp(-step * total)
        trace.append(v)
    return np.column_stack(trace[::2]) - 65


FAMILIES = {
    "grid cells": simulated(grid_cells, 2, 3000, counts),
    "olfactory receptors": simulated(olfactory_receptors, 12, 2000),
    "scalp potentials": simulated(scalp_potentials, 6, 3500, gaussian(1.5, spread=0.4)),
    "action potentials": simulated(action_potentials, 4, 1500),
}
