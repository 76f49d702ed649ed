"""Pair counts, against naive NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import _core, neighbor_graph
from intdim._context import Context
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform

CONTEXT = Context(2)


def check_counts(points, distances, rows, window):
    first, second = np.triu_indices(len(rows), 1)
    pairs = distances[rows[first], rows[second]][rows[second] - rows[first] > window]
    # Just beyond some pair, so that rounding in the oracle cannot change a count.
    radii = np.quantile(pairs[pairs > 0], [0.001, 0.02, 0.02, 0.3], method="lower") * (1 + 1e-7)
    counts, smoothed = _core.count_pairs(points, rows, radii, window, CONTEXT)
    assert counts.tolist() == [np.count_nonzero(pairs <= radius) for radius in radii]
    expected = [np.maximum(1 - (pairs / radius) ** 2, 0).sum() for radius in radii]
    np.testing.assert_allclose(smoothed, expected, rtol=1e-6, atol=1e-9)


@given(
    n_rows=st.integers(40, 900),
    n_features=st.sampled_from([1, 2, 5, 20, 150]),
    window=st.sampled_from([0, 7]),
    metric=st.sampled_from(["euclidean", "manhattan", "chebyshev"]),
    kind=st.sampled_from(["normal", "heavy tails", "tiny clusters", "integers"]),
)
def test_pair_counts_of_dense_rows(n_rows, n_features, window, metric, kind):
    rng = np.random.default_rng(n_rows)
    X = rng.normal(size=(n_rows, n_features))
    X = {
        "normal": X,
        "heavy tails": X / rng.normal(size=(n_rows, 1)),
        "tiny clusters": 1e-5 * X + rng.integers(3, size=(n_rows, 1)),
        "integers": np.round(3 * X),
    }[kind]
    points = neighbor_graph(X, 1, metric=metric)._points
    distances = cdist(X, X, metric.replace("manhattan", "cityblock"))
    check_counts(points, distances, np.flatnonzero(rng.random(n_rows) < 0.9), window)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "hamming"])
def test_pair_counts_of_sparse_rows_beyond_one_index(metric):
    rng = np.random.default_rng(0)
    X = rng.integers(1, 9, (4500, 12)) * (rng.random((4500, 12)) < 0.4)
    points = neighbor_graph(sparse.csr_array(X), 1, metric=metric)._points
    distances = cdist(X, X, metric.replace("manhattan", "cityblock"))
    check_counts(points, distances, np.flatnonzero(rng.random(len(X)) < 0.97), 3)


@pytest.mark.parametrize("kind", ["sparse", "condensed", "periodic", "hamming"])
def test_pair_counts_of_other_kinds_of_points(kind):
    X = np.random.default_rng(0).random((500, 4))
    gaps, digits = np.abs(X[:, None] - X), np.floor(9 * X)
    data, options, distances = {
        "sparse": (sparse.csr_array(X), {}, cdist(X, X)),
        "condensed": (pdist(X), {"metric": "precomputed"}, squareform(pdist(X))),
        "periodic": (X, {"period": 1}, np.linalg.norm(np.minimum(gaps, 1 - gaps), axis=2)),
        "hamming": (digits, {"metric": "hamming"}, cdist(digits, digits, "hamming")),
    }[kind]
    check_counts(neighbor_graph(data, 1, **options)._points, distances, np.arange(500), 3)
