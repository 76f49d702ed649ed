"""Sets whose dimension is a fraction. Each function returns the rows and their dimension."""

import numpy as np
from numpy import cos, pi, sin
from numpy.random import Generator

from simulation.basics import log_uniform, pick

_N_TRIALS, _N_STEPS = 300, 120


def self_similar(rng: Generator, n: int) -> tuple[np.ndarray, float]:
    """A self-similar set on random cells of a grid, perhaps times a segment or a square."""
    width, side = pick(rng, {1: 5, 2: 4, 3: 2}), rng.integers(2, 5)
    count = rng.integers(2, side**width + 1)
    cells = rng.permutation(np.indices([side] * width).reshape(width, -1).T)[:count]
    ratio = (
        1
        / side
        / pick(rng, {1: 4, rng.uniform(1, 1.4): 3, log_uniform(rng, 1.4, 25): 6 * (width == 1)})
    )
    X = sum(cells[rng.integers(count, size=n)] * ratio**level for level in range(24))
    n_smooth = pick(rng, {0: 6 * (ratio > 0.15), 1: 3, 2: 2, 3: width == 1}) if width < 3 else 0
    dimension = np.log(count) / -np.log(ratio) + n_smooth
    return np.hstack([X, side * log_uniform(rng, 0.7, 6) * rng.random((n, n_smooth))]), dimension


def attractor(rng: Generator, n: int) -> tuple[np.ndarray, float]:
    """That of a random chaotic map of the plane, perhaps suspended into a flow.

    The map is (x, y) -> (f(x) + b y, x), where f is a sum of waves. Kaplan and Yorke's formula
    gives its dimension.
    """
    shrinkage = log_uniform(rng, 0.002, 0.6) * rng.choice([-1, 1])
    sizes = rng.normal(0, 1.3, (2, _N_TRIALS)) * [[1], [0.5]]
    rates, phases = log_uniform(rng, 0.7, 2.5, sizes.shape), rng.uniform(0, 2 * pi, sizes.shape)
    x, y, slope = rng.normal(size=(3, _N_TRIALS))
    growth = np.zeros((4 * _N_STEPS, _N_TRIALS))
    for step in growth:
        slope = np.sum(sizes * rates * cos(rates * x + phases), axis=0) + shrinkage / slope
        x, y = np.sum(sizes * sin(rates * x + phases), axis=0) + shrinkage * y, x
        step[:] = np.log(np.abs(slope))
    exponents = growth[_N_STEPS:].mean(axis=0)
    best = np.abs(exponents - rng.uniform(0.25, 0.6)).argmin()
    if exponents[best] < 0.1:
        return attractor(rng, n)
    dimension = 1 + exponents[best] / (exponents[best] - np.log(abs(shrinkage)))

    size, rate, phase = (each[:, best, None] for each in (sizes, rates, phases))
    x, y = x[best] + 1e-4 * rng.normal(size=n), y[best]
    for _ in range(_N_STEPS):
        x, y, before = np.sum(size * sin(rate * x + phase), axis=0) + shrinkage * y, x, y
    if rng.random() < 0.5:
        return np.c_[x, y * log_uniform(rng, 0.2, 1)], dimension
    # In one turn of the flow, the section moves smoothly to its image under the map.
    time = rng.random(n)
    blend = (1 - cos(pi * time[:, None])) / 2
    section = (1 - blend) * np.c_[y, before] + blend * np.c_[x, y]
    section = np.c_[section, rng.random() * sin(pi * time) * y]
    section = (section - section.mean(axis=0)) / section.std()
    around = (log_uniform(rng, 2.5, 6) + section[:, 0]) * np.exp(2j * pi * time)
    return np.c_[around.real, around.imag, section[:, 1:]], dimension + 1
