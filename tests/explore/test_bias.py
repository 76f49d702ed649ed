"""`local_dimension` under each metric, and at its bound."""

import numpy as np
import pytest
from intdim import DataWarning, local_dimension
from intdim.datasets import make


def uncapped(X):
    """With faint further columns, so that the number of columns is no bound."""
    return np.c_[X, 1e-9 * np.random.default_rng(1).random((len(X), 2 * X.shape[1]))]


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev"])
@pytest.mark.parametrize("dimension", [3, 12, 40])
def test_another_norm_reads_a_cube_as_the_euclidean_does(metric, dimension):
    X = uncapped(make("cube", 2000, dimension=dimension).X)
    expected = np.median(local_dimension(X))
    assert np.median(local_dimension(X, metric=metric)) == pytest.approx(expected, rel=0.07)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("dimension", [5, 20])
def test_a_torus_has_no_edge_to_correct_for(metric, dimension):
    X = uncapped(np.random.default_rng(0).uniform(0, 360, (2000, dimension)))
    values = local_dimension(X, metric=metric, period=360)
    assert np.median(values) == pytest.approx(dimension, rel=0.05)


def test_angles_that_do_not_go_round_have_an_edge():
    X = uncapped(10 * make("ball", 2000, dimension=20).X)
    np.testing.assert_allclose(local_dimension(X, period=360), local_dimension(X))


@pytest.mark.filterwarnings("ignore::intdim.DataWarning")
def test_symbols_under_hamming():
    for n_symbols in (2, 4):
        fair = np.random.default_rng(0).integers(n_symbols, size=(2000, 48))
        assert np.median(local_dimension(fair, metric="hamming")) == pytest.approx(48, rel=0.1)
    signs = (
        np.random.default_rng(0).normal(size=(2000, 8))
        @ np.random.default_rng(1).normal(size=(8, 300))
        > 0
    )
    assert np.median(local_dimension(signs, metric="hamming")) == pytest.approx(8, rel=0.1)


def test_values_on_the_bound_are_counted_in_a_warning():
    with pytest.warns(DataWarning, match="at its bound") as caught:
        values = local_dimension(make("gaussian", 1000, dimension=6).X)
    assert values.max() == 6
    assert f"for {np.count_nonzero(values == 6)} of 1000 points" in str(caught[0].message)
