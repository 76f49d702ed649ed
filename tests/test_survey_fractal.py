"""The survey's fractal methods, CorrInt's corrections, and IncisingBalls."""

import intdim
import numpy as np
import pytest
from intdim import (
    CorrInt,
    IncisingBalls,
    InformationDimension,
    PackingNumbers,
    Quantization,
    Takens,
)
from intdim.datasets import make
from scipy.spatial.distance import cdist, pdist


@pytest.mark.parametrize("cls", [Takens, InformationDimension, PackingNumbers, Quantization])
def test_the_sierpinski_triangle(cls):
    fit = cls().fit(make("sierpinski", 10_000).X)
    assert fit.dimension_ == pytest.approx(np.log2(3), rel=0.1)


@pytest.mark.parametrize("theiler", [0, 20])
def test_takens_against_all_pairs(base, theiler):
    distances = cdist(base, base)[np.triu_indices(len(base), theiler + 1)]
    close = distances[distances <= 1.5]
    fit = Takens(cutoff=1.5, theiler=theiler).fit(base)
    assert fit.n_pairs_ == len(close)
    assert fit.dimension_ == pytest.approx(1 / np.log(1.5 / close).mean(), rel=1e-10)


def test_takens_with_a_cutoff_beyond_all_pairs(base):
    with pytest.raises(ValueError, match="raise cutoff"):
        Takens(cutoff=1e-6).fit(base)
    with pytest.warns(intdim.DataWarning, match="exceeds every distance"):
        Takens(cutoff=1e6).fit(base)


def test_the_information_dimension_of_many_points_in_four_dimensions():
    X = make("cube", 100_000, dimension=4).X
    assert InformationDimension().fit(X).dimension_ == pytest.approx(4, rel=0.1)


def test_the_information_dimension_weighs_boxes_by_their_mass():
    """Biased binary digits fill the interval, but their dimension is a digit's entropy."""
    digits = np.random.default_rng(0).random((20_000, 20)) < 0.2
    X = digits @ 0.5 ** np.arange(20) + 1e-6 * np.random.default_rng(1).random(20_000)
    bits = -(0.2 * np.log2(0.2) + 0.8 * np.log2(0.8))
    assert InformationDimension().fit(X[:, None]).dimension_ == pytest.approx(bits, rel=0.1)


def test_packings_against_a_plain_loop(base):
    fit = PackingNumbers(n_repeats=1, random_state=3).fit(base)
    distances = cdist(base, base)
    for radius, size in zip(fit.radii_, fit.sizes_[0], strict=True):
        taken = []
        for row in np.random.default_rng(3).permutation(len(base)):
            if (distances[row, taken] > radius).all():
                taken.append(row)
        assert size == len(taken)


def test_the_quantization_error_of_an_interval_falls_as_one_over_k():
    fit = Quantization(n_centers=16).fit(np.linspace(0, 1, 2000)[:, None])
    np.testing.assert_allclose(fit.errors_, 1 / fit.sizes_, rtol=0.05)


def test_camastras_correction_undoes_the_bias_of_a_high_dimension():
    X = make("cube", 1000, dimension=15, random_state=5).X
    assert CorrInt().fit(X).dimension_ < 12
    assert CorrInt(correction="camastra").fit(X).dimension_ == pytest.approx(15, rel=0.1)


@pytest.mark.parametrize(("share", "n_copies"), [(0.5, 1), (0.1, 1), (0.01, 1), (0.3, 3)])
def test_tattis_dimension_counts_independent_columns_however_sparse(share, n_copies):
    bits = np.random.default_rng(0).random((1000, 100)) < share
    fit = CorrInt(correction="tatti").fit(np.tile(bits, n_copies))
    assert fit.dimension_ == pytest.approx(100, rel=0.15)


def test_tattis_dimension_takes_tied_distances():
    bits = np.random.default_rng(0).random((4000, 18)) < 0.5
    every_corner = np.indices([2] * 10).reshape(10, -1).T
    for X in (bits, every_corner):
        assert CorrInt(correction="tatti").fit(X).dimension_ == pytest.approx(X.shape[1], rel=0.05)


def test_tattis_dimension_refuses_other_data(base):
    with pytest.raises(ValueError, match="needs binary data"):
        CorrInt(correction="tatti").fit(base)


def test_the_polynomial_of_a_sphere_is_archimedes():
    """A cap of chord r has the area pi r^2 exactly, so a share r^2 / 4 of all pairs is within r."""
    X = make("sphere", 2000, dimension=2, n_features=9).X
    fit = IncisingBalls(200).fit(X)
    np.testing.assert_array_equal(fit.counts_, np.searchsorted(np.sort(pdist(X)), fit.radii_))
    leading = len(pdist(X)) * fit.radii_[-1] ** 2 / 4
    np.testing.assert_allclose(fit.coefficients_ / leading, [0, 0, 1], atol=0.02)


@pytest.mark.parametrize(("name", "degree"), [("M13", 1), ("M11", 2), ("M3", 4), ("sierpinski", 2)])
def test_the_degree_is_the_dimension_rounded_up(name, degree):
    assert IncisingBalls().fit(make(name).X).dimension_ == degree


def test_chance_adds_at_most_one_degree_and_seldom():
    spheres = (make("sphere", 600, dimension=2, n_features=30, random_state=i) for i in range(100))
    degrees = [IncisingBalls().fit(sphere.X).dimension_ for sphere in spheres]
    assert set(degrees) <= {2, 3}
    assert degrees.count(2) >= 95


@pytest.mark.parametrize("base", [3, 10])
def test_the_gaps_of_a_cantor_set_are_no_plateau(base):
    digits = np.random.default_rng(0).random((2500, 14)) < 0.5
    X = digits @ float(base) ** -np.arange(14)[:, None]
    expected = np.log(2) / np.log(base)
    assert InformationDimension().fit(X).dimension_ == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    "estimator", [PackingNumbers(), Quantization(), CorrInt(100), InformationDimension()], ids=repr
)
def test_scales_that_straddle_the_gap_between_clusters_get_a_warning(estimator):
    rng = np.random.default_rng(0)
    X = rng.random((2400, 3)) + np.repeat(50 * rng.normal(size=(40, 3)), 60, axis=0)
    with pytest.warns(intdim.DataWarning, match=r"no one slope.* clusters"):
        estimator.fit(X)
