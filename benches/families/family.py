"""The description of one family of simulated data."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator


class Family(NamedTuple):
    """A source of data, its true dimension, and the options a user would pass to `estimate`."""

    dimension: float
    draw: Callable[[Generator], np.ndarray]
    is_noisy: bool = False
    options: Mapping[str, Any] = MappingProxyType({})
