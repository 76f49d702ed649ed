"""Telling a text table's titles and header from its data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from intdim.cli.numerals import is_missing, is_number, parse

# The fewest cells that would not count 0, 1, 2, ... by chance, and that would not ascend by chance.
_LONG_COUNT = 6
_LONG_ASCENT = 10
_ROWS_TO_COMPARE = 5
_COMMENT_MARK = re.compile(r"#+|%+|//")


class Row(NamedTuple):
    """A line of the file, by its number from 1."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """What the rows of data look like."""

    width: int
    #: The indices of the columns that hold numbers.
    numeric: list[int]
    #: Whether they end in a delimiter, and so in an empty cell.
    has_closing_delimiter: bool

    def split_header(
        self, rows: list[Row], header: bool | None
    ) -> tuple[Sequence[str | None], list[Row]]:
        """The columns' names, and the rows of data. Titles and comments above them are dropped."""
        start = next((at for at, row in enumerate(rows) if not self._is_title(row)), 0)
        titles, rows = rows[:start], rows[start:]
        if header is False or not self.numeric:
            return [None] * self.width, rows
        if header is None and (worded := self._worded_indices(rows)):
            # Of a title, names and units, the names are the first of the fullest rows.
            names = max((rows[at] for at in worded), key=lambda row: sum(map(bool, row.cells)))
            return self._aligned(names), rows[worded[-1] + 1 :]
        commented = self._commented_names(titles[-1]) if titles else None
        if header:
            is_header = not commented or self._count(rows[0])[1] > 0 or _ascends(rows[0].cells)
        else:
            is_header = self._starts_with_column_numbers(rows)
        if is_header:
            return self._aligned(rows[0]), rows[1:]
        return commented or [None] * self.width, rows

    def _commented_names(self, row: Row) -> list[str] | None:
        """The names in a comment that has one for each column, as `np.savetxt` writes."""
        if not (mark := _COMMENT_MARK.match(row.cells[0])):
            return None
        first = row.cells[0][mark.end() :].strip()
        cells = [first] * bool(first) + row.cells[1:]
        # The header is free text, so its delimiter need not be that of the rows.
        words = re.findall(r"[^\s,;]+", " ".join(cells))
        return next((names for names in (cells, words) if len(names) == self.width), None)

    def _aligned(self, row: Row) -> list[str]:
        """A cell for each column. R writes none above its column of row names."""
        lacks_first = len(row.cells) == self.width - 1 and not self.has_closing_delimiter
        return ([""] * lacks_first + row.cells + [""] * self.width)[: self.width]

    def _count(self, row: Row) -> tuple[int, int]:
        """The numbers and the words in the numeric columns."""
        cells = self._aligned(row)
        n_numbers = sum(is_number(cells[index]) for index in self.numeric)
        return n_numbers, sum(not is_missing(cells[index]) for index in self.numeric) - n_numbers

    def _is_title(self, row: Row) -> bool:
        first, length = row.cells[0], len(row.cells)
        if first.startswith(("# ", "% ", "//")) or (first in ("#", "%") and length != self.width):
            return True
        fits = self.width - 1 <= length <= self.width
        is_filled = 2 * sum(map(bool, row.cells)) >= len(self.numeric)
        has_text = not all(is_number(cell) or is_missing(cell) for cell in row.cells)
        return has_text and not (fits and is_filled) and self._count(row)[0] == 0

    def _worded_indices(self, rows: list[Row]) -> list[int]:
        """The rows, above the first that is all numbers, with words in place of any."""
        indices: list[int] = []
        for at, row in enumerate(rows):
            n_numbers, n_words = self._count(row)
            # Below a header, a row that is mostly numbers is data with a bad cell.
            if n_numbers == len(self.numeric) or (indices and 2 * n_numbers > len(self.numeric)):
                return indices
            if n_words and not n_numbers:
                indices.append(at)
        return indices[:1] if indices[:1] == [0] else []

    def _starts_with_column_numbers(self, rows: list[Row]) -> bool:
        """Whether the first row counts the columns, as pandas does. If it may, that is an error."""
        cells = self._aligned(rows[0])
        has_corner = not cells[0]
        indices = [index for index in self.numeric if index or not has_corner]
        first_rows = map(self._aligned, rows[: 1 + _ROWS_TO_COMPARE])
        labels, *below = ([row[index] for index in indices] for row in first_rows)
        if not below or not all(map(is_number, labels)):
            return False
        stands_out = _are_integers(labels) and not any(map(_are_integers, below))
        counts = any(
            labels == [str(first + step) for step in range(len(labels))] for first in (0, 1)
        )
        if counts and (stands_out or has_corner or len(labels) >= _LONG_COUNT):
            return True
        ascends_alone = _ascends(labels) and not any(map(_ascends, below))
        is_suspect = ascends_alone and (stands_out or len(labels) >= _LONG_ASCENT)
        if len(labels) > 2 and (is_suspect or (counts and labels[0] == "0")):
            raise ValueError(
                f"line {rows[0].line} ascends from {labels[0]} to {labels[-1]}, so it may name the "
                "columns: pass --header or --no-header"
            )
        return False


def _are_integers(cells: list[str]) -> bool:
    return all(cell.lstrip("-").isdigit() for cell in cells)


def _ascends(cells: list[str]) -> bool:
    return bool((np.diff(parse([cell.replace(",", ".") for cell in cells], ".")) > 0).all())
