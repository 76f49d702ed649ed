"""Tied distances, which break every model of randomly placed points."""

import math

import numpy as np

from intdim._context import Context
from intdim._data.points import Points
from intdim._types import Floats

#: Distances this close are tied. The margin covers a grid that was stored in float32.
TIE = 1e-4
#: The relative growth that stands in for none, to keep the value of a far outlier finite.
LEAST_GROWTH = float(np.finfo(float).eps)
# On a lattice nearly all distances tie.
_LATTICE_FRACTION = 0.7
# If a larger fraction of the points has a tie, rounding biases TwoNN by about that fraction.
_HARMLESS_FRACTION = 0.05
# In d dimensions a fraction d * margin ties by accident, which must stay well below the above.
_NARROW_TIE = 1e-5
# With fewer rows, an estimate can be far too high by chance.
_FEWEST_ROWS = 50


def tied_fraction(distances: Floats, margin: float = TIE) -> float:
    """The fraction of the lists whose two nearest neighbours are equally far."""
    first, second = distances[:, 0], distances[:, 1]
    return float(np.mean(second - first <= margin * first))


def is_lattice(distances: Floats) -> bool:
    return tied_fraction(distances) > _LATTICE_FRACTION


def has_many_ties(distances: Floats) -> bool:
    """Whether the bias from ties exceeds the scatter that the number of points causes."""
    return tied_fraction(distances, _NARROW_TIE) > _HARMLESS_FRACTION + 1 / math.sqrt(
        len(distances)
    )


def describe_ties(distances: Floats) -> str:
    return f"{tied_fraction(distances):.0%} of the points have two nearest neighbours equally far"


def check_ties(distances: Floats, method: str, context: Context) -> None:
    """For a method that models random distances."""
    if is_lattice(distances):
        raise ValueError(
            f"{method} is undefined on tied distances: {describe_ties(distances)}, as on a grid. "
            "estimate and MLSVD do not mind ties"
        )
    if has_many_ties(distances):
        context.warn(
            f"{method} may be far off on tied distances: {describe_ties(distances)}, as in counts "
            "or rounded values. estimate and MLSVD do not mind ties."
        )


def check_near_ties(dimension: float, points: Points, method: str, context: Context) -> None:
    """No margin finds distances that noise has only just untied, but the answer shows them."""
    if dimension > 2 * points.n_features + 2 and points.n_rows >= _FEWEST_ROWS:
        context.warn(
            f"{method} reads {dimension:.3g} dimensions in {points.n_features} columns. The "
            "distances may be nearly tied, as on a grid with a little noise."
        )
