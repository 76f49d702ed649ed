"""How many dimensions a data set really has.

The public names are listed in ``__init__.pyi``. Each is loaded at its first use, so that
importing the package is quick.
"""

from importlib import import_module
from typing import Any

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    # Listing it would make `from intdim import *` need PyTorch, and hide the user's `torch`.
    return import_module("intdim.torch") if name == "torch" else _load(name)
