"""The data sets in what users pass to `profile`."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from intdim._data.arrays import as_floats, is_frame, is_sparse, is_tensor
from intdim._data.unreadable import is_list, require_array
from intdim._search.graph import NeighborGraph


@dataclass(frozen=True)
class DataSets:
    items: Iterable[tuple[Hashable, Any]]
    #: None if it is not known.
    count: int | None
    #: Whether X is itself the one data set, which then needs no label.
    is_single: bool = False

    @classmethod
    def of(cls, X: Any, *, is_split: bool, has_tokens: bool) -> "DataSets":
        if isinstance(X, Mapping):
            if not hasattr(X, "hidden_states"):
                return cls(((label, X[label]) for label in X), len(X))
            if (X := X.hidden_states) is None:
                raise ValueError("this output lacks its layers: pass output_hidden_states=True")
        if _is_single(X, has_tokens=has_tokens):
            if not (is_split or has_tokens):
                raise ValueError(
                    "X is one data set: pass several, or split it with groups= or window=. For "
                    "one number, call estimate"
                )
            return cls([(0, X)], 1, is_single=True)
        if isinstance(X, str | bytes) or not (isinstance(X, Iterable) or count_axes(X)):
            require_array(X)
            raise TypeError(f"X must hold data sets, but it is a {type(X).__name__}")
        if count_axes(X):
            return cls(((index, X[index]) for index in range(X.shape[0])), X.shape[0])
        items = _labelled(X)
        if not isinstance(X, Sequence):
            items = ((label, _snapshot(data)) for label, data in items)
        return cls(items, len(X) if isinstance(X, Sized) else None)


def count_axes(X: Any) -> int:
    shape = getattr(X, "shape", ())
    return len(shape) if isinstance(shape, tuple) else 0


def as_array(data: Any) -> Any:
    """A data set of more than two axes as an array or a tensor. Any other stays as it is."""
    if is_list(data) and len(data) and count_axes(data[0]) > 1:
        raise ValueError(
            f"it is a {type(data).__name__} of {len(data)} arrays: join batches with "
            "np.concatenate or torch.cat, or stack texts of one length"
        )
    is_read = isinstance(data, np.ndarray) or is_tensor(data)
    return as_floats(data) if not is_read and (is_list(data) or count_axes(data) > 2) else data


def _is_single(X: Any, *, has_tokens: bool) -> bool:
    if isinstance(X, NeighborGraph) or is_frame(X) or is_sparse(X):
        return True
    if is_list(X):
        return len(X) > 0 and _is_row(X[0])
    # Ragged data sets come as a vector of objects.
    is_ragged = count_axes(X) == 1 and getattr(X, "dtype", None) == np.dtype(object)
    return not is_ragged and 0 < count_axes(X) <= 2 + has_tokens


def _is_row(item: Any) -> bool:
    if is_list(item):
        return len(item) > 0 and all(isinstance(value, Number) for value in item)
    return count_axes(item) == 1 or isinstance(item, Number)


def _labelled(items: Iterable[Any]) -> Iterator[tuple[Hashable, Any]]:
    """Each item under its position, unless it is a pair of a label and a data set."""
    for index, item in enumerate(items):
        is_pair = isinstance(item, tuple) and len(item) == 2
        yield item if is_pair and isinstance(item[0], str | Number | tuple) else (index, item)


def _snapshot(data: Any) -> Any:
    """A generator may fill the same buffer again while a worker still reads it."""
    if is_tensor(data):
        return data.detach().clone()
    is_buffer = isinstance(data, np.ndarray) and not isinstance(data, np.memmap)
    return data.copy() if is_buffer or is_sparse(data) or hasattr(type(data), "iloc") else data
