"""The rows that share each label, and the size at which to compare them."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from intdim._data.arrays import frame_columns, is_frame, on_host
from intdim._text import abridge
from intdim._types import Indices

#: A tiny group must not drag all others down to its size. The first floor that two reach holds.
_FLOORS = (50, 25)


class Groups(NamedTuple):
    labels: list[Hashable]
    #: For each row, the position of its label, or -1 if it has none.
    codes: Indices

    @classmethod
    def of(cls, groups: Any) -> "Groups":
        """In the order of a categorical's categories, or else sorted."""
        given = groups if isinstance(groups, list | tuple) else on_host(groups)
        values = given if isinstance(given, np.ndarray) else np.asarray(given, dtype=object)
        if values.ndim != 1:
            raise ValueError(
                f"groups must have a label for each row, but its shape is {values.shape}"
            )
        cells = list(map(as_label, values))
        labels = [label for label in dict.fromkeys(cells) if not _is_missing(label)]
        categories = getattr(getattr(groups, "dtype", None), "categories", None)
        with suppress(TypeError):  # Labels of mixed types keep the order in which they appear.
            labels = sorted(labels, key=getattr(categories, "get_loc", None))
        if not labels:
            raise ValueError("groups holds no label")
        position = {label: index for index, label in enumerate(labels)}
        return cls(labels, np.array([position.get(cell, -1) for cell in cells], dtype=np.intp))


def split_off_column(data: Any, name: str) -> tuple[Any, Any]:
    """A frame without one of its columns, or an AnnData; and that column, of the frame or `obs`."""
    table = data.obs if hasattr(type(data), "obsm") else data
    if not is_frame(table):
        raise TypeError(
            f"groups={name!r} names a column of a data frame or of an AnnData's obs, but the data "
            f"is a {type(data).__name__}: pass the labels themselves"
        )
    columns = dict(frame_columns(table))
    if name not in columns:
        raise ValueError(f"there is no column {name!r}, only {abridge(list(map(str, columns)))}")
    if table is data:
        data = data.drop(columns=name) if hasattr(type(data), "iloc") else data.drop(name)
    return data, columns[name]


def common_size(sizes: list[int]) -> int:
    """That of the smallest group that is not tiny."""
    for floor in _FLOORS:
        if len(large := [size for size in sizes if size >= floor]) > 1:
            return min(large)
    return max(sizes)


def as_label(cell: Any) -> Any:
    """A scalar of NumPy or PyTorch as one of Python, whose dates have no nanoseconds."""
    if isinstance(cell, np.datetime64) and cell.dtype == "M8[ns]":
        cell = cell.astype("M8[us]")
    return cell.item() if hasattr(cell, "item") else cell


def _is_missing(label: Any) -> bool:
    # NaN differs from itself, and pandas's NA will not say whether it does.
    return label is None or (label == label) is not True
