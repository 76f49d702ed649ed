"""Other libraries' containers, known by their attributes: AnnData, Dask, xarray, h5py, Zarr."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from intdim._data.arrays import as_table, from_sparse_tensor, is_frame, is_sparse, require_array
from intdim._io.arrays import no_choice
from intdim._io.chunked import DaskMatrix
from intdim._io.containers import ANNDATA_PARTS, anndata_key, matrix_of
from intdim._io.files import as_shards, warn_of_choices
from intdim._io.matrices import ArrayMatrix, Matrix
from intdim._io.options import Options
from intdim._io.stored import IN_MEMORY, Shard, StoredRows, blaming
from intdim._io.tables import FrameTable


def open_object(X: Any, key: str | None) -> Any:
    """What users pass as X, as `StoredRows` if it has a key or may lie elsewhere than in memory."""
    if hasattr(type(X), "obsm"):
        return _open_anndata(X, key)
    if key is not None:
        raise ValueError(
            f"key={key!r} chooses a matrix of an AnnData, but X is a {type(X).__name__}. For a "
            "file, pass it to open_rows"
        )
    if isinstance(X, StoredRows | np.ndarray) or is_sparse(X := from_sparse_tensor(X)):
        return X
    if (matrix := _lazy_matrix(X)) is not None:
        return StoredRows([Shard(IN_MEMORY, matrix)])
    require_array(X)
    return X


def as_stored(X: Any) -> StoredRows:
    """From what `open_object` gave."""
    if isinstance(X, StoredRows):
        return X
    is_ready = is_sparse(X) or (
        isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf"
    )
    return StoredRows([Shard(IN_MEMORY, ArrayMatrix.of(X if is_ready else as_table(X)))])


def in_memory(X: Any) -> Any:
    """From the same."""
    return X.load() if isinstance(X, StoredRows) else X


def key_of(X: Any) -> str | None:
    """The name of the matrix that was taken from an AnnData or a file. Graphs keep it too."""
    return None if is_frame(X) else getattr(X, "key", None)


def has_sparse_rows(X: Any) -> bool:
    return X.shards[0].n_nonzero is not None if isinstance(X, StoredRows) else is_sparse(X)


def _lazy_matrix(X: Any) -> Matrix | None:
    if hasattr(type(X), "variable"):  # xarray, which may wrap any of the others
        X = X.variable if X.chunks is None else X.data
    if hasattr(X, "to_memory") and hasattr(X, "group"):  # AnnData's sparse matrix on disk
        return matrix_of(partial(getattr, X, "group"))
    is_sliceable = isinstance(getattr(X, "dtype", None), np.dtype) and hasattr(X, "__getitem__")
    if not is_sliceable or len(getattr(X, "shape", ())) < 2:
        return None
    return DaskMatrix.of(X) if hasattr(X, "to_delayed") else ArrayMatrix.of(X)


def _open_anndata(cells: Any, key: str | None) -> StoredRows:
    # Asking a view for a matrix copies it, so only the chosen one is asked for.
    parts: dict[str, tuple[Any, str]] = {"X": (cells, "X")}
    if getattr(cells, "raw", None) is not None:
        parts["raw/X"] = cells.raw, "X"
    for part in ANNDATA_PARTS:
        entries = getattr(cells, part, None) or {}
        parts |= {f"{part}/{name}": (entries, name) for name in entries if name is not None}

    with blaming(type(cells).__name__):
        name = anndata_key(key, parts)
        if name is None or (values := _read(*parts[name])) is None:
            found = {name: _read(*part) for name, part in parts.items()}
            shapes = {name: each.shape for name, each in found.items() if each is not None}
            raise no_choice(shapes, f"no matrix {key or 'X'!r}")
    read_names = cells.obs_names.tolist
    if not is_frame(values):
        [shard] = as_stored(open_object(values, None)).shards
        return StoredRows([Shard(IN_MEMORY, shard.matrix, name, read_names)])
    stored = StoredRows(as_shards([FrameTable(IN_MEMORY, values, name, read_names)], Options()))
    warn_of_choices(stored, stacklevel=5)
    return stored


def _read(owner: Any, name: str) -> Any:
    try:
        return owner[name] if isinstance(owner, Mapping) else getattr(owner, name)
    except KeyError:  # A backed file that lacks X.
        return None
