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
#: So many swamped rows are outliers even in a small data set.
_FEW = 3
#: A part has more rows than this fraction of all, and than a list has.
_PART_FRACTION = 0.02
#: A list whose radius grows by less than this reads over 300 dimensions.
_FLAT = 0.01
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
    return np.asarray(is_far & (is_far.sum() <= _most_outliers(rank, len(radii))))


def _most_outliers(rank: int, n_lists: int) -> int:
    return max(rank, int(_PART_FRACTION * n_lists))


def separate_far_rows(neighborhoods: Neighborhoods, rank: int, context: Context) -> Neighborhoods:
    """Mark the outliers, and search each diffuse part by itself. Radii end at neighbour `rank`."""
    judged = neighborhoods.unfiltered().nearest(rank)
    radii = judged.distances[:, -1]
    # A near neighbour can be an outlier too, so the last one shows the surroundings.
    is_swamped = radii > SWAMPED * outer_radii(judged, context)
    is_swamped &= neighborhoods.lengths >= rank
    if not is_swamped.any():
        return neighborhoods

    most, is_scattered = _most_outliers(rank, len(radii)), np.zeros_like(is_swamped)
    is_used = neighborhoods.nearest(rank).is_used
    while np.count_nonzero(is_swamped) > _FEW:
        # Each round leaves only rows of at least twice the radius.
        swamped = np.flatnonzero(is_swamped)
        part = np.flatnonzero(is_used & (radii >= radii[swamped].min() / np.sqrt(SWAMPED)))
        if len(part) <= most:
            break
        indices, distances = lists_among(neighborhoods, swamped, part, context)
        densest = np.where(indices < 0, np.inf, radii[indices])[:, :rank].min(axis=1)
        fits = radii[swamped] <= SWAMPED * densest
        # Rows that each lie in a direction of their own are all equally far apart, and no part.
        is_flat = fits & (distances[:, rank - 1] <= distances[:, 0] * (1 + _FLAT))
        is_scattered[swamped[is_flat]], is_swamped[swamped[fits]] = True, False
        fits &= ~is_flat
        neighborhoods = with_lists(neighborhoods, swamped[fits], indices[fits], distances[fits])
        neighborhoods = replace(neighborhoods, parts=(*neighborhoods.parts, (swamped[fits], part)))

    # A heavy tail has many swamped rows. Only those that stand out from it are then outliers.
    usual = edge = np.median(radii)
    if np.count_nonzero(is_swamped) > max(_FEW, _PART_FRACTION / 2 * len(radii)):
        edge = np.sort(radii)[-min(most + 1, len(radii))]
    is_outlier = (is_swamped & (radii > SWAMPED * edge)) | (
        is_scattered & (radii > SWAMPED * usual)
    )
    return _with_outliers(neighborhoods, is_outlier, context)


def _with_outliers(
    neighborhoods: Neighborhoods, is_outlier: Mask, context: Context
) -> Neighborhoods:
    """An outlier is measured against the data alone: a companion would make it look ordinary."""
    outliers = np.flatnonzero(is_outlier)
    if not len(outliers):
        return neighborhoods
    others = np.delete(np.arange(len(neighborhoods.graph.rows)), outliers)
    accompanied = outliers[np.isin(neighborhoods.graph.indices[outliers], outliers).any(axis=1)]
    if len(accompanied):
        found = lists_among(neighborhoods, accompanied, others, context)
        neighborhoods = with_lists(neighborhoods, accompanied, *found)
    parts = (*neighborhoods.parts, (outliers, others))
    return replace(neighborhoods, is_outlier=is_outlier, parts=parts)
