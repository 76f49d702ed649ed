"""No graph from elsewhere reads as half or twice its dimension in silence."""

import intdim
import numpy as np
import pytest
from intdim import DataWarning, NeighborGraph, estimate, neighbor_graph
from intdim._search import backends
from intdim.datasets import make
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.neighbors import kneighbors_graph

from tests.search.test_foreign import assert_same, search


def gaussian(dimension, n_rows=1000):
    return make("gaussian", n_rows, dimension=dimension, n_features=max(dimension, 30)).X


@pytest.mark.parametrize("dimension", [3, 8, 40])
@pytest.mark.parametrize("with_points", [False, True])
def test_each_kind_goes_in_as_it_is(dimension, with_points):
    X = gaussian(dimension)
    euclidean, cosine = neighbor_graph(X, 14), neighbor_graph(X, 14, metric="cosine")
    forms = [
        (euclidean, euclidean.distances, "plain"),
        (euclidean, euclidean.distances**2, "squared"),
        (cosine, cosine.distances, "plain"),
        (cosine, cosine.distances**2, "squared"),
        (cosine, cosine.distances**2 / 2, "1-cos"),
    ]
    for own, distances, kind in forms:
        settings = {"X": X if with_points else None, "kind": kind, "metric": own.metric}
        assert_same(NeighborGraph.from_arrays(own.indices, distances, **settings), own)
        parts = distances.ravel(), own.indices.ravel(), np.arange(1001) * 14
        assert_same(NeighborGraph.from_sparse(sparse.csr_array(parts), **settings), own)


@pytest.mark.parametrize("dimension", [3, 8, 15, 25, 40, 100])
@pytest.mark.parametrize("k", [6, 15, 40])
@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine"])
def test_a_kind_that_was_not_told_is_never_silent(dimension, k, metric):
    X = gaussian(dimension)
    with pytest.warns(DataWarning, match="half the dimension.*kind="):
        NeighborGraph.from_arrays(*search(X, k, metric=metric))
    if metric == "cosine":
        with pytest.warns(DataWarning, match="half the dimension.*kind="):
            NeighborGraph.from_sparse(kneighbors_graph(X, k, mode="distance", metric=metric))


def test_the_result_says_so():
    indices, distances = search(gaussian(30, 2000), 21)
    with pytest.warns(DataWarning, match="half the dimension"):
        graph = NeighborGraph.from_arrays(indices, distances**2)
    result = estimate(graph)
    assert "half the dimension" in result.notes[0]
    assert result.interval[0] < 30 < result.interval[1]
    with pytest.warns(DataWarning, match="half the dimension"):
        assert "half the dimension" in intdim.compare(graph, "MLE")["MLE"].note
    with pytest.warns(DataWarning, match="half the dimension"):
        intdim.TwoNN().fit(graph)


@pytest.mark.parametrize("dimension", [2, 5, 8])
def test_distances_that_can_only_be_plain_pass(dimension):
    X = gaussian(dimension)
    arrays = search(X.astype(np.float32), 15, algorithm="brute")
    assert_same(NeighborGraph.from_arrays(*arrays), neighbor_graph(X.astype(np.float32), 14))
    with pytest.warns(DataWarning, match="twice the dimension"):
        NeighborGraph.from_arrays(*arrays, kind="squared")


@pytest.mark.parametrize("dimension", [7, 40])
@pytest.mark.parametrize("with_points", [False, True])
def test_our_own_cosine_graph_is_not_rooted_twice(dimension, with_points):
    own = neighbor_graph(X := gaussian(dimension), 20, metric="cosine")
    settings = {"X": X if with_points else None, "metric": own.metric}
    assert_same(NeighborGraph.from_arrays(own.indices, own.distances, **settings), own)
    with pytest.raises(ValueError, match='kind="plain"'):
        NeighborGraph.from_arrays(own.indices, own.distances.copy(), **settings)
    matrix = sparse.csr_array((own.distances.ravel(), own.indices.ravel(), np.arange(1001) * 20))
    with pytest.warns(DataWarning, match="twice the dimension"):
        NeighborGraph.from_sparse(matrix, metric="cosine")


def test_squares_in_a_sparse_matrix_get_a_note():
    matrix = kneighbors_graph(gaussian(100), 14, mode="distance", metric="sqeuclidean")
    assert any("squared" in note for note in estimate(matrix, metric="precomputed").notes)


def test_the_distances_of_a_compressed_index(base):
    indices, distances = search(base, 15)
    rough = distances**2 + 0.3 * np.median(distances**2)
    graph = NeighborGraph.from_arrays(indices, rough, base, kind="squared")
    assert_same(graph, neighbor_graph(base, 14))
    with pytest.warns(DataWarning, match="not at distance 0 from themselves"):
        NeighborGraph.from_arrays(indices, rough, kind="squared")


def test_the_graph_of_a_subset_is_refilled():
    X, is_kept = gaussian(8), np.arange(1000) % 4 == 0
    matrix = kneighbors_graph(X, 14, mode="distance")[is_kept][:, is_kept]
    graph = NeighborGraph.from_sparse(matrix, X[is_kept])
    assert_same(graph, neighbor_graph(X[is_kept], np.diff(matrix.indptr).max()))


def test_padding_is_refilled(base):
    expected, (indices, distances) = neighbor_graph(base, 14), search(base, 15)
    is_padding = np.arange(15) >= np.random.default_rng(0).integers(16, size=(400, 1))
    indices[is_padding], distances[is_padding] = -1, np.finfo(np.float32).max
    for given in (distances, None):
        graph = NeighborGraph.from_arrays(indices, given, base).nearest(14)
        assert_same(graph, expected)
    distances, indices = KDTree(base).query(base, 15, distance_upper_bound=1.5)
    assert np.isinf(distances).any()
    assert_same(NeighborGraph.from_arrays(indices, distances, base), expected)


