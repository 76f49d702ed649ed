"""Sounds and spectra."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from families.measured.simulation import between, counts, gaussian, simulated


def vowels(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The spectra in decibels of a lossy vocal tract: six odd modes of its cross-section."""
    sections = (np.arange(20) + 0.5) / 20
    areas = np.exp(0.25 * z @ np.cos(np.pi * np.outer(np.arange(1, 12, 2), sections)))
    hertz = np.linspace(100, 6500, 160)
    travel = (2j * np.pi * hertz / 350 + 1.0 + hertz / 3000) * 0.175 / 20
    pressure, flow = 0.0, 1.0
    for area in areas.T[..., None]:
        pressure, flow = (
            np.cosh(travel) * pressure + np.sinh(travel) / area * flow,
            np.sinh(travel) * area * pressure + np.cosh(travel) * flow,
        )
    return -20 * np.log10(np.abs(flow))


def plucked_string(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """Recorded onsets of a plucked string: where it is plucked, its tuning and its damping."""
    place, pitch, damping = between(z, [0.1, 218, 8], [0.45, 222, 45]).T[..., None]
    time = np.arange(480) / 8000
    return sum(
        np.sin(np.pi * k * place)
        / k
        * np.exp(-damping * k**0.7 * time)
        * np.sin(2 * np.pi * k * pitch * time)
        for k in range(1, 11)
    )


def coating_reflectance(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The reflectance of an optical coating on silicon: the thicknesses of its three layers."""
    nanometres = np.linspace(400, 1000, 240)
    thicknesses = between(z, [150, 60, 180], [260, 120, 300]).T[..., None]
    admittance = 3.9 - 0.03j
    for index, thickness in zip([1.46, 2.35, 1.38], thicknesses, strict=True):
        phase = 2 * np.pi * index * thickness / nanometres
        cos, sin = np.cos(phase), 1j * np.sin(phase)
        admittance = (admittance * cos + index * sin) / (cos + admittance * sin / index)
    return np.abs((1 - admittance) / (1 + admittance)) ** 2


def gamma_rays(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Scintillator spectra of rocks: the activities of seven isotopes and the detector's gain."""
    lines = rng.permuted(np.linspace(250, 2500, 14).reshape(2, 7), axis=1).T[..., None]
    grid = np.linspace(0, 3000, 3001)
    widths = 0.8 * np.sqrt(lines)
    compton_edges = lines * (1 - 1 / (1 + 2 * lines / 511))
    peaks = np.exp(-0.5 * ((grid - lines) / widths) ** 2) * 20 / widths
    templates = (peaks + 60 / lines * expit((compton_edges - grid) / widths)).sum(axis=1)
    energies = np.linspace(60, 2700, 512) * between(z[:, 7:], 0.99, 1.01)
    return 3 + sum(
        120 * np.exp(0.35 * level) * np.interp(energies, grid, template)
        for level, template in zip(z.T[:7, :, None], templates, strict=True)
    )


FAMILIES = {
    "vowels": simulated(vowels, 6, 2500),
    "plucked string": simulated(plucked_string, 3, 1500, gaussian(0.03)),
    "coating reflectance": simulated(coating_reflectance, 3, 1000),
    "gamma rays": simulated(gamma_rays, 8, 2500, counts),
}
