"""FastDANCo's splines: the statistics of uniform balls, for any d, N and k.

``balls.npz`` holds a cubic tensor-product spline for each statistic: the knots of three axes, and
coefficients of shape (k, N, d, statistic). ``scripts/make_ball_table.py`` writes it.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from intdim._types import Floats

MIN_DIMENSION, MAX_DIMENSION = 2, 2000
MIN_NEIGHBORS = 4
DEGREE = 3


def coordinates(n_points: Any, k: Any, dimension: Any) -> dict[str, Any]:
    """The three axes, along which the statistics bend gently."""
    return {"k": np.log(k - 2.5), "n": np.log(n_points / (k + 1)), "d": np.log(dimension - 0.5)}


def encode(statistics: Floats, dimension: Any) -> Floats:
    """Take the trend in d out of (d_ml, nu, tau), which the last axis holds."""
    d_ml, nu, tau = np.moveaxis(statistics, -1, 0)
    return np.stack([np.log(d_ml / dimension), nu, np.log(tau / dimension)], axis=-1)


def _decode(values: Floats, dimension: Any) -> Floats:
    ln_d_ml, nu, ln_tau = values.T
    return np.column_stack([dimension * np.exp(ln_d_ml), nu, dimension * np.exp(ln_tau)])


def look_up(n_points: int, k: int, cap: int) -> Floats | None:
    """(d_ml, nu, tau) for each d from 2 to the cap or to 2000. None if N or k is not covered."""
    table = _load()
    dimensions = np.arange(MIN_DIMENSION, min(cap, MAX_DIMENSION) + 1)
    position = coordinates(n_points, k, dimensions)
    if not all(table[axis][0] <= position[axis] <= table[axis][-1] for axis in "kn"):
        return None
    values = table["coefficients"]
    for axis in "kn":
        values = np.einsum("i,i...->...", _basis(table[axis], position[axis])[0], values)
    return _decode(
        np.einsum("xi,ij->xj", _basis_of_dimensions()[: len(dimensions)], values), dimensions
    )


@cache
def _basis_of_dimensions() -> Floats:
    dimensions = np.arange(MIN_DIMENSION, MAX_DIMENSION + 1)
    return _basis(_load()["d"], coordinates(1, MIN_NEIGHBORS, dimensions)["d"])


def _basis(knots: Floats, positions: Any) -> Floats:
    """Each B-spline at each position, by Cox and de Boor. Importing SciPy's outlasts a fit."""
    x = np.reshape(positions, (-1, 1))
    spans = np.clip(np.searchsorted(knots, x, "right") - 1, DEGREE, len(knots) - DEGREE - 2)
    basis = (spans == np.arange(len(knots) - 1)).astype(float)
    for degree in range(1, DEGREE + 1):
        widths = knots[degree:] - knots[:-degree]
        rises = (x - knots[:-degree]) / np.where(widths > 0, widths, np.inf)
        basis = rises[:, :-1] * basis[:, :-1] + (1 - rises[:, 1:]) * basis[:, 1:]
    return np.asarray(basis)


@cache
def _load() -> dict[str, Floats]:
    with files(__package__).joinpath("balls.npz").open("rb") as file, np.load(file) as archive:
        return {name: np.ascontiguousarray(archive[name], dtype=float) for name in archive}
