"""Hein, against all pairs."""

import numpy as np
import pytest
from intdim import Hein
from intdim.datasets import make
from scipy.spatial.distance import pdist

from tests.helpers import (
    nearest_distances,
)


@pytest.mark.parametrize("name", ["M13", "M4", "M10c", "MP9"])
def test_hein_picks_the_flattest_of_all_candidates(name):
    X = make(name, 600).X
    fit = Hein().fit(X)
    X = X[Hein().fit(X).status_ == "used"]
    pairs, sizes = pdist(X), len(X) / np.arange(1, 6)
    bandwidth = nearest_distances(X)[:, 0].mean()
    slopes = []
    for d in range(1, np.count_nonzero(np.ptp(X, axis=0)) + 1):
        h = bandwidth * (len(X) * np.log(sizes) / sizes / np.log(len(X))) ** (1 / d)
        u = np.maximum(1 - (pairs[:, None] / h) ** 2, 0).mean(axis=0) / h**d
        covariance = np.cov(np.log(h), np.log(u), aweights=sizes)
        slopes.append(covariance[0, 1] / covariance[0, 0])
    assert fit.dimension_ == 1 + np.argmin(np.abs(slopes))
    np.testing.assert_allclose(fit.slopes_, np.array(slopes)[fit.candidates_ - 1], atol=0.01)
