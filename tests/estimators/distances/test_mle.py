"""MLE, against its formula and against SciPy's shortest paths."""

import numpy as np
import pytest
from intdim import MLE
from intdim.datasets import make

from tests.helpers import nearest_distances, paths


def test_mle_follows_its_formula(base):
    r = nearest_distances(base)
    ks = np.arange(10, 21)
    sums = np.array([np.log(r[:, [k - 1]] / r[:, : k - 1]).sum(axis=1) for k in ks]).T
    fit = MLE().fit(base)
    np.testing.assert_allclose(fit.dimension_pw_, ((ks - 2) / sums).mean(axis=1))
    assert fit.dimension_ == pytest.approx(((ks - 2) / sums).mean())
    harmonic = np.mean(1 / (sums / (ks - 1)).mean(axis=0))
    assert MLE(average="harmonic").fit(base).dimension_ == pytest.approx(harmonic)


def test_one_point_with_tied_neighbours_does_not_swamp_mle():
    X = make("cube", 500, dimension=3).X
    star = 0.5 + 0.01 * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    assert MLE(6).fit(np.vstack([X, star])).dimension_ == pytest.approx(3, abs=0.3)


def test_geodesic_mle_is_mle_on_all_paths(base):
    table = paths(base, 5)
    expected = MLE(metric="precomputed").fit((table + table.T) / 2).dimension_
    assert MLE(geodesic_neighbors=5).fit(base).dimension_ == pytest.approx(expected)


def test_geodesic_mle_follows_a_tightly_rolled_sheet():
    turns, heights = 4 * np.random.default_rng(0).random((2, 15_000))
    radii, angles = 1 + 0.3 * turns, 2 * np.pi * turns
    X = np.c_[radii * np.cos(angles), radii * np.sin(angles), heights]
    assert MLE(100).fit(X).dimension_ > 2.5
    assert MLE(100, geodesic_neighbors=8).fit(X).dimension_ == pytest.approx(2, rel=0.1)


def test_geodesic_mle_refuses_stranded_points_and_sampled_queries(base):
    islands = np.repeat(base[:40], 5, axis=0) + 0.05 * base[:200]
    with pytest.raises(ValueError, match="paths from 200 points"):
        MLE(geodesic_neighbors=3, clean="duplicates").fit(islands)
    with pytest.raises(ValueError, match="cannot use n_queries"):
        MLE(geodesic_neighbors=5, n_queries=100).fit(base)
