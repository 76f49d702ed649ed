"""GMST, against SciPy's paths and trees, and known entropies."""

import numpy as np
import pytest
from intdim import GMST, _core, neighbor_graph
from intdim._context import Context
from intdim.datasets import make
from scipy.sparse.csgraph import minimum_spanning_tree

from tests.helpers import paths


@pytest.mark.parametrize("seed", range(5))
def test_geodesic_forests_against_all_paths(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((150, 2)) + 5 * rng.integers(2, size=(150, 1))
    graph = neighbor_graph(X, 4)
    order, sizes = rng.permutation(150), [10, 70, 150]
    forests = _core.geodesic_forests(graph, order, np.array(sizes), Context(2))
    table = np.nan_to_num(paths(X, 4), posinf=0)
    for size, lengths in zip(sizes, forests, strict=True):
        expected = minimum_spanning_tree(table[np.ix_(order[:size], order[:size])]).data
        np.testing.assert_allclose(np.sort(lengths), np.sort(expected))


@pytest.mark.parametrize(
    ("name", "dimension", "entropy"),
    [
        ("sphere", 2, np.log(4 * np.pi)),
        ("ball", 3, np.log(4 * np.pi / 3)),
        # A standard normal's entropy of order a is log(2 pi a^(1 / (a - 1))) for each two axes.
        ("gaussian", 2, np.log(2 * np.pi * 4)),
    ],
)
def test_the_renyi_entropy(name, dimension, entropy):
    fit = GMST().fit(make(name, 5000, dimension=dimension, n_features=5).X)
    assert (fit.dimension_, fit.entropy_) == (dimension, pytest.approx(entropy, abs=0.15))
