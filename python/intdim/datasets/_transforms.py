"""Noise, and delay embedding."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from intdim import _core
from intdim._data.arrays import as_floats, as_table
from intdim._io.objects import open_object
from intdim._parameters import as_seed, integer, number
from intdim._search.search import neighbor_graph
from intdim._types import AnyFloats, Floats, Seed


def add_noise(X: Any, eta: float, *, random_state: Seed = 0) -> Floats:
    """`X` with Gaussian noise of level `eta` on every coordinate.

    The standard deviation is ``eta * median(r10) / sqrt(2 D)``, where r10 is the distance to the
    tenth neighbour. At ``eta = 1``, noise alone sets two rows as far apart as that.

    Parameters
    ----------
    X : array of shape (n_rows, D)
        The clean rows. They are not changed.
    eta : float
        The level of the noise.
    random_state : int, Generator or None, default=0
        The seed.

    Examples
    --------
    >>> add_noise(np.arange(100.0).reshape(50, 2), 0.4).shape
    (50, 2)
    """
    number(0)("eta", eta)
    X = as_table(open_object(X, None))
    distances = neighbor_graph(X, 10).distances
    assert distances is not None
    sigma = eta * np.median(distances[:, -1]) / np.sqrt(2 * X.shape[1])
    # A stream of its own: the seed's first numbers may be the very ones that X was made from.
    rng = np.random.default_rng([as_seed(random_state), 1])
    return np.asarray(X + rng.normal(0, sigma, X.shape), dtype=float)


def delay_embed(series: Any, dimension: int, delay: int = 1, step: int = 1) -> AnyFloats:
    """Windows of a time series as rows: row i holds ``series[i * step + j * delay]``.

    Parameters
    ----------
    series : array of shape (n,) or (n, n_channels)
        The values in time order. Channels stand side by side at each lag.
    dimension : int
        The number of lags j.
    delay : int, default=1
        The steps between lags.
    step : int, default=1
        The steps between rows. If rows overlap in time, search them with ``theiler=``.

    Examples
    --------
    >>> delay_embed([0, 1, 2, 3, 4, 5], dimension=2, delay=3, step=2).tolist()
    [[0.0, 3.0], [2.0, 5.0]]
    """
    for name, value in {"dimension": dimension, "delay": delay, "step": step}.items():
        integer(1)(name, value)
    values = as_floats(open_object(series, None))
    if values.ndim not in (1, 2):
        raise ValueError(f"series must have one or two axes, but its shape is {values.shape}")
    span = (dimension - 1) * delay + 1
    if len(values) < span:
        raise ValueError(f"series has {len(values)} values, but one row spans {span}")
    windows = sliding_window_view(values.reshape(len(values), -1), span, axis=0)[::step, :, ::delay]
    _core.require_memory(float(windows.nbytes), "the embedded series")
    return np.array(windows.transpose(0, 2, 1), order="C").reshape(len(windows), -1)
