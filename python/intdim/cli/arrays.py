"""Files of arrays. Each reader gives the name of the array that it took, and the array."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from intdim._io import containers
from intdim._io.stored import npy_header
from intdim.cli.columns import unless_numeric


def _read_npy(path: Path, name: str | None) -> tuple[None, Any]:
    containers.refuse_name(name)
    with path.open("rb") as file:
        return None, np.lib.format.read_array(file, allow_pickle=False)


def _read_matrix_market(path: Path, name: str | None) -> tuple[None, Any]:
    from scipy.io import mmread

    containers.refuse_name(name)
    return None, mmread(path)


def _read_npz(path: Path, name: str | None) -> tuple[str | None, Any]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if {"format", "data", "shape"} <= set(archive) and name is None:
            return None, sparse.load_npz(path)
        if name is None or name not in archive:
            name = containers.pick({key: _stored_shape(archive, key) for key in archive}, name)
        return name, archive[name]


def _stored_shape(archive: Any, key: str) -> tuple[int, ...]:
    """From the array's header, so that pickled labels beside the data are no obstacle."""
    with archive.zip.open(f"{key}.npy") as file:
        return npy_header(file)[0]


def _read_hdf5(path: Path, name: str | None) -> tuple[str, Any]:
    name, item = containers.open_hdf5(path, name)
    return name, containers.load(item)


def _read_zarr(path: Path, name: str | None) -> tuple[str | None, Any]:
    name, item = containers.open_zarr(path, name)
    return name, containers.load(item)


def _read_mat(path: Path, name: str | None) -> tuple[str, Any]:
    from scipy.io import loadmat, matlab, whosmat

    # Version 7.3 is HDF5, with the axes in reverse.
    if matlab.matfile_version(str(path))[0] == 2:
        name, array = _read_hdf5(path, name)
        return name, array.T
    listed = whosmat(path)
    structs = [key for key, _, kind in listed if kind == "struct"]
    loaded = loadmat(path, variable_names=structs, simplify_cells=True) if structs else {}
    fields = dict(field for key in structs for field in _fields(key, loaded[key]))
    others = ("char", "cell", "struct", "object", "function")
    shapes = {key: shape for key, shape, kind in listed if kind not in others}
    name = containers.pick(shapes | {key: field.shape for key, field in fields.items()}, name)
    return name, fields[name] if name in fields else loadmat(path, variable_names=[name])[name]


def _fields(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The arrays of numbers within a MATLAB struct, each under its path."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(f"{name}/{key}", inner)
    elif getattr(value, "shape", ()) and not unless_numeric(value.dtype):
        yield name, value


READERS: dict[str, Callable[[Path, str | None], tuple[str | None, Any]]] = {
    ".npy": _read_npy,
    ".npz": _read_npz,
    ".h5": _read_hdf5,
    ".hdf5": _read_hdf5,
    ".h5ad": _read_hdf5,
    ".zarr": _read_zarr,
    ".mat": _read_mat,
    ".mtx": _read_matrix_market,
}
