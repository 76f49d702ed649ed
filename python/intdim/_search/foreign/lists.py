"""What given lists become, with their points or without."""

from typing import NamedTuple

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._search.foreign.kinds import Doubt
from intdim._types import Floats, Indices

#: A neighbour that differs by rounding alone is at most this fraction as far as the next.
SUSPECT = 0.01


class Lists(NamedTuple):
    """Fields of a `NeighborGraph`."""

    indices: Indices
    distances: Floats | None
    rows: Indices
    point_of_row: Indices
    lengths: Indices | None = None
    doubts: tuple[Doubt, ...] = ()


def rank(
    indices: Indices, distances: Floats, rows: Indices, point_of_row: Indices, context: Context
) -> tuple[Indices, Floats]:
    """From the lists of all rows, those of the points, under the core's rules for a list."""
    candidates = np.append(point_of_row, -1)[indices[rows]]
    own, k = np.arange(len(rows)), indices.shape[1]
    return _core.rank_candidates(own, candidates, distances[rows], k, 0, context)


def require_neighbors(lengths: Indices, k: int, rows: Indices) -> int:
    if k == 0 or len(rows) == 1:
        raise ValueError(
            f"row {rows[lengths.argmin()]} of the graph has no neighbour but itself and its "
            "duplicates: pass X too, or search for more neighbours"
        )
    return k
