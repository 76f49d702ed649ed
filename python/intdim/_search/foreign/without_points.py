"""Given lists alone. What they lack stays lacking, and what they hide must be inferred."""

import numpy as np

from intdim import _core
from intdim._context import Context
from intdim._search.foreign.given import Given
from intdim._search.foreign.kinds import Doubt, Kind
from intdim._search.foreign.lists import SUSPECT, Lists, rank, require_neighbors
from intdim._search.foreign.sparse import with_dropped_zeros
from intdim._types import Floats, Indices, Mask

#: This fraction of the lists may be shorter than the graph's.
_SHORT_FRACTION = 0.05
#: Distances are approximate if a point is over this fraction as far from itself as from others.
_LARGEST_OWN_DISTANCE = 0.2


def without_points(given: Given, kind: Kind, context: Context) -> Lists:
    """Lists of the length that nearly all have."""
    if given.distances is None:
        return _from_ranks(given, context)
    indices, distances = given.indices, kind.to_plain(given.distances)
    doubts = _doubt_the_search(given, distances)
    if given.is_matrix:
        indices, distances = with_dropped_zeros(indices, distances)

    everyone = np.arange(len(indices))
    indices, distances = rank(indices, distances, everyone, everyone, context)
    distances[(indices >= 0) & _are_all_rounding(indices, distances)[:, None]] = 0
    rows, point_of_row = _core.distinct_in_lists(indices, distances, context)
    indices, distances = rank(indices, distances, rows, point_of_row, context)
    lengths = (indices >= 0).sum(axis=1)
    k = require_neighbors(lengths, int(np.quantile(lengths, _SHORT_FRACTION, method="lower")), rows)
    indices, distances, lengths = indices[:, :k], distances[:, :k], np.minimum(lengths, k)
    doubts += kind.doubts(indices, distances, given)

    # A short list repeats its last entry, and an empty one borrows a list that names no such.
    is_empty = lengths == 0
    lender = np.argmax((lengths == k) & ~is_empty[indices].any(axis=1))
    owners = np.where(is_empty, lender, np.arange(len(rows)))[:, None]
    entries = owners, np.minimum(np.arange(k), lengths[owners] - 1)
    uneven = lengths if lengths.min() < k else None
    return Lists(indices[entries], distances[entries], rows, point_of_row, uneven, tuple(doubts))


def _from_ranks(given: Given, context: Context) -> Lists:
    """Lists that are all cut to the shortest."""
    indices, rows = given.indices, np.arange(len(given.indices))
    if not given.is_matrix:
        ranks = np.broadcast_to(np.arange(indices.shape[1], dtype=float), indices.shape)
        indices, _ = rank(indices, ranks, rows, rows, context)
    lengths = (indices >= 0).sum(axis=1)
    k = require_neighbors(lengths, int(lengths.min()), rows)
    return Lists(indices[:, :k].copy(), None, rows, rows)


def _doubt_the_search(given: Given, distances: Floats) -> list[Doubt]:
    """Signs that the lists came from a search that was approximate, or was for a similarity."""
    if given.is_matrix:
        return []
    doubts, steps = [], np.diff(distances, axis=1)[~given.is_padding[:, 1:]]
    own, others = distances[given.is_own], distances[~given.is_own & ~given.is_padding]
    if distances.shape[1] > 3 and (steps <= 0).all() and steps.any():
        text = (
            "The distances fall along each list, as a similarity such as an inner product does. "
            "If they are one, pass X in their place."
        )
        doubts.append(Doubt(text))
    elif len(own) and len(others) and np.median(own) > _LARGEST_OWN_DISTANCE * np.median(others):
        text = (
            "Points are not at distance 0 from themselves, so the distances are approximate, as "
            "those of a compressed index are. That reads too high: build the graph with X."
        )
        doubts.append(Doubt(text, 0.6))
    if (n_padded := given.is_padding.any(axis=1).sum()) > _SHORT_FRACTION * len(distances):
        text = (
            f"{n_padded} of the graph's lists end in padding, so its search was far from exact. "
            "That reads too low: build the graph with X."
        )
        doubts.append(Doubt(text, 1.5))
    return doubts


def _are_all_rounding(indices: Indices, distances: Floats) -> Mask:
    """The sorted lists that duplicates fill, with no farther neighbour to tell rounding by.

    Rounding errors take a few values. A tiny cluster of real rows has as many as it has entries.
    """
    listed = np.where(indices >= 0, distances, 0)
    radii, n_values = listed.max(axis=1), np.sum(np.diff(listed, prepend=0) > 0, axis=1)
    is_coarse = n_values <= np.maximum((indices >= 0).sum(axis=1) // 4, 1)
    return np.asarray(is_coarse & (radii < SUSPECT * np.median(radii)))
