"""The files that a folder stands for. None that may hold rows is passed over in silence."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from intdim._io.formats import FORMATS, known_format

#: These may be tables or prose, so they are read only in a folder that has nothing else.
_PLAIN_TEXT = (".txt", ".dat", ".txt.gz", ".dat.gz")
_NO_DATA = re.compile(r"_.*|(readme|licen[cs]e).*|.*\.(md|json|ya?ml|log|crc)", re.IGNORECASE)
_OFTEN_METADATA = {FORMATS[".csv"], FORMATS[".npz"]}
#: As Hugging Face names its shards.
_SPLIT = re.compile(r"(.+?)-\d{5}-of-\d{5}\b.*")


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    #: Those that are of no known format.
    other_files: list[str] = field(default_factory=list)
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
        entries = sorted(folder.iterdir(), key=lambda path: in_numeric_order(path.name))
        entries = [path for path in entries if not path.name.startswith(".")]
        data = [path for path in entries if known_format(path)]
        # Spark and Arrow mark so what is unfinished, or no part of the data.
        data = [path for path in data if not path.name.startswith("_")] or data
        inner = [path for path in entries if _is_folder(path) and _holds(path, known_format)]
        if not (data or inner):
            data = [path for path in entries if _is_plain_text(path)]
            inner = [path for path in entries if _is_folder(path) and _holds(path, _is_plain_text)]
        _refuse_mixture(folder, data)
        self.files += data
        others = (path for path in sorted(set(entries) - {*data, *inner}) if _may_be_data(path))
        self.other_files += [path.name for path in others]
        splits = {match[1]: None for path in data if (match := _SPLIT.fullmatch(path.name))}
        self.splits += [name for name in splits if len(splits) > 1 and name not in self.splits]

        for path in inner:
            if "=" not in path.name and (data or len(inner) > 1):
                raise ValueError(
                    f"{path} may hold rows too, but only inner folders named like key=value are "
                    "read: name the folders or files that belong together"
                )
            self._add_folder(path)

    @property
    def partition_keys(self) -> set[str]:
        """The columns that folders such as year=2024 are named after."""
        folders = {part for path in self.files for part in path.parent.parts}
        return {name.partition("=")[0] for name in folders if "=" in name}


def _refuse_mixture(folder: Path, data: list[Path]) -> None:
    endings = {known_format(path): path.suffix for path in data}
    if len(endings) > 1 and endings.keys() & _OFTEN_METADATA:
        raise ValueError(
            f"{folder} holds files of several formats ({', '.join(endings.values())}), and some "
            "may describe the rows of others: name the files that hold the rows"
        )


def _is_folder(path: Path) -> bool:
    """A Zarr store is a folder too, but is one shard."""
    return path.is_dir() and known_format(path) is None


def _is_plain_text(path: Path) -> bool:
    return path.name.lower().endswith(_PLAIN_TEXT) and _may_be_data(path)


def _may_be_data(path: Path) -> bool:
    if _is_folder(path):
        return _holds(path, _is_plain_text)
    return known_format(path) is not None or not _NO_DATA.fullmatch(path.name)


def _holds(folder: Path, is_data: Callable[[Path], object]) -> bool:
    entries = (path for path in folder.iterdir() if not path.name.startswith("."))
    return any(is_data(path) or (path.is_dir() and _holds(path, is_data)) for path in entries)


def in_numeric_order(name: str) -> list[str | int]:
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
