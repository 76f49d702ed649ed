"""From files to rows, for `open_rows` and the command line alike."""

import codecs
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path

import numpy as np

from intdim._errors import DataWarning
from intdim._io.columns import PARTITION_KEY, Choice, locate
from intdim._io.folders import Listing
from intdim._io.formats import format_of
from intdim._io.lines import STANDARD_INPUT
from intdim._io.matrices import ArrayMatrix, Selection, join
from intdim._io.missing import without_missing
from intdim._io.options import TEXT_OPTIONS, Options, spelled
from intdim._io.parquet import ParquetTable
from intdim._io.stored import Shard, StoredRows, blaming
from intdim._io.tables import EMPTY, INDEX, Table
from intdim._io.text import TextTable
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
    stored = read_files([paths] if isinstance(paths, str | os.PathLike) else paths, options)
    warn_of_choices(stored, stacklevel=2)
    return stored


def read_files(paths: Iterable[str | os.PathLike[str]], options: Options) -> StoredRows:
    _check_options(options)
    listing = Listing.of([Path(path) for path in paths])
    opened = [_open(path, options) for path in listing.files]
    _refuse_unused(options, opened)
    if options.key is not None and isinstance(opened[0], ParquetTable):
        options = replace(options, columns=[f"name:{options.key}"])
    shards = as_shards(opened, options, listing.partition_keys)
    return StoredRows(shards, listing.other_files, listing.splits, len(opened))


def as_shards(
    opened: Sequence[Shard | Table], options: Options, partition_keys: Sequence[str] = ()
) -> list[Shard]:
    """The rows and columns that count, from what the formats gave."""
    if tables := [each for each in opened if isinstance(each, Table)]:
        longest = max(tables, key=lambda table: table.n_rows)
        with blaming(longest.name):
            choice = Choice.of(longest, options, partition_keys)
    are_wrapped = not options.transpose and _are_batches_of_one(opened)
    shards = []
    for each in opened:
        with blaming(each.name):
            shard = choice.apply(each) if isinstance(each, Table) else each
            if not isinstance(each, Table):
                shard = _select(_unwrapped(shard) if are_wrapped else shard, options)
            shards.append(_transposed(shard) if options.transpose else shard)
    if len(shards) > 1 and all(shard.shape[1] == 1 for shard in shards):
        shards = [_a_row_for_each(shards)]
    return [without_missing(shard) for shard in shards] if options.drop_missing else shards


def warn_of_choices(stored: StoredRows, stacklevel: int) -> None:
    """In Python there is no report, so what a user might not expect is a warning."""
    # Beside a column of vectors, nobody takes the other columns for features.
    has_vectors = 0 < len(stored.feature_names) < stored.shape[1]
    unexpected = {
        name: reason
        for name, reason in stored.left_out.items()
        if reason not in (EMPTY, INDEX, PARTITION_KEY)
        and not (has_vectors and name in stored.shards[0].left_out)
    }
    messages = []
    if unexpected:
        named = abridge([f"{name} ({reason})" for name, reason in unexpected.items()])
        messages.append(f"Left out: {named}. Naming the columns or files to read silences this.")
    if stored.splits:
        messages.append(
            f"The splits {abridge(stored.splits)} were joined: name one's files for it."
        )
    if stored.n_empty_rows:
        messages.append(f"{stored.n_empty_rows} empty rows were skipped: see skipped_rows.")
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=stacklevel + 1)


def _as_list(keys: Sequence[str | int] | None) -> list[str | int] | None:
    return None if keys is None else [keys] if isinstance(keys, str | Integral) else list(keys)


def _check_options(options: Options) -> None:
    for name in ("transpose", "drop_missing"):
        boolean(name, getattr(options, name))
    optional(boolean)("header", options.header)
    optional(one_of(".", ","))("decimal", options.decimal)
    optional(integer(0))("skip_lines", options.skip_lines)
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError as error:
        raise ValueError(str(error)) from None


def _open(path: Path, options: Options) -> Shard | Table:
    if path != STANDARD_INPUT and not path.exists():
        raise FileNotFoundError(f"{path}: No such file or folder")
    with blaming("standard input" if path == STANDARD_INPUT else str(path)):
        return format_of(path)(path, options)


def _refuse_unused(options: Options, opened: Sequence[Shard | Table]) -> None:
    name, texts = opened[0].name, [isinstance(each, TextTable) for each in opened]
    for option in TEXT_OPTIONS:
        if getattr(options, option) is not None and not any(texts):
            raise ValueError(f"{name}: {spelled(option)} is for text tables")
    if options.key is not None and all(texts):
        raise ValueError(f"{name}: {spelled('key')} is for files of several arrays, not for text")
    if options.key is not None and options.columns and isinstance(opened[0], ParquetTable):
        raise ValueError(f"{name}: {spelled('key')} and {spelled('columns')} both choose: pass one")


def _are_batches_of_one(opened: Sequence[Shard | Table]) -> bool:
    """A lone row is no data set. Among files, such rows must differ in length to show that."""
    shapes = [each.shape if isinstance(each, Shard) else (0, 0) for each in opened]
    if any(n_rows != 1 for n_rows, _ in shapes):
        return False
    return len(shapes) == 1 or len(set(shapes)) > 1


def _unwrapped(shard: Shard) -> Shard:
    matrix = shard.matrix
    return replace(shard, matrix=matrix.unwrapped()) if isinstance(matrix, ArrayMatrix) else shard


def _select(shard: Shard, options: Options) -> Shard:
    if options.columns is None and not options.exclude:
        return shard
    indices = locate([None] * shard.shape[1], options)
    matrix = Selection(shard.matrix, columns=np.array(indices))
    return replace(shard, matrix=matrix, features=[str(index + 1) for index in indices])


def _transposed(shard: Shard) -> Shard:
    """The columns become the rows, and give them their names."""
    read_names = list(shard.features).copy if shard.features else None
    return Shard(
        shard.name,
        shard.matrix.transposed(),
        shard.key,
        read_names,
        n_empty_rows=shard.n_empty_rows,
        left_out=shard.left_out,
    )


def _a_row_for_each(vectors: Sequence[Shard]) -> Shard:
    """Files that each hold one vector. As one column, they could only read as one dimension."""
    first = vectors[0]
    for shard in vectors:
        if shard.shape != first.shape:
            raise ValueError(
                f"each file holds one vector, but {shard.name} has {shard.shape[0]} values and "
                f"{first.name} has {first.shape[0]}"
            )
    rows = ArrayMatrix.of(join(vectors).reshape(len(vectors), -1))
    names = [Path(shard.name).name for shard in vectors]
    return Shard(f"{first.name} and the files after it", rows, first.key, names.copy)
