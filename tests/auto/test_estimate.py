"""`estimate`: clean data, the notes, and the forms of input."""

from dataclasses import replace

import intdim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intdim import NeighborGraph, estimate, neighbor_graph
from intdim.datasets import THESIS_SETS, make
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import pdist
from sklearn.neighbors import kneighbors_graph

from tests.auto.samples import covers, note_with


def assert_noted(result, words):
    note_with(result, words)
    assert result.interval[0] <= 0.8 * result.dimension


def error(results):
    return np.mean([abs(round(result.dimension) / truth - 1) for truth, result in results])


def on_the_21_sets(**options):
    sets = (make(name, random_state=7, **options) for name in THESIS_SETS)
    return [(data.dimension, estimate(data.X)) for data in sets]


def test_the_21_sets():
    results = on_the_21_sets()
    assert error(results) <= 0.015
    assert np.mean([covers(result, truth) for truth, result in results]) >= 0.85
    assert np.median([np.ptp(result.interval) / truth for truth, result in results]) <= 0.25
    assert np.mean([bool(result.notes) for _, result in results]) < 0.1


def test_the_21_sets_with_noise():
    assert error(on_the_21_sets(noise=0.4)) <= 0.03


@pytest.mark.parametrize("shape", [(300,), (40, 30), (8, 8, 8), (6, 6, 6, 6), (4, 4, 4, 4, 4)])
def test_grids(shape):
    result = estimate(np.indices(shape).reshape(len(shape), -1).T)
    assert (result.dimension, result.notes) == (len(shape), ())


def test_a_turntable():
    turns = np.linspace(0, 2 * np.pi, 72, endpoint=False)[:, None]
    images = np.exp(3 * np.cos(np.linspace(0, 2 * np.pi, 200) - turns))
    assert estimate(images).dimension == 1


def test_a_mesh_on_a_curved_surface():
    u, v = np.mgrid[0:3:45j, 0:2:40j].reshape(2, -1)
    assert estimate(np.column_stack([u, v, np.sin(2 * u) * np.cos(v)])).dimension == 2


@pytest.mark.parametrize("n_features", [4, 20])
def test_quantised_values(n_features):
    X = make("gaussian", dimension=4, n_features=n_features).X
    assert estimate(np.round(3 * X)).dimension == 4


def test_clusters_of_very_unequal_density():
    clusters = [
        scale * make("ball", 500, dimension=6, n_features=20, random_state=seed).X + 50 * seed
        for seed, scale in enumerate([0.1, 0.5, 1, 3, 10])
    ]
    assert estimate(np.vstack(clusters)).dimension == 6


def test_the_note_on_parts():
    parts = [make("ball", 1200, dimension=d, n_features=12).X + d for d in (2, 8)]
    result = estimate(np.vstack(parts))
    assert_noted(result, "Parts of the data differ")
    assert covers(result, 2, 8)


def test_the_note_on_a_time_series():
    series = gaussian_filter1d(np.random.default_rng(0).normal(size=(4000, 5)), 6, axis=0)
    result = estimate(series)
    assert_noted(result, "time series")
    assert covers(result, 5)
    windowed = estimate(series, theiler=40)
    assert (windowed.dimension, windowed.notes) == (5, ())


def test_the_note_on_few_rows():
    result = estimate(make("gaussian", 100, dimension=150, n_features=400).X)
    assert_noted(result, "100 rows are too few")
    assert covers(result, 150)


@pytest.mark.parametrize("k", [6, 15, 30])
@pytest.mark.parametrize(("mode", "known"), [("distance", "distances"), ("connectivity", "ranks")])
def test_lists_alone(k, mode, known):
    X = make("sphere", 1500, dimension=4).X
    result = estimate(kneighbors_graph(X, k, mode=mode), metric="precomputed")
    assert_noted(result, f"Only the neighbours' {known}")
    assert result.dimension == 4
    assert (result.curve is None, result.scale is None) == (known == "ranks",) * 2


def test_lists_that_are_too_short_or_too_long(base):
    with pytest.raises(ValueError, match="4 neighbours are needed"):
        estimate(neighbor_graph(base, 3))
    with pytest.raises(ValueError, match="up to 50 neighbours"):
        estimate(kneighbors_graph(base, 51), metric="precomputed")


def test_ranks_may_list_each_point_itself(base):
    indices = neighbor_graph(base, 20).indices
    with_self = np.column_stack([np.arange(len(base)), indices])
    first, second = (estimate(NeighborGraph.from_arrays(lists)) for lists in (indices, with_self))
    assert (first.dimension, first.interval) == (second.dimension, second.interval)
    assert covers(first, 5)


def test_sparse_and_dense_rows_give_the_same_result():
    X = make("M6", 600).X
    assert repr(estimate(sparse.csr_array(X))) == repr(estimate(X))


def test_distances_give_the_curve_and_the_answer_of_their_rows():
    X = make("M6").X
    expected, result = estimate(X), estimate(pdist(X), metric="precomputed")
    assert (result.dimension, result.kind) == (expected.dimension, expected.kind)
    np.testing.assert_allclose(result.curve, expected.curve)


def test_periodic_data():
    assert estimate(make("cube", 1000, dimension=3).X, period=1).dimension == 3


def test_the_curve_of_a_sphere_and_its_units():
    X = make("sphere", dimension=2).X
    result, larger = estimate(X), estimate(1000 * X)
    # On this sphere, a fraction r^2 / 4 of the rows lies within r, at every scale.
    np.testing.assert_allclose(result.curve.dimension, 2, rtol=0.08)
    np.testing.assert_allclose(result.curve.radius, np.sqrt(result.curve.n_neighbors / 625), 0.1)
    assert larger.scale == pytest.approx(1000 * result.scale)


def test_printing(base):
    result = replace(estimate(np.vstack([base, base[:3]])), interval=(4.8, 6.25), notes=("a < b",))
    assert repr(result).startswith("dimension 5 (90% interval 4.8 to 6.2)\n  from 400 rows")
    assert "3 duplicates" in repr(result)
    assert "note: a &lt; b" in result._repr_html_()


@given(
    st.integers(0, 10**6), st.integers(21, 120), st.integers(1, 12), st.sampled_from([2, 5, 1000])
)
def test_ties_never_make_it_fail(seed, n_rows, n_features, n_values):
    X = np.random.default_rng(seed).integers(n_values, size=(n_rows, n_features))
    X = np.column_stack([X, np.arange(n_rows) % 21])
    result = estimate(X)
    assert 0 < result.interval[0] <= result.dimension <= result.interval[1] <= X.shape[1]


def test_rows_that_are_all_equally_far():
    result = estimate(np.eye(60))
    assert covers(result, 59)


def test_auto_is_estimate(base):
    fit, result = intdim.Auto().fit(base), estimate(base)
    assert (fit.dimension_, fit.interval_) == (result.dimension, result.interval)
