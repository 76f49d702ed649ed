"""The closest pairs of rows, which reach under the scale of the neighbourhoods.

On a manifold that curves too hard for its rows, a neighbourhood spans many folds, and looks like
ever weaker directions. Only rows that are close by chance lie on one flat piece.
"""

import numpy as np

from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices

_ROWS_PER_PAIR, _FEWEST_PAIRS = 8, 100
# Variants of a row, such as paraphrases, and dense parts give close pairs too. The next two limits
# tell those from chance pairs: they pass about 60% of the simulated sets that are crumpled, and 1%
# of those with ever weaker directions.
#: Kolmogorov's distance from a power law, times the root of the count: Lilliefors's 5% point.
_MISFIT = 1.08
#: The rows that are in two close pairs are within this factor of as many as chance gives.
_TRIPLES_FACTOR = 2.0


def dimension_of_chance_pairs(neighborhoods: Neighborhoods, context: Context) -> float | None:
    """What the closest pairs read. It is None unless they are as chance would place them."""
    n_rows = len(neighborhoods.used) + neighborhoods.n_near_duplicates
    count = n_rows // _ROWS_PER_PAIR
    if (
        count < _FEWEST_PAIRS
        or not neighborhoods.has_points
        or neighborhoods.query_rows is not None
    ):
        return None
    pairs, distances = _pairs(neighborhoods, context)
    closest = np.argpartition(distances, count)[: count + 1]
    ratios = np.sort(distances[closest[:-1]]) / distances[closest[-1]]
    if not 0 < ratios[0] < 1:
        return None
    dimension = -1 / np.log(ratios).mean()
    misfit = np.abs(ratios**dimension - np.arange(1, count + 1) / (count + 1)).max()

    rows = pairs[closest[:-1]].ravel()
    degrees = np.bincount(rows)
    triples = np.sum(degrees * (degrees - 1)) * n_rows / len(rows) ** 2
    is_by_chance = (
        misfit * np.sqrt(count) < _MISFIT and 1 / _TRIPLES_FACTOR < triples < _TRIPLES_FACTOR
    )
    return float(dimension) if is_by_chance else None


def _pairs(neighborhoods: Neighborhoods, context: Context) -> tuple[Indices, Floats]:
    """The pairs of rows, and their distances. Some may have passed for near-duplicates."""
    own, listed = neighborhoods.rows[:, None], neighborhoods.graph.rows[neighborhoods.indices]
    first, column = np.nonzero(own < listed)
    merged = neighborhoods.near_duplicates
    kept = neighborhoods.representative[merged]
    pairs = np.r_[np.c_[own[first, 0], listed[first, column]], np.c_[kept, merged]]
    widths = neighborhoods.points.distances(kept, merged, context) if len(merged) else np.empty(0)
    return pairs, np.r_[neighborhoods.distances[first, column], widths]
