"""A back end from outside only proposes rows, and the core's rules decide."""

import numpy as np
import pytest
from intdim import MLE, neighbor_graph
from intdim.datasets import make
from scipy.spatial.distance import cdist


class Sloppy:
    """It knows nothing of windows or duplicates, and proposes too much, in no order."""

    def build(self, points, rows):
        self.rows = points.values[rows]
        return self

    def query(self, points, queries, n_nearest):
        nearest = np.argsort(cdist(points.values[queries], self.rows), kind="stable")[:, :n_nearest]
        return np.c_[nearest[:, ::-1], nearest[:, :2], np.full((len(queries), 3), -1)]


@pytest.mark.parametrize(
    "settings", [{}, {"theiler": 9}, {"n_queries": 100, "theiler": 2}], ids=str
)
def test_it_gives_the_graph_of_the_core(settings):
    X = np.round(3 * make("gaussian", 1200, dimension=4).X)
    graph, expected = (neighbor_graph(X, 7, method=each, **settings) for each in (Sloppy(), "scan"))
    for name in ("rows", "indices", "distances"):
        np.testing.assert_array_equal(getattr(graph, name), getattr(expected, name))


def test_an_estimator_takes_it(base):
    assert MLE(method=Sloppy()).fit(base).dimension_ == MLE().fit(base).dimension_


@pytest.mark.parametrize(
    ("query", "error", "message"),
    [
        (lambda *_: 1 / 0, ZeroDivisionError, "division"),
        (
            lambda points, queries, n: np.zeros((len(queries), n - 1), np.intp),
            ValueError,
            "must propose",
        ),
        (
            lambda points, queries, n: np.zeros((len(queries), n), np.intp),
            ValueError,
            "must propose",
        ),
        (
            lambda points, queries, n: np.arange(n) + 400 + 0 * queries[:, None],
            ValueError,
            "must propose",
        ),
        (lambda points, queries, n: np.arange(n)[None], ValueError, "left out a query"),
    ],
    ids=["raises", "too few", "repeats", "out of range", "one list"],
)
def test_its_faults_are_errors(base, query, error, message):
    backend = Sloppy()
    backend.query = query
    with pytest.raises(error, match=message):
        neighbor_graph(base, method=backend)
