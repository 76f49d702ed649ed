"""The closest pairs of rows, which reach under the scale of the neighbourhoods.

On a manifold that curves too hard for its rows, a neighbourhood spans many folds, and looks like
ever weaker directions. Only rows that are close by chance lie on one flat piece.
"""

import numpy as np

from intdim._context import Context
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Indices

_ROWS_PER_PAIR, _FEWEST_PAIRS = 8, 100
# Variants of a row, such as paraphrases, are close pairs too. The next three limits are meant to
# tell them from chance pairs, but cannot always.
#: Kolmogorov's distance from a power law: so much, and so much more over the root of the count.
_MISFIT, _MISFIT_OF_SAMPLING = 0.02, 0.6
#: The rows that are in two close pairs, over as many as chance gives. Merged rows hide some.
_TRIPLES = (0.5, 1.5)
#: The pairs of a dense part lie in rows whose mean rank by radius is under this fraction.
_DENSE_PART = 0.4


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
    radii = neighborhoods.unfiltered().distances[:, -1]
    ranks = radii.argsort().argsort()[neighborhoods.graph.point_of_row[rows]] / len(radii)
    is_by_chance = (
        misfit < _MISFIT + _MISFIT_OF_SAMPLING / np.sqrt(count)
        and _TRIPLES[0] < triples < _TRIPLES[1]
        and ranks.mean() > _DENSE_PART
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
