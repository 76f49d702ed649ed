"""`neighbor_graph` against SciPy's distances, and its rule for duplicates."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import MiND_ML, neighbor_graph
from intdim.datasets import make
from scipy import sparse
from scipy.spatial.distance import cdist

SCIPY_NAMES = {"manhattan": "cityblock"}


def assert_is_naive(graph, distances, theiler=0):
    """`distances` has a row and a column for each row of X."""
    rows = graph.rows
    distances = np.where(np.abs(rows[:, None] - rows) > theiler, distances[rows][:, rows], np.inf)
    expected = np.argsort(distances, axis=1, kind="stable")[:, : graph.n_neighbors]
    np.testing.assert_array_equal(graph.indices, expected)
    np.testing.assert_allclose(graph.distances, np.take_along_axis(distances, expected, 1), 1e-12)


@given(
    metric=st.sampled_from(["euclidean", "manhattan", "chebyshev", "hamming"]),
    container=st.sampled_from([np.asarray, sparse.csr_array, sparse.coo_matrix]),
    n_features=st.integers(5, 40),
    theiler=st.sampled_from([0, 7]),
    seed=st.integers(0, 1000),
)
def test_tied_counts_match_a_naive_search(metric, container, n_features, theiler, seed):
    X = np.random.default_rng(seed).poisson(0.7, (200, n_features))
    graph = neighbor_graph(container(X), 6, metric=metric, theiler=theiler)
    np.testing.assert_array_equal(graph.rows, np.sort(np.unique(X, return_index=True, axis=0)[1]))
    np.testing.assert_array_equal(X[graph.rows[graph.point_of_row]], X)
    assert_is_naive(graph, cdist(X, X, SCIPY_NAMES.get(metric, metric)), theiler)


@pytest.mark.parametrize("method", ["exact", "kd_tree", "blocked", "scan"])
def test_every_exact_method(method):
    X = make("M7", 1500).X.astype(np.float32)
    assert_is_naive(neighbor_graph(X, 11, method=method), cdist(X, X))


@pytest.mark.parametrize("n_neighbors", [17, 100, 256, 600])
@pytest.mark.parametrize("jitter", [0, 1e-9, 1])
def test_long_lists_are_in_order_however_close_the_distances(n_neighbors, jitter):
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(700, 21)) + jitter * rng.random((700, 21))
    assert_is_naive(neighbor_graph(X, n_neighbors), np.linalg.norm(X[:, None] - X, axis=-1))


def test_real_images_match_a_naive_search(real_data):
    X = real_data("mnist_1")[:5000].astype(float)
    # Sums of products of pixels are exact in float64.
    lengths = (X**2).sum(axis=1)
    assert_is_naive(neighbor_graph(X, 11), np.sqrt(lengths[:, None] + lengths - 2 * X @ X.T))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_cosine_distances_are_chords(base, container):
    graph = neighbor_graph(container(base), 5, metric="cosine")
    normalised = base / np.linalg.norm(base, axis=1, keepdims=True)
    assert_is_naive(graph, cdist(normalised, normalised))


def test_periodic_columns_wrap_around():
    X = np.random.default_rng(0).uniform(-20, 20, (500, 3))
    gaps = np.abs(X[:, None] - X)
    for column, length in [(0, 2 * np.pi), (2, 5.0)]:
        gaps[..., column] = np.abs((gaps[..., column] + length / 2) % length - length / 2)
    graph = neighbor_graph(X, 8, period=[2 * np.pi, None, 5])
    assert_is_naive(graph, np.linalg.norm(gaps, axis=2))


def test_whole_turns_and_signed_zeros_make_duplicates():
    angles = [[-180.0], [180.0], [0.0], [-0.0], [360.0], [-1e-20], [90.0]]
    assert neighbor_graph(angles, 1, period=360).rows.tolist() == [0, 2, 6]


def test_jittered_duplicates_may_outnumber_the_neighbours(base):
    jitter = 1 + 1e-7 * np.random.default_rng(0).uniform(-1, 1, (40, 30))
    graph = neighbor_graph(np.vstack([base, base[3] * jitter]), 5)
    assert graph.n_duplicates == 40
    np.testing.assert_array_equal(graph.indices, neighbor_graph(base, 5).indices)


@pytest.mark.parametrize("offset", [1e3, 1e5, 1e9])
def test_precise_rows_are_not_duplicates(offset):
    X = offset + np.random.default_rng(0).random((2000, 2))
    assert neighbor_graph(X).n_duplicates == 0


def test_a_graph_pickles_and_cannot_be_changed(base):
    graph = neighbor_graph(base, 11)
    restored = pickle.loads(pickle.dumps(graph))
    assert MiND_ML(fractional=True).fit(restored).dimension_ == pytest.approx(5, 0.1)
    with pytest.raises(ValueError, match="read-only"):
        graph.indices[0, 0] = 0


@pytest.mark.parametrize("setting", [{"theiler": 5}, {"metric": "cosine"}, {"period": 1.0}])
def test_a_setting_that_a_graph_lacks_is_not_ignored(base, setting):
    with pytest.raises(ValueError, match="built without it"):
        MiND_ML(**setting).fit(neighbor_graph(base, 11))


def test_a_window_that_leaves_too_few_rows(base):
    with pytest.raises(ValueError, match="too few for 10 neighbours that are over 195 steps"):
        neighbor_graph(base, 10, theiler=195)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_sparse_rows_that_cancel_or_span_several_indexes(metric):
    rng = np.random.default_rng(0)
    X = rng.random((4500, 12)) * (rng.random((4500, 12)) < 0.4)
    X[:2000, 0] += 1e7
    graph = neighbor_graph(sparse.csr_array(X * 2.0**700), 5, metric=metric)
    expected = neighbor_graph(X, 5, metric=metric, method="scan")
    np.testing.assert_array_equal(graph.indices, expected.indices)


@pytest.mark.parametrize(("n_rows", "theiler"), [(8192, 0), (8250, 30)])
def test_many_dimensions_where_each_pair_is_scored_once(n_rows, theiler):
    X = np.round(make("gaussian", n_rows, dimension=96).X)
    X[::1000] *= 50
    graph, expected = (neighbor_graph(X, 3, theiler=theiler, method=m) for m in ("exact", "scan"))
    np.testing.assert_array_equal(graph.indices, expected.indices)
    np.testing.assert_array_equal(graph.distances, expected.distances)


def test_a_curve_has_next_to_no_duplicates_or_near_duplicates():
    result = MiND_ML(fractional=True).fit(make("M13", 5000).X)
    assert result.n_duplicates_ + result.n_outliers_ < 15


def test_another_period_than_the_graphs_is_not_ignored(base):
    graph = neighbor_graph(base, 11, period=360)
    assert MiND_ML(period=360).fit(graph).n_duplicates_ == 0
    with pytest.raises(ValueError, match="period"):
        MiND_ML(period=100).fit(graph)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_large", [1, 6])
@pytest.mark.parametrize("n_queries", [None, 500])
def test_a_large_column_excuses_no_difference_in_a_small_one(container, n_large, n_queries):
    rng = np.random.default_rng(0)
    dates = 1.7e9 + 86400 * rng.integers(365, size=(2500, 1)) * np.arange(1, n_large + 1)
    X = container(np.c_[dates, rng.normal(size=(2500, 4))])
    assert neighbor_graph(X, 20, n_queries=n_queries).n_duplicates == 0


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_rows_that_were_computed_twice_are_duplicates(base, container):
    assert neighbor_graph(container(np.vstack([base, base[:100].round(6)]))).n_duplicates == 100


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "hamming"])
def test_full_sparse_rows_give_the_bits_of_dense_ones(metric):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 300)).round(1) * (rng.random((400, 300)) < 0.3)
    graph, expected = (neighbor_graph(each, metric=metric) for each in (sparse.csr_array(X), X))
    np.testing.assert_array_equal(graph.indices, expected.indices)
    np.testing.assert_array_equal(graph.distances, expected.distances)


def test_rows_that_share_no_tag_tie_and_go_by_their_order():
    rng = np.random.default_rng(0)
    tags = np.array([rng.choice(30_000, 3, replace=False) for _ in range(5000)])
    X = sparse.csr_array((np.ones(tags.size), tags.ravel(), np.arange(0, tags.size + 1, 3)))
    shared = (X[:200] @ X.T).toarray()
    expected = np.argsort(-shared, kind="stable")[:, 1:11]
    np.testing.assert_array_equal(neighbor_graph(X, metric="cosine").indices[:200], expected)
