"""LocalPCA and local spectra, against NumPy."""

import intdim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import _core, neighbor_graph
from intdim._context import Context
from intdim.datasets import add_noise, make
from scipy import sparse


@given(size=st.integers(2, 40), n_features=st.integers(1, 40), is_sparse=st.booleans())
def test_spectra_are_the_singular_values_of_the_centred_rows(size, n_features, is_sparse):
    rng = np.random.default_rng(size)
    X = rng.normal(size=(60, n_features)) * rng.random(n_features) + 100
    groups = np.array([rng.permutation(60)[:size] for _ in range(3)], dtype=np.intp)
    points = neighbor_graph(sparse.csr_array(X) if is_sparse else X, 1)._points
    spectra = _core.local_spectra(points, groups, Context(2))
    centred = X[groups] - X[groups].mean(axis=1, keepdims=True)
    length = min(size - 1, n_features)
    expected = np.linalg.svd(centred, compute_uv=False)[:, :length] / np.sqrt(size - 1)
    np.testing.assert_allclose(spectra[:, :length], expected, atol=1e-6)
    np.testing.assert_allclose(spectra[:, length:], 0, atol=1e-6)


def test_local_pca_is_pca_of_each_neighbourhood():
    X = make("M4", 300).X
    fit = intdim.LocalPCA(25, rule="participation").fit(X)
    spectra = np.array(
        [np.linalg.eigvalsh(np.cov(X[rows].T)) for rows in intdim.neighbor_graph(X, 25).indices]
    )
    expected = spectra.sum(axis=1) ** 2 / (spectra**2).sum(axis=1)
    np.testing.assert_allclose(fit.dimension_pw_, expected)
    assert fit.dimension_ == pytest.approx(expected.mean())
    pooled = intdim.LocalPCA(25, rule="participation", variant="pooled").fit(X)
    fractions = np.mean(spectra / spectra.sum(axis=1, keepdims=True), axis=0)
    assert pooled.dimension_ == pytest.approx(1 / np.sum(fractions**2))


def test_voronoi_centres_see_through_noise_that_fills_neighbourhoods():
    X = add_noise(make("cube", 4000, dimension=2, n_features=6).X, 1.5)
    assert intdim.LocalPCA(20).fit(X).dimension_ > 4
    assert round(intdim.LocalPCA(20, variant="voronoi").fit(X).dimension_) == 2


def test_voronoi_needs_coordinates(base):
    with pytest.raises(ValueError, match="needs dense coordinates"):
        intdim.LocalPCA(variant="voronoi").fit(sparse.csr_array(base))
