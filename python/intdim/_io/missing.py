"""Cells without a value: counting them for an error, or leaving their rows out."""

from typing import Any

import numpy as np

from intdim._data.arrays import is_sparse
from intdim._errors import RowError
from intdim._io.options import spelled
from intdim._io.stored import IN_MEMORY, Shard, StoredRows
from intdim._types import Indices


def without_missing(shard: Shard) -> Shard:
    return shard.without(_find_missing(shard)[0])


def describe_missing(n_cells: int, n_rows: int, *, is_file: bool = True) -> str:
    cells = "1 cell" if n_cells == 1 else f"{n_cells} cells"
    rows = "1 row" if n_rows == 1 else f"{n_rows} rows"
    remedy = f": {spelled('drop_missing')} leaves such rows out" * is_file
    return f"In all, {cells} in {rows} {'is' if n_cells == 1 else 'are'} missing{remedy}"


def explained(error: RowError, stored: StoredRows) -> ValueError:
    """An error about a row, with its file's name. One about a missing cell counts all such."""
    located = stored.located(error)
    if "NaN" not in error.before:
        return located
    found = [(shard, *_find_missing(shard)) for shard in stored.shards]
    shard, rows, _ = next(each for each in found if len(each[1]))
    n_cells, n_rows = sum(n for *_, n in found), sum(len(rows) for _, rows, _ in found)
    total = describe_missing(n_cells, n_rows, is_file=shard.name != IN_MEMORY)
    if len(shard.features) != shard.shape[1] or shard.n_nonzero is not None:
        return RowError(located.before, located.row, f"{located.after}. {total}")
    # A table's rows count from 1, as in a spreadsheet.
    column = shard.features[int(np.isnan(shard.take(rows[:1])).argmax())]
    row = shard.file_rows[rows[0]] + 1
    return ValueError(f"{shard.name}: row {row}, column {column!r}: the value is missing. {total}")


def _find_missing(shard: Shard) -> tuple[Indices, int]:
    """The rows that lack a value, and the number of values that they lack."""
    rows, n_cells = [np.zeros(0, dtype=np.intp)], 0
    for span, block in shard.numbered_blocks():
        counts = _count_in_rows(block)
        rows.append(span.start + np.flatnonzero(counts))
        n_cells += int(counts.sum())
    return np.concatenate(rows), n_cells


def _count_in_rows(block: Any) -> Any:
    if is_sparse(block):
        return np.diff(np.r_[0, np.isnan(block.data).cumsum()][block.indptr])
    return np.isnan(block).sum(axis=1)
