"""Rows that see a much denser part of the data, all of it at one distance and in one direction.

Such a *swamped* list reads as an enormous dimension. A few such rows, far from all others, are
outliers. Many are a diffuse part of the data, and take their neighbours from within that part.
The rule reads radii alone, of which the ratios within a list are independent. So a mistake here
biases no estimate.
"""

from dataclasses import replace

import numpy as np

from intdim._context import Context
from intdim._search.lists import lists_among, outer_radii, with_lists
from intdim._search.neighborhoods import Neighborhoods
from intdim._types import Floats, Mask

#: Neighbourhoods whose radii differ by more than this factor belong to different parts.
SWAMPED = 4.0
#: Swamped rows are few up to this number, or this fraction of all.
_FEW, _FEW_FRACTION = 3, 0.01
# A row that can outweigh the rest is far beyond this many median distances from the mean.
_SUSPICIOUS = 8.0


def may_have_outliers(neighborhoods: Neighborhoods) -> bool:
    """A quick test of the coordinates, for methods that need no search."""
    if not neighborhoods.points.has_axes:
        return False
    offsets = neighborhoods.centered.offsets
    squares = np.einsum("ij,ij->i", offsets, offsets)
    return bool(squares.max() > _SUSPICIOUS**2 * np.median(squares))


def few_far_rows(radii: Floats, rank: int) -> Mask:
    """The rows of far more than the usual radius, unless they are many enough to be a part."""
    is_far = radii > SWAMPED * np.median(radii)
    return np.asarray(is_far & (not _is_part(int(is_far.sum()), rank, len(radii))))


def _is_part(size: int, rank: int, n_lists: int) -> bool:
    return size > max(rank, _FEW_FRACTION * n_lists)


def separate_far_rows(neighborhoods: Neighborhoods, rank: int, context: Context) -> Neighborhoods:
    """Mark the outliers, and search each diffuse part by itself. Radii end at neighbour `rank`."""
    judged = neighborhoods.unfiltered().nearest(rank)
    radii = judged.distances[:, -1]
    # A near neighbour can be an outlier too, so the last one shows the surroundings.
    is_swamped = radii > SWAMPED * outer_radii(judged, context)
    is_swamped &= judged.lengths >= rank
    if not is_swamped.any():
        return neighborhoods

    while np.count_nonzero(is_swamped) > _FEW:
        # Each round leaves only rows of at least twice the radius.
        swamped = np.flatnonzero(is_swamped)
        part = np.flatnonzero(radii >= radii[swamped].min() / np.sqrt(SWAMPED))
        if not _is_part(len(part), rank, len(radii)):
            break
        indices, distances = lists_among(neighborhoods, swamped, part, context)
        nearby = np.where(indices[:, :rank] >= 0, radii[indices[:, :rank]], np.inf).min(axis=1)
        fits = radii[swamped] <= SWAMPED * nearby
        neighborhoods = with_lists(neighborhoods, swamped[fits], indices[fits], distances[fits])
        is_swamped[swamped[fits]] = False

    # More than a few are a heavy tail. Only those that stand out from the tail are then outliers.
    is_tail = np.count_nonzero(is_swamped) > max(_FEW, _FEW_FRACTION * len(radii))
    usual = np.sort(radii)[-min(rank + 1, len(radii))] if is_tail else np.median(radii)
    return replace(neighborhoods, is_outlier=is_swamped & (radii > SWAMPED * usual))
