"""How deep each point lies within the data."""

import numpy as np
from scipy.spatial.distance import cdist

from intdim._context import Context
from intdim._types import Floats

_MOST_REFERENCES = 2000
_BLOCK_ROWS = 1000


def spatial_depths(points: Floats, rng: np.random.Generator, context: Context) -> Floats:
    """The L1 depth: 1 less the length of the mean unit vector to the others, or to 2000 of them."""
    references = points[rng.permutation(len(points))[:_MOST_REFERENCES]]
    depths: list[Floats] = []
    for block in np.split(points, range(_BLOCK_ROWS, len(points), _BLOCK_ROWS)):
        context.report(len(depths) * _BLOCK_ROWS, len(points))
        distances = cdist(block, references)
        is_other = distances > 0
        inverses = np.divide(1, distances, out=distances, where=is_other)
        pulls = inverses @ references - inverses.sum(axis=1, keepdims=True) * block
        excess = np.linalg.norm(pulls, axis=1) - (~is_other).sum(axis=1)
        depths.append(1 - excess.clip(0) / len(references))
    return np.concatenate(depths)
