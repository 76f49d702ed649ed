"""Naive computations and checks that several test files use."""

import inspect
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import neighbor_graph
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph


def nearest_distances(X):
    return np.sort(cdist(X, X), axis=1)[:, 1:]


def naive_neighbors(X, k):
    distances = cdist(X, X)
    order = np.argsort(distances, axis=1)[:, 1 : k + 2]
    radii = np.take_along_axis(distances, order, axis=1)
    return order[:, :k], radii[:, 0] / radii[:, k]


def vectors(X, k):
    return X[neighbor_graph(X, k).indices] - X[:, None]


def offsets(X, row, k):
    """The vectors from a row to its k neighbours, the nearest first."""
    vectors = X - X[row]
    return vectors[np.argsort(np.linalg.norm(vectors, axis=1))[1 : k + 1]]


def sample(X, **settings):
    return neighbor_graph(X, 11, n_queries=200, **settings)


def assert_same_sample(graph, expected):
    for name in ("rows", "indices", "distances", "n_points", "n_duplicates"):
        np.testing.assert_array_equal(getattr(graph, name), getattr(expected, name))


small_sets = given(seed=st.integers(0, 1000), n_features=st.integers(2, 9), half=st.integers(3, 6))


def check_local_value(estimator, definition, seed, n_features):
    """`definition` gives a row's value from the vectors to its neighbours."""
    X = np.random.default_rng(seed).uniform(size=(40, n_features))
    expected = definition(offsets(X, 7, estimator.n_neighbors))
    assert estimator.fit(X).dimension_pw_[7] == pytest.approx(expected, 1e-6)


def parameter_entries(documented):
    """The first line of each entry in the Parameters section of an object's own docstring."""
    _, *parts = re.split(r"(?m)^(\w[\w ]*)\n-{3,}$", inspect.cleandoc(documented.__doc__))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    return re.findall(r"(?m)^\S.*", sections["Parameters"])


def documented_parameters(documented):
    """The names that have an entry. One entry may name several."""
    entries = parameter_entries(documented)
    return [name.strip() for entry in entries for name in entry.partition(":")[0].split(",")]


def paths(X, k, **options):
    return shortest_path(kneighbors_graph(X, k, mode="distance"), directed=False, **options)
