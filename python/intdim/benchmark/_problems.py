"""Data sets with a known answer, and those of the thesis and the poster."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from intdim._docstrings import documented
from intdim._parameters import integer, number
from intdim._types import Floats
from intdim.datasets import THESIS_SETS, add_noise, delay_embed, make

_SUBSET_SIZE = 2500
_N_SUBSETS = 5


@dataclass(frozen=True, eq=False)
class Problem:
    """A data set to score estimators on.

    Parameters
    ----------
    name : str
        Its name in the results.
    data : array or function
        X, or a function that takes a replicate's number and returns its X.
    dimension : float or (float, float)
        The true value, or the lowest and the highest accepted one.
    replicates : int, default=1
        The number of replicates. With a fixed X they differ in our estimators' seeds alone.
    noise : float, default=0.0
        The noise level, as a label for the results. `with_noise` adds noise.

    Examples
    --------
    >>> Problem("plane", lambda seed: np.random.default_rng(seed).random((500, 2)), 2).bounds
    (2.0, 2.0)
    """

    name: str
    data: Any = field(repr=False)
    dimension: float | tuple[float, float]
    _: KW_ONLY
    replicates: int = 1
    noise: float = 0.0

    def __post_init__(self) -> None:
        integer(1)("replicates", self.replicates)
        ends = np.ravel(self.dimension).tolist()
        for end in ends:
            number(0, exclusive=True)("dimension", end)
        if len(ends) not in (1, 2) or ends[0] > ends[-1]:
            raise ValueError(f"dimension must be a number or (low, high), not {self.dimension!r}")

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest accepted dimension."""
        ends = np.ravel(self.dimension)
        return float(ends[0]), float(ends[-1])

    def draw(self, replicate: int) -> Any:
        """The X of one replicate."""
        return self.data(replicate) if callable(self.data) else self.data

    def with_noise(self, eta: float) -> "Problem":
        """The same problem with the noise of `datasets.add_noise`."""
        number(0)("noise", eta)

        def draw(replicate: int) -> Floats:
            return add_noise(self.draw(replicate), eta, random_state=replicate)

        return replace(self, data=draw, noise=eta) if eta else self


def made_problem(
    shape: str, n_samples: int, replicates: int, dimension: int | None = None, name: str = ""
) -> Problem:
    """The problem of a set that `datasets.make` draws."""
    draw = partial(make, shape, dimension=dimension)
    truth = draw(1).dimension
    return Problem(
        name or shape,
        lambda seed: draw(n_samples, random_state=seed).X,
        truth,
        replicates=replicates,
    )


@documented
def synthetic_problems(
    names: Iterable[str] = THESIS_SETS,
    *,
    n_samples: int = 2500,
    replicates: int = 20,
    noise: float = 0.0,
) -> list[Problem]:
    """The thesis's 21 synthetic sets, or others that `datasets.make` knows by name alone.

    Parameters
    ----------
    names : iterable of str, default=THESIS_SETS
        The sets, such as ``"M7"`` or ``"henon"``.
    {parameters}
    """
    return [made_problem(name, n_samples, replicates).with_noise(noise) for name in names]


class _RealSet(NamedTuple):
    file: str
    dimension: float | tuple[float, float]
    #: For a time series: the length of a row, and the first value that is used.
    window: int = 0
    start: int = 0


_REAL_SETS = {
    "DSVC1": _RealSet("dsvc1", 2.26, window=20),
    "ISOMAP": _RealSet("isomap_faces_32x32", 3),
    "SantaFe": _RealSet("santafe_d", 9, window=50, start=50_000),
    "MNIST1": _RealSet("mnist_1", (8, 11)),
    "Isolet": _RealSet("isolet", (16, 22)),
}


@documented
def real_problems(folder: str | PathLike[str], *, noise: float = 0.0) -> list[Problem]:
    """Five of the thesis's six real sets, from the files that the manual describes.

    A set of over 2500 rows has five replicates, each a random subset of that size.

    Parameters
    ----------
    folder : path
        The folder of those files.
    {noise}
    """
    problems = []
    for name, (file, dimension, window, start) in _REAL_SETS.items():
        path, key = Path(folder, f"{file}.npz"), "series" if window else "X"
        with np.load(path) as archive:
            if key not in archive:
                raise ValueError(f"{path} must hold an array named {key!r}")
            X = archive[key]
        if window:
            X = delay_embed(X[start:], window, step=window)
        if len(X) > _SUBSET_SIZE:
            problems.append(Problem(name, partial(_subset, X), dimension, replicates=_N_SUBSETS))
        else:
            problems.append(Problem(name, X, dimension))
    return [problem.with_noise(noise) for problem in problems]


def _subset(X: Any, seed: int) -> Any:
    return X[np.random.default_rng(seed).choice(len(X), _SUBSET_SIZE, replace=False)]


@documented
def poster_problems(*, replicates: int = 100) -> list[Problem]:
    """The seven synthetic rows of the poster's table."""
    curved: dict[str, tuple[Callable[[int], Floats], int]] = {
        "helix": (_helix, 1),
        "Swiss roll": (_swiss_roll, 2),
    }
    shapes = [("gaussian", 5, 1000)]
    shapes += [(shape, d, n) for shape, d in (("sphere", 7), ("cube", 12)) for n in (1000, 5000)]
    return [
        *(Problem(f"{name} N=1000", *rest, replicates=replicates) for name, rest in curved.items()),
        *(made_problem(shape, n, replicates, d, f"{shape} N={n}") for shape, d, n in shapes),
    ]


def _helix(seed: int) -> Floats:
    t = np.random.default_rng(seed).uniform(0, 4 * np.pi, 1000)
    return np.column_stack([5 * np.cos(t), 5 * np.sin(t), t])


def _swiss_roll(seed: int) -> Floats:
    t, height = (
        np.random.default_rng(seed).uniform([1.5 * np.pi, 0], [4.5 * np.pi, 21], (1000, 2)).T
    )
    return np.column_stack([t * np.cos(t), height, t * np.sin(t)])
