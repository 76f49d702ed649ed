"""Sampled queries in memory."""

import pickle

import numpy as np
import pytest
from intdim import MLE, FastDANCo, neighbor_graph
from intdim._io import matrices
from intdim.datasets import make
from scipy import sparse
from scipy.spatial.distance import cdist

from tests.helpers import sample


def assert_part_of(graph, whole):
    points = np.searchsorted(whole.rows, graph.rows[: graph.n_queries])
    np.testing.assert_array_equal(whole.rows[points], graph.rows[: graph.n_queries])
    np.testing.assert_array_equal(graph.rows[graph.indices], whole.rows[whole.indices[points]])
    np.testing.assert_array_equal(graph.distances, whole.distances[points])


@pytest.mark.parametrize(
    "settings", [{}, {"theiler": 40}, {"metric": "manhattan"}, {"period": 7.0}], ids=str
)
def test_each_list_is_that_of_the_whole_graph(tied_rows, settings, monkeypatch):
    monkeypatch.setattr(matrices, "_BLOCK_ROWS", 333)
    assert_part_of(sample(tied_rows, **settings), neighbor_graph(tied_rows, 11, **settings))


def test_lists_match_a_naive_search(base):
    graph = sample(sparse.coo_array(base), metric="cosine")
    unit = base / np.linalg.norm(base, axis=1, keepdims=True)
    nearest = np.argsort(cdist(unit[graph.rows[: graph.n_queries]], unit))[:, 1:12]
    np.testing.assert_array_equal(graph.rows[graph.indices], nearest)
    np.testing.assert_allclose(graph.points.toarray(), unit[graph.rows])


def test_a_million_duplicates_crowd_out_nothing():
    rows = make("M7", 20_000).X
    graph = neighbor_graph(np.vstack([np.tile(rows[0], (10**6, 1)), rows]), 11, n_queries=300)
    expected = neighbor_graph(rows, 11).distances[
        np.maximum(graph.rows[: graph.n_queries] - 10**6, 0)
    ]
    np.testing.assert_array_equal(graph.distances, expected)
    assert graph.n_queries > 100
    assert graph.n_points == pytest.approx(20_000, rel=0.2)


def test_rounded_duplicates_collapse_in_each_list(base):
    jitter = 1 + 5e-8 * np.random.default_rng(0).uniform(-1, 1, (5, *base.shape))
    graph = neighbor_graph((base * jitter).reshape(-1, 30), 11, n_queries=2000)
    assert graph.n_duplicates == 1600
    expected = neighbor_graph(base, 11).distances[graph.rows[:400]]
    np.testing.assert_allclose(graph.distances, expected, rtol=1e-5)


def test_rows_with_many_duplicates_weigh_no_more():
    flat = make("ball", 20_000, dimension=2, n_features=8).X + 5
    deep = make("ball", 20_000, dimension=8).X
    X = np.vstack([np.repeat(flat, 9, axis=0), deep])
    result = MLE(n_queries=2000).fit(X)
    assert result.dimension_ == pytest.approx(MLE().fit(X).dimension_, rel=0.05)
    assert result.n_duplicates_ == pytest.approx(160_000, rel=0.03)


def test_calibration_uses_all_rows():
    X = make("ball", 30_000, dimension=20).X
    assert FastDANCo(n_queries=500, max_dimension=50).fit(X).dimension_ == pytest.approx(20, abs=1)


def test_a_pickled_graph_leaves_the_data_behind():
    X = make("M6", 50_000).X
    graph = sample(X)
    stored = pickle.dumps(graph)
    assert len(stored) < X.nbytes / 10
    assert FastDANCo().fit(pickle.loads(stored)).statistics_ == FastDANCo().fit(graph).statistics_


def test_queries_are_drawn_again_when_duplicates_take_them_all(base):
    graph = neighbor_graph(np.vstack([base, np.zeros((200_000, 30))]), 11, n_queries=20)
    assert graph.n_queries >= 10
    assert 200 < graph.n_points < 800
