"""The data sets in what users pass to `profile`."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Number
from operator import length_hint
from typing import Any

import numpy as np

from intdim._data.arrays import as_floats, is_frame, is_sparse, is_tensor
from intdim._data.unreadable import is_list, require_array
from intdim._search.graph import NeighborGraph
from intdim.explore.profiles.groups import as_label


@dataclass(frozen=True)
class DataSets:
    #: It gives each label with its data, or with the error that reading it raised.
    items: Callable[[], Iterable[tuple[Hashable, Any]]]
    #: None if it is not known.
    count: int | None
    #: Whether the items can be read twice.
    is_held: bool = True
    #: Whether X is itself the one data set, which then needs no label.
    is_single: bool = False

    @classmethod
    def of(cls, X: Any, *, most_axes: int, is_divided: bool) -> "DataSets":
        """An array of over `most_axes` is a stack. A single data set must be `is_divided`."""
        if isinstance(X, Mapping):
            if (layers := _hidden_states(X)) is None:
                return cls(lambda: ((label, X[label]) for label in X), len(X))
            X = layers
        if _is_single(X, most_axes):
            if not is_divided:
                raise ValueError(
                    "X is one data set: pass several, or split it with groups= or window=. For "
                    "one number, call estimate"
                )
            return cls(lambda: [(0, X)], 1, is_single=True)
        if isinstance(X, str | bytes) or not (isinstance(X, Iterable) or count_axes(X)):
            require_array(X)
            raise TypeError(f"X must hold data sets, but it is a {type(X).__name__}")
        if count_axes(X):
            return cls(lambda: ((index, X[index]) for index in range(X.shape[0])), X.shape[0])
        if isinstance(X, Sequence | MappingView):
            return cls(partial(_labelled, X), len(X))  # type: ignore[arg-type]
        return cls(partial(_generated, X), length_hint(X) or None, is_held=False)


def most_axes_of_one(X: Any, pool: str | None, has_mask: bool, n_labels: int | None) -> int:
    """How many axes an array X may have, and still be one data set."""
    shape = X.shape if count_axes(X) > 2 else None
    if shape and (pool == "flatten" or shape[0] == n_labels != shape[1]):
        return len(shape)
    return 3 if has_mask or pool else 2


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


def _hidden_states(X: Any) -> Any:
    """The layers in a transformer's output. None if X is another mapping."""
    if hasattr(X, "encoder_hidden_states"):
        raise ValueError(
            "this output has two stacks of layers: pass its encoder_hidden_states or its "
            "decoder_hidden_states"
        )
    if getattr(X, "hidden_states", ()) is None:
        raise ValueError("this output lacks its layers: pass output_hidden_states=True")
    return getattr(X, "hidden_states", None)


def _is_single(X: Any, most_axes: int) -> bool:
    if isinstance(X, NeighborGraph) or is_frame(X) or is_sparse(X):
        return True
    if is_list(X):
        return len(X) > 0 and _is_row(X[0])
    # Ragged data sets come as a vector of objects.
    is_ragged = count_axes(X) == 1 and getattr(X, "dtype", None) == np.dtype(object)
    return not is_ragged and 0 < count_axes(X) <= most_axes


def _is_row(item: Any) -> bool:
    if is_list(item):
        return len(item) > 0 and all(isinstance(value, Number) for value in item)
    return count_axes(item) == 1 or isinstance(item, Number)


def _labelled(items: Iterable[Any]) -> Iterator[tuple[Hashable, Any]]:
    """Each item under its position, unless it is a pair of a label and a data set."""
    for index, item in enumerate(items):
        is_pair = isinstance(item, tuple) and len(item) == 2
        has_label = is_pair and isinstance(item[0], Hashable) and not count_axes(item[0])
        yield (as_label(item[0]), item[1]) if has_label else (index, item)


def _generated(items: Iterable[Any]) -> Iterator[tuple[Hashable, Any]]:
    """An error ends a generator. It becomes the last member, so that the others are not lost."""
    count = 0
    try:
        for label, data in _labelled(items):
            yield label, _snapshot(data)
            count += 1
    except Exception as error:
        if not count:
            raise
        yield count, ValueError(f"the generator ended here, with {error!r}")


def _snapshot(data: Any) -> Any:
    """A generator may fill the same buffer again while a worker still reads it."""
    if is_tensor(data):
        return data.detach().clone()
    is_buffer = isinstance(data, np.ndarray) and not isinstance(data, np.memmap)
    return data.copy() if is_buffer or is_sparse(data) or hasattr(type(data), "iloc") else data
