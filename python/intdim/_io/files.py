"""From files to rows, for `open_rows` and the command line alike."""

import codecs
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path

from intdim._errors import DataWarning
from intdim._io.assembly import assemble
from intdim._io.columns import PARTITION_KEY
from intdim._io.folders import Listing
from intdim._io.formats import format_of
from intdim._io.missing import refuse_missing_text
from intdim._io.options import TEXT_OPTIONS, Options, check_key, spelled
from intdim._io.parquet import ParquetTable
from intdim._io.stored import OTHER_FILE, NoRowsError, Shard, StoredRows, blaming, describe_left_out
from intdim._io.tables import EMPTY, INDEX, Table
from intdim._io.text.lines import STANDARD_INPUT
from intdim._io.text.table import TextTable
from intdim._parameters import boolean, integer, one_of, optional
from intdim._text import abridge


def open_rows(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    key: str | None = None,
    *,
    columns: Sequence[str | int] | None = None,
    exclude: Sequence[str | int] = (),
    transpose: bool = False,
    drop_missing: bool = False,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int | None = None,
) -> StoredRows:
    """Rows in files, to pass as X. It reads them just as the command line does.

    Of a table it takes the features: text, labels, identifiers and row numbers are left out, and
    named in a `DataWarning`. With ``n_queries``, most formats are read a block at a time.

    Parameters
    ----------
    paths : path, or several in order
        A text table such as CSV, ``.npy``, ``.npz``, ``.safetensors``, ``.parquet``, HDF5,
        ``.h5ad``, Zarr, ``.mat`` or ``.mtx``. A folder stands for the files in it, in order of
        their names, with 2 before 10. An array of more than two axes has each sample flattened.
    key : str or None, default=None
        The array, in a file that holds several; the layer or ``obsm`` entry of an AnnData; or a
        Parquet file's column of vectors.
    columns : list or None, default=None
        The columns to read, whatever they hold: names, or positions from 0. A string may also
        give positions as the command line does, from 1, such as ``"2-10"``.
    exclude : list, default=()
        Columns to leave out, in the same form.
    transpose : bool, default=False
        Whether each file has a column for each sample.
    drop_missing : bool, default=False
        Whether to leave out the rows that lack a value. The result lists them as `skipped_rows`.
    encoding : str or None, default=None
        That of a text table. None tells UTF-8, UTF-16, UTF-32 and Windows-1252 apart.
    delimiter : str or None, default=None
        A character, ``"tab"`` or ``"space"``. None works it out, as for the next two.
    decimal : {".", ","} or None, default=None
        The decimal mark.
    header : bool or None, default=None
        Whether a row names the columns.
    skip_lines : int or None, default=None
        Lines to ignore at the top. Titles and comments are skipped in any case.

    Examples
    --------
    >>> import tempfile
    >>> import numpy as np
    >>> with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    ...     for part in "ab":
    ...         np.save(f"{folder}/{part}.npy", np.zeros((50, 3)))
    ...     open_rows(folder)
    StoredRows(shape=(100, 3), n_files=2)
    """
    options = Options(
        key,
        _as_list(columns),
        _as_list(exclude) or (),
        transpose,
        drop_missing,
        encoding,
        delimiter,
        decimal,
        header,
        skip_lines,
    )
    if hasattr(paths, "read"):
        raise TypeError(f"paths must be the names of files, not an open {type(paths).__name__}")
    stored = read_files([paths] if isinstance(paths, str | os.PathLike) else paths, options)
    for message in _surprises(stored):
        warnings.warn(message, DataWarning, stacklevel=2)
    return stored


def read_files(paths: Iterable[str | os.PathLike[str]], options: Options) -> StoredRows:
    _check_options(options)
    listing = Listing.of([Path(path) for path in paths])
    opened = _open_all(listing.files, options)
    _refuse_unused(options, opened)
    if options.key is not None and isinstance(opened[0], ParquetTable):
        options = replace(options, columns=[f"name:{options.key}"])
    shards = assemble(opened, options, listing.partition_keys)
    stored = StoredRows(shards, listing.other_files, listing.splits, len(opened))
    refuse_missing_text(stored)
    return stored


def _surprises(stored: StoredRows) -> Iterator[str]:
    """In Python there is no report, so what a user might not expect is a warning."""
    # Beside a column of vectors, nobody takes the other columns for features.
    has_vectors = 0 < len(stored.feature_names) < stored.shape[1]
    if unexpected := {
        name: reason
        for name, reason in stored.left_out.items()
        if reason == OTHER_FILE or not (has_vectors or reason in (EMPTY, INDEX, PARTITION_KEY))
    }:
        yield f"Left out: {describe_left_out(unexpected)}. Name the columns or files to choose."
    if stored.splits:
        yield f"The splits {abridge(stored.splits)} were joined. For one, name its files."
    if stored.n_empty_rows:
        yield f"{stored.n_empty_rows} empty rows were skipped: see skipped_rows."


def _as_list(keys: Sequence[str | int] | None) -> list[str | int] | None:
    return None if keys is None else [keys] if isinstance(keys, str | Integral) else list(keys)


def _check_options(options: Options) -> None:
    check_key(options.key)
    for name in ("transpose", "drop_missing"):
        boolean(name, getattr(options, name))
    optional(boolean)("header", options.header)
    optional(one_of(".", ","))("decimal", options.decimal)
    optional(integer(0))("skip_lines", options.skip_lines)
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError as error:
        raise ValueError(str(error)) from None


def _open_all(paths: Sequence[Path], options: Options) -> list[Shard | Table]:
    """Without those that are empty, unless all are."""
    opened: list[Shard | Table] = []
    for number, path in enumerate(paths, 1):
        if path != STANDARD_INPUT and not path.exists():
            raise FileNotFoundError(f"{path}: No such file or folder")
        with blaming("standard input" if path == STANDARD_INPUT else str(path)):
            try:
                opened.append(format_of(path)(path, options))
            except NoRowsError:
                if not opened and number == len(paths):
                    raise
    return opened


def _refuse_unused(options: Options, opened: Sequence[Shard | Table]) -> None:
    name, texts = opened[0].name, [isinstance(each, TextTable) for each in opened]
    for option in TEXT_OPTIONS:
        if getattr(options, option) is not None and not any(texts):
            raise ValueError(f"{name}: {spelled(option)} is for text tables")
    if options.key is not None and all(texts):
        raise ValueError(f"{name}: {spelled('key')} is for files of several arrays, not for text")
    if options.key is not None and options.columns and isinstance(opened[0], ParquetTable):
        raise ValueError(f"{name}: {spelled('key')} and {spelled('columns')} both choose: pass one")
