"""compare, scale_curve and local_dimension."""

import intdim
import numpy as np
import pytest
from intdim import NeighborGraph, _core, compare, local_dimension, neighbor_graph, scale_curve
from intdim.datasets import make
from scipy.spatial.distance import pdist
from sklearn.datasets import make_swiss_roll

GRID = np.indices((8, 8, 8)).reshape(3, -1).T


def test_compare_searches_once_and_gives_each_estimator_s_own_answer(base, monkeypatch):
    names = ["MLE", "MOM", "FastDANCo", "PCA", "PH"]
    expected = [intdim.all_estimators()[name]().fit(base).dimension_ for name in names]
    searches, search = [], _core.build_graph
    monkeypatch.setattr(_core, "build_graph", lambda *a: searches.append(a[2]) or search(*a))
    table = compare(base, names)
    assert searches == [100]
    assert [entry.dimension for entry in table] == expected
    assert all(entry.seconds > 0 for entry in table)


def test_compare_lists_every_estimator_and_the_reason_of_each_that_cannot_run(base):
    table = compare(pdist(base[:40]), metric="precomputed")
    assert [entry.estimator for entry in table] == list(intdim.all_estimators())
    assert all(entry.dimension or entry.note for entry in table)
    assert 3 < table["MLE"].dimension < 6
    assert "100 neighbours are needed" in table["MOM"].note
    assert table["PCA"].note in str(table)
    assert "metric &#x27;precomputed&#x27;" in table._repr_html_()


def test_compare_on_ranks_alone(base):
    table = compare(NeighborGraph.from_arrays(neighbor_graph(base, 30).indices), ["ECap", "MLE"])
    assert table["ECap"].dimension == intdim.ECap().fit(base).dimension_
    assert "needs the distances" in table["MLE"].note


def test_compare_reports_a_cap_and_leaves_the_objects_unfitted(base):
    estimator = intdim.MiND_ML(max_dimension=2)
    assert "largest candidate" in compare(base, [estimator]).entries[0].note
    assert not hasattr(estimator, "dimension_")


def test_compare_says_when_neighbourhoods_are_not_local(base):
    table = compare(base[:200], ["MOM", "MLE"])
    assert [entry.note for entry in table] == [
        "not local: each neighbourhood holds 50% of the data",
        "",
    ]


def test_compare_runs_all_pairs_on_large_data_only_when_asked(base, monkeypatch):
    monkeypatch.setattr("intdim.explore.compare._MOST_POINTS_FOR_ALL_PAIRS", 100)
    assert "name it" in compare(base)["FisherS"].note
    assert compare(base, "FisherS")["FisherS"].dimension > 0


def test_compare_refuses_an_unknown_name(base):
    with pytest.raises(ValueError, match=r"'MLE'.*not 'mle'"):
        compare(base, ["mle"])


@pytest.mark.parametrize("by", ["rank", "subsampling"])
def test_a_noisy_swiss_roll_shows_the_noise_and_then_a_plateau_at_2(by):
    roll = np.pad(make_swiss_roll(10_000, random_state=0)[0], [(0, 0), (0, 7)])
    curve = scale_curve(roll + np.random.default_rng(0).normal(0, 0.05, roll.shape), by)
    assert (np.diff(curve.scales) > 0).all()
    assert curve.lower[0] > 3
    plateau = curve.scales[np.abs(curve.dimensions - 2) < 0.15]
    assert plateau.max() > 2 * plateau.min()


@pytest.mark.parametrize("by", ["rank", "subsampling"])
def test_the_bands_cover_about_nine_in_ten_replicates(by):
    tori = np.random.default_rng(0).uniform(size=(60, 600, 3))
    curves = [scale_curve(torus, by, n_neighbors=32, period=1) for torus in tori]
    truth = np.mean([curve.dimensions for curve in curves], axis=0)
    coverage = np.mean([(curve.lower < truth) & (truth < curve.upper) for curve in curves], axis=0)
    assert coverage.min() > 0.75
    assert 0.83 < coverage.mean() < 0.98


def test_the_curve_by_rank_is_gride_s_and_stops_where_the_data_does(base):
    curve = scale_curve(base[:50])
    assert curve.steps.tolist() == [2, 4, 6, 8, 12, 16, 22, 32, 46]
    fit = intdim.GRIDE(12).fit(base[:50])
    assert (curve.dimensions[4], curve.scales[4]) == pytest.approx((fit.dimension_, fit.scale_))
    assert len(str(curve).splitlines()) == 10


def test_subsampling_stops_where_the_theiler_window_leaves_no_neighbours(base):
    assert np.isfinite(scale_curve(base, "subsampling", theiler=185).dimensions).all()


@pytest.mark.parametrize("function", [scale_curve, local_dimension])
def test_ties_and_bare_ranks_are_refused(function, base):
    with pytest.raises(ValueError, match="tied"):
        function(GRID)
    with pytest.raises(ValueError, match="needs the distances"):
        function(NeighborGraph.from_arrays(neighbor_graph(base, 30).indices))


@pytest.mark.parametrize("size", [500, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_separate_balls_get_their_own_dimensions(size, seed):
    truth = np.array([1, 3, 6])
    balls = [make("ball", size, dimension=d, n_features=12, random_state=seed).X for d in truth]
    values = local_dimension(np.vstack([ball + 5 * place for place, ball in enumerate(balls)]))
    is_right = np.round(values).reshape(3, size) == truth[:, None]
    assert is_right.mean(axis=1).min() >= 0.9


def test_the_bias_of_many_dimensions_is_corrected():
    values = local_dimension(make("ball", 2000, dimension=30, n_features=60).X)
    assert np.median(values) == pytest.approx(30, 0.07)


def test_copies_get_their_original_s_value_and_an_outlier_changes_nothing(base):
    values = local_dimension(np.vstack([base, base[5:8], np.full(30, 1e6)]))
    np.testing.assert_allclose(values[:400], local_dimension(base))
    np.testing.assert_array_equal(values[400:403], values[5:8])
    assert values[-1] in values[:400]


def test_sampled_queries_serve_the_curve_by_rank_alone():
    X = make("M4", 3000).X
    graph = neighbor_graph(X, 32, n_queries=1000)
    whole = scale_curve(X, n_neighbors=32)
    np.testing.assert_allclose(scale_curve(graph).dimensions, whole.dimensions, rtol=0.1)
    with pytest.raises(ValueError, match="n_queries"):
        scale_curve(graph, "subsampling")
    with pytest.raises(ValueError, match="n_queries"):
        local_dimension(graph)


def test_a_curve_beside_a_cloud_keeps_its_own_dimension():
    rng = np.random.default_rng(0)
    X = np.vstack([np.pad(rng.random((1000, 1)), [(0, 0), (0, 5)]), rng.random((2000, 6)) + 5])
    on_curve = local_dimension(X)[:1000]
    assert on_curve.max() < 1.5
    assert on_curve.mean() == pytest.approx(1, abs=0.05)
