"""The files that a folder stands for. None that may hold rows is passed over in silence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from intdim._io.formats import FORMATS, known_format

#: These may be tables or prose, so they are read only in a folder that has nothing else.
_PLAIN_TEXT = (".txt", ".dat", ".txt.gz", ".dat.gz")
_NO_DATA = re.compile(r"_.*|(readme|licen[cs]e).*|.*\.(md|json|ya?ml|log|crc)", re.IGNORECASE)
#: As Hugging Face names its shards.
_SPLIT = re.compile(r"(.+?)-\d{5}-of-\d{5}\b.*")


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    #: Those that are of no known format.
    other_files: list[str] = field(default_factory=list)
    #: The columns that folders such as year=2024 are named after.
    partition_keys: list[str] = field(default_factory=list)
    splits: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Listing":
        listing = cls()
        for path in paths:
            if _is_folder(path):
                listing._add_folder(path)
            else:
                listing.files.append(path)
        if not listing.files:
            listed = ", ".join(map(str, paths)) or "the list of paths"
            raise ValueError(f"{listed}: it holds no file that ends in {', '.join(FORMATS)}")
        return listing

    def _add_folder(self, folder: Path) -> None:
        entries = sorted(folder.iterdir(), key=_in_numeric_order)
        entries = [path for path in entries if not path.name.startswith(".")]
        files = [path for path in entries if known_format(path)]
        others = [p for p in entries if p.is_file() and not known_format(p)]
        others = [path for path in others if not _NO_DATA.fullmatch(path.name)]
        plain = [path for path in others if path.name.lower().endswith(_PLAIN_TEXT)]
        inner = [path for path in entries if _is_folder(path) and _holds_data(path)]
        files = files if files or inner else plain
        self.files += files
        self.other_files += [
            path.name for path in others if files is not plain or path not in plain
        ]
        splits = {match[1]: None for path in files if (match := _SPLIT.fullmatch(path.name))}
        self.splits += [name for name in splits if len(splits) > 1 and name not in self.splits]

        for path in inner:
            key, is_partition, _ = path.name.partition("=")
            if not is_partition and (files or len(inner) > 1):
                raise ValueError(
                    f"{path} may hold rows too, but only inner folders named like key=value are "
                    "read: name the folders or files that belong together"
                )
            self.partition_keys += [key] if is_partition else []
            self._add_folder(path)


def _is_folder(path: Path) -> bool:
    """A Zarr store is a folder too, but is one shard."""
    return path.is_dir() and known_format(path) is None


def _holds_data(folder: Path) -> bool:
    entries = (path for path in folder.iterdir() if not path.name.startswith("."))
    return any(known_format(path) or (path.is_dir() and _holds_data(path)) for path in entries)


def _in_numeric_order(path: Path) -> list[str | int]:
    parts = re.split(r"([0-9]+)", path.name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
