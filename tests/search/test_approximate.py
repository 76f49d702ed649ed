"""The glue and overlap searches."""

import numpy as np
import pytest
from intdim import FastDANCo, neighbor_graph
from intdim.datasets import make
from scipy import sparse

pytestmark = pytest.mark.parametrize("method", ["glue", "overlap"])


def recall(graph, exact):
    return (graph.indices[:, :, None] == exact.indices[:, None]).any(axis=1).mean()


@pytest.fixture(scope="module")
def X():
    return make("cube", 12_000, dimension=10, n_features=15).X


@pytest.fixture(scope="module")
def mnist(real_data):
    return neighbor_graph(np.vstack([real_data(f"mnist_{digit}") for digit in (1, 3, 4, 5)]), 11)


def test_lists_are_sorted_true_distances_without_repeats(X, method):
    graph = neighbor_graph(X, 8, method=method, theiler=50)
    np.testing.assert_allclose(
        graph.distances, np.linalg.norm(X[graph.indices] - X[:, None], axis=2)
    )
    assert (np.diff(graph.distances) > 0).all()
    assert (np.abs(graph.indices - np.arange(len(X))[:, None]) > 50).all()


def test_recall_grows_with_alpha(X, method):
    exact = neighbor_graph(X, 11)
    low, high = (recall(neighbor_graph(X, 11, method=method, alpha=a), exact) for a in (0.02, 0.4))
    assert low < 0.97 < high


def test_threads_duplicates_and_scale_change_nothing(X, method):
    plain = neighbor_graph(X, method=method, n_jobs=1)
    awkward = neighbor_graph(np.repeat(X, 2, axis=0) * 2.0**600, method=method, n_jobs=3)
    np.testing.assert_array_equal(awkward.indices, plain.indices)


def test_mnist_at_the_default_settings(mnist, method):
    graph = neighbor_graph(mnist.points, 11, method=method)
    assert recall(graph, mnist) >= 0.95
    found, expected = (FastDANCo(fractional=True).fit(g).dimension_ for g in (graph, mnist))
    assert found == pytest.approx(expected, rel=0.02)


def test_an_estimator_can_use_it(X, method):
    found, expected = (FastDANCo(fractional=True, method=m).fit(X) for m in (method, "exact"))
    assert found.statistics_ != expected.statistics_
    assert found.dimension_ == pytest.approx(expected.dimension_, rel=0.02)


def test_what_it_cannot_search(base, method):
    with pytest.raises(ValueError, match="dense coordinates"):
        neighbor_graph(sparse.csr_array(base), method=method)
    with pytest.raises(ValueError, match="without a period"):
        neighbor_graph(base, method=method, period=1.0)
    with pytest.raises(ValueError, match="alpha"):
        neighbor_graph(base, method=method, alpha=0)
