"""HDF5 files and Zarr stores: trees of arrays, as AnnData, 10x and MATLAB lay them out.

Whatever may be the data counts as a candidate, even if it cannot be read. Otherwise some other
matrix in the file would silently be measured in its place.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from intdim._extras import import_extra
from intdim._io.arrays import as_shard, no_choice, open_old_mat, pick, refuse_key
from intdim._io.matrices import NUMERIC_KINDS, ArrayMatrix, CompressedRows, Matrix, Selection
from intdim._io.options import Options
from intdim._io.stored import Shard
from intdim._io.tables import FrameTable, Table, as_text

_ZARR_MARKS = ("zarr.json", ".zarray", ".zgroup")
#: The parts of an AnnData that have a row for each cell.
ANNDATA_PARTS = ("layers", "obsm", "obsp")
_MATLAB_NUMBERS = ("double", "single", "logical", "int", "uint")
_GENES = "Gene Expression"

Opener = Callable[[], Any]


def open_hdf5(path: Path, options: Options) -> Shard | Table:
    return _open_tree(path, hdf5_opener(path), options.key)


def open_mat(path: Path, options: Options) -> Shard | Table:
    from scipy.io.matlab import matfile_version

    is_hdf5 = matfile_version(str(path))[0] == 2
    return (open_hdf5 if is_hdf5 else open_old_mat)(path, options)


def is_zarr(path: Path) -> bool:
    return any((path / mark).is_file() for mark in _ZARR_MARKS)


def open_zarr(path: Path, options: Options) -> Shard | Table:
    """A matrix inside a store is opened through that store, which may have its rows' names."""
    zarr, store = import_extra("zarr", "files"), path.resolve()
    inner, item = store, zarr.open(str(store), mode="r")
    while _is_candidate(item) and store.parent != store and is_zarr(store.parent):
        store = store.parent
    root = partial(zarr.open, str(store), mode="r")
    if store == inner and not _is_array(item):
        return _open_tree(path, root, options.key)
    refuse_key(options.key)
    if store == inner:
        return as_shard(path, None, item, root)
    return _open_tree(path, root, inner.relative_to(store).as_posix())


def anndata_key(key: str | None, names: Collection[str]) -> str | None:
    """The full name of one of an AnnData's matrices, such as obsm/X_pca for X_pca."""
    key = (key or "X").strip("/")
    spellings = [key, f"{key}/X"] if {key, f"{key}/X"} & set(names) else []
    spellings = spellings or [f"{part}/{key}" for part in ANNDATA_PARTS]
    found = [name for name in spellings if name in names]
    if len(found) > 1:
        raise ValueError(f"{key!r} may be {' or '.join(found)}: give the full name")
    return found[0] if found else None


def search_record(key: str) -> str | None:
    """The entry of `uns` in which Scanpy describes a graph of distances."""
    match = re.fullmatch(r"obsp/(?:(.+)_)?distances", key)
    return match and (match[1] or "neighbors")


def matrix_of(open_item: Opener, *, is_matlab: bool = False) -> Matrix:
    """An array or a sparse group."""
    item = open_item()
    if _is_array(item):
        if is_matlab:
            return ArrayMatrix.of(_Reversed(item), partial(_Reversed.opened, open_item))
        return ArrayMatrix.of(item, open_item)
    layout = _attribute(item, "encoding-type") or _attribute(item, "h5sparse_format") or ""
    if "barcodes" in item:
        layout = "csr"  # 10x compresses columns, but has a column for each cell.
    elif "jc" in item:
        layout = "csc"
    if layout[:3] not in ("csr", "csc"):
        raise ValueError("it holds a sparse matrix, but does not say how that is laid out")
    parts = ("data", "ir", "jc") if "jc" in item else ("data", "indices", "indptr")
    starts, is_by_row = item[parts[2]][...].astype(np.intp), layout.startswith("csr")
    matrix = CompressedRows(
        partial(_children, open_item, parts[:2]), starts, _shape(item)[is_by_row]
    )
    return matrix if is_by_row else matrix.transposed()


