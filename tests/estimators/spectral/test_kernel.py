"""KernelPCA, against scikit-learn."""

import numpy as np
from intdim import KernelPCA
from intdim.datasets import make
from sklearn import decomposition


def test_the_kernels_eigenvalues_are_scikit_learns():
    X = make("M7", 200).X
    squared_sigma = (0.5 * np.linalg.norm(X - X.mean(axis=0), axis=1).max()) ** 2
    peer = decomposition.KernelPCA(kernel="rbf", gamma=0.5 / squared_sigma).fit(X)
    fit = KernelPCA(width=0.5).fit(X)
    np.testing.assert_allclose(fit.variances_[:20], peer.eigenvalues_[:20] / peer.eigenvalues_[0])
    assert fit.dimension_ > KernelPCA().fit(X).dimension_


def test_flat_data_with_a_long_tail_reads_right():
    assert KernelPCA().fit(np.exp(np.random.default_rng(0).normal(size=(600, 3)))).dimension_ == 3
