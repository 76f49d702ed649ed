"""SPPCA, against the integrated evidence and on known loadings."""

import numpy as np
import pytest
from intdim import SPPCA
from scipy import stats
from scipy.special import logsumexp


def test_sppca_finds_sparse_loadings_that_the_principal_axes_mix():
    rng = np.random.default_rng(0)
    blocks = np.kron(np.eye(3), np.ones((4, 1)))
    X = rng.normal(size=(2000, 3)) @ blocks.T + 0.3 * rng.normal(size=(2000, 12))
    sizes = np.abs(SPPCA().fit(X).loadings_)
    sizes = sizes[:, sizes[::4].argmax(axis=1)]
    np.testing.assert_allclose(sizes / sizes.max(), blocks, atol=0.07)


def test_sppcas_bound_lies_just_under_the_evidence():
    """Two features and one component leave two loadings to integrate over."""
    X = np.random.default_rng(0).normal(size=(30, 2)) @ [[1, 0.8], [0, 0.5]]
    fit = SPPCA().fit(X)
    X = X - X.mean(axis=0)
    X /= np.sqrt(np.linalg.eigvalsh(X.T @ X / 30)[-1])
    W = np.stack(np.meshgrid(*[np.arange(-4, 4, 0.02) + 0.01] * 2), axis=-1).reshape(-1, 2)
    covariances = W[:, :, None] * W[:, None] + fit.noise_variance_ * np.eye(2)
    residuals = np.einsum("kij,ij->k", np.linalg.inv(covariances), X.T @ X)
    likelihoods = -(30 * np.linalg.slogdet(2 * np.pi * covariances)[1] + residuals) / 2
    priors = stats.laplace.logpdf(W, scale=np.abs(fit.loadings_).mean()).sum(axis=1)
    evidence = logsumexp(likelihoods + priors) + 2 * np.log(0.02)
    # The bound sees one of the two signs of W.
    assert fit.dimension_ == 1
    assert evidence - 2 < fit.evidence_ + np.log(2) < evidence


def test_sppca_refuses_more_components_than_it_fits():
    X = np.random.default_rng(0).normal(size=(600, 160)) * np.r_[np.full(140, 1e3), np.ones(20)]
    with pytest.raises(ValueError, match="at most 128 components"):
        SPPCA().fit(X)
