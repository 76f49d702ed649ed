"""Data with ever weaker directions, so that no dimension is the true one."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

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


def _zipf(rng: Generator, n: int, count: int) -> np.ndarray:
    """Labels below `count`, of which a few are common."""
    popularity = np.arange(2, count + 2) ** -rng.uniform(0.3, 1.3)
    return rng.choice(count, n, p=popularity / popularity.sum())


def edited(rng: Generator, n: int, width: int) -> np.ndarray:
    """Some rows are variants of others, from close to distant."""
    X = pick(rng, {decaying: 2, sparse_sums: 2, nested: 1})(rng, n, width)
    X -= X.mean(axis=0)
    n_edits = int(n * rng.uniform(0.1, 0.8))
    parents = n_edits + _zipf(rng, n_edits, max(1, int((n - n_edits) * log_uniform(rng, 0.15, 1))))
    changes = log_uniform(rng, rng.uniform(0.1, 0.6), 1, (n_edits, 1))
    X[:n_edits] = np.sqrt(1 - changes**2) * X[parents] + changes * X[:n_edits]
    return X


def in_context(rng: Generator, n: int, width: int) -> np.ndarray:
    """A sequence of symbols. Each row holds its symbol, fading earlier ones, and its position."""
    count = int(log_uniform(rng, 0.2, 4) * n) + 5
    symbols = _zipf(rng, n, count)
    own, echo = (decaying(rng, count, width)[symbols] for _ in range(2))
    past = lfilter([0, 1], [1, -rng.uniform(0.2, 0.9)], echo, axis=0)
    X = standardized(own) + log_uniform(rng, 0.2, 1.5) * standardized(past)
    positions = rng.integers(rng.integers(5, 80), size=(n, 1))
    place = np.sin(np.log1p(positions) * rng.uniform(0, 2, width) + rng.uniform(0, 7, width))
    return X + log_uniform(rng, 0.05, 0.8) * standardized(place * _scales(rng, width))


def crossed(rng: Generator, n: int, width: int) -> np.ndarray:
    """Classes, sources that each show many classes, their interaction, and a rest."""
    counts = [int(log_uniform(rng, 3, 60)), int(log_uniform(rng, 8, 9 + n / 8))]
    classes, sources = (rng.integers(count, size=n) for count in counts)
    pairs = np.unique(classes * counts[1] + sources, return_inverse=True)[1]
    X = np.zeros((n, width))
    for labels, most in ((classes, 2.5), (sources, 1.2), (pairs, 1.2), (np.arange(n), 1.2)):
        effects = standardized(decaying(rng, labels.max() + 2, width))
        X += log_uniform(rng, most / 4, most) * np.roll(effects, rng.integers(8), axis=1)[labels]
    return X


def lineages(rng: Generator, n: int, width: int) -> np.ndarray:
    """Some types of unequal size, each a step from an earlier one, with weaker variation within."""
    count = int(log_uniform(rng, 5, 30))
    centers = np.zeros((count, width))
    for index in range(1, count):
        step = rng.standard_normal(width) * (index + 1) ** -rng.uniform(0.1, 0.7)
        centers[index] = centers[rng.integers(index)] + step
    labels = rng.choice(count, n, p=rng.dirichlet(np.full(count, log_uniform(rng, 0.8, 5))))
    within = log_uniform(rng, 0.2, 0.9) * standardized(decaying(rng, n, width))
    return standardized(centers[labels]) + within
