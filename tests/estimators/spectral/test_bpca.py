"""BPCA, against the variational iteration."""

import numpy as np
import pytest
from intdim import BPCA


def test_bpca_is_where_the_variational_iteration_ends():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(201, 12)) * np.r_[4, 3, 2, np.ones(9)]
    # Centring leaves 200 degrees of freedom.
    left, values, _ = np.linalg.svd((X - X.mean(axis=0)).T, full_matrices=False)
    V = left * values @ np.linalg.qr(rng.normal(size=(200, 12)))[0].T
    (D, N), H = V.shape, 8
    W, W_covariance, priors, noise = left[:, :H].copy(), np.zeros((H, H)), np.ones(H), 1.0
    for _ in range(3000):
        WW = W.T @ W + D * W_covariance
        Z_covariance = np.linalg.inv(WW / noise + np.eye(H))
        Z = V.T @ W @ Z_covariance / noise
        ZZ = Z.T @ Z + N * Z_covariance
        W_covariance = np.linalg.inv(ZZ / noise + np.diag(1 / priors))
        W = V @ Z @ W_covariance / noise
        WW = W.T @ W + D * W_covariance
        priors = WW.diagonal() / D
        noise = (np.sum(V**2) - 2 * np.sum(V * (W @ Z.T)) + np.trace(WW @ ZZ)) / (D * N)
    fit = BPCA().fit(X)
    assert fit.dimension_ == np.count_nonzero(np.linalg.norm(W, axis=0) > 1e-3) == 3
    assert fit.noise_variance_ * values[0] ** 2 / N == pytest.approx(noise, rel=2e-3)
