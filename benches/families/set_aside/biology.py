"""Neurons and cells."""

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from families.measured.simulation import between, counts, gaussian, simulated


def visual_cortex(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The spike counts of complex cells: a grating's orientation and spatial frequency."""
    cells = 180
    angle, octave = between(z, [0, -1.5], [np.pi, 1.5]).T[..., None]
    tuning = rng.uniform(1, 4, cells) * (np.cos(2 * (angle - rng.uniform(0, np.pi, cells))) - 1)
    band = (octave - rng.normal(0, 1, cells)) / rng.uniform(0.6, 1.1, cells)
    return 1 + rng.lognormal(np.log(20), 0.5, cells) * np.exp(tuning - band**2 / 2)


def spike_footprints(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Spikes on a silicon probe, in microvolts: the source's two coordinates, size and width."""
    x, y, size, width = between(z, [0, 30, 120, 0.12], [48, 110, 300, 0.3]).T[..., None]
    sites = (np.array([0, 24, 48]) + 20j * np.arange(8)[:, None]).ravel()
    gains = rng.normal(1, 0.05, len(sites))
    footprint = gains * size * 20 / np.hypot(np.abs(sites - x - 1j * y), 20)
    time = np.linspace(-0.6, 1.4, 32) / width
    waveform = 0.35 * np.exp(-(((time - 2.5) / 1.8) ** 2)) - np.exp(-(time**2))
    return footprint[..., None] * waveform[:, None]


def recurrent_circuit(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The settled rates of a random recurrent circuit: the activities of its 14 afferents."""
    cells = 150
    drive = z @ rng.normal(0, 0.4, (14, cells)) + rng.normal(0, 0.7, cells)
    synapses = rng.normal(0, 0.6 / cells**0.5, (cells, cells))
    rates = np.zeros_like(drive)
    for _ in range(20):
        rates = np.log1p(np.exp(drive + rates @ synapses))
    return rates


def gene_programmes(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Raw transcript counts of tumour cells: the activities of nine programmes of genes."""
    programmes = rng.gamma(0.4, 1, (9, 800)) * rng.lognormal(0, 0.7, 800)
    return 700 * np.exp(0.6 * z) @ (programmes / programmes.sum(axis=1, keepdims=True))


def embryo_patterning(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The shares of genes in an embryo's cells: three spatial coordinates and developmental age."""
    genes, place = 600, between(z, -1, 1)
    domains = ((place[:, None] - rng.uniform(-1.2, 1.2, (40, 4))) ** 2).sum(axis=-1)
    targets = rng.normal(0, 1.6, (40, genes)) * (rng.random((40, genes)) < 0.12)
    return softmax(rng.normal(0, 1, genes) + np.exp(-domains / 1.2) @ targets, axis=1)


def _log_normalised(rng: Generator, shares: np.ndarray) -> np.ndarray:
    """Overdispersed counts per ten thousand, from libraries subsampled to one depth."""
    bursts = shares * rng.gamma(10, 1, shares.shape)
    return np.log1p(2.0 * rng.multinomial(5000, bursts / bursts.sum(axis=1, keepdims=True)))


def cell_outlines(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The radii of spreading cells in 128 directions: size and five pairs of Fourier modes."""
    orders = np.arange(2, 7)[:, None]
    waves = np.exp(1j * orders * np.linspace(0, 2 * np.pi, 128, endpoint=False)) * 0.3 / orders
    return 15 * np.exp(0.15 * z[:, :1] + z[:, 1:] @ np.vstack([waves.real, waves.imag]))


FAMILIES = {
    "visual_cortex": simulated(visual_cortex, 2, 2400, counts),
    "spike_footprints": simulated(spike_footprints, 4, 3000, gaussian(6, 0.25)),
    "recurrent_circuit": simulated(recurrent_circuit, 14, 3000),
    "gene_programmes": simulated(gene_programmes, 9, 3000, counts),
    "embryo_patterning": simulated(embryo_patterning, 4, 3500, _log_normalised),
    "cell_outlines": simulated(cell_outlines, 11, 1500),
}
