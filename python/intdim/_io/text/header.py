"""Telling a text table's titles, comments, names and units from its data."""

import re
from dataclasses import dataclass

import numpy as np

from intdim._io.tables import WORD, parse_either
from intdim._types import Floats, Mask

_COMMENT_MARK = r"#+|%+|//|@"
COMMENT = re.compile(rf"\s*({_COMMENT_MARK})(\s|$)|//")
# The fewest cells that would not count 0, 1, 2, ... by chance, and that would not ascend by chance.
_LONG_COUNT, _LONG_ASCENT = 6, 10
_ROWS_TO_COMPARE = 5


@dataclass(frozen=True)
class Header:
    """What the rows of data look like, and so which of the first rows are none."""

    is_numeric: Mask
    #: R writes no cell above its column of row names.
    may_lack_corner: bool
    is_spaced: bool

    def find(self, rows: list[list[str]], is_there: bool | None) -> tuple[int | None, int]:
        """The row of names; and the number of rows of titles, comments, names and units."""
        worded, n_above = self._preamble(rows, may_be_worded=is_there is not False)
        if worded:
            # Of a title, names and units, the names are the first of the fullest rows.
            return max(worded, key=lambda at: sum(map(bool, rows[at]))), n_above
        if is_there is False or not self.is_numeric.any() or n_above == len(rows):
            return None, n_above
        if is_there:
            first = parse_either(self._numeric_cells(rows[n_above]))
            is_comment = n_above and self.commented_names(rows[n_above - 1])
            is_header = not is_comment or WORD in first or _is_monotone(first)
        else:
            is_header = self._counts_columns(rows[n_above : n_above + 1 + _ROWS_TO_COMPARE])
        return (n_above, n_above + 1) if is_header else (None, n_above)

    def _preamble(self, rows: list[list[str]], *, may_be_worded: bool) -> tuple[list[int], int]:
        """The full rows of words above the data, and the number of all rows above it."""
        width, n_numeric = len(self.is_numeric), int(self.is_numeric.sum())
        worded: list[int] = []
        n_above = 0
        for at, row in enumerate(rows if n_numeric else ()):
            cells = self._numeric_cells(row)
            values = parse_either(cells)
            n_numbers, has_words = np.isfinite(values).sum(), WORD in values
            is_full = width - 1 <= len(row) <= width and 2 * sum(map(bool, row)) >= n_numeric
            # Between other delimiters than spaces, a lone # or % is a column's name.
            is_lone_mark = re.fullmatch(_COMMENT_MARK, row[0])
            is_name = is_lone_mark and not self.is_spaced and len(row) == width
            is_comment = COMMENT.match(row[0]) and not is_name
            # Dashes below the names are units. Above them, a title may stand in a column of text.
            is_filler = set(row) <= {"-", ""} if worded else not any(cells)
            if len(row) == width and n_numbers == n_numeric and not is_lone_mark:
                break
            if is_comment or is_filler or (has_words and not n_numbers and not is_full):
                n_above = at + 1
            elif has_words and not n_numbers and may_be_worded:
                worded.append(at)
                n_above = at + 1
            # Any two of these show data. One alone may be a title, such as "Year,2024,".
            elif sum([2 * n_numbers > n_numeric, bool(worded), not has_words]) > 1 or not n_numbers:
                break
        return worded, n_above

    def aligned(self, row: list[str]) -> list[str]:
        width = len(self.is_numeric)
        corner = [""] * (self.may_lack_corner and len(row) == width - 1)
        return (corner + row + [""] * width)[:width]

    def _numeric_cells(self, row: list[str]) -> list[str]:
        return list(np.array(self.aligned(row), dtype=object)[self.is_numeric])

    def commented_names(self, row: list[str]) -> list[str]:
        """The names in a comment that has one for each column, as `np.savetxt` writes."""
        if not (mark := re.match(_COMMENT_MARK, row[0])):
            return []
        first = row[0][mark.end() :].strip()
        cells = [first] * bool(first) + row[1:]
        # The header is free text, so its delimiter need not be that of the rows.
        words = re.findall(r"[^\s,;]+", " ".join(cells))
        return next(
            (names for names in (cells, words, row) if len(names) == len(self.is_numeric)), []
        )

    def _counts_columns(self, rows: list[list[str]]) -> bool:
        """Whether the first row counts the columns, as pandas does. If it may, that is an error."""
        has_corner = not self.aligned(rows[0])[0]
        n_skipped = int(has_corner and self.is_numeric[0])
        labels, *below = (self._numeric_cells(row)[n_skipped:] for row in rows)
        if not below or not np.isfinite(values := parse_either(labels)).all():
            return False
        stands_out = _are_integers(labels) and not any(map(_are_integers, below))
        counts = labels in ([str(n + first) for n in range(len(labels))] for first in (0, 1))
        if counts and (stands_out or has_corner or len(labels) >= _LONG_COUNT):
            return True
        is_alone = _is_monotone(values) and not any(
            _is_monotone(parse_either(row)) for row in below
        )
        if is_alone and has_corner and len(labels) > 2 and all(row[0] for row in rows[1:]):
            return True
        is_suspect = is_alone and (stands_out or len(labels) >= _LONG_ASCENT)
        if len(labels) > 2 and (is_suspect or (counts and labels[0] == "0")):
            raise ValueError(
                f"the first row runs from {labels[0]} to {labels[-1]}, so it may name the "
                "columns: pass --header or --no-header (header= in Python)"
            )
        return False


def _are_integers(cells: list[str]) -> bool:
    return all(cell.lstrip("-").isdigit() for cell in cells)


def _is_monotone(values: Floats) -> bool:
    """Wavelengths rise, and wavenumbers fall. A short fall is too often chance."""
    falls = len(values) >= _LONG_ASCENT and (values[1:] < values[:-1]).all()
    return bool(falls or (values[1:] > values[:-1]).all())
