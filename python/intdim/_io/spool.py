"""A decoded copy of rows that are costly to decode, in files that have no name and leave no trace.

A sampled fit goes back to its rows up to a dozen times: to search them, and to fetch those that
it found. With the copy, it decodes a file once.
"""

import errno
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import IO, Any

import numpy as np

from intdim._context import Context
from intdim._data.arrays import is_sparse
from intdim._io.matrices import ArrayMatrix, CompressedRows, Matrix
from intdim._io.stored import Shard

#: Unlike /tmp, it is meant for large files, and never lies in memory.
_DEFAULT_FOLDER = "/var/tmp"
#: The copy may take this fraction of the free space.
_MOST_SPACE = 0.5


class Spool:
    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards, self._is_filled = list(shards), False
        self._files = ExitStack()
        weakref.finalize(self, self._files.close)

    def shards(self, context: Context) -> list[Shard]:
        """The same rows, decoded at the first call if there is room for that."""
        if not self._is_filled and any(shard.is_encoded for shard in self._shards):
            try:
                self._shards = self._fill(context)
            except OSError:
                self._files.close()
        self._is_filled = True
        return self._shards

    def _fill(self, context: Context) -> list[Shard]:
        has_default = "TMPDIR" not in os.environ and os.access(_DEFAULT_FOLDER, os.W_OK)
        folder = _DEFAULT_FOLDER if has_default else tempfile.gettempdir()
        room = _MOST_SPACE * shutil.disk_usage(folder).free
        values, columns = (
            self._files.enter_context(tempfile.TemporaryFile(dir=folder, buffering=0))  # noqa: SIM115
            for _ in range(2)
        )
        n_rows, n_done = sum(shard.shape[0] for shard in self._shards if shard.is_encoded), 0

        def count(n_more: int) -> None:
            nonlocal n_done
            n_done += n_more
            if (values.tell() + columns.tell()) * n_rows > room * n_done:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            context.report(n_done, n_rows)

        return [
            replace(shard, matrix=_copy(shard, values, columns, count))
            if shard.is_encoded and shard.shape[0]
            else shard
            for shard in self._shards
        ]


def _copy(
    shard: Shard, values: IO[bytes], columns: IO[bytes], count: Callable[[int], None]
) -> Matrix:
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


def _map(file: IO[bytes], offset: int, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Any:
    # np.memmap leaves the file at its end, where the next shard belongs.
    return np.memmap(file, dtype, "r", offset, shape) if all(shape) else np.empty(shape, dtype)
