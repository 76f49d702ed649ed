"""The stored statistics of balls, against reference values and new simulations."""

from importlib.resources import files

import numpy as np
import pytest
from intdim import _core
from intdim._context import Context
from intdim._tables import balls
from scipy.interpolate import BSpline


@pytest.mark.parametrize(
    ("n_points", "dimension", "k", "expected"),
    [
        (2500, 2, 10, (1.98, 1.553, 1.75)),
        (2500, 10, 10, (8.78, 1.427, 12.03)),
        (2500, 70, 10, (39.2, 1.232, 141.3)),
        (500, 200, 10, (67.8, 1.141, 496)),
        (250, 8, 5, (6.90, 1.400, 12.68)),
        (10**4, 30, 20, (22.28, 1.325, 45.5)),
        (10**6, 20, 10, (17.76, 1.452, 24.5)),
        (10**9, 20, 10, (18.79, 1.506, 22.4)),
    ],
)
def test_splines_give_the_reference_statistics(n_points, dimension, k, expected):
    assert balls.look_up(n_points, k, dimension)[-1] == pytest.approx(expected, rel=0.015)


@pytest.mark.parametrize(
    "ball", [(45, 7, 12), (700, 3, 8), (3000, 1500, 4), (400, 50, 70), (10**7, 330, 9)]
)
def test_splines_hold_between_their_knots(ball):
    n_points, dimension, k = ball
    simulated = _core.ball_statistics(ball, 200_000 // k, True, 1, Context(None))
    assert balls.look_up(n_points, k, dimension)[-1] == pytest.approx(simulated, rel=0.02)


def test_the_table_is_small():
    assert len(files("intdim._tables").joinpath("balls.npz").read_bytes()) < 10**6


def test_the_basis_is_scipys():
    for axis in "knd":
        knots = balls._load()[axis]
        positions = np.r_[knots, np.linspace(knots[0], knots[-1], 50)]
        expected = BSpline.design_matrix(positions, knots, balls.DEGREE).toarray()
        np.testing.assert_allclose(balls._basis(knots, positions), expected, atol=1e-14)
