"""Dimension inside a training loop. It needs PyTorch: the ``[torch]`` extra."""

from intdim._extras import import_extra

import_extra("torch", "torch")

from intdim.torch._local import local_dimension  # noqa: E402
from intdim.torch._monitor import Monitor  # noqa: E402

__all__ = ["Monitor", "local_dimension"]
