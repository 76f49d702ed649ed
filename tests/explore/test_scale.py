"""`scale_curve`."""

import intdim
import numpy as np
import pytest
from intdim import local_dimension, neighbor_graph, scale_curve
from intdim.datasets import make
from sklearn.datasets import make_swiss_roll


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
    dimensions = scale_curve(base, "subsampling", theiler=185).dimensions
    assert 0 < len(dimensions) < len(scale_curve(base, "subsampling").dimensions)
    assert np.isfinite(dimensions).all()


def test_sampled_queries_serve_the_curve_by_rank_alone():
    X = make("M4", 3000).X
    graph = neighbor_graph(X, 32, n_queries=1000)
    whole = scale_curve(X, n_neighbors=32)
    np.testing.assert_allclose(scale_curve(graph).dimensions, whole.dimensions, rtol=0.1)
    with pytest.raises(ValueError, match="n_queries"):
        scale_curve(graph, "subsampling")
    with pytest.raises(ValueError, match="n_queries"):
        local_dimension(graph)
