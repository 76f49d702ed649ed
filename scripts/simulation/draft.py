"""A data set in the making, and the steps that several kinds of data share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from simulation import latents, maps, noise, responses
from simulation.basics import (
    log_uniform,
    orthonormal,
    pick,
    principal_scores,
    spacing,
    standardized,
)

#: Wide data has fewer columns the more rows it has, so that it stays quick to measure.
MOST_VALUES = 1_200_000


@dataclass
class Draft:
    X: np.ndarray
    #: None if the spectrum decays with no end, so that no dimension is the true one.
    dimension: float | None
    #: How it was made.
    recipe: list[str]
    #: The typical length of a row's noise, over the spacing of the rows without it.
    noise_level: float = 0.0
    #: Arguments of `neighbor_graph`.
    search: dict[str, Any] = field(default_factory=dict)

    def apply(self, step: Any, rng: Generator, *arguments: Any) -> None:
        self.X = step(rng, self.X, *arguments)
        self.recipe.append(step.__name__)

    def add(self, noisy: noise.Noisy) -> None:
        self.X = noisy.X
        self.recipe.append(noisy.kind)
        # Noise that adds no direction is only another distribution.
        self.noise_level = noisy.level * (noisy.X.shape[1] > (self.dimension or 0))


def random_dimension(rng: Generator, n: int) -> int:
    ranges = {(1, 5): 33, (3, 13): 36, (9, 42): 24, (35, 125): 6, (100, 1000): 1 * (n < 4000)}
    return int(log_uniform(rng, *pick(rng, ranges)))


def latent(rng: Generator, n: int, d: int) -> Draft:
    distributions = {
        latents.independent: 42,
        latents.dependent: 8,
        latents.radial: 9,
        latents.clusters: 8 * (d < 100),
        latents.closed: 12 * (d < 130),
        latents.circles: 20 / d**0.7 * (d < 30),
        latents.simplex: 3 * (d < 130),
        latents.modes: 3 * (d < 50),
        latents.clumps: 4 * (d < 30 and n > 200),
        latents.branches: 4 / d * (d < 4),
        latents.lattice: 5 * (n ** (1 / d) > 3.5),
        latents.trajectory: 8 * (n > 500 and d < 20),
    }
    distribution = pick(rng, distributions)
    draft = Draft(distribution(rng, n, d), d, [distribution.__name__])
    if rng.random() < 0.35:
        draft.apply(latents.stretched, rng, 2.5 if distribution is latents.lattice else 20)
    return draft


def turning_frequency(rng: Generator, X: np.ndarray, turn: float, highest: float) -> float:
    """One at which a wave turns by about `turn` from a row to its tenth neighbour."""
    return min(turn * np.sqrt(X.shape[1]) / spacing(X), highest)


def bend(rng: Generator, draft: Draft, n_maps: int) -> None:
    kinds = {
        maps.ridges: 44,
        maps.products: 18,
        maps.twists: 16,
        maps.coils: 12,
        maps.bumps: 5,
        maps.rough: 5,
    }
    for step in range(n_maps):
        if draft.X.shape[1] > (80 if step else 125) or draft.X.size > 320_000:
            break
        draft.X = standardized(draft.X)
        turn = log_uniform(rng, 0.15, 0.8) if step else rng.uniform(0.1, 1.9)
        draft.apply(
            pick(rng, kinds), rng, turning_frequency(rng, draft.X, turn, log_uniform(rng, 2, 15))
        )


def respond(rng: Generator, draft: Draft, d: int) -> None:
    X = draft.X = standardized(draft.X).astype(np.float32)
    n, width = X.shape
    count = int(log_uniform(rng, 2 * width + 4, max(4 * width, min(1100, MOST_VALUES / n))))
    kinds = {
        responses.linear: 9,
        responses.monotone: 17,
        responses.waves: 20 if d < 9 else 10,
        responses.fields: 24 * (count > 4 * width),
        responses.polynomials: 8,
        responses.layers: 18,
        responses.modulated: 9 * (count > 5 * width and width > 1),
        responses.chained: 3 * (2 < width < 45),
    }
    highest = log_uniform(rng, 0.7, 4 if d > 2 else 8)
    draft.apply(
        pick(rng, kinds),
        rng,
        turning_frequency(rng, X, log_uniform(rng, 0.25, 1.7), highest),
        count,
    )
    if rng.random() < 0.25:
        draft.X = draft.X * rng.lognormal(0, rng.uniform(0.1, 0.9), draft.X.shape[1])
    if rng.random() < 0.12 and draft.X.shape[1] < 400:
        width = draft.X.shape[1]
        gains = (np.arange(width) + log_uniform(rng, 1, 8)) ** -rng.uniform(0.3, 1.2)
        draft.X = (draft.X @ orthonormal(rng, width, width) * gains) @ orthonormal(
            rng, width, width
        )
        draft.recipe.append("filtered")


def add_noise(rng: Generator, draft: Draft, d: int) -> None:
    memory = rng.uniform(0.6, 3) if "trajectory" in draft.recipe and rng.random() < 0.6 else 0
    kind = pick(rng, {"additive": 54, "counted": 32 * (draft.X.shape[1] > 8 + 2 * d), "coarse": 14})
    if kind == "coarse":
        draft.add(noise.coarse(rng, draft.X, d))
    else:
        draft.add(getattr(noise, kind)(rng, draft.X, d, memory))
    reduce(rng, draft, d)


def reduce(rng: Generator, draft: Draft, d: int) -> None:
    """At times, keep only the leading principal components."""
    count = pick(rng, {50: 3, 30: 1, 20: 1, rng.integers(10, 100): 1})
    may_reduce = 2 * d + 5 < count < min(draft.X.shape) / 2
    if may_reduce and rng.random() < (0.45 if "normalised" in draft.recipe else 0.08):
        draft.X = principal_scores(draft.X.astype(np.float32), count)
        draft.recipe.append("reduced")


def disturb(rng: Generator, draft: Draft) -> None:
    """What must not change the answer: units, a few strange rows, or another norm."""
    n, width = draft.X.shape
    if rng.random() < 0.06 and width < 60 and draft.dimension is not None:
        draft.X = draft.X @ orthonormal(rng, width + rng.integers(1, 2 * width + 10), width).T
        width = draft.X.shape[1]
        draft.recipe.append("embedded")
    if rng.random() < 0.06 and draft.X.std(axis=0).min() > 0 and "beside noise" not in draft.recipe:
        draft.X = draft.X / draft.X.std(axis=0)
        draft.recipe.append("z-scored")
    elif rng.random() < 0.11 and 1 < width < 150 and draft.dimension is not None:
        draft.X = draft.X * rng.lognormal(0, log_uniform(rng, 0.4, 3), width)
        draft.recipe.append("units")
    if rng.random() < 0.06 and n > 300 and not draft.search:
        rows = rng.random(n) < rng.uniform(0.01, 0.1)
        n_groups, d = pick(rng, {1: 2, rng.integers(2, 6): 1}), rng.integers(1, width + 1)
        size = draft.X.std(axis=0)
        centers = log_uniform(rng, 0.5, 30) * rng.standard_normal((n_groups, width))
        part = rng.standard_normal((rows.sum(), min(d, 30))) @ orthonormal(rng, width, min(d, 30)).T
        part = centers[rng.integers(n_groups, size=rows.sum())] + log_uniform(rng, 0.02, 1) * part
        draft.X = draft.X.astype(float)
        draft.X[rows] = draft.X.mean(axis=0) + size * part
        draft.recipe.append("intruders")
    if draft.X.size < 100_000 and rng.random() < 0.09:
        draft.search["metric"] = pick(
            rng, {"manhattan": 3, "chebyshev": 1.5, "precomputed": 4 * (n < 2600)}
        )
        draft.recipe.append(draft.search["metric"])
