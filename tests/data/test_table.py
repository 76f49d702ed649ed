"""The table of distances from a Gram matrix, against direct differences."""

import intdim
import numpy as np
import pytest
from intdim._context import Context
from intdim._data import points
from intdim._data.metric import EUCLIDEAN
from intdim._data.points import Points
from intdim.datasets import make
from scipy.spatial.distance import cdist


def table_of(X):
    with Context() as context:
        table = Points.of(X, EUCLIDEAN, context).for_pairs(np.inf, context)
    assert table.metric.is_precomputed
    return table.values


@pytest.mark.parametrize("scale", [1, 2.0**-600, 2.0**600])
@pytest.mark.parametrize("offset", [0, 1e3, 1e9])
def test_far_clusters_keep_their_digits(offset, scale):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 500)) + offset * rng.normal(size=(3, 500))[np.arange(300) % 3]
    np.testing.assert_allclose(table_of(scale * X) / scale, cdist(X, X), rtol=1e-11)


def test_whole_numbers_keep_their_ties():
    X = np.random.default_rng(0).poisson(0.3, size=(270, 400)).astype(np.float32)
    np.testing.assert_array_equal(table_of(X), cdist(X, X))


@pytest.mark.parametrize("name", ["ESS", "ABID", "LocalPCA", "MLSVD", "TLE", "DANCo", "Auto"])
def test_a_fit_is_the_same_without_it(name, monkeypatch):
    X = make("sphere", 250, dimension=5, n_features=600, noise=0.01).X
    fit = getattr(intdim, name)().fit(X)
    monkeypatch.setattr(points, "_MOST_TABLE_ROWS", 0)
    expected = getattr(intdim, name)().fit(X)
    for attribute in ("dimension_", "dimension_pw_", "interval_", "scale_"):
        np.testing.assert_allclose(
            getattr(fit, attribute, 0), getattr(expected, attribute, 0), rtol=1e-8
        )
