"""The layout of a text table, from its first lines: its delimiter, its header, its first row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np

from intdim import _core
from intdim._io.options import Options, spelled
from intdim._io.stored import NoRowsError
from intdim._io.tables import WORD, is_text, parse_either
from intdim._io.text.header import COMMENT, Header
from intdim._types import Mask

#: The line on which a row begins, and its cells.
Row = tuple[int, list[str]]

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: Sequence[str | None]
    is_numeric: Mask
    #: The last line above the data, and the first rows of the data.
    top: int
    rows: list[Row]
    #: Those between the names and the data.
    unit_lines: list[int]
    has_comment_names: bool

    @classmethod
    def of(cls, head: str, first: int, options: Options) -> "Layout":
        """`head` begins on the line `first`."""
        given = _DELIMITER_NAMES.get(options.delimiter or "", options.delimiter)
        if len(delimiter := given or _find_delimiter(head, options.decimal)) != 1:
            raise ValueError(f"the delimiter must be one character, tab or space, not {given!r}")
        rows = split(head, first, delimiter)
        if len(rows) < 2 and not any(np.isfinite(parse_either(cells)).any() for _, cells in rows):
            raise NoRowsError("the file holds no rows")
        typical = _typical(list(dropwhile(lambda row: COMMENT.match(row[1][0]), rows)) or rows)
        values = parse_either([cell for row in typical for cell in row]).reshape(len(typical), -1)
        is_filled = np.array([any(column) for column in zip(*typical, strict=True)])
        is_numeric = is_filled & ~is_text(np.isfinite(values).sum(0), np.sum(values == WORD, 0))
        header = Header(is_numeric, may_lack_corner=bool(is_filled[-1]), is_spaced=delimiter == " ")
        at, n_above = header.find([cells for _, cells in rows], options.header)
        if at is not None:
            names, units = header.aligned(rows[at][1]), rows[at + 1 : n_above]
        elif n_above and options.header is not False:
            names, units = header.commented_names(rows[n_above - 1][1]), []
        else:
            names, units = [], []
        return cls(
            delimiter,
            names or [None] * len(is_numeric),
            is_numeric,
            rows[n_above - 1][0] if n_above else first - 1,
            rows[n_above:],
            [line for line, _ in units],
            has_comment_names=at is None,
        )


def for_core(text: str, delimiter: str) -> tuple[str, int]:
    """The text and its delimiter, as the core takes them. Tabs count as spaces beside spaces."""
    if delimiter == " ":
        return text.replace("\t", " "), ord(" ")
    return (text, ord(delimiter)) if delimiter.isascii() else (text.replace(delimiter, "\37"), 31)


def split(text: str, first: int, delimiter: str) -> list[Row]:
    """The rows that are not empty."""
    text, code = for_core(text, delimiter)
    return [(line, cells) for line, cells in _core.split_cells(text, first, code) if any(cells)]


def _typical(rows: list[Row]) -> list[list[str]]:
    """The rows of the usual length in the later three quarters, where titles are not."""
    later = [cells for _, cells in rows[len(rows) // 4 :]]
    sizes = Counter[int]()
    for cells in reversed(later):
        # A few wide rows outweigh many short titles.
        sizes[len(cells)] += len(cells)
    [(width, _)] = sizes.most_common(1)
    return [cells for cells in later if len(cells) == width]


def _find_delimiter(head: str, decimal: str | None) -> str:
    """The one under which most of the text is numbers."""
    tables, scores = {}, {}
    lines = dropwhile(lambda line: not line or COMMENT.match(line), head.split("\n"))
    head = "\n".join(lines) or head
    for delimiter in "\t;|, ":
        try:
            rows = tables[delimiter] = split(head, 0, delimiter)
        except ValueError:  # A stray quote is named once the delimiter is known.
            rows = tables[delimiter] = split(head.replace('"', ""), 0, delimiter)
        if rows and (len(_typical(rows)[0]) > 1 or delimiter == " "):
            later = (row for line, row in rows if line >= rows[-1][0] // 4)
            cells = [cell for row in later for cell in row if not cell.endswith(",")]
            numbers = np.array(cells, dtype=object)[np.isfinite(parse_either(cells))]
            scores[delimiter] = len(re.sub(r"\W", "", "".join(numbers)))
    if any(scores.get(delimiter) for delimiter in "\t;|"):
        scores.pop(" ", None)  # Spaces are then within text, such as "sample 12".
    best = max(scores, key=scores.__getitem__, default=",")
    if best != "," or not scores.get(",") or scores[","] != scores.get(" "):
        return best
    # Rows such as "1,5" hold two integers or one fraction.
    pairs = [",".join(cells) for _, cells in tables[","] if len(cells) == 2]
    if len(_typical(tables[","])[0]) != 2 or len(_typical(tables[" "])[0]) != 1:
        return best
    if decimal or WORD in parse_either(pairs):
        return " " if decimal == "," else ","
    raise ValueError(
        f"a line such as {pairs[-1]!r} may be one number or two: pass a comma as "
        f"{spelled('decimal')} or as {spelled('delimiter')}"
    )
