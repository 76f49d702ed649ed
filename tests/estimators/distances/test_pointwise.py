"""MOM, MADA and TLE, each against its definition in coordinates."""

from itertools import permutations

import intdim
import numpy as np
import pytest
from scipy.optimize import brentq

from tests.helpers import (
    check_local_value,
    small_sets,
)


def mom(vectors):
    radii = np.linalg.norm(vectors, axis=1)
    return radii.mean() / (radii[-1] - radii.mean())


def mada(vectors):
    radii = np.linalg.norm(vectors, axis=1)
    return np.log(2) / np.log(radii[-1] / radii[len(radii) // 2 - 1])


def tle(vectors):
    vectors = vectors / np.linalg.norm(vectors[-1])

    def factor(q, v):
        # Shrunk by s towards q, the unit ball has the centre (1 - s) q and the radius s.
        return brentq(lambda s: np.linalg.norm(v - (1 - s) * q) - s, 0, 1 + 1e-6)

    factors = [factor(sign * q, v) for q, v in permutations(vectors, 2) for sign in (1, -1)]
    return -1 / np.mean(np.log([*factors, *2 * list(np.linalg.norm(vectors, axis=1))]))


@pytest.mark.parametrize(
    ("name", "settings", "definition"),
    [
        ("MOM", {}, mom),
        ("MADA", {}, mada),
        ("TLE", {}, tle),
    ],
)
@small_sets
def test_a_row_s_value_is_the_definition_s(name, settings, definition, seed, n_features, half):
    check_local_value(getattr(intdim, name)(2 * half, **settings), definition, seed, n_features)


def test_mada_is_not_lowered_or_raised_by_an_odd_k():
    X = intdim.datasets.make("sphere", 5000, dimension=2, n_features=3).X
    assert intdim.MADA(5, average="harmonic").fit(X).dimension_ == pytest.approx(
        2 * np.log(5 / 2) / (1 / 2 + 1 / 3 + 1 / 4), 0.03
    )
