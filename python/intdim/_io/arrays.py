"""Files of arrays, apart from HDF5 and Zarr. Nothing is ever unpickled."""

import json
import math
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from intdim import _core
from intdim._io.matrices import NUMERIC_KINDS, ArrayMatrix
from intdim._io.options import Options, spelled
from intdim._io.stored import Shard
from intdim._io.tables import FrameTable, Table
from intdim._text import abridge

_SAFETENSORS_TYPES = {
    **{f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8)},
    **{"F16": "<f2", "F32": "<f4", "F64": "<f8", "BF16": "<u2", "BOOL": "?"},
}


class SeveralArraysError(ValueError):
    """A file holds several arrays, and none was named."""

    def __init__(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        super().__init__(*no_choice(shapes, "several arrays").args)
        self.shapes = shapes


def pick(shapes: Mapping[str, tuple[int, ...]], key: str | None) -> str:
    """The array that was named, or else the only matrix, or else the only array."""
    # A shard may have a single row, and then a matrix has just one long axis.
    n_long = 1 if all(shape[:1] == (1,) for shape in shapes.values()) else 2
    matrices = [name for name, shape in shapes.items() if sum(n > 1 for n in shape) >= n_long]
    candidates = (matrices or list(shapes)) if key is None else {key.strip("/")} & set(shapes)
    if len(candidates) == 1:
        return next(iter(candidates))
    raise (
        SeveralArraysError(shapes)
        if key is None and shapes
        else no_choice(shapes, f"no array {key!r}")
    )


def no_choice(shapes: Mapping[str, tuple[int, ...]], holds: str) -> ValueError:
    if not shapes:
        return ValueError("it holds no array of numbers")
    listed = abridge([f"{name} {shape}" for name, shape in shapes.items()], most=30)
    return ValueError(f"it holds {holds}. Choose one with key= or --array: {listed}")


def refuse_key(key: str | None) -> None:
    if key is not None:
        raise ValueError(f"it holds a single array, so {spelled('key')} cannot choose {key!r}")


def as_shard(path: Path, key: str | None, array: Any, reopen: Any = None) -> Shard | Table:
    if array.dtype.names:
        return FrameTable(str(path), array[...], key)
    return Shard(str(path), ArrayMatrix.of(array, reopen), key)


def open_npy(path: Path, options: Options) -> Shard | Table:
    refuse_key(options.key)
    with path.open("rb") as file:
        shape, dtype = _read_npy_header(file)
        fraction = (path.stat().st_size - file.tell()) / max(1, math.prod(shape) * dtype.itemsize)
    if dtype.hasobject:
        raise ValueError("it holds Python objects, and unpickling them can run code")
    if fraction < 1 and 0 not in shape:
        raise ValueError(f"the file is cut off after {int(fraction * shape[0])} of {shape[0]} rows")
    reopen = partial(np.load, path.absolute(), mmap_mode="r")
    return as_shard(path, None, reopen(), reopen)


def open_npz(path: Path, options: Options) -> Shard | Table:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if {"format", "data", "shape"} <= set(archive) and options.key is None:
            from scipy.sparse import load_npz

            return as_shard(path, None, load_npz(path))
        # From their headers, so that pickled labels beside the data are no obstacle.
        headers = {name: _read_member_header(archive, name) for name in archive}
        key = pick({name: shape for name, (shape, _) in headers.items()}, options.key)
        shape, dtype = headers[key]
        _core.require_memory(float(math.prod(shape) * dtype.itemsize), f"the array in {path}")
        return as_shard(path, key, archive[key])


def _read_member_header(archive: Any, name: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
    with archive.zip.open(f"{name}.npy") as file:
        return _read_npy_header(file)


def _read_npy_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """The shape and the type, which leaves the file at the start of the values."""
    formats = np.lib.format
    is_first_version = formats.read_magic(file) == (1, 0)
    read = formats.read_array_header_1_0 if is_first_version else formats.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype


def open_matrix_market(path: Path, options: Options) -> Shard | Table:
    from scipy.io import mmread

    refuse_key(options.key)
    return as_shard(path, None, mmread(path, spmatrix=False))


def open_old_mat(path: Path, options: Options) -> Shard | Table:
    """Versions 4 to 7. SciPy cannot list a file that holds a `string`, but it can load it."""
    from scipy.io import loadmat

    with warnings.catch_warnings():
        # It loads each of those under the name "None".
        warnings.filterwarnings("ignore", 'Duplicate variable name "None"')
        loaded = loadmat(path, simplify_cells=True, spmatrix=False)
    variables = {name: value for name, value in loaded.items() if not name.startswith("__")}
    arrays = dict(_numeric_fields(variables, ""))
    key = pick({name: array.shape for name, array in arrays.items()}, options.key)
    return as_shard(path, key, arrays[key])


def _numeric_fields(struct: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _numeric_fields(value, f"{prefix}{name}/")
        elif getattr(value, "shape", ()) and value.dtype.kind in f"{NUMERIC_KINDS}c":
            yield prefix + name, value


def open_safetensors(path: Path, options: Options) -> Shard | Table:
    """Its library cannot fetch scattered rows, nor hand NumPy bfloat16, so the file is mapped."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        if length > path.stat().st_size:
            raise ValueError("it is cut off, or is no safetensors file")
        tensors = json.loads(file.read(length))
    tensors.pop("__metadata__", None)
    key = pick({name: tuple(tensor["shape"]) for name, tensor in tensors.items()}, options.key)
    kind, shape, (start, _) = (tensors[key][name] for name in ("dtype", "shape", "data_offsets"))
    if kind not in _SAFETENSORS_TYPES:
        raise ValueError(f"{key!r} has the type {kind}: save it as float32")
    place = path.absolute(), _SAFETENSORS_TYPES[kind], "r", 8 + length + start, tuple(shape)
    reopen = partial(_BFloat16.mapped if kind == "BF16" else np.memmap, *place)
    return as_shard(path, key, reopen(), reopen)


@dataclass(frozen=True)
class _BFloat16:
    """The upper halves of float32 values."""

    bits: Any
    shape: tuple[int, ...]
    dtype = np.dtype(np.float32)

    @classmethod
    def mapped(cls, *place: Any) -> "_BFloat16":
        bits = np.memmap(*place)
        return cls(bits, bits.shape)

    def __getitem__(self, index: Any) -> Any:
        return np.left_shift(self.bits[index], 16, dtype=np.uint32).view(np.float32)
