"""Drawing a data set by name."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from intdim import _core
from intdim._docstrings import documented
from intdim._parameters import as_seed, integer, number, one_of
from intdim._types import Floats, Seed
from intdim.datasets._fractals import FRACTALS
from intdim.datasets._shapes import SHAPES
from intdim.datasets._thesis import MANIFOLDS
from intdim.datasets._transforms import add_noise

#: The thesis's benchmark. It leaves out M8, which every method overestimates.
THESIS_SETS = tuple(name for name in MANIFOLDS if name != "M8")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows `X`, and their true `dimension`."""

    name: str
    X: Floats = field(repr=False)
    dimension: float


def names() -> tuple[str, ...]:
    """The names that `make` knows."""
    return (*MANIFOLDS, *SHAPES, *FRACTALS)


@documented
def make(
    name: str,
    n_samples: int = 2500,
    *,
    dimension: int | None = None,
    n_features: int | None = None,
    noise: float = 0.0,
    random_state: Seed = 0,
) -> Dataset:
    """Draw a data set of known dimension.

    Parameters
    ----------
    name : str
        One of `names`: a manifold of the thesis, such as ``"M7"``; ``"ball"``, ``"sphere"``,
        ``"cube"`` or ``"gaussian"``; or the fractal ``"sierpinski"``, ``"henon"`` or ``"lorenz"``,
        whose dimension is its correlation dimension.
    {n_samples}
    dimension : int or None, default=None
        The dimension of a ball, sphere, cube or Gaussian. Other sets have their own.
    n_features : int or None, default=None
        Rotate the set at random into this many features.
    {noise}
        The clean rows are the same at every level.
    random_state : int, Generator or None, default=0
        The seed.

    Examples
    --------
    >>> data = make("sphere", 100, dimension=3, n_features=10)
    >>> data.X.shape, data.dimension
    ((100, 10), 3)
    """
    one_of(*names())("name", name)
    integer(1)("n_samples", n_samples)
    number(0)("noise", noise)
    true_dimension, draw = _look_up(name, dimension)
    if n_features is not None:
        integer(1)("n_features", n_features)
    n_bytes = 24.0 * n_samples * max(true_dimension, n_features or 0)
    _core.require_memory(n_bytes, f"{n_samples} rows of {name}")

    rng = np.random.default_rng(as_seed(random_state))
    X = draw(rng, n_samples)
    if n_features is not None:
        X = _rotate_into(X, n_features, rng)
    return Dataset(name, add_noise(X, noise, random_state=rng) if noise else X, true_dimension)


def _look_up(
    name: str, dimension: int | None
) -> tuple[float, Callable[[np.random.Generator, int], Floats]]:
    """A set's dimension, and a function that draws a given number of its rows."""
    if name in SHAPES:
        if dimension is None:
            raise ValueError(f"a {name} needs a dimension, as in make({name!r}, dimension=5)")
        integer(1)("dimension", dimension)
        return dimension, lambda rng, n: SHAPES[name](rng, n, dimension)
    own_dimension = (FRACTALS.get(name) or MANIFOLDS[name])[0]
    if dimension not in (None, own_dimension):
        raise ValueError(f"{name} has the dimension {own_dimension}, not {dimension}")
    if name in FRACTALS:
        return FRACTALS[name]
    d, draw = MANIFOLDS[name]
    return d, lambda rng, n: draw(rng, n, d)


def _rotate_into(X: Floats, n_features: int, rng: np.random.Generator) -> Floats:
    integer(X.shape[1])("n_features", n_features)
    axes, _ = np.linalg.qr(rng.standard_normal((n_features, X.shape[1])))
    return np.asarray(X @ axes.T)
