"""What MiND and DANCo share: k + 1 neighbours, and the ratio of the first distance to the last."""

from typing import TypeAlias

import numpy as np

from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats

#: The dimension, the candidates that were tried, and the divergence of each.
Outcome: TypeAlias = tuple[float, list[int], list[float]]


def distance_ratios(neighborhoods: Neighborhoods) -> Floats:
    """rho = r(1) / r(k + 1). The last neighbour sets the ball in which the other k lie."""
    return np.asarray(neighborhoods.distances[:, 0] / neighborhoods.distances[:, -1])
