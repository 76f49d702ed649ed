"""Lists as a library gave them, checked, and in one form."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from intdim._data.arrays import as_floats, on_host
from intdim._search.foreign import sparse
from intdim._types import Floats, Indices, Mask

#: The lists of a sparse matrix count as padded up to this length, if its longest is as long.
_USUAL_LENGTH = 20


@dataclass(frozen=True)
class Given:
    #: A row's own number stands in for padding, at distance 0, since such entries are dropped.
    indices: Indices
    #: Of any kind.
    distances: Floats | None
    is_padding: Mask
    #: The entries that really are the row's own.
    is_own: Mask
    #: Whether they come from a sparse matrix, and so in no order.
    is_matrix: bool = False

    @classmethod
    def of_arrays(cls, indices: Any, distances: Any, *, can_refill: bool) -> "Given":
        indices = _as_indices(indices)
        distances = None if distances is None else _as_distances(distances, indices.shape)
        is_padding = _find_padding(indices, distances, can_refill=can_refill)
        own = np.arange(len(indices))[:, None]
        is_own, indices = indices == own, np.where(is_padding, own, indices)
        if distances is not None:
            distances = _clipped(np.where(is_padding, 0, distances))
            _refuse_large_own_distances(distances, is_own)
        return cls(indices, distances, is_padding, is_own)

    @classmethod
    def of_matrix(cls, matrix: Any) -> "Given":
        indices, weights, is_listed = sparse.as_lists(matrix)
        if not (is_other := indices != np.arange(len(indices))[:, None]).any():
            raise ValueError("the graph has no edge between two rows")
        _refuse_repeats(np.where(is_other, indices, -1))
        if weights[is_other].max() == 1 and np.isin(weights[is_other], (0, 1)).all():
            is_other &= weights == 1
            _refuse_uneven_degrees(is_other.sum(axis=1))
            indices = indices[is_other].reshape(len(indices), -1)
            return cls(indices, None, indices < 0, indices < 0, is_matrix=True)
        distances, is_own = _clipped(weights), is_listed & ~is_other
        sparse.refuse_similarities(indices, distances)
        _refuse_large_own_distances(distances, is_own)
        is_padding = ~is_listed & (np.arange(indices.shape[1]) < _USUAL_LENGTH)
        return cls(indices, distances, is_padding, is_own, is_matrix=True)


def _as_indices(given: Any) -> Indices:
    if isinstance(given, list | tuple) and given:
        given = [on_host(neighbors) for neighbors in given]
        _refuse_ragged(np.array([np.size(neighbors) for neighbors in given]))
    indices = np.asarray(on_host(given))
    if indices.ndim != 2 or indices.size == 0:
        raise ValueError(f"indices must have a list for each row, but its shape is {indices.shape}")
    if indices.dtype.kind not in "iu":
        raise TypeError(
            f"indices must be integers, not {indices.dtype}. Are indices and distances swapped?"
        )
    return np.ascontiguousarray(indices, dtype=np.intp)


def _as_distances(given: Any, shape: tuple[int, ...]) -> Floats:
    distances = np.asarray(as_floats(given), dtype=float)
    if distances.shape != shape:
        raise ValueError(f"distances has the shape {distances.shape}, but indices has {shape}")
    return distances


def _find_padding(indices: Indices, given: Floats | None, *, can_refill: bool) -> Mask:
    """faiss and pynndescent pad with -1, and SciPy with the number of rows, infinitely far."""
    is_padding = (indices == -1) & (can_refill or given is not None)
    if given is not None:
        is_padding |= (indices == len(indices)) & (given == np.inf)
    if (is_outside := ((indices < 0) | (indices >= len(indices))) & ~is_padding).any():
        row, column = np.argwhere(is_outside)[0]
        advice = ". If it is padding, pass X or the distances" if indices[row, column] == -1 else ""
        raise ValueError(
            f"row {row} of the graph has the neighbour {indices[row, column]}, "
            f"which is out of range for {len(indices)} rows{advice}"
        )
    _refuse_repeats(np.where(is_padding, -1, indices))
    return np.asarray(is_padding)


def _clipped(distances: Floats) -> Floats:
    # Rounding can leave the distance from a point to itself just below zero.
    floor = -1e-4 * np.abs(np.nan_to_num(distances, posinf=0)).max(axis=1, keepdims=True, initial=0)
    if (wrong := ~(np.isfinite(distances) & (distances >= floor))).any():
        row, column = np.argwhere(wrong)[0]
        raise ValueError(
            f"row {row} of the graph has the distance {distances[row, column]}, "
            "but distances must be finite and not negative"
        )
    return np.maximum(distances, 0)


def _refuse_large_own_distances(distances: Floats, is_own: Mask) -> None:
    if is_own.any() and distances[is_own].min() >= np.median(distances) > 0:
        raise ValueError(
            "the distances are a similarity, such as an inner product: they are largest from a "
            "point to itself"
        )


def _refuse_repeats(indices: Indices) -> None:
    """Padding is -1, and may repeat."""
    ascending = np.sort(indices, axis=1)
    if (repeated := (ascending[:, 1:] == ascending[:, :-1]) & (ascending[:, 1:] >= 0)).any():
        row, column = np.argwhere(repeated)[0]
        raise ValueError(f"row {row} of the graph repeats the neighbour {ascending[row, column]}")


def _refuse_ragged(lengths: Indices) -> None:
    if lengths.min() < lengths.max():
        raise ValueError(
            f"row {lengths.argmin()} of the graph has {lengths.min()} neighbours, but row "
            f"{lengths.argmax()} has {lengths.max()}: all lists must be equally long"
        )


def _refuse_uneven_degrees(degrees: Indices) -> None:
    usual = np.bincount(degrees).argmax()
    if (uneven := degrees != usual).any():
        row = uneven.argmax()
        raise ValueError(
            f"row {row} of the adjacency matrix has {degrees[row]} neighbours, but most have "
            f"{usual}. It must be a directed k-nearest-neighbour graph, not a symmetrised one"
        )
