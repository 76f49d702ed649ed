"""A file of text, as blocks of whole lines."""

import gzip
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from intdim import _core
from intdim._io.options import spelled

STANDARD_INPUT = Path("-")
_GZIP_MAGIC = b"\x1f\x8b"
# Tables have too few words to judge by, so a guess among all encodings would pick rare ones.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_BYTES_TO_JUDGE = 1 << 16
_NOT_ASCII = bytes(range(128, 256))
#: A quote that stays open for longer is taken for a sign of inches.
_MOST_LINES_IN_A_CELL = 10_000


@dataclass(frozen=True)
class TextFile:
    #: The bytes themselves if they came through a pipe, which cannot be read twice.
    origin: Path | bytes
    encoding: str | None

    @classmethod
    def of(cls, path: Path, encoding: str | None) -> "TextFile":
        if path == STANDARD_INPUT:
            file = cls(sys.stdin.buffer.read(), encoding)
        else:
            file = cls(path if path.is_file() else path.read_bytes(), encoding)
        return file if encoding else replace(file, encoding=file._find_encoding())

    @property
    def size(self) -> int:
        """In bytes, as it is stored."""
        return self.origin.stat().st_size if isinstance(self.origin, Path) else len(self.origin)

    def blocks(self, skip: int, size: int, fewest_lines: int = 1) -> Iterator[tuple[int, str]]:
        """From line `skip` + 1: blocks of about `size` characters, after their first lines."""
        with self._open() as raw, io.TextIOWrapper(raw, self.encoding, errors="replace") as file:
            first = 1 + sum(1 for _ in islice(file, skip))
            while text := file.read(size) + "".join(islice(file, fewest_lines)):
                if '"' in text and text.count('"') % 2:
                    text += "".join(_up_to_a_quote(file))
                text = text.lstrip("\ufeff")
                yield first, text if text.endswith("\n") else text + "\n"
                first += _core.count_lines(text)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        origin = self.origin
        with origin.open("rb") if isinstance(origin, Path) else io.BytesIO(origin) as file:
            is_zipped = file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
            file.seek(0)
            yield gzip.GzipFile(fileobj=file) if is_zipped else file

    def _find_encoding(self) -> str:
        from charset_normalizer import from_bytes

        with self._open() as file:
            # Half a character at the cut would rule out UTF-8.
            head = file.read(_BYTES_TO_JUDGE).rstrip(_NOT_ASCII)
        match = from_bytes(head, cp_isolation=_ENCODINGS, threshold=1).best()
        if match is None or "\0" in str(match):
            raise ValueError(
                "it is not text in UTF-8, UTF-16 or Windows-1252. If it is a table, pass "
                f"{spelled('encoding')}, or save it as UTF-8. Any other format needs its own ending"
            )
        return match.encoding


def _up_to_a_quote(file: IO[str]) -> Iterator[str]:
    for line in islice(file, _MOST_LINES_IN_A_CELL):
        yield line
        if line.count('"') % 2:
            return
