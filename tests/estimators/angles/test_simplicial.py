"""Simplicial, against SciPy's solver."""

import numpy as np
import pytest
from intdim import Simplicial
from intdim.datasets import make
from scipy.optimize import nnls

from tests.helpers import vectors


def test_simplicial_weights_against_scipys_solver():
    """With fewer neighbours than dimensions, the best weights are unique."""
    X = make("gaussian", 200, dimension=12).X
    target = np.r_[np.zeros(12), 1]
    weights = np.array([nnls(np.vstack([v.T, np.ones(8)]), target)[0] for v in vectors(X, 8)])
    expected = np.sort(weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)[::-1]
    np.testing.assert_allclose(Simplicial(8).fit(X).weights_, expected, atol=1e-4)


@pytest.mark.parametrize("dimension", [1, 4])
def test_simplicial_on_flat_data(dimension):
    X = make("cube", dimension=dimension, n_features=10).X
    assert Simplicial().fit(X).dimension_ == dimension