def test_a_little_padding_without_points_shortens_no_other_list(base):
    indices, distances = search(base, 15)
    indices[7, 3:], distances[7, 3:] = -1, np.inf
    graph = NeighborGraph.from_arrays(indices, distances)
    assert (graph.n_neighbors, graph.lengths[7]) == (14, 2)
    values = intdim.MOM(14).fit(base).dimension_pw_
    np.testing.assert_allclose(np.delete(intdim.MOM(14).fit(graph).dimension_pw_ / values, 7), 1)
    indices[::5, 12:] = -1
    with pytest.warns(DataWarning, match="end in padding"):
        NeighborGraph.from_arrays(indices, distances)


def test_low_recall_is_caught(monkeypatch):
    X = gaussian(8)
    indices = search(X, 29)[0][:, ::2]
    with pytest.warns(DataWarning, match=r"only 50% of the true neighbours"):
        assert_same(NeighborGraph.from_arrays(indices, X=X), neighbor_graph(X, 14))
    monkeypatch.setattr(backends, "_MOST_ROWS", 500)
    with pytest.raises(ValueError, match=r"only 50% .*n_queries"):
        NeighborGraph.from_arrays(indices, X=X)


REPEATS = {
    "a tenth twice": np.r_[0:1000, 0:100],
    "all twice": np.r_[0:1000, 0:1000],
    "one 20 times": np.r_[0:1000, [3] * 19],
    "one 10 times": np.r_[0:1000, [3] * 9],
}


@pytest.mark.parametrize("name", REPEATS)
@pytest.mark.parametrize("drops_zeros", [False, True])
def test_repeated_cells_with_and_without_their_zeros(name, drops_zeros):
    X = gaussian(8)
    matrix = kneighbors_graph(X[REPEATS[name]], 14, mode="distance")
    matrix.data[matrix.data < 1e-6] = 0
    if drops_zeros:
        matrix.eliminate_zeros()
    graph = NeighborGraph.from_sparse(matrix)
    assert graph.n_points == pytest.approx(1000, abs=10 * drops_zeros * ("20" in name))
    assert intdim.TwoNN().fit(graph).dimension_ == pytest.approx(
        intdim.TwoNN().fit(X).dimension_, rel=0.02
    )
    assert np.isfinite(intdim.local_dimension(graph)).sum() == matrix.shape[0]
    assert NeighborGraph.from_sparse(matrix, X[REPEATS[name]]).n_points == 1000


def test_lists_that_rounding_fills_are_duplicates_but_a_tiny_cluster_is_none():
    X = gaussian(8)
    matrix = kneighbors_graph(X[REPEATS["one 20 times"]], 14, mode="distance")
    matrix.data[matrix.data < 1e-6] = 4e-8
    assert NeighborGraph.from_sparse(matrix).n_points == 1000
    tiny = np.r_[X, X[3] + 1e-4 * X[:30]]
    assert NeighborGraph.from_sparse(kneighbors_graph(tiny, 14, mode="distance")).n_points == 1030


COARSE = {
    "cube": 2 * np.indices((9, 9, 9)).reshape(3, -1).T,
    "square": 2 * np.indices((40, 40)).reshape(2, -1).T,
    "rounded": np.unique(np.round(np.random.default_rng(0).normal(0, 4, (1500, 3))), axis=0),
    "ratings": np.unique(np.random.default_rng(0).integers(5, size=(2000, 6)), axis=0),
}


@pytest.mark.parametrize("name", COARSE)
@pytest.mark.parametrize("k", [4, 5, 14])
def test_the_ties_of_coarse_values_are_no_duplicates(name, k):
    matrix = kneighbors_graph(COARSE[name], k, mode="distance")
    assert NeighborGraph.from_sparse(matrix, kind="plain").n_duplicates == 0


@pytest.mark.parametrize("k", [4, 9, 14, 29, 100])
def test_every_function_takes_a_graph_of_any_width(k):
    matrix = kneighbors_graph(gaussian(5), k, mode="distance")
    for X, settings in [
        (matrix, {"metric": "precomputed"}),
        (NeighborGraph.from_sparse(matrix), {}),
    ]:
        assert estimate(X, **settings).dimension == pytest.approx(5, abs=0.5)
        assert np.median(intdim.local_dimension(X, **settings)) == pytest.approx(5, rel=0.1)
        assert intdim.scale_curve(X, **settings).dimensions[0] == pytest.approx(5, rel=0.1)
        table = intdim.compare(X, ["TwoNN", "MOM", "MiND_ML"], **settings)
        alone = intdim.TwoNN(), intdim.MOM(k), intdim.MiND_ML(min(k - 1, 10))
        expected = [estimator.fit(gaussian(5)).dimension_ for estimator in alone]
        assert [entry.dimension for entry in table] == pytest.approx(expected)
        assert (f"n_neighbors={k}" in table["MOM"].note) == (k < 100)
    with pytest.raises(ValueError, match=f"graph has {k} .*lower any n_neighbors"):
        intdim.local_dimension(X, 100)


@pytest.mark.parametrize("dimension", [3, 8, 50])
def test_a_kernel_is_no_distance_whatever_its_scale(dimension):
    directed = kneighbors_graph(gaussian(dimension), 14, mode="distance")
    distances = directed.maximum(directed.T)
    assert NeighborGraph.from_sparse(distances, kind="plain").n_neighbors == 14
    kernel = distances.copy()
    kernel.data = 0.7 * np.exp(-((kernel.data / np.median(kernel.data)) ** 2))
    with pytest.raises(ValueError, match="similarity"):
        NeighborGraph.from_sparse(kernel)
