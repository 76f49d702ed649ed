"""Data with ever weaker directions, so that no dimension is the true one."""

import numpy as np
from numpy.random import Generator

from simulation.basics import log_uniform, pick, standardized
from simulation.latents import independent


def _scales(rng: Generator, width: int) -> np.ndarray:
    ranks = np.arange(width) + log_uniform(rng, 1, 12)
    power = max(log_uniform(rng, 0.4, 2), np.log(5) / np.log(ranks[-1] / ranks[0]))
    scales = (ranks / ranks[0]) ** -power
    return scales * np.exp(-(rng.random() < 0.3) * rng.uniform(0, 4) * ranks / width)


def decaying(rng: Generator, n: int, width: int) -> np.ndarray:
    """Perhaps in clusters, each with weak and strong directions of its own."""
    scales = _scales(rng, width)
    Z = (
        standardized(independent(rng, n, width))
        if rng.random() < 0.4
        else rng.normal(size=(n, width))
    )
    Z *= scales * rng.lognormal(0, rng.uniform(0, 0.35), (n, 1))
    count = pick(rng, {1: 2, int(log_uniform(rng, 2, 80)): 3})
    labels = rng.choice(count, n, p=rng.dirichlet(np.full(count, log_uniform(rng, 0.7, 20))))
    separation = rng.uniform(0, 2) if rng.random() < 0.75 else rng.uniform(2, 5)
    X = separation * (rng.standard_normal((count, width)) * scales)[labels]
    blur, unevenness = rng.uniform(0, 2), rng.uniform(0, 0.35)
    for label in range(count):
        order = np.argsort(np.log(np.arange(width) + 2) + rng.normal(0, blur, width))
        X[labels == label] += Z[labels == label][:, order] * rng.lognormal(0, unevenness)
    return X


def nested(rng: Generator, n: int, width: int) -> np.ndarray:
    """Clusters within clusters."""
    scales, X = _scales(rng, width), np.zeros((1, width))
    for count in np.geomspace(log_uniform(rng, 2, 15), n, rng.integers(3, 7)).round().astype(int):
        steps = rng.standard_normal((count, width)) * scales
        X = X[rng.integers(len(X), size=count)] + steps * rng.lognormal(0, 0.25, (count, 1))
        scales = scales ** rng.uniform(0.85, 1) * rng.uniform(0.6, 1.2)
    return X


def sparse_sums(rng: Generator, n: int, width: int) -> np.ndarray:
    """Each row sums a few atoms of a large dictionary, of which some are common."""
    n_atoms = int(log_uniform(rng, 200, 3000))
    atoms = rng.standard_normal((n_atoms, width)) * _scales(rng, width) ** 0.7
    popularity = np.arange(2, n_atoms + 2) ** -rng.uniform(0.6, 1.2)
    n_topics = int(log_uniform(rng, 1, 40))
    shifts = rng.integers(n_atoms, size=n_topics)[rng.integers(n_topics, size=n)]
    X = np.zeros((n, width))
    for _ in range(int(log_uniform(rng, 6, 24))):
        chosen = rng.choice(n_atoms, n, p=popularity / popularity.sum())
        X += rng.gamma(2, size=(n, 1)) * atoms[(chosen + (rng.random() < 0.6) * shifts) % n_atoms]
    return X
