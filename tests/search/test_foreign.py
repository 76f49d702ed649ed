"""Neighbours that other libraries found."""

import numpy as np
import pytest
from intdim import DataWarning, MiND_ML, NeighborGraph, neighbor_graph
from sklearn.neighbors import NearestNeighbors, kneighbors_graph


def search(X, k, **parameters):
    distances, indices = NearestNeighbors(n_neighbors=k, **parameters).fit(X).kneighbors(X)
    return indices, distances


def assert_same(graph, expected):
    np.testing.assert_array_equal(graph.indices, expected.indices)
    np.testing.assert_allclose(graph.distances, expected.distances, rtol=1e-5)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("with_points", [False, True])
def test_scikit_learn_arrays_give_our_graph(base, metric, with_points):
    arrays = search(base, 9, metric=metric)
    graph = NeighborGraph.from_arrays(*arrays, X=base if with_points else None, metric=metric)
    assert_same(graph, neighbor_graph(base, 8, metric=metric))


def test_unsorted_lists_are_sorted(base):
    indices, distances = search(base, 6)
    order = [3, 0, 5, 1, 4, 2]
    graph = NeighborGraph.from_arrays(indices[:, order], distances[:, order])
    assert_same(graph, neighbor_graph(base, 5))


@pytest.mark.parametrize("with_points", [False, True])
def test_duplicates_are_set_aside(base, with_points):
    X = np.vstack([base, base.astype(np.float32)])
    graph = NeighborGraph.from_arrays(*search(X, 24), X=X if with_points else None)
    assert graph.n_duplicates == 400
    assert_same(graph, neighbor_graph(base, 11))


def test_squared_distances_are_named(base):
    indices, distances = search(base, 6)
    with pytest.raises(ValueError, match=r"do not match X.*squared, as faiss"):
        NeighborGraph.from_arrays(indices, distances**2, base)
    with pytest.raises(ValueError, match=r"do not match X.*order of the rows"):
        NeighborGraph.from_arrays(indices, distances, base[::-1])


def test_inner_products_are_refused(base):
    indices, distances = search(base, 6, metric="cosine")
    with pytest.raises(ValueError, match="similarity"):
        NeighborGraph.from_arrays(indices, 1 - distances)
    with pytest.warns(DataWarning) as caught:
        NeighborGraph.from_arrays(indices[:, 1:], 1 - distances[:, 1:])
    assert "fall along each list" in str(caught[0].message)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, 400, 2], "row 7 .* out of range"),
        ([1, 2, -1], "row 7 .* out of range"),
        ([1, 2, 1], "row 7 .* repeats the neighbour 1"),
    ],
)
def test_a_malformed_row_is_named(base, row, message):
    indices = neighbor_graph(base, 3).indices.copy()
    indices[7] = row
    with pytest.raises(ValueError, match=message):
        NeighborGraph.from_arrays(indices)


@pytest.mark.parametrize("include_self", [False, True])
def test_a_sparse_distance_graph(base, include_self):
    matrix = kneighbors_graph(base, 11 + include_self, mode="distance", include_self=include_self)
    assert_same(neighbor_graph(matrix, 11, metric="precomputed"), neighbor_graph(base, 11))
    found = MiND_ML(fractional=True, metric="precomputed").fit(matrix).dimension_
    assert found == pytest.approx(MiND_ML(fractional=True).fit(base).dimension_, 1e-6)


def test_an_adjacency_matrix_has_no_order(base):
    graph = NeighborGraph.from_sparse(kneighbors_graph(base, 6))
    assert graph.distances is None
    np.testing.assert_array_equal(np.sort(graph.indices), np.sort(neighbor_graph(base, 6).indices))
    with pytest.raises(ValueError, match="does not tell which 3"):
        graph.nearest(3)


def test_a_symmetrised_adjacency_matrix_is_refused(base):
    matrix = kneighbors_graph(base, 6)
    with pytest.raises(ValueError, match=r"row \d+ of the adjacency matrix"):
        NeighborGraph.from_sparse(matrix.maximum(matrix.T))


def test_connectivities_are_refused(base):
    matrix = kneighbors_graph(base, 6, mode="distance")
    distances = matrix.data.reshape(-1, 6)
    matrix.data = np.exp(distances[:, :1] - distances).ravel()
    with pytest.raises(ValueError, match="similarity"):
        NeighborGraph.from_sparse(matrix)


def test_squared_distances_get_a_warning_without_points(base):
    indices, distances = search(base, 12)
    with pytest.warns(DataWarning, match="square root"):
        NeighborGraph.from_arrays(indices, distances**2)
    with pytest.warns(DataWarning, match="1 - cosine"):
        NeighborGraph.from_sparse(kneighbors_graph(base, 15, mode="distance", metric="cosine"))


def test_points_in_another_order_are_refused(base):
    with pytest.raises(ValueError, match="no nearer than random rows"):
        NeighborGraph.from_arrays(search(base, 12)[0], X=base[::-1])


def test_lists_that_duplicates_fill_are_searched_again(base):
    X = np.vstack([base, np.zeros((20, 30))])
    graph = NeighborGraph.from_arrays(*search(X, 12), X)
    assert graph.n_neighbors == 11
    np.testing.assert_allclose(graph.distances, neighbor_graph(X, 11).distances)
