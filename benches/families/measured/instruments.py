"""Sensor tables, motion capture and antenna arrays."""

import numpy as np
from numpy.random import Generator

from families.measured.simulation import between, directions, simulated


def gas_turbine(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """A turbine's log in mixed units: air temperature, air pressure, shaft speed and firing."""
    air, kilopascals, rpm, firing = between(z, [258, 96, 8600, 1150], [313, 104, 10200, 1500]).T
    corrected_speed = rpm / 10000 * np.sqrt(288 / air)
    flow = 80 * corrected_speed**1.5 * kilopascals / 101.3 * np.sqrt(288 / air)
    ratio = 16 * corrected_speed**1.5 * np.sqrt(firing / air / 5)
    stages = np.linspace(0, 1, 6)[:, None]
    compressor = air * ratio ** (0.32 * stages)
    turbine = firing * ratio ** (-0.22 * stages[1:])
    megawatts = flow * (1.15 * (firing - turbine[-1]) - 1.005 * (compressor[-1] - air)) / 1000
    fuel = flow * 1.15 * (firing - compressor[-1]) / 48000
    nitrogen_oxides = 20 * np.exp((firing - 1400) / 180) * np.sqrt(ratio / 16)
    exhaust_ring = np.tile(turbine[-1], (8, 1))
    pressures = kilopascals * ratio**stages
    others = [rpm, flow, megawatts, fuel, nitrogen_oxides, 1000 * megawatts / rpm]
    return np.vstack([compressor, turbine, exhaust_ring, pressures, others]).T


def _transducers(rng: Generator, X: np.ndarray) -> np.ndarray:
    """Each sensor errs by 0.05% to 0.25% of its usual reading."""
    return rng.normal(X, X.mean(axis=0) * rng.uniform(0.0005, 0.0025, X.shape[1]))


def treadmill_gait(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """Markers on a walker's limbs: the phase, the stride, the knees' lift and the trunk's lean."""
    phase, stride, lift, lean = between(z, [0, 0.25, 0.6, -0.05], [2 * np.pi, 0.55, 1.3, 0.3]).T

    def limb(start: np.ndarray, length: float, angle: np.ndarray) -> np.ndarray:
        """Three markers down a segment, as forward + i upward."""
        return start - 1j * length * np.exp(1j * angle) * np.array([[1 / 3], [2 / 3], [1]])

    pelvis = 1j * (0.95 - 0.05 * stride * np.cos(2 * phase))
    trunk = limb(pelvis, 0.55, np.pi - lean)
    markers = [trunk]
    for side in (phase, phase + np.pi):
        hip = 0.1 + stride * np.cos(side)
        knee = lift * (0.15 + 0.85 * np.exp(2 * (np.cos(side + 1.4) - 1)))
        shoulder = -0.8 * stride * np.cos(side)
        thigh, arm = limb(pelvis, 0.45, hip), limb(trunk[-1], 0.3, shoulder)
        shank, forearm = limb(thigh[-1], 0.43, hip - knee), limb(arm[-1], 0.27, shoulder + stride)
        markers += [thigh, shank, arm, forearm]
    positions = 1000 * np.vstack(markers).T
    return np.hstack([positions.real, positions.imag])


def antenna_phases(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The wrapped phases of a beacon across an array of 40 antennas: its direction in the sky."""
    wavelengths = rng.normal(0, [1.2, 1.2, 0.2], (40, 3))
    return 2 * np.pi * (directions(z, 0.3, 1) @ wavelengths.T % 1)


FAMILIES = {
    "gas turbine": simulated(gas_turbine, 4, 3000, _transducers),
    "treadmill gait": simulated(treadmill_gait, 4, 2500),
    "antenna phases": simulated(antenna_phases, 2, 1500, period=2 * np.pi),
}