def hdf5_opener(path: Path) -> Opener:
    return partial(import_extra("h5py", "files").File, path.absolute(), "r")


def _open_tree(path: Path, root: Opener, key: str | None) -> Shard | Table:
    tree = root()
    is_anndata = (
        path.suffix.lower() == ".h5ad"
        or _attribute(tree, "encoding-type") == "anndata"
        or all(_is_frame(_get(tree, part)) for part in ("obs", "var"))
    )
    key = _choose(tree, key, is_anndata=is_anndata)
    open_item = partial(_child, root, key)
    item = open_item()
    if "pandas_type" in _child(root, key.rpartition("/")[0]).attrs:
        raise ValueError("pandas splits a frame into blocks: save it as Parquet or CSV")
    has_cells = is_anndata and key.partition("/")[0] in ("X", "raw", "raw.X", "obs", *ANNDATA_PARTS)
    read_names = partial(_index_of, root, "obs") if has_cells and "obs" in tree else None
    if _attribute(item, "encoding-type") == "dataframe":
        frame = import_extra("anndata.io", "files").read_elem(item)
        return FrameTable(str(path), frame, key, read_names)
    if _is_array(item) and item.dtype.names:
        return FrameTable(str(path), item[...], key, read_names)
    is_matlab = path.suffix.lower() == ".mat"
    shard = Shard(str(path), matrix_of(open_item, is_matlab=is_matlab), key, read_names)
    if is_anndata:
        return _as_anndata(shard, root, key)
    return _as_10x(shard, open_item) if not _is_array(item) and "barcodes" in item else shard


def _choose(tree: Any, key: str | None, *, is_anndata: bool) -> str:
    if key is not None and _is_candidate(_get(tree, key.strip("/"))):
        return key.strip("/")
    items = dict(_candidates(tree, "", ()))
    shapes = {name: _shape(item) for name, item in items.items() if item is not None}
    if is_anndata:
        if name := anndata_key(key, items):
            return name
        wanted = {name: shape for name, shape in shapes.items() if len(shape) > 1}
        raise no_choice(wanted, f"no matrix {key or 'X'!r}")
    if broken := [name for name, item in items.items() if item is None]:
        raise no_choice(shapes, f"a link, {broken[0]}, that leads nowhere")
    if key is None:  # Two names for one array are no choice.
        first_names = {_identity(items[name]): name for name in reversed(shapes)}.values()
        shapes = {name: shapes[name] for name in shapes if name in first_names}
    return pick(shapes, key)


def _candidates(group: Any, prefix: str, above: tuple[Any, ...]) -> Iterator[tuple[str, Any]]:
    """All that may be data, through links too. A link that leads nowhere gives None."""
    for name in sorted(group):
        item = _get(group, name)
        if item is None or _is_candidate(item):
            yield prefix + name, item
        # MATLAB keeps the insides of cells and objects under names such as #refs#.
        elif hasattr(item, "keys") and name[0] != "#" and _identity(item) not in above:
            yield from _candidates(item, f"{prefix}{name}/", (*above, _identity(item)))


def _get(group: Any, name: str) -> Any:
    try:
        return group[name]
    except KeyError:
        return None


def _is_candidate(item: Any) -> bool:
    if not _is_array(item):
        is_group = hasattr(item, "keys")
        return is_group and (
            "indptr" in item or "jc" in item or _attribute(item, "encoding-type") == "dataframe"
        )
    kind = _attribute(item, "MATLAB_class") or "double"
    is_numeric = item.dtype.names or _cell_type(item).kind in f"{NUMERIC_KINDS}c"
    is_matlab_filler = not kind.startswith(_MATLAB_NUMBERS) or "MATLAB_empty" in item.attrs
    return bool(item.shape and is_numeric and not is_matlab_filler)


def _cell_type(array: Any) -> np.dtype[Any]:
    """That of the numbers, even if each cell is a vector of them."""
    dtype: np.dtype[Any] = np.dtype((array.dtype.metadata or {}).get("vlen", array.dtype.base))
    return dtype


