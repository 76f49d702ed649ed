"""KNNG and its variants, against new searches of real subsamples."""

import intdim
import numpy as np
import pytest
from intdim import (
    KNNG,
)
from intdim._context import Context
from intdim.datasets import make
from intdim.estimators.graphs.depth import spatial_depths
from scipy.stats import linregress


@pytest.mark.parametrize("gamma", [1.0, 2.0])
def test_knng_agrees_with_new_searches_of_real_subsamples(gamma):
    X, rng = make("sphere", 1000, dimension=4).X, np.random.default_rng(0)
    sizes = np.repeat([700, 800, 900, 1000], 20)
    graphs = [intdim.neighbor_graph(rng.permutation(X)[:size], 8) for size in sizes]
    lengths = [np.sum(graph.distances**gamma) for graph in graphs]
    expected = gamma / (1 - linregress(np.log(sizes), np.log(lengths)).slope)
    fit = KNNG(8, min_neighbors=8, gamma=gamma, n_resamples=50, fractional=True).fit(X)
    assert fit.dimension_ == pytest.approx(expected, rel=0.04)


def test_local_knng_agrees_with_subsampling_and_tells_two_manifolds_apart():
    parts = [make("sphere", 1500, dimension=d, n_features=6).X + 5 * d for d in (2, 4)]
    local = KNNG(variant="local", fractional=True).fit(np.vstack(parts)).dimension_pw_
    expected = [KNNG(fractional=True).fit(part).dimension_ for part in parts]
    np.testing.assert_allclose(local.reshape(2, -1).mean(axis=1), expected, rtol=0.05)


def test_debiasing_halves_the_error_on_a_cube():
    X = make("cube", dimension=4).X
    plain, debiased = (
        KNNG(variant=variant, fractional=True).fit(X).dimension_
        for variant in ("local", "debiased")
    )
    assert abs(debiased - 4) < abs(plain - 4) / 2


def test_depth_on_a_line_counts_the_points_on_the_thinner_side():
    depths = spatial_depths(np.arange(5.0)[:, None], np.random.default_rng(0), Context(1))
    np.testing.assert_allclose(depths, [0.4, 0.8, 1, 0.8, 0.4])
