"""Text tables: finding the delimiter and the numbers, or saying what is in doubt."""

import csv
import gzip
import io
import re
import reprlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
from charset_normalizer import from_bytes

from intdim._types import Floats
from intdim.cli import numerals
from intdim.cli.columns import Column
from intdim.cli.header import Layout, Row
from intdim.cli.numerals import is_amount, is_missing, is_number

_GZIP_MAGIC = b"\x1f\x8b"
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
# Tables have too few words to judge by, so a guess among all encodings would pick rare ones.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_BOOLEANS = dict.fromkeys(["True", "TRUE", "true"], "1") | dict.fromkeys(
    ["False", "FALSE", "false"], "0"
)
_ROWS_TO_SAMPLE = 100
_CELLS_TO_SAMPLE = 200
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


def read_columns(
    content: bytes,
    *,
    delimiter: str | None,
    decimal: str | None,
    header: bool | None,
    skip: int,
    is_series: bool,
) -> tuple[list[Column], list[int]]:
    """The table's columns, and the indices of its empty rows. Settings of None are worked out."""
    lines = _decode(content)
    lines[: max(skip, 0)] = ["\n"] * min(max(skip, 0), len(lines))
    delimiter = _DELIMITER_NAMES.get(delimiter or "", delimiter) or _find_delimiter(lines, decimal)
    if len(delimiter) != 1:
        raise ValueError(f"--delimiter must be one character, tab or space, not {delimiter!r}")
    records = list(_split(lines, delimiter, strict=True))
    rows = [row for row in records if any(row.cells)]
    if not rows:
        raise ValueError("the file holds no rows")
    width = _usual_width(rows)
    numeric = _numeric_indices(rows, width)
    has_closing_delimiter = not any(row.cells[-1] for row in _sample(rows))
    names, body = Layout(width, numeric, has_closing_delimiter).split_header(rows, header)
    _check_body(body, width)
    top = rows[-len(body) - 1].line if len(rows) > len(body) else skip
    empty = [row for row in records if row.line > top and not any(row.cells)]
    gaps = [row for row in empty if body[0].line < row.line < body[-1].line]
    if is_series and gaps:
        raise ValueError(
            f"line {gaps[0].line} is empty, and skipping it would splice the series: fill the "
            "gap, or remove the line"
        )
    # Around the data, a blank line is only layout, but empty cells are a row.
    empty_lines = sorted({row.line for row in gaps} | {row.line for row in empty if row.cells})
    rows_above = np.searchsorted([row.line for row in body], empty_lines)

    cells = list(zip(*(row.cells[:width] for row in body), strict=True))
    mark = decimal or numerals.decimal_mark(
        (cell for index in numeric for cell in cells[index]), delimiter
    )
    columns = []
    for index, name in enumerate(names):
        label = repr(name) if name else str(index + 1)
        read = partial(_read_numbers, cells[index], mark, body, label, name is None)
        columns.append(Column(name, read, other_content(cells[index])))
    return columns, (rows_above + np.arange(len(empty_lines))).tolist()


def _decode(content: bytes) -> list[str]:
    if content.startswith(_GZIP_MAGIC):
        content = gzip.decompress(content)
    text = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if text is None or "\0" in str(text):
        raise ValueError(
            "it is not text in UTF-8, UTF-16 or Windows-1252, and its name does not end like a "
            "format that is known. If it is a table, save it as UTF-8"
        )
    return io.StringIO(str(text).lstrip("\ufeff"), newline=None).readlines()


def _split(lines: list[str], delimiter: str, *, strict: bool) -> Iterator[Row]:
    """Each row, by its first line. A space stands for any run of spaces and tabs."""
    source = (line.replace("\t", " ").strip() for line in lines) if delimiter == " " else lines
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield Row(line, [_BOOLEANS.get(cell, cell) for cell in map(str.strip, cells)])
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(
            f"the row that begins on line {line} cannot be split ({error}): look for a stray quote"
        ) from error


def _sample(rows: Sequence[Row]) -> Sequence[Row]:
    """Rows from the later three quarters, where titles and headers are not."""
    return rows[len(rows) // 4 :: len(rows) // _ROWS_TO_SAMPLE + 1]


def _usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in reversed(_sample(rows))).most_common(1)[0][0]


