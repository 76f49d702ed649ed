"""Measurements of single cells."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from families.measured.simulation import between, simulated


def hepatocytes(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The shares of genes in liver cells: the place along the lobule and the time of day."""
    genes = 1000
    zone, hour = between(z, 0, [1, 2 * np.pi]).T[..., None]
    zonation = rng.normal(0, 2, genes) * (rng.random(genes) < 0.5)
    rhythm = rng.uniform(0.3, 1.2, genes) * (rng.random(genes) < 0.2)
    expression = np.exp(
        rng.normal(0, 1.1, genes)
        + zonation * (expit(7 * (zone - rng.uniform(0.15, 0.85, genes))) - 0.5)
        + rhythm * np.cos(hour - rng.uniform(0, 2 * np.pi, genes))
    )
    return expression / expression.sum(axis=1, keepdims=True)


def _sequenced(rng: Generator, shares: np.ndarray) -> np.ndarray:
    """Log-normalised counts. All cells have one depth, so that depth is no degree of freedom."""
    depth = 8000
    return np.log1p(rng.multinomial(depth, shares) * 1e4 / depth)


def phosphoproteins(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Mass cytometry of 49 sites of phosphorylation: the activities of seven kinases."""
    kinases = np.exp(0.7 * z)
    crosstalk = rng.exponential(0.3, (7, 49)) * (rng.random((7, 49)) < 0.2)
    drive = kinases @ (np.tile(np.eye(7), 7) + crosstalk)
    occupancy = expit(rng.uniform(1, 2.5, 49) * (np.log(drive) - rng.normal(0.4, 0.4, 49)))
    return 2 + rng.lognormal(np.log(250), 0.6, 49) * occupancy


def _ion_counts(rng: Generator, X: np.ndarray) -> np.ndarray:
    """Counts with uneven staining, after the usual arcsinh with a cofactor of 5."""
    return np.arcsinh(rng.poisson(X * rng.lognormal(0, 0.1, X.shape)) / 5)


def metabolome(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The steady log concentrations of a first-order metabolic network: 24 enzymes' levels."""
    size, enzymes = 72, 24
    metabolites = np.arange(size)
    rates = np.zeros((len(z), size, size))
    for _ in range(2):
        products = (metabolites + rng.integers(1, size, size)) % size
        levels = np.exp(0.4 * z[:, rng.permutation(size) % enzymes])
        rates[:, products, metabolites] += rng.lognormal(0, 0.5, size) * levels
    rates[:, metabolites, metabolites] -= rates.sum(axis=1) + 0.5
    return np.log(np.linalg.solve(-rates, rng.lognormal(0, 1, size)))


FAMILIES = {
    "hepatocytes": simulated(hepatocytes, 2, 2000, _sequenced),
    "phosphoproteins": simulated(phosphoproteins, 7, 4000, _ion_counts),
    "metabolome": simulated(metabolome, 24, 2000),
}
