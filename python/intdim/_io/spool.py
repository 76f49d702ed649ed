"""A plain copy of rows on disk, in temporary files that have no name and so leave no trace.

A sampled fit goes back to its rows up to a dozen times: to search them, and to fetch those that it
found. With the copy, it decodes a file once, and reads no file more than three times.
"""

import errno
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import IO, Any

import numpy as np

from intdim._context import Context
from intdim._data.arrays import is_sparse
from intdim._io.matrices import ArrayMatrix, CompressedRows, Matrix, Storage
from intdim._io.stored import Shard

#: Unlike /tmp, it is meant for large files, and never lies in memory.
_DEFAULT_FOLDER = "/var/tmp"
#: The copy may take this fraction of the free space.
_MOST_SPACE = 0.5
_MOST_PASSES = 3


class Spool:
    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards, self._n_passes = list(shards), 0
        self._uncopied = {
            storage: [index for index, shard in enumerate(shards) if shard.storage is storage]
            for storage in Storage
        }
        self._files = ExitStack()
        weakref.finalize(self, self._files.close)

    def for_fetching(self, context: Context) -> list[Shard]:
        self._keep(Storage.ENCODED, context)
        return self._shards

    def for_a_pass(self, context: Context, *, is_last: bool) -> list[Shard]:
        """Plain files are copied only by a third pass that more will follow."""
        self._n_passes += 1
        if self._n_passes >= _MOST_PASSES and not is_last:
            self._keep(Storage.PLAIN, context)
        return self.for_fetching(context)

    def _keep(self, storage: Storage, context: Context) -> None:
        """Copy the shards of one kind. Without room for that, they stay as they are."""
        if not (indices := self._uncopied.pop(storage, None)):
            return
        with ExitStack() as files, suppress(OSError):
            copies = _copy_all([self._shards[index] for index in indices], files, context)
            for index, matrix in zip(indices, copies, strict=True):
                self._shards[index] = replace(self._shards[index], matrix=matrix)
            self._files.push(files.pop_all())


def _copy_all(shards: Sequence[Shard], files: ExitStack, context: Context) -> list[Matrix]:
    has_default = "TMPDIR" not in os.environ and os.access(_DEFAULT_FOLDER, os.W_OK)
    folder = _DEFAULT_FOLDER if has_default else tempfile.gettempdir()
    room = _MOST_SPACE * shutil.disk_usage(folder).free
    new_file = partial(tempfile.TemporaryFile, "w+b", dir=folder, buffering=0)
    values, columns = files.enter_context(new_file()), files.enter_context(new_file())
    n_rows, n_done = sum(shard.shape[0] for shard in shards), 0

    def count(n_more: int) -> None:
        nonlocal n_done
        n_done += n_more
        # The first block already shows whether all will fit.
        if (values.tell() + columns.tell()) * n_rows > room * n_done:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        context.report(n_done, n_rows)

    return [_copy(shard, values, columns, count) for shard in shards]


def _copy(shard: Shard, values: IO[Any], columns: IO[Any], count: Callable[[int], None]) -> Matrix:
    """Append the shard's blocks, which all have one type, to the files."""
    offsets, lengths = (values.tell(), columns.tell()), [[0]]
    for span, block in shard.numbered_blocks():
        if is_sparse(block):
            block.indices.astype(np.uint32).tofile(columns)
            lengths.append(np.diff(block.indptr))
        np.ascontiguousarray(block.data if is_sparse(block) else block).tofile(values)
        count(len(span))
    if not is_sparse(block):
        reopen = partial(_map, values, offsets[0], block.dtype, shard.shape)
        return ArrayMatrix.of(reopen(), reopen)
    starts = np.concatenate(lengths).cumsum()
    parts = [(values, offsets[0], block.dtype), (columns, offsets[1], np.dtype(np.uint32))]

    def open_parts() -> tuple[Any, Any]:
        first, second = (_map(*part, (int(starts[-1]),)) for part in parts)
        return first, second

    return CompressedRows(open_parts, starts, shard.shape[1], is_mapped=True)


def _map(file: IO[Any], offset: int, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Any:
    # np.memmap leaves the file at its end, where the next shard belongs.
    return np.memmap(file, dtype, "r", offset, shape) if all(shape) else np.empty(shape, dtype)
