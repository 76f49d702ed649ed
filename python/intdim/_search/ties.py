"""Tied distances, which break every model of randomly placed points."""

import numpy as np

from intdim._types import Floats

#: Distances this close are tied. The margin covers a grid that was stored in float32.
TIE = 1e-4
# Counts and bits tie often by chance. On a lattice nearly all distances do.
_LATTICE_FRACTION = 0.7


def tied_fraction(distances: Floats) -> float:
    """The fraction of the lists whose two nearest neighbours are equally far."""
    first, second = distances[:, 0], distances[:, 1]
    return float(np.mean(second - first <= TIE * first))


def is_lattice(distances: Floats) -> bool:
    return tied_fraction(distances) > _LATTICE_FRACTION


def check_ties(distances: Floats, method: str) -> None:
    """For a method that models random distances."""
    if is_lattice(distances):
        raise ValueError(
            f"{method} is undefined on tied distances: {tied_fraction(distances):.0%} of the "
            "points have two nearest neighbours equally far, as on a grid. "
            "estimate and MLSVD do not mind ties"
        )
