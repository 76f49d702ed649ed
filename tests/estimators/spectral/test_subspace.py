"""What the methods that look for a subspace in noise must all do."""

import intdim
import numpy as np
import pytest
from intdim import (
    BPCA,
    MLSVD,
    PPCA,
    SPPCA,
    SePCA,
)
from intdim.datasets import make


def subspace(n_rows, n_features, dimension, noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, dimension)) @ rng.normal(size=(dimension, n_features))
    return X + rng.normal(0, noise, X.shape)


@pytest.mark.parametrize("cls", [PPCA, BPCA, SePCA, SPPCA])
@pytest.mark.parametrize("shape", [(600, 50), (120, 120), (60, 200)])
def test_faint_noise_is_never_taken_for_rank(cls, shape):
    for noise in np.geomspace(1e-8, 1e-2, 19):
        assert cls().fit(subspace(*shape, 5, noise)).dimension_ == 5, noise


@pytest.mark.parametrize("cls", [BPCA, SPPCA])
def test_a_variational_fit_with_too_few_rows_gets_a_warning(cls):
    X = subspace(100, 60, 40, 0.01)
    assert PPCA().fit(X).dimension_ == 40
    with pytest.warns(intdim.DataWarning, match=r"drop sharply after 40.*Use PPCA"):
        cls().fit(X)


@pytest.mark.parametrize("cls", [MLSVD, BPCA])
@pytest.mark.parametrize("sigma", [0.001, 0.05, 0.2])
@pytest.mark.parametrize(
    ("n_samples", "d", "n_features"),
    [(2000, 1, 10), (2000, 2, 3), (1000, 5, 100), (2500, 20, 40), (2500, 50, 60), (150, 3, 200)],
)
def test_noisy_linear_subspaces_are_exact(cls, n_samples, d, n_features, sigma):
    for seed in range(3):
        X = make("gaussian", n_samples, dimension=d, n_features=n_features, random_state=seed).X
        X += np.random.default_rng([seed, 1]).normal(0, sigma, X.shape)
        assert cls().fit(X).dimension_ == d


@pytest.mark.parametrize("cls", [MLSVD, BPCA])
def test_a_spectrum_without_a_gap_is_an_error(cls):
    with pytest.raises(ValueError, match="finds no structure"):
        cls().fit(make("gaussian", 100, dimension=400).X)


@pytest.mark.parametrize("cls", [SePCA, SPPCA])
@pytest.mark.parametrize("shape", [(2000, 1, 10), (1000, 5, 100), (2500, 20, 40), (150, 3, 200)])
def test_a_subspace_in_noise_and_the_noise(cls, shape):
    n_rows, dimension, n_features = shape
    X = np.random.default_rng(0).normal(size=(n_rows, n_features))
    X[:, :dimension] *= 8
    fit = cls().fit(X)
    assert fit.dimension_ == dimension
    unit = np.linalg.eigvalsh(np.cov(X.T))[-1]
    assert fit.noise_variance_ * unit == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize("cls", [SePCA, SPPCA])
def test_a_single_axis_of_noise_is_found(cls):
    X = np.random.default_rng(0).normal(size=(2500, 21)) * np.r_[np.full(20, 8), 1]
    assert cls().fit(X).dimension_ == 20
