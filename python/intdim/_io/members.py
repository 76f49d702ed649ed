"""Files as many data sets, and the labels that lie beside their rows."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim._io.arrays import SeveralArraysError
from intdim._io.columns import locate
from intdim._io.files import read_files
from intdim._io.folders import in_numeric_order
from intdim._io.formats import format_of
from intdim._io.matrices import ArrayMatrix
from intdim._io.options import Options
from intdim._io.stored import NamedError, StoredRows, blaming
from intdim._io.tables import Table

_ANNDATA = (".h5ad", ".zarr")
#: What a table holds where a row has no label.
_NO_LABEL = ("", "nan", "<NA>")


def arrays_in(
    path: Path, options: Options, skipped: Collection[str | None]
) -> Iterator[tuple[str | None, StoredRows]]:
    """The data of a file. Of several arrays, each that has two or more axes, after its name."""
    try:
        yield None, read_files([path], options)
        return
    except NamedError as error:
        if not isinstance(error.__cause__, SeveralArraysError):
            raise
        shapes = error.__cause__.shapes
    names = [name for name in shapes if len(shapes[name]) > 1 and name not in skipped]
    # Only NumPy keeps the order in which they were saved.
    if path.suffix.lower() != ".npz":
        names.sort(key=in_numeric_order)
    for name in names:
        yield name if len(names) > 1 else None, read_files([path], replace(options, key=name))


def with_all_axes(stored: StoredRows) -> Any:
    """The array as it was saved, if that has more than two axes. Otherwise None."""
    matrix = stored.shards[0].matrix
    if not isinstance(matrix, ArrayMatrix) or len(matrix.full_shape) < 3 or matrix.axis:
        return None
    return np.asanyarray(matrix.load()).reshape(matrix.full_shape)


def read_labels(path: Path, name: str | None, options: Options) -> tuple[list[Any], bool]:
    """A column of a table or of an AnnData's obs, or an array. Also whether it is a table's."""
    suffix = path.suffix.lower()
    with blaming(str(path)):
        if suffix == ".npy":
            return np.ravel(np.load(path)).tolist(), False
        if name is None:
            raise ValueError("name the column or array of its labels with --groups")
        if suffix == ".npz":
            with np.load(path) as archive:
                return np.ravel(archive[name]).tolist(), False
        key = "obs" if suffix in _ANNDATA else name
        opened = format_of(path)(path, replace(options, key=key))
        if not isinstance(opened, Table):
            return np.ravel(opened.load()).tolist(), False
        cells = opened.cells(locate(opened.names, Options(columns=[name]))[0])
    labels: list[Any] = [None if cell in _NO_LABEL else cell for cell in cells]
    # As numbers, 2 comes before 10.
    if all(cell is None or (cell.isdecimal() and str(int(cell)) == cell) for cell in labels):
        labels = [cell and int(cell) for cell in labels]
    return labels, suffix not in _ANNDATA
