"""Measuring random data sets as `Auto` would."""

from dataclasses import dataclass, replace

import numpy as np
from intdim._auto.measurements import Measurements, measure
from intdim._auto.units import in_even_units
from intdim._context import Context
from intdim._search.cleaning import find_neighborhoods
from intdim._search.search import Search
from scipy.spatial.distance import pdist

from simulation.draft import Draft
from simulation.draw import draw, generator_of

N_NEIGHBORS, NEIGHBOR_RANGE = 20, (4, 50)


@dataclass
class Example:
    #: From the points, and from lists of neighbours of another length.
    full: Measurements
    lists: Measurements
    dimension: float | None
    noise_level: float
    recipe: list[str]


def examples_of_batch(kind: str, start: int, stop: int) -> list[Example]:
    found = []
    for index in range(start, stop):
        rng = generator_of(kind, index)
        try:
            found.append(example_of(draw(kind, rng), rng))
        except ValueError as error:
            # Such as a grid that rounding has left with too few distinct rows.
            print(f"{kind} {index} is left out: {error}")
    return found


def example_of(draft: Draft, rng: np.random.Generator) -> Example:
    settings = {"metric": "euclidean", "period": None, "theiler": 0, **draft.search}
    X = pdist(draft.X) if settings["metric"] == "precomputed" else draft.X
    other = round(np.clip(rng.lognormal(np.log(14), 0.6), *NEIGHBOR_RANGE))
    other = min(other, len(draft.X) // 2)
    k = other if rng.random() < 0.08 else N_NEIGHBORS
    search, longest = Search.of(**settings), max(k, other)
    with Context(1) as context:
        found = find_neighborhoods(
            search, search.read(X, context), longest, longest, "auto", context
        )
        found = in_even_units(found, "auto", "auto", context)
        full, _ = measure(found.require(k, context), True, rng, context)
        bare = replace(found, graph=replace(found.graph, _points=None))
        lists, _ = measure(bare.require(other, context), True, rng, context)
        context.take_warnings()
    return Example(full, lists, draft.dimension, draft.noise_level, draft.recipe)