def _find_delimiter(lines: list[str], decimal: str | None) -> str:
    """The one under which most of the text is numbers."""
    tables, scores = {}, {}
    for delimiter in "\t;|, ":
        filled = (row for row in _split(lines, delimiter, strict=False) if any(row.cells))
        try:
            rows = tables[delimiter] = list(islice(filled, _ROWS_TO_SAMPLE))
        except csv.Error:  # A wide row is one overlong cell under the wrong delimiter.
            continue
        if rows and (_usual_width(rows) > 1 or delimiter == " "):
            # Whole rows count, so that the cut of a wide table favours no delimiter.
            sample = _sample(rows)[:: _usual_width(rows) // _CELLS_TO_SAMPLE + 1]
            cells = (cell for row in sample for cell in row.cells)
            scores[delimiter] = sum(sum(map(str.isdigit, c)) for c in cells if is_number(c))
    if any(scores.get(delimiter) for delimiter in "\t;|"):
        # Spaces are then within text, such as "sample 12".
        scores.pop(" ", None)
    best = max(scores, key=scores.__getitem__, default=",")
    is_tied = best == "," and scores.get(",") and scores[","] == scores.get(" ")
    if is_tied and (_usual_width(tables[","]), _usual_width(tables[" "])) == (2, 1):
        return _settle_one_comma(tables[","], decimal)
    return best


def _settle_one_comma(rows: list[Row], decimal: str | None) -> str:
    """Rows such as "1,5" hold two integers or one fraction."""
    if decimal:
        return "," if decimal == "." else " "
    if any(len(row.cells) == 2 and not is_number(",".join(row.cells)) for row in rows):
        return ","
    raise ValueError(
        f"line {rows[-1].line}, {','.join(rows[-1].cells)!r}, may be one number or two: pass "
        "--decimal , or --delimiter ,"
    )


def _numeric_indices(rows: Sequence[Row], width: int) -> list[int]:
    sample = (row.cells for row in _sample(rows) if len(row.cells) == width)
    columns = zip(*islice(sample, max(10, 50_000 // width)), strict=True)
    return [index for index, cells in enumerate(columns) if not other_content(cells, is_number)]


def other_content(
    cells: Sequence[str], is_numeric: Callable[[str], bool] = is_amount
) -> str | None:
    """None for a column of numbers, which a few bad cells do not make a column of text."""
    if not any(cells):
        return "empty"
    filled = list(filter(None, cells))
    # An odd step does not fall in with rows that alternate.
    sample = filled[:: len(filled) // _CELLS_TO_SAMPLE | 1]
    present = [cell for cell in sample if not is_missing(cell)]
    if all(map(is_numeric, present[:5])):
        return None
    return None if 5 * sum(map(is_numeric, present)) >= len(present) else "text"


def _check_body(body: list[Row], width: int) -> None:
    if not body:
        raise ValueError("the file holds a header, but no rows")
    for row in body:
        if len(row.cells) < width or any(row.cells[width:]):
            raise ValueError(
                f"line {row.line} has {len(row.cells)} cells, but most have {width}. Mend it, or "
                "pass --delimiter or --skip-lines"
            )
    for index, cell in enumerate(body[-1].cells[:width]):
        if _SUMMARY.fullmatch(cell) and all(row.cells[index] != cell for row in body[:-1]):
            raise ValueError(
                f"line {body[-1].line} is a summary ({cell!r}), not a sample: remove it"
            )


def _read_numbers(
    cells: Sequence[str], mark: str, body: list[Row], label: str, lacks_header: bool
) -> Floats:
    values = numerals.parse(cells, mark)
    if np.isfinite(values).all():
        return values
    index = int(np.isfinite(values).argmin())
    fault = f"{reprlib.repr(cells[index])} is not a number" if cells[index] else "the cell is empty"
    advice = "leave the column out with --exclude"
    if index == 0 and lacks_header:
        advice = "pass --header if that line names the columns, or --skip-lines if it is a title"
    raise ValueError(
        f"row {index + 1} (line {body[index].line}), column {label}: {fault}. Mend it, or {advice}"
    )
