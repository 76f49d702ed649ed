"""A text table, parsed by the core as its layout directs."""

import re
import reprlib
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from intdim import _core
from intdim._data.labels import count_judged_rows
from intdim._io.matrices import ArrayMatrix
from intdim._io.options import Options, spelled
from intdim._io.stored import NoRowsError, Shard
from intdim._io.tables import (
    TEXT,
    WORD,
    Column,
    Table,
    holds_amounts,
    is_text,
    number_column,
    text_column,
)
from intdim._io.text.layout import Layout, Row, for_core, split
from intdim._io.text.lines import STANDARD_INPUT, TextFile
from intdim._threads import count_threads
from intdim._types import Floats, Indices

#: The characters, and then the further lines, that show the layout; and those that a thread takes.
_HEAD, _BLOCK = (1 << 16, 10), (1 << 18, 32)
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


class _Block(NamedTuple):
    values: Floats
    lines: Indices
    #: Those of the rows whose cells are all empty, and those that hold nothing at all.
    empty_lines: Indices
    blank_lines: Indices
    #: For each column, the cells that are numbers, and those that are words.
    counts: Indices


class TextTable(Table):
    def __init__(self, path: Path, options: Options) -> None:
        self.name = "standard input" if path == STANDARD_INPUT else str(path)
        self._file, self._options = TextFile.of(path, options.encoding), options
        first, head = next(self._file.blocks(options.skip_lines or 0, *_HEAD), (1, ""))
        self._layout = Layout.of(head, first, options)
        self.names = self._layout.names
        n_cells = len(self.names) * (1 + len(self._layout.rows)) * self._file.size / len(head)
        _core.require_memory(16.0 * n_cells, f"the text table {self.name}")
        self._blocks = self._parse_with_either_mark()
        self.n_rows = sum(len(block.lines) for block in self._blocks)
        if not self.n_rows:
            raise NoRowsError("the file holds a header, but no rows")
        self._counts = np.sum([block.counts for block in self._blocks], axis=0)
        self._filled_lines = np.concatenate([block.lines for block in self._blocks])
        empty_lines = self._find_gaps()
        rows_above = np.searchsorted(self._filled_lines, empty_lines)
        self._gaps = rows_above + np.arange(len(empty_lines))
        self._lines = np.insert(self._filled_lines, rows_above, empty_lines)
        self._refuse_summary()

    def columns(self) -> list[Column]:
        n_numbers, n_words = self._counts
        has_words = is_text(n_numbers, n_words) | (n_numbers + n_words == 0)
        n_judged, judged = count_judged_rows(len(self.names)), []
        for block in self._blocks:
            judged.append(block.values[:n_judged])
            if (n_judged := n_judged - len(judged[-1])) == 0:
                break
        head = np.concatenate(judged).T

        def judge(index: int) -> Column:
            if has_words[index]:
                cells = [row[index] for _, row in self._layout.rows if len(row) >= len(self.names)]
                # A column of nothing but "NA" is missing, and not empty.
                if not (holds_amounts(cells) if n_words[index] else any(cells)):
                    return text_column(cells) if any(cells) or not n_words[index] else Column(TEXT)
            # A comment's words may only happen to be as many as the columns.
            is_guess = self._layout.has_comment_names and (np.nan_to_num(head[index]) % 1).any()
            return number_column(None if is_guess else self.names[index], head[index])

        return [judge(index) for index in range(len(self.names))]

    def select(self, indices: Sequence[int]) -> Shard:
        """It can be called once: each block is let go as it is copied."""
        values, start = np.empty((self.n_rows, len(indices))), 0
        is_run = list(indices) == list(range(indices[0], indices[-1] + 1))
        columns = slice(indices[0], indices[-1] + 1) if is_run else np.array(indices)
        while self._blocks:
            block = self._blocks.pop(0).values[:, columns]
            values[start : start + len(block)] = block
            start += len(block)
        is_whole = np.all(self._counts[0, columns] == self.n_rows)
        return Shard(
            self.name,
            ArrayMatrix.of(values),
            gaps=self._gaps,
            n_empty_rows=len(self._gaps),
            lines=self._lines,
            left_out={f"line {line}": "units" for line in self._layout.unit_lines},
            first_missing=None if is_whole else self._check_cells(values, indices),
        )

    def cells(self, index: int) -> list[str]:
        rows = self._rows(self._layout.top + 1)
        cell_on = {line: cells[index] for line, cells in rows if index < len(cells)}
        return [cell_on.get(line, "") for line in self._lines.tolist()]

    def _parse_with_either_mark(self) -> list[_Block]:
        """The decimal mark is the one that leaves fewer words in the columns of numbers."""
        layout = self._layout
        if self._options.decimal:
            return self._parse(self._options.decimal)
        numeric = np.flatnonzero(layout.is_numeric).tolist()
        cells = [row[at] for _, row in layout.rows for at in numeric if at < len(row)]
        by_point, by_comma = (_core.parse_cells(cells, ord(mark)) for mark in ".,")
        if excess := np.sum(by_point == WORD) - np.sum(by_comma == WORD):
            return self._parse("," if excess > 0 else ".")
        # Those who group digits with points separate cells with semicolons.
        differing = (
            cells[at] for at in np.flatnonzero(np.isfinite(by_point) & (by_point != by_comma))
        )
        doubtful = next((cell for cell in differing if "," in cell or layout.delimiter == ";"), "")

        def count_words(blocks: list[_Block]) -> int:
            return sum(int(block.counts[1, numeric].sum()) for block in blocks)

        blocks = self._parse(".")
        if not (doubtful or count_words(blocks)):
            return blocks
        others = self._parse(",")
        if doubtful and count_words(others) == count_words(blocks):
            raise ValueError(
                f"{doubtful!r} may have decimals or thousands: pass . or , as {spelled('decimal')}"
            )
        return min(blocks, others, key=count_words)

    def _parse(self, mark: str) -> list[_Block]:
        def parse(first: int, text: str) -> _Block:
            text, delimiter = for_core(text, self._layout.delimiter)
            try:
                return _Block(*_core.parse_lines(text, first, delimiter, width, ord(mark)))
            except ValueError as error:
                raise ValueError(
                    f"{error}. Mend it, or pass {spelled('delimiter')} or {spelled('skip_lines')}"
                ) from None

        width, n_threads = len(self.names), count_threads(self._options.n_jobs)
        blocks, pending = [], deque[Future[_Block]]()
        with ThreadPoolExecutor(n_threads) as pool:
            for first, text in self._file.blocks(self._layout.top, *_BLOCK):
                pending.append(pool.submit(parse, first, text))
                # Reading is faster than parsing, and must not fill the memory with text.
                if len(pending) > 2 * n_threads:
                    blocks.append(pending.popleft().result())
            return blocks + [each.result() for each in pending]

    def _find_gaps(self) -> Indices:
        """The lines of empty rows. Around the data a blank line is layout, but within it a row."""
        blank = np.concatenate([block.blank_lines for block in self._blocks])
        is_within = (blank > self._filled_lines[0]) & (blank < self._filled_lines[-1])
        return np.sort(np.concatenate([blank[is_within], *(b.empty_lines for b in self._blocks)]))

    def _rows(self, first: int, size: int = _BLOCK[0]) -> Iterator[Row]:
        for line, text in self._file.blocks(first - 1, size):
            yield from split(text, line, self._layout.delimiter)

    def _refuse_summary(self) -> None:
        last = next(block for block in reversed(self._blocks) if len(block.lines))
        if WORD not in last.values[-1]:
            return
        line, cells = next(self._rows(int(last.lines[-1]), 1))
        for index, cell in enumerate(cells):
            if _SUMMARY.fullmatch(cell) and self.cells(index).count(cell) == 1:
                raise ValueError(f"line {line} is a summary ({cell!r}), not a sample: remove it")

    def _check_cells(self, values: Floats, indices: Sequence[int]) -> str:
        """Refuse the first cell that is a word or infinite. Otherwise name the first missing."""
        is_bad = np.isinf(values)
        first = is_bad.argmax() if is_bad.any() else np.isnan(values).argmax()
        row, column = divmod(int(first), len(indices))
        line, cells = next(self._rows(int(self._filled_lines[row]), 1))
        name, cell = self.names[indices[column]], cells[indices[column]]
        fault = (
            f"row {np.searchsorted(self._lines, line) + 1} (line {line}), column "
            f"{repr(name) if name else indices[column] + 1}: "
            + (f"{reprlib.repr(cell)} is not a number" if cell else "the cell is empty")
        )
        if not is_bad.any():
            return fault
        if row == 0 and name is None:
            raise ValueError(
                f"{fault}. If that line names the columns, pass {spelled('header')}; if it is a "
                f"title, {spelled('skip_lines')}"
            )
        raise ValueError(f"{fault}. Mend it, or leave the column out with {spelled('exclude')}")
