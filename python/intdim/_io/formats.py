"""The one table of formats. A file's ending chooses its format, and nothing else does."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from intdim._io import arrays, containers
from intdim._io.options import Options
from intdim._io.parquet import ParquetTable
from intdim._io.stored import Shard
from intdim._io.tables import Table
from intdim._io.text.table import TextTable

Format: TypeAlias = Callable[[Path, Options], Shard | Table]

FORMATS: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".csv.gz", ".tsv.gz"], TextTable),
    ".npy": arrays.open_npy,
    ".npz": arrays.open_npz,
    ".safetensors": arrays.open_safetensors,
    **dict.fromkeys([".mtx", ".mtx.gz"], arrays.open_matrix_market),
    ".mat": containers.open_mat,
    **dict.fromkeys([".h5", ".hdf5", ".hdf", ".h5ad"], containers.open_hdf5),
    ".zarr": containers.open_zarr,
    **dict.fromkeys([".parquet", ".pq"], ParquetTable),
}
_REFUSED = {
    **dict.fromkeys([".pkl", ".pickle", ".pt", ".pth", ".joblib"], "a pickle can run code"),
    **dict.fromkeys([".xls", ".xlsx", ".ods"], "workbooks are not read"),
    **dict.fromkeys([".arrow", ".feather", ".loom", ".nc", ".rds"], "this format is not read"),
    **dict.fromkeys([".zip", ".bz2", ".xz", ".zst"], "of archives, only gzip is unpacked"),
}


def known_format(path: Path) -> Format | None:
    if path.is_dir():
        return containers.open_zarr if containers.is_zarr(path) else None
    name = path.name.lower()
    return next((each for ending, each in FORMATS.items() if name.endswith(ending)), None)


def format_of(path: Path) -> Format:
    """Any other file is a text table."""
    if reason := _REFUSED.get(path.suffix.lower()):
        raise ValueError(f"{reason}: save the data as .npy, .safetensors or CSV")
    return known_format(path) or TextTable
