"""Uniform cubes of known dimension, on which some methods are calibrated."""

from collections.abc import Iterator

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._data.metric import EUCLIDEAN, METRICS, Metric
from intdim._data.points import Points
from intdim._search.neighborhoods import Neighborhoods
from intdim._search.search import Search


def cube_neighborhoods(
    shape: tuple[int, int], k: int, metric: Metric, rng: np.random.Generator, context: Context
) -> Neighborhoods:
    """Those of a sample of the unit cube: under `metric` if that is a norm, else Euclidean."""
    _core.require_memory(8.0 * shape[0] * shape[1], "a reference cube")
    norm, inner = METRICS[metric.name] if metric.can_wrap else EUCLIDEAN, context.unreported()
    graph = Search(norm).graph(Points(rng.random(shape), norm, inner), k, k, inner)
    return Neighborhoods.of(graph)


def dimensions_up_to(cap: int) -> Iterator[int]:
    """The dimensions to simulate: each up to 8, then steps of a quarter, and `cap` last."""
    dimension = 1
    while dimension < cap:
        yield dimension
        dimension += max(1, dimension // 4)
    yield cap