def _is_frame(item: Any) -> bool:
    return hasattr(item, "keys") or (_is_array(item) and bool(item.dtype.names))


def _is_array(item: Any) -> bool:
    return hasattr(item, "shape")


def _identity(item: Any) -> Any:
    return getattr(item, "id", None) or item.path


def _attribute(item: Any, name: str) -> str | None:
    """As text. Julia, R and MATLAB write bytes, or an array of one."""
    return as_text(np.ravel(item.attrs[name]))[0] if name in item.attrs else None


def _shape(item: Any) -> tuple[int, ...]:
    if _is_array(item):
        shape = item.shape[::-1] if "MATLAB_class" in item.attrs else item.shape
        if _cell_type(item) != item.dtype:
            shape += np.shape(item[(0,) * len(shape)])
    elif "jc" in item:
        shape = item.attrs["MATLAB_sparse"], len(item["jc"]) - 1
    elif "barcodes" in item:
        shape = item["shape"][...][::-1]
    elif "indptr" in item:
        shape = item.attrs.get("shape", item.attrs.get("h5sparse_shape", (2, 2)))
    else:
        shape = _row_index(item).shape[0], len(item.attrs["column-order"])
    return tuple(map(int, shape))


def _child(root: Opener, key: str) -> Any:
    item = _get(root(), key) if key else root()
    if item is None:
        raise ValueError(f"{key} is a link that leads nowhere")
    return item


def _children(open_group: Opener, names: tuple[str, str]) -> tuple[Any, Any]:
    group = open_group()
    return group[names[0]], group[names[1]]


def _row_index(frame: Any) -> Any:
    index = frame[_attribute(frame, "_index")]
    return index if _is_array(index) else index["values"]


def _index_of(root: Opener, name: str) -> list[str]:
    frame = root()[name]
    # Before AnnData 0.7, a frame was an array of records.
    return as_text(frame[...][frame.dtype.names[0]] if _is_array(frame) else _row_index(frame)[...])


def _as_anndata(shard: Shard, root: Opener, key: str) -> Shard:
    genes = {"X": "var", "layers": "var", "raw": "raw/var"}.get(key.partition("/")[0])
    if genes and _get(root(), genes) is not None:
        return replace(shard, read_genes=partial(_index_of, root, genes))
    record = search_record(key)
    metric = _get(root(), f"uns/{record}/params/metric") if record else None
    if metric is None:
        return shard
    return replace(shard, recorded_metric=as_text(np.ravel(metric[...]))[0])


def _as_10x(shard: Shard, open_group: Opener) -> Shard:
    """Antibodies, guides and peaks have other scales, so genes are read without them."""
    genes = "features/id" if "features" in open_group() else "genes"
    read = partial(_texts, open_group)
    shard = replace(shard, read_names=partial(read, "barcodes"), read_genes=partial(read, genes))
    if (kinds := _get(open_group(), "features/feature_type")) is None:
        return shard
    kinds = np.array(as_text(kinds[...]))
    if (is_gene := kinds == _GENES).all() or not is_gene.any():
        return shard
    others = zip(*np.unique(kinds[~is_gene], return_counts=True), strict=True)
    return replace(
        shard,
        matrix=Selection(shard.matrix, columns=np.flatnonzero(is_gene)),
        left_out={str(kind): f"{count} features that are no genes" for kind, count in others},
    )


def _texts(open_group: Opener, name: str) -> list[str]:
    return as_text(open_group()[name][...])


@dataclass(frozen=True)
class _Reversed:
    """MATLAB stores an array's axes in reverse."""

    stored: Any

    @classmethod
    def opened(cls, open_item: Opener) -> "_Reversed":
        return cls(open_item())

    @property
    def dtype(self) -> Any:
        return self.stored.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stored.shape[::-1])

    @property
    def chunks(self) -> tuple[int, ...]:
        """Even in one piece, it has the values of each row far apart."""
        return tuple((self.stored.chunks or [1] * len(self.shape))[::-1])

    def __getitem__(self, index: tuple[Any, ...]) -> Any:
        return self.stored[index[::-1]].T
