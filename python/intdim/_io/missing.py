"""Cells without a value: counting them for an error, or leaving their rows out."""

from dataclasses import replace
from typing import Any

import numpy as np

from intdim._data.arrays import is_sparse
from intdim._errors import RowError
from intdim._io.options import spelled
from intdim._io.stored import IN_MEMORY, Shard, StoredRows
from intdim._types import Indices

_EXCLUDE = f"leave the emptiest columns out with {spelled('exclude')}"


def without_missing(shard: Shard) -> Shard:
    return replace(shard.without(_find_missing(shard)[0]), first_missing=None)


def refuse_missing_text(stored: StoredRows) -> None:
    """Text is already read, so its missing cells need not wait for a fit to find them."""
    for shard in stored.shards:
        if shard.first_missing:
            raise ValueError(f"{shard.name}: {shard.first_missing}. {_describe_all(stored)}")
    if stored.n_dropped_rows and not len(stored):
        raise ValueError(f"{stored.shards[0].name}: every row lacks a value: {_EXCLUDE}")


def explained(error: RowError, stored: StoredRows) -> ValueError:
    """An error about a row, with its file's name. One about a missing cell counts all such."""
    located = stored.located(error)
    if "NaN" not in error.before:
        return located
    shard, total = stored.shards[0], _describe_all(stored)
    if len(shard.features) != shard.shape[1] or shard.n_nonzero is not None:
        return RowError(located.before, located.row, f"{located.after}. {total}")
    # A table's rows count from 1, as in a spreadsheet.
    shard, row = stored.locate(error.row)
    column = shard.features[int(np.isnan(shard.take(np.array([row]))).argmax())]
    place = f"row {located.row + 1}, column {column!r}"
    return ValueError(f"{shard.name}: {place}: the value is missing. {total}")


def _describe_all(stored: StoredRows) -> str:
    found = [_find_missing(shard) for shard in stored.shards]
    n_rows, n_cells = sum(len(rows) for rows, _ in found), sum(count for _, count in found)
    cells = "1 cell" if n_cells == 1 else f"{n_cells} cells"
    rows = "1 row" if n_rows == 1 else f"{n_rows} rows"
    total = f"In all, {cells} in {rows} {'is' if n_cells == 1 else 'are'} missing"
    if stored.shards[0].name == IN_MEMORY:
        return total
    if n_rows == len(stored):
        return f"{total}, which is every row: {_EXCLUDE}"
    return f"{total}: {spelled('drop_missing')} leaves such rows out"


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
