"""FisherS, against its definition."""

import intdim
import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.spatial.distance import pdist
from sklearn import decomposition


@pytest.mark.parametrize("shape", [(300, 9), (40, 60)])
def test_fisher_separability_follows_the_definition(shape):
    X = np.random.default_rng(0).normal(size=shape) * 0.8 ** np.arange(shape[1])
    fit = intdim.FisherS().fit(X)
    pca = decomposition.PCA(whiten=True).fit(X)
    major = pca.transform(X)[:, pca.explained_variance_ > pca.explained_variance_[0] / 10]
    cosines = 1 - pdist(major, "cosine")
    largest = 0.02 * np.floor(cosines.max() / 0.02)
    a = 0.02 * np.floor(0.9 * largest / 0.02 + 0.5 + 1e-6)

    def excess(d):
        return (1 - a**2) ** ((d - 1) / 2) / (a * np.sqrt(2 * np.pi * d)) - np.mean(cosines > a)

    assert fit.n_components_ == major.shape[1]
    assert fit.dimension_ == pytest.approx(brentq(excess, 0.1, 100))


def test_fisher_separability_says_when_every_pair_separates():
    with pytest.raises(ValueError, match="can separate all pairs"):
        intdim.FisherS().fit(np.random.default_rng(0).normal(size=(50, 500)))
