"""Files as many data sets, and the labels that lie beside their rows."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim._io.arrays import SeveralArraysError
from intdim._io.columns import locate
from intdim._io.containers import hdf5_opener, open_hdf5
from intdim._io.files import read_files
from intdim._io.folders import in_numeric_order
from intdim._io.formats import format_of
from intdim._io.matrices import ArrayMatrix
from intdim._io.options import Options
from intdim._io.stored import NamedError, StoredRows, blaming
from intdim._io.tables import Table
from intdim._io.text.lines import TextFile

_ANNDATA = (".h5ad", ".zarr")
_BLOCK_SIZE = 1 << 20
#: Python reads 007 and 1_2 as numbers, but they are names.
_IS_CODE = re.compile(r"^0\d|_")
#: What a table holds where a row has no label.
_NO_LABEL = ("", "nan", "<NA>")


def arrays_in(
    path: Path,
    options: Options,
    skipped: Collection[str | None],
    mask_shape: tuple[int, ...] | None,
) -> Iterator[tuple[str | None, StoredRows]]:
    """The data of a file. Of several arrays, each that has two or more axes, after its name.

    One that has a single number for each token, as their identifiers do, is no data set.
    """
    try:
        yield None, read_files([path], options)
        return
    except NamedError as error:
        if not isinstance(error.__cause__, SeveralArraysError):
            raise
        shapes = error.__cause__.shapes
    names = [name for name in shapes if len(shapes[name]) > 1 and name not in skipped]
    token_shapes = {shape[-3:-1] for shape in shapes.values() if len(shape) > 2}
    for name in names:
        if mask_shape is None and name.lower().endswith("mask") and shapes[name] in token_shapes:
            raise ValueError(f"{path} holds a mask beside its tokens: pass --mask {name}")
    names = [name for name in names if shapes[name] != mask_shape]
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
    """A column of a table or of an AnnData's obs, an array, or lines. Also if it is a table's."""
    suffix = path.suffix.lower()
    with blaming(str(path)):
        if suffix == ".npy":
            return _of_array(np.load(path)), False
        if name is None and suffix == ".txt":
            blocks = TextFile.of(path, None).blocks(0, _BLOCK_SIZE)
            return _of_cells("".join(text for _, text in blocks).rstrip().splitlines()), False
        if name is None:
            raise ValueError("name the column or array of its labels with --groups")
        if suffix == ".npz":
            with np.load(path) as archive:
                return _of_array(archive[name]), False
        if format_of(path) is open_hdf5 and suffix not in _ANNDATA:
            with hdf5_opener(path)() as file:
                return _of_array(file[name][...]), False
        key = "obs" if suffix in _ANNDATA else name
        opened = format_of(path)(path, replace(options, key=key))
        if not isinstance(opened, Table):
            return _of_array(opened.load()), False
        cells = opened.cells(locate(opened.names, Options(columns=[name]))[0])
    return _of_cells(cells), suffix not in _ANNDATA


def _of_array(labels: Any) -> list[Any]:
    return [
        each.decode() if isinstance(each, bytes) else each for each in np.ravel(labels).tolist()
    ]


def _of_cells(cells: Sequence[str]) -> list[Any]:
    """Numbers if all are, since 2 then comes before 10, unless that would join two labels."""
    names = set(cells) - set(_NO_LABEL)
    for kind in (int, float):
        with suppress(ValueError):
            numbers = {name: kind(name) for name in names}
            if len(set(numbers.values())) == len(names) and not any(map(_IS_CODE.search, names)):
                return [numbers.get(cell) for cell in cells]
    return [cell if cell in names else None for cell in cells]
