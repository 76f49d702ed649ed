"""Finding the data in a file of several arrays. It is the same whether read whole or in blocks."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from scipy import sparse

from intdim._extras import import_extra
from intdim._text import abridge

NUMERIC_KINDS = "biuf"
#: Names of columns that identify rows. Such an index may repeat, as it does once frames are joined.
INDEX_NAMES = re.compile(r"|(.*[_ ])?id|index|unnamed: 0|__index_level_\d+__", re.IGNORECASE)
# AnnData stores a sparse matrix as a group of three arrays.
_SPARSE_LAYOUTS = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}


def pick(shapes: Mapping[str, tuple[int, ...]], name: str | None) -> str:
    """The array that was named, or else the only matrix, or else the only array."""
    # A shard may have a single row, and then a matrix has just one long axis.
    n_long = 1 if all(shape[:1] == (1,) for shape in shapes.values()) else 2
    matrices = [key for key, shape in shapes.items() if sum(size > 1 for size in shape) >= n_long]
    candidates = (matrices or list(shapes)) if name is None else {name.strip("/")} & set(shapes)
    if len(candidates) == 1:
        return next(iter(candidates))
    if not shapes:
        raise ValueError("it holds no array of numbers")
    fault = "it holds several arrays" if name is None else f"it holds no array {name!r}"
    listed = abridge([f"{key} {shape}" for key, shape in shapes.items()], most=30)
    raise ValueError(f"{fault}. Choose one with key= or --array: {listed}")


def open_hdf5(path: Path, name: str | None) -> tuple[str, Any]:
    """The name, and the array or sparse group, which is still on disk."""
    h5py = import_extra("h5py", "files")
    path.stat()  # h5py's own message for a missing file is long and obscure.
    file, items = h5py.File(path, "r"), dict[str, Any]()
    file.visititems(items.__setitem__)
    name = _pick_item(items, name, is_anndata=path.suffix.lower() == ".h5ad" or _is_anndata(file))
    if "pandas_type" in items[name].parent.attrs:
        raise ValueError("pandas splits a frame into blocks: save it as Parquet or CSV")
    return name, items[name]


def open_zarr(path: Path, name: str | None) -> tuple[str | None, Any]:
    """The same. A store that is a single array has no name."""
    root = import_extra("zarr", "files").open(path, mode="r")
    if hasattr(root, "shape"):
        refuse_name(name)
        return None, root
    items = dict(_descendants(root, ""))
    name = _pick_item(items, name, is_anndata=_is_anndata(root))
    return name, items[name]


def refuse_name(name: str | None) -> None:
    if name is not None:
        raise ValueError(f"it holds a single array, so key= or --array cannot choose {name!r}")


def is_sparse_group(item: Any) -> bool:
    return item.attrs.get("encoding-type") in _SPARSE_LAYOUTS


def load(item: Any) -> Any:
    """All of what `open_hdf5` or `open_zarr` found."""
    if not is_sparse_group(item):
        return item[...]
    parts = tuple(item[part][...] for part in ("data", "indices", "indptr"))
    matrix = _SPARSE_LAYOUTS[item.attrs["encoding-type"]](parts, shape=_shape(item))
    matrix.check_format()
    return matrix


def _pick_item(items: Mapping[str, Any], name: str | None, *, is_anndata: bool) -> str:
    groups = {key for key, item in items.items() if is_sparse_group(item)}
    shapes = {
        key: _shape(item)
        for key, item in items.items()
        if key in groups or (_holds_numbers(item) and key.rpartition("/")[0] not in groups)
    }
    return pick(shapes, name or ("X" if is_anndata and "X" in shapes else None))


def _is_anndata(root: Any) -> bool:
    return bool(root.attrs.get("encoding-type") == "anndata")


def _holds_numbers(item: Any) -> bool:
    return bool(
        getattr(item, "shape", ()) and (item.dtype.names or item.dtype.kind in NUMERIC_KINDS)
    )


def _shape(item: Any) -> tuple[int, ...]:
    return tuple(map(int, item.attrs["shape"] if is_sparse_group(item) else item.shape))


def _descendants(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for key in sorted(group):
        item = group[key]
        yield prefix + key, item
        if not hasattr(item, "shape"):
            yield from _descendants(item, f"{prefix}{key}/")
