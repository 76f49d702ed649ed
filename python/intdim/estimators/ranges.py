"""For estimators that look at a range of ranks, from `min_neighbors` to `n_neighbors`."""

from typing import Annotated, TypeAlias

import numpy as np

from intdim._context import Context
from intdim._parameters import Given, integer, optional
from intdim._search.ties import TIE
from intdim._types import Floats, Indices

_FIRST_STEADY_RANK = 5

#: The parameter `min_neighbors` of a method that fits a slope, which takes two ranks.
MinNeighbors: TypeAlias = Annotated[
    int | None, Given(lambda self: optional(integer(1, self.n_neighbors - 1)))
]


def ranks_between(first: int | None, last: int, span: int, lowest: int = 1) -> Indices:
    """Each rank of the range. By default it starts at `last` over `span`."""
    return np.arange(first or max(lowest, last // span), last + 1)


def median_radii(distances: Floats, ranks: Indices, method: str, context: Context) -> Floats:
    """The median distance to neighbour k for each of `ranks`, between which to fit a slope."""
    medians = np.median(distances[:, ranks[0] - 1 : ranks[-1]], axis=0)
    radii, steps = medians[ranks - ranks[0]], np.diff(np.log(medians))
    # Among the first few neighbours, long steps are natural.
    steps[: max(0, _FIRST_STEADY_RANK - ranks[0])] = 0
    if steps.max(initial=0) > max(np.log(2), np.log(radii[-1] / radii[0]) / 2):
        rank = ranks[0] + steps.argmax()
        context.warn(
            f"{method} has no one slope to fit: the distances jump after neighbour {rank}, "
            f"as between clusters. Lower n_neighbors to under {rank}."
        )
    if radii[-1] <= radii[0] * (1 + TIE):
        raise ValueError(
            f"{method} has no slope to fit: neighbours {ranks[0]} to {ranks[-1]} are tied "
            "in median distance. Raise n_neighbors, or use MLSVD"
        )
    # A median is the distance of some pair, which rounding must not push out of a count.
    return np.asarray(radii * (1 + TIE))
