"""Tables as text. Names and messages come from users, and must stay text wherever they are read."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")
# An underscore between two letters or digits is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """CSV, with an apostrophe before any text that looks like a formula."""

    def defuse(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
        return f"'{cell}" if is_formula else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(defuse, row) for row in [header, *rows])
    return text.getvalue()


def markdown_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """A Markdown table, with all markup in its cells escaped."""

    def line(cells: Iterable[object]) -> str:
        texts = (_MARKUP.sub(r"\\\g<0>", " ".join(str(cell).split())) for cell in cells)
        return f"| {' | '.join(texts)} |"

    titles = list(header)
    return "\n".join(map(line, [titles, ["---"] * len(titles), *rows]))


def abridge(names: Sequence[str], most: int = 12) -> str:
    """A list for one line of a terminal, which no character of a name can control."""
    shown = [name if name.isprintable() else repr(name) for name in names]
    if len(shown) > most:
        shown[most - 2 : -1] = [f"({len(shown) - most + 1} more)"]
    return ", ".join(shown)


def rounded(dimension: float) -> str:
    """A dimension with as many digits as can mean something."""
    return f"{round(dimension, 2 if dimension < 4 else 1):g}"


def matrix_line(key: str | None) -> list[str]:
    """The line in which a result names the matrix that it was read from, if that has a name."""
    return [] if key is None else [f"The matrix is {abridge([key])}."]
