"""Other libraries' containers, known by their attributes: AnnData, Dask, xarray, h5py, Zarr."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from intdim._data.arrays import as_table, frame_columns, from_sparse_tensor, is_frame, is_sparse
from intdim._data.unreadable import require_array
from intdim._errors import DataWarning
from intdim._io.arrays import no_choice
from intdim._io.assembly import assemble
from intdim._io.chunked import DaskMatrix
from intdim._io.containers import ANNDATA_PARTS, anndata_key, matrix_of, search_record
from intdim._io.matrices import NUMERIC_KINDS, ArrayMatrix, Matrix
from intdim._io.options import Options, check_key
from intdim._io.stored import IN_MEMORY, Shard, StoredRows, blaming, describe_left_out
from intdim._io.tables import FrameTable


def open_object(X: Any, key: str | None) -> Any:
    """What users pass as X, as `StoredRows` if it has a key or may lie elsewhere than in memory."""
    check_key(key)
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
        isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in NUMERIC_KINDS
    )
    return StoredRows([Shard(IN_MEMORY, ArrayMatrix.of(X if is_ready else as_table(X)))])


def in_memory(X: Any) -> Any:
    """From the same."""
    return X.load() if isinstance(X, StoredRows) else X


def key_of(X: Any) -> str | None:
    """The name of the matrix that was taken from an AnnData or a file. Graphs keep it too."""
    return None if is_frame(X) else getattr(X, "key", None)


def key_for(X: Any, key: str | None) -> str | None:
    """One key serves several inputs, of which only an AnnData takes it."""
    return key if hasattr(type(X), "obsm") else None


def column_names(X: Any) -> list[str] | None:
    """Those of a frame or a table, or an AnnData's genes. None if they are only numbered."""
    if isinstance(X, StoredRows):
        read_genes = X.shards[0].read_genes
        names = list(read_genes() if read_genes else X.feature_names)
        names = names if len(names) == X.shape[1] else []
    else:
        names = [str(name) for name, _ in frame_columns(X)] if is_frame(X) else []
    return None if all(name.isdecimal() for name in names) else names


def recorded_metric(X: Any) -> str | None:
    """That under which Scanpy found a graph, if X is one from an AnnData."""
    return X.shards[0].recorded_metric if isinstance(X, StoredRows) else None


def has_sparse_rows(X: Any) -> bool:
    return X.shards[0].n_nonzero is not None if isinstance(X, StoredRows) else is_sparse(X)


def _lazy_matrix(X: Any) -> Matrix | None:
    if hasattr(type(X), "variable"):  # xarray, which may wrap any of the others
        X = X.variable if X.chunks is None else X.data
    if hasattr(type(X), "to_memory") and hasattr(X, "group"):  # AnnData's sparse matrix on disk
        return matrix_of(partial(getattr, X, "group"))
    dtype = getattr(X, "dtype", None) if hasattr(type(X), "__getitem__") else None
    if not isinstance(dtype, np.dtype) or dtype.kind not in NUMERIC_KINDS or len(X.shape) < 2:
        return None
    if len(X.shape) > 2 and X.shape[0] == 1:  # a batch of one
        return _lazy_matrix(X[0]) or ArrayMatrix.of(X[0])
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
    if is_frame(values):
        [shard] = assemble([FrameTable(IN_MEMORY, values)], Options())
        if shard.left_out:
            text = f"Left out of {name}: {describe_left_out(shard.left_out)}."
            warnings.warn(text, DataWarning, stacklevel=5)
    else:
        [shard] = as_stored(open_object(values, None)).shards
    record = search_record(name)
    metric = record and cells.uns.get(record, {}).get("params", {}).get("metric")
    named = replace(shard, key=name, read_names=cells.obs_names.tolist)
    if name == "X" or name.startswith("layers/"):
        named = replace(named, read_genes=cells.var_names.tolist)
    return StoredRows([replace(named, recorded_metric=metric if isinstance(metric, str) else None)])


def _read(owner: Any, name: str) -> Any:
    try:
        return owner[name] if isinstance(owner, Mapping) else getattr(owner, name)
    except KeyError:  # A backed file that lacks X.
        return None
