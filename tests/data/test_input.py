"""Input that must be refused, and the reason that is given."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from intdim import DataWarning, MiND_ML, estimate, neighbor_graph
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph

MODES = ("distance", "connectivity")
DAYS = [datetime.date(2020, 1, day) for day in (1, 2, 3)]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.arange(9.0), "two axes.*reshape"),
        (np.zeros((9, 4, 4)), "two axes.*Flatten"),
        ([[1, 2], [3]], "not a rectangular"),
        (np.ones((9, 2), complex), "Complex"),
        ("data.csv", "text"),
        ([[1, 2], [None, 3]], "NaN at row 1, column 0"),
        (np.ma.masked_equal([[1, 2], [3, -1]], -1), "NaN at row 1, column 1"),
        ([[1, 2], [3, 1e308]], "beyond the limit.* row 1, column 1"),
        (sparse.csr_array([[0, 0], [1, 0], [0, np.inf]]), "infinity at row 2, column 1"),
        (pd.DataFrame({"a": [1, 2], "b": pd.array([1, None])}), "NaN at row 1, column 1"),
        (pd.DataFrame({"a": [1, 2, 3], "day": pd.to_datetime(DAYS)}), "'day' holds values of type"),
        (pl.DataFrame({"a": [1.0, 2, 3], "day": DAYS}), "'day' holds values of type"),
    ],
)
def test_unusable_data(X, message):
    with pytest.raises(ValueError, match=message):
        neighbor_graph(X, 1)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_cosine_needs_a_direction(container):
    with pytest.raises(ValueError, match="row 1 of X is all zeros"):
        neighbor_graph(container([[1, 2], [0, 0], [3, 1]]), 1, metric="cosine")


@pytest.mark.parametrize("setting", [{"metric": "cosine"}, {"period": 1.5}])
def test_a_transform_neither_changes_the_input_nor_hides_a_nan(base, setting):
    X = base.copy()
    neighbor_graph(X, **setting)
    np.testing.assert_array_equal(X, base)
    X[9, 3] = np.nan
    with pytest.raises(ValueError, match="row 9, column 3"):
        neighbor_graph(X, **setting)


def test_sparse_input_is_not_changed():
    X = sparse.csr_array(([1.0, 2, 0, 3, 4], [1, 1, 0, 0, 1], [0, 3, 4, 5]), shape=(3, 2))
    neighbor_graph(X, 1, metric="cosine")
    assert (X.data.tolist(), X.indices.tolist()) == ([1, 2, 0, 3, 4], [1, 1, 0, 0, 1])


def with_entry(matrix, index, value):
    matrix[index] = value
    return matrix


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda D: with_entry(D, (3, 390), 9), r"asymmetric.*X\[3, 390\]"),
        (lambda D: with_entry(D, ([3, 5], [5, 3]), -1), r"X\[3, 5\].*negative"),
        (lambda D: with_entry(D, (8, 2), np.nan), "NaN at row 8, column 2"),
        (lambda D: np.exp(-(D**2)), "similarity"),
        (lambda D: D[:, :50], "square matrix"),
        (lambda D: D[0], "condensed"),
    ],
)
def test_what_is_no_distance_matrix(base, damage, message):
    with pytest.raises(ValueError, match=message):
        neighbor_graph(damage(cdist(base, base)), metric="precomputed")


@pytest.mark.parametrize("kind", ["sqeuclidean", "cosine"])
def test_a_dissimilarity_that_is_no_metric_is_answered_with_a_warning(kind):
    matrix = pdist(np.random.default_rng(0).lognormal(0, 2, (400, 3)), kind)
    with pytest.warns(DataWarning, match="triangle inequality.*square root") as caught:
        assert MiND_ML(metric="precomputed").fit(matrix).dimension_ >= 1
    assert [warning.filename for warning in caught] == [__file__]
    assert "triangle inequality" in estimate(matrix, metric="precomputed").notes[0]


def test_a_nan_in_condensed_distances_names_its_pair(base):
    with pytest.raises(ValueError, match="row 1, column 4"):
        neighbor_graph(with_entry(pdist(base), 399 + 2, np.nan), metric="precomputed")


def test_rounding_in_a_distance_matrix_is_allowed(base):
    X = base.astype(np.float32)
    matrix = pairwise_distances(X, X.copy())
    matrix *= 1 + 1e-6 * np.random.default_rng(0).normal(size=matrix.shape).astype(np.float32)
    graph = neighbor_graph(matrix, metric="precomputed")
    np.testing.assert_allclose(graph.distances, neighbor_graph(base).distances, rtol=1e-4)


def test_distances_are_not_silently_read_as_features(base):
    directed = kneighbors_graph(base, 12, mode="distance")
    graphs = [kneighbors_graph(base, 12, mode=mode, include_self=True) for mode in MODES]
    for matrix in (cdist(base, base), directed, directed.maximum(directed.T), *graphs):
        with pytest.warns(DataWarning, match='metric="precomputed"'):
            neighbor_graph(matrix)


@pytest.mark.parametrize("period", [0, -1.0, [1, 2], np.nan])
def test_a_wrong_period(base, period):
    with pytest.raises(ValueError, match="period"):
        neighbor_graph(base, period=period)


def test_a_frame_may_mix_kinds_of_names(base):
    assert MiND_ML().fit(pd.DataFrame(base).assign(constant=1.0)).dimension_ == 5


@pytest.mark.parametrize(("n_rows", "n_features"), [(60, 3), (300, 3), (2000, 100)])
def test_a_bare_graph_is_no_coordinates(n_rows, n_features):
    X = np.random.default_rng(0).normal(size=(n_rows, n_features))
    indices = neighbor_graph(X, 20).indices
    matrices = [kneighbors_graph(X, 20, include_self=own).toarray() for own in (False, True)]
    for bare in (indices, np.c_[np.arange(n_rows), indices[:, :4]], *matrices):
        with pytest.warns(DataWarning, match=r"NeighborGraph\.from_"):
            neighbor_graph(bare)


def test_other_integers_are_coordinates():
    rng = np.random.default_rng(0)
    distinct = np.array([rng.choice(256, 3, replace=False) for _ in range(256)])
    grid = np.indices((6, 6, 6)).reshape(3, -1).T
    for X in (distinct, grid, rng.poisson(20, (40, 5)), rng.integers(2, size=(50, 50))):
        assert neighbor_graph(X, 3).n_points == len(np.unique(X, axis=0))


def distances_by_products(X):
    """As torch.cdist computes them."""
    squares = (X * X).sum(axis=1)
    return np.sqrt(np.maximum(squares[:, None] - 2 * X @ X.T + squares, 0))


def test_a_diagonal_with_rounding_errors_is_no_similarity(base):
    matrix = distances_by_products((base + 20).astype(np.float32))
    assert matrix.diagonal().max() > 0.01 * np.median(matrix)
    assert MiND_ML(metric="precomputed").fit(matrix).dimension_ == 5
    with pytest.warns(DataWarning, match='metric="precomputed"'):
        neighbor_graph(matrix)
    with pytest.warns(DataWarning, match="rounding has also moved the nearest"):
        neighbor_graph(distances_by_products((base + 200).astype(np.float32)), metric="precomputed")


@pytest.mark.filterwarnings("ignore:.*triangle inequality")
def test_bray_curtis_is_answered():
    rng = np.random.default_rng(0)
    abundances = np.exp(rng.random((600, 3)) @ rng.normal(size=(3, 40)))
    assert estimate(pdist(abundances, "braycurtis"), metric="precomputed").dimension == 3


@pytest.mark.parametrize("n_queries", [None, 100])
def test_degrees_with_a_period_in_radians(n_queries):
    degrees = np.random.default_rng(0).uniform(0, 360, (500, 3))
    with pytest.warns(DataWarning, match="spans 57 periods"):
        neighbor_graph(degrees, period=2 * np.pi, n_queries=n_queries)
    assert estimate(degrees, period=360, n_queries=n_queries).dimension == 3
