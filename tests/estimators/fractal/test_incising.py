"""IncisingBalls, against the exact pair counts of a sphere."""

import numpy as np
import pytest
from intdim import (
    IncisingBalls,
)
from intdim.datasets import make
from scipy.spatial.distance import pdist


def test_the_polynomial_of_a_sphere_is_archimedes():
    """A cap of chord r has the area pi r^2 exactly, so r^2 / 4 of all pairs are within r."""
    X = make("sphere", 2000, dimension=2, n_features=9).X
    fit = IncisingBalls(200).fit(X)
    np.testing.assert_array_equal(fit.counts_, np.searchsorted(np.sort(pdist(X)), fit.radii_))
    leading = len(pdist(X)) * fit.radii_[-1] ** 2 / 4
    np.testing.assert_allclose(fit.coefficients_ / leading, [0, 0, 1], atol=0.02)


@pytest.mark.parametrize(("name", "degree"), [("M13", 1), ("M11", 2), ("M3", 4), ("sierpinski", 2)])
def test_the_degree_is_the_dimension_rounded_up(name, degree):
    assert IncisingBalls().fit(make(name).X).dimension_ == degree


def test_sampling_noise_adds_at_most_one_degree_and_seldom():
    spheres = (make("sphere", 600, dimension=2, n_features=30, random_state=i) for i in range(100))
    degrees = [IncisingBalls().fit(sphere.X).dimension_ for sphere in spheres]
    assert set(degrees) <= {2, 3}
    assert degrees.count(2) >= 95
