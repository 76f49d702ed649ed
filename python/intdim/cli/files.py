"""Reading a data file. Nothing is ever unpickled."""

import sys
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from intdim._data.arrays import is_sparse
from intdim._io.stored import STREAMED, NotInBlocksError, is_folder, open_rows
from intdim.cli import arrays, parquet, text
from intdim.cli.columns import Column, Data, choose, finite_values, locate, unless_numeric

_LARGE_FILE = 10**9
_TEXT_FLAGS = ("delimiter", "decimal", "header", "skip_lines")
_REFUSED = {
    **dict.fromkeys([".pkl", ".pickle", ".pt", ".pth", ".joblib"], "a pickle can run code"),
    **dict.fromkeys([".xls", ".xlsx", ".ods"], "workbooks are not read"),
}


def read(options: Namespace) -> Data:
    """The data that the flags describe. An error names the file."""
    path = Path(options.file)
    _check_flags(path, options)
    if is_folder(path):
        return _open_in_blocks(path, options)
    if _wants_blocks(path, options):
        with suppress(NotInBlocksError):
            return _open_in_blocks(path, options)
    name = "standard input" if options.file == "-" else options.file
    try:
        return _read(path, options)
    except (ImportError, MemoryError):
        raise
    # Each format's library has its own errors for a damaged file.
    except Exception as error:
        raise ValueError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def _check_flags(path: Path, options: Namespace) -> None:
    if is_folder(path) and not _is_used_whole(options):
        raise ValueError(f"{path}: a folder is read as it is, with all its columns as features")
    if path.is_dir() or _format(path) in {*arrays.READERS, *STREAMED}:
        for flag in (flag for flag in _TEXT_FLAGS if getattr(options, flag) is not None):
            raise ValueError(f"{path}: --{flag.replace('_', '-')} is for text tables")
    elif options.array is not None:
        raise ValueError(f"{path}: --array is for files of several arrays, not for text tables")


def _format(path: Path) -> str:
    return ".mtx" if path.name.lower().endswith(".mtx.gz") else path.suffix.lower()


def _is_used_whole(options: Namespace) -> bool:
    is_whole = options.columns is None and not options.exclude and options.embed is None
    return is_whole and not options.transpose and options.metric != "precomputed"


def _wants_blocks(path: Path, options: Namespace) -> bool:
    """Whether to leave the rows on disk: in a large file or a store, or for sampled queries."""
    if not (_format(path) in STREAMED and _is_used_whole(options) and path.exists()):
        return False
    is_large = path.is_dir() or path.stat().st_size > _LARGE_FILE
    return is_large or getattr(options, "queries", None) is not None


def _open_in_blocks(path: Path, options: Namespace) -> Data:
    rows = open_rows(path, options.array)
    return Data(
        rows, array=", ".join({shard.key: None for shard in rows.shards if shard.key}) or None
    )


def _read(path: Path, options: Namespace) -> Data:
    suffix = _format(path)
    if suffix in _REFUSED:
        raise ValueError(f"{_REFUSED[suffix]}: save the data as .npy or CSV")
    if suffix in arrays.READERS:
        name, array = arrays.READERS[suffix](path, options.array)
        return replace(_from_array(array, options), array=name)
    if suffix in (".parquet", ".pq"):
        if options.array and options.columns:
            raise ValueError("--array and --columns both choose a Parquet file's columns: pass one")
        wanted = [options.array] if options.array else options.columns
        return choose(parquet.read_columns(path), wanted, options.exclude)
    columns, empty_rows = text.read_columns(
        sys.stdin.buffer.read() if options.file == "-" else path.read_bytes(),
        delimiter=options.delimiter,
        decimal=options.decimal,
        header=options.header,
        skip=options.skip_lines or 0,
        is_series=bool(options.embed or options.theiler) and not options.transpose,
    )
    return replace(choose(columns, options.columns, options.exclude), empty_rows=empty_rows)


def _from_array(array: Any, options: Namespace) -> Data:
    if array.dtype.names:
        fields = {name: array[name] for name in array.dtype.names}
        columns = [
            Column(name, partial(finite_values, values, name), unless_numeric(values.dtype))
            for name, values in fields.items()
        ]
        return choose(columns, options.columns, options.exclude)
    if unless_numeric(array.dtype) or 0 in array.shape or not array.shape:
        raise ValueError(
            f"an array of {array.dtype} and shape {array.shape} is no table of numbers"
        )
    if is_sparse(array):
        array = array.tocsr()
    elif options.transpose and array.ndim > 2:
        # The last axis counts the samples, as in MATLAB's stacks of images.
        array = array.reshape(-1, array.shape[-1])
    elif options.metric != "precomputed":
        # Images become rows, and a series a column, even MATLAB's, which is one row.
        array = array.reshape(array.size if len(array) == 1 else len(array), -1)
    if options.columns is None and not options.exclude:
        return Data(array)
    indices = locate([None] * array.shape[-1], options.columns, options.exclude)
    return Data(array[..., indices], [str(index + 1) for index in indices])
