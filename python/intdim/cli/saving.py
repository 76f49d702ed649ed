"""Writing files, whole or not at all."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from intdim._extras import import_extra

_PICTURES = (".png", ".svg", ".pdf")


def check_target(path: Path, sources: Sequence[str]) -> None:
    """Fail before the work, not after it."""
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"cannot write {path}: it must be a file in a folder that exists")
    for source in filter(os.path.exists, sources if path.exists() else ()):
        if path.samefile(source) or Path(source).resolve() in path.resolve().parents:
            raise ValueError(f"cannot write {path}: it is the input, or lies within it")


def new_figure(path: Path) -> Any:
    """A figure that needs no display, and that can be saved as `path`."""
    if path.suffix.lower() not in _PICTURES:
        raise ValueError(f"the name {path} must end in a picture's format: {', '.join(_PICTURES)}")
    return import_extra("matplotlib.figure", "plot").Figure(layout="constrained", dpi=150)


def save(path: Path, write: Callable[[Path], object]) -> None:
    """Let `write` fill a new file, which then takes the place of `path`."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        write(path)
        return
    target = path.resolve()
    with TemporaryDirectory(dir=target.parent, prefix=".intdim-") as folder:
        draft = Path(folder, path.name)
        write(draft)
        draft.replace(target)
