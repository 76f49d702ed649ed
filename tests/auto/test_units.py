"""Units, and directions of unequal size, do not decide the answer."""

import intdim
import numpy as np
import pytest
from intdim import estimate
from intdim.datasets import make
from scipy import sparse
from scipy.stats import ortho_group, special_ortho_group
from sklearn.datasets import load_breast_cancer, load_wine

from tests.auto.samples import assert_right, covers, note_with


def in_mixed_units(seed):
    return np.random.default_rng(seed).random((1200, 7)) * [5000, 40, 900, 1, 0.02, 3, 0.2]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_columns_in_different_units_are_evened_out(form, seed):
    result = estimate(form(in_mixed_units(seed)))
    assert_right(result, 7)
    assert "standardize=False" in note_with(result, "different units")


@pytest.mark.parametrize("seed", range(3))
def test_the_units_can_be_kept(seed):
    result = estimate(in_mixed_units(seed), standardize=False)
    assert result.dimension <= 4
    assert not any("units" in note for note in result.notes)


def test_a_curved_manifold_in_different_units():
    X = make("sphere", dimension=5, n_features=12).X
    assert_right(estimate(X * np.geomspace(1e4, 1e-2, 12)), 5)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_raw_tables_read_as_standardised_ones(load):
    X = load().data
    assert float(estimate(X)) == pytest.approx(float(estimate(X / X.std(axis=0))), rel=0.25)


def test_small_directions_that_are_not_columns_are_evened_out():
    rng = np.random.default_rng(0)
    X = rng.random((2000, 6)) * np.geomspace(1, 0.005, 6) @ ortho_group.rvs(20, random_state=0)[:6]
    result = estimate(X)
    assert_right(result, 6)
    note_with(result, "evened out")


@pytest.mark.parametrize("seed", range(3))
def test_a_product_of_manifolds_of_unequal_size(seed):
    rotations = special_ortho_group.rvs(3, 2500, random_state=seed).reshape(2500, 9)
    sphere = make("sphere", dimension=7, n_features=8, random_state=seed).X
    assert_right(estimate(np.c_[rotations, 0.4 * sphere]), 10)


def test_many_large_columns_do_not_hide_the_rest_of_a_table():
    sizes = np.r_[np.geomspace(0.01, 10, 10), np.full(10, 1000)]
    assert_right(estimate(np.random.default_rng(0).normal(size=(1500, 20)) * sizes), 20)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rare_flags_do_not_keep_a_table_from_being_evened_out(form):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(1500, 4)) * [1e4, 10, 1, 0.1], np.eye(12)[rng.choice(12, 1500)]]
    assert_right(estimate(form(X)), 4)


def test_independent_columns_that_were_evened_out_may_have_been_noise():
    rng = np.random.default_rng(0)
    angles, noise = rng.uniform(0, 2 * np.pi, 1500), rng.normal(size=(1500, 6))
    result = estimate(np.c_[np.cos(angles), np.sin(angles), noise * np.geomspace(1e-5, 1e-2, 6)])
    assert covers(result, 1, 7)
    note_with(result, "If the 6 smallest are only noise, the dimension is 1.")


@pytest.mark.parametrize("ratio", [12, 100, 1e5])
def test_small_level_columns_may_be_noise_or_units(ratio):
    X = np.random.default_rng(0).normal(size=(2000, 9)) * np.repeat([ratio, 1], [3, 6])
    result = estimate(X)
    assert covers(result, 3, 9)
    assert "leaves 3; as measurements in other units, the dimension is 9" in note_with(
        result, "6 small columns"
    )
    assert estimate(X, standardize=True).dimension == 9


def test_local_values_and_the_curve_use_the_same_units():
    X = in_mixed_units(0)
    with pytest.warns(intdim.DataWarning, match="bound"):
        assert np.median(intdim.local_dimension(X)) == pytest.approx(7, rel=0.15)
    curve = intdim.scale_curve(X)
    assert curve.is_standardized
    np.testing.assert_allclose(curve.scales, intdim.scale_curve(X / X.std(axis=0)).scales, 1e-3)


@pytest.mark.parametrize("function", [estimate, intdim.local_dimension, intdim.scale_curve])
def test_a_wrong_standardize_is_refused(function, base):
    with pytest.raises(ValueError, match="standardize must be 'auto', True or False"):
        function(base, standardize="yes")
    with pytest.raises(ValueError, match="standardize=True needs coordinates"):
        function(base, standardize=True, metric="cosine")
